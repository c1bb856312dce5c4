//! `inspect`, `refcount` and `shares`.

use anyhow::{Context, Result};

use crate::{
    engine::{
        export::{Area, Call, Class, Value, Word, function},
        pinning,
        slot::{argument_refcount, argument_slot},
        unobserved,
        view::{self, Array, Header, Object, Reference},
    },
    report::words,
    zend::Color,
};

pub static AREA: Area = Area {
    functions: &[
        function!(bare "inspect(mixed $value): Zval", inspect),
        function!(bare "refcount(mixed $value): ?int", |call| Ok(argument_refcount(call, 0))),
        function!(bare "shares(mixed $a, mixed $b): bool", shares),
    ],
    classes: &[&REFERENCE, &GC, &ARRAY_LAYOUT, &OBJECT_INFO, &ZVAL],
    words: &[&NULL, &BOOL, &INT, &FLOAT, &STRING, &ARRAY, &OBJECT, &RESOURCE, &BLACK, &WHITE, &GREY, &PURPLE],
    post_startup: || {
        unobserved::bypass_execute_hooks();
        pinning::install();
    },
    shutdown: || {
        unobserved::restore_execute_hooks();
        pinning::uninstall();
    },
    request_startup: unobserved::bypass_observers,
    active_hooks: || {
        let execute = unobserved::is_bypassing_execute_hooks().then_some("zend_execute_internal");
        execute.into_iter().chain(pinning::is_installed().then_some("zend_ast_process")).collect()
    },
    ..Area::EMPTY
};

static ZVAL: Class = Class::new(
    "Zval",
    &[
        "string $type",
        "int $typeFlags",
        "bool $isRefcounted",
        "bool $isCollectable",
        "bool $isCopyable",
        "bool $isInterned",
        "bool $isImmutable",
        "bool $isPersistent",
        "?int $refcount",
        "?int $address",
        "int $bytes",
        "?bool $isReference",
        "?Reference $reference",
        "?Gc $gc",
        "?ArrayLayout $array",
        "?ObjectInfo $object",
    ],
    &[function!("__toString(): string", summary)],
);
static REFERENCE: Class = Class::new("Reference", &["int $refcount", "int $address", "array $typeSources"], &[]);
static GC: Class = Class::new("Gc", &["int $flags", "bool $isBuffered", "?int $rootIndex", "string $color"], &[]);
static ARRAY_LAYOUT: Class =
    Class::new("ArrayLayout", &["int $count", "int $used", "int $capacity", "bool $isPacked"], &[]);
static OBJECT_INFO: Class =
    Class::new("ObjectInfo", &["string $class", "int $handle", "bool $isDestructed", "bool $isWeaklyReferenced"], &[]);

static NULL: Word = Word::new("null");
static BOOL: Word = Word::new("bool");
static INT: Word = Word::new("int");
static FLOAT: Word = Word::new("float");
static STRING: Word = Word::new("string");
static ARRAY: Word = Word::new("array");
static OBJECT: Word = Word::new("object");
static RESOURCE: Word = Word::new("resource");
static BLACK: Word = Word::new("black");
static WHITE: Word = Word::new("white");
static GREY: Word = Word::new("grey");
static PURPLE: Word = Word::new("purple");

/// From here on the engine stores a root's index modulo this.
const FIRST_COMPRESSED_ROOT: u32 = 512 * 1024;

fn inspect(call: &Call) -> Result<Value> {
    let passed = call.value(0);
    let value = passed.value();
    let header = value.header();
    let slot = argument_slot(call, 0);
    let reference =
        slot.and_then(|slot| if let view::Value::Reference(found) = slot.value() { Some(found) } else { None });
    let (type_name, array, object) = match value {
        view::Value::Bool(_) => (&BOOL, None, None),
        view::Value::Int(_) => (&INT, None, None),
        view::Value::Float(_) => (&FLOAT, None, None),
        view::Value::String(_) => (&STRING, None, None),
        view::Value::Array(array) => (&ARRAY, Some(array), None),
        view::Value::Object(object) => (&OBJECT, None, Some(object)),
        view::Value::Resource(_) => (&RESOURCE, None, None),
        _ => (&NULL, None, None),
    };
    let is_string = matches!(value, view::Value::String(_));
    let is_immutable = header.is_some_and(Header::is_immutable);
    let (type_name, refcount, bytes) = (type_name.into(), argument_refcount(call, 0), value.bytes());
    let is_reference = slot.map(|_| reference.is_some());
    let [reference, gc, layout, info] = [
        reference.map_or(Value::NULL, describe_reference),
        header.map_or(Value::NULL, describe_header),
        array.map_or(Value::NULL, describe_array),
        object.map_or(Value::NULL, describe_object),
    ];
    Ok(ZVAL.quick_object([
        type_name,
        passed.type_flags().into(),
        passed.is_refcounted().into(),
        passed.is_collectable().into(),
        (is_string || array.is_some()).into(),
        (is_immutable && is_string).into(),
        (is_immutable && !is_string).into(),
        header.is_some_and(Header::is_persistent).into(),
        refcount.into(),
        header.map(Header::address).into(),
        bytes.into(),
        is_reference.into(),
        reference,
        gc,
        layout,
        info,
    ]))
}

fn describe_reference(reference: Reference) -> Value {
    let sources = reference.type_sources().map(|source| [source.class().short_name(), b"::$", source.name()].concat());
    REFERENCE.quick_object([
        reference.header().refcount().into(),
        reference.header().address().into(),
        Value::list(sources),
    ])
}

#[inline(always)]
fn describe_header(header: Header) -> Value {
    let root_index = Some(header.root_index()).filter(|index| (1..FIRST_COMPRESSED_ROOT).contains(index));
    let color = match header.color() {
        Color::Black => &BLACK,
        Color::White => &WHITE,
        Color::Grey => &GREY,
        Color::Purple => &PURPLE,
    };
    GC.quick_object([header.flags().into(), header.is_buffered().into(), root_index.into(), color.into()])
}

#[inline(always)]
fn describe_array(array: Array) -> Value {
    ARRAY_LAYOUT.quick_object([
        array.count().into(),
        array.used().into(),
        array.capacity().into(),
        array.is_packed().into(),
    ])
}

#[inline(always)]
fn describe_object(object: Object) -> Value {
    OBJECT_INFO.quick_object([
        Value::name(object.class().name()),
        object.handle().into(),
        object.is_destructed().into(),
        object.is_weakly_referenced().into(),
    ])
}

/// The properties on one line.
fn summary(call: &Call) -> Result<String> {
    let this = call.frame().this().context("the method needs an object")?;
    let read = |path: &str| {
        let step = |value, name: &str| match value {
            view::Value::Object(object) => {
                Some(object.slot_at(object.class().property(name.as_bytes())?.offset())?.value())
            }
            _ => None,
        };
        match path.split('.').try_fold(view::Value::Object(this), step)? {
            view::Value::Int(number) => Some(number.to_string()),
            view::Value::String(text) => Some(words::class_name(text.as_bytes())),
            view::Value::Bool(true) => Some(String::new()),
            _ => None,
        }
    };
    let fact = |(before, path, after): (&str, &str, &str)| read(path).map(|value| format!("{before}{value}{after}"));
    let head = [("", "type", ""), ("(", "array.count", ")"), (" ", "object.class", ""), ("#", "object.handle", "")];
    let facts = [
        ("refcount ", "refcount", ""),
        ("interned", "isInterned", ""),
        ("immutable", "isImmutable", ""),
        ("persistent", "isPersistent", ""),
        ("", "bytes", " bytes"),
        ("packed", "array.isPacked", ""),
        ("buffered", "gc.isBuffered", ""),
        ("behind a reference with refcount ", "reference.refcount", ""),
    ];
    let head: String = head.into_iter().filter_map(fact).collect();
    Ok(std::iter::once(head).chain(facts.into_iter().filter_map(fact)).collect::<Vec<_>>().join(", "))
}

fn shares(call: &Call) -> Result<bool> {
    let (first, second) = (call.value(0), call.value(1));
    Ok(first.value().header().is_some() && first.is_identical(second))
}
