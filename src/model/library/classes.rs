//! Questions about classes and objects, and the methods of enums.

use super::{Arguments, Builtins, tables::sized};
use crate::model::vm::{classes::Family, prelude::*, text::unmangle};
use crate::zend::literal::Literal;

pub const BUILTINS: Builtins = &[
    ("get_class", get_class),
    ("get_called_class", |vm, _| match vm.called_class() {
        Some(class) => class_name(vm, class),
        None => {
            vm.throw_error(text!["get_called_class() must be called from within a class"]);
            Value::Undefined
        }
    }),
    ("get_parent_class", get_parent_class),
    ("spl_object_id", |vm, arguments| Value::Int(vm.heap.object(arguments.id(0)).handle.into())),
    ("spl_object_hash", |vm, arguments| {
        vm.string(format!("{:016x}{:016x}", vm.heap.object(arguments.id(0)).handle, 0))
    }),
    ("class_exists", |vm, arguments| exists(vm, arguments, |class| !class.is(Modifiers::INTERFACE | Modifiers::TRAIT))),
    ("interface_exists", |vm, arguments| exists(vm, arguments, |class| class.is(Modifiers::INTERFACE))),
    ("trait_exists", |vm, arguments| exists(vm, arguments, |class| class.is(Modifiers::TRAIT))),
    ("enum_exists", |vm, arguments| exists(vm, arguments, |class| class.is(Modifiers::ENUM))),
    ("class_alias", class_alias),
    ("is_a", |vm, arguments| is_related(vm, arguments, false)),
    ("is_subclass_of", |vm, arguments| is_related(vm, arguments, true)),
    ("method_exists", method_exists),
    ("property_exists", property_exists),
    ("get_object_vars", get_object_vars),
    ("get_mangled_object_vars", |vm, arguments| {
        vm.refuse_wrapper(arguments.id(0));
        let (class, table) = (vm.class_of(arguments.id(0)), vm.property_table(arguments.id(0)));
        Value::Array(vm.names_to_array(table, !class.class.slots.is_empty() || class.family != Family::Plain))
    }),
    ("get_class_methods", get_class_methods),
    ("get_class_vars", get_class_vars),
    ("enum::cases", cases),
    ("enum::from", |vm, arguments| case_for(vm, arguments, true)),
    ("enum::tryfrom", |vm, arguments| case_for(vm, arguments, false)),
];

fn class_name(vm: &mut Vm, class: ClassId) -> Value {
    let class = vm.class(class);
    vm.interned(&class.class.name)
}

fn class_argument(vm: &mut Vm, value: Value) -> Option<Rc<LoadedClass>> {
    match value {
        Value::Object(object) => Some(vm.class_of(object)),
        _ => vm.autoload(value.as_string()?),
    }
}

fn get_class(vm: &mut Vm, arguments: &Arguments) -> Value {
    if let Value::Object(object) = arguments.get(0) {
        return class_name(vm, vm.heap.object(object).class);
    }
    let Some(scope) = vm.scope() else {
        vm.throw_error(text!["get_class() without arguments must be called from within a class"]);
        return Value::Undefined;
    };
    if vm.version.deprecates_bare_get_class() {
        vm.deprecate(text!["Calling get_class() without arguments is deprecated"]);
    }
    class_name(vm, scope)
}

fn lookup(vm: &mut Vm, name: Id, autoloads: Option<bool>) -> Option<Rc<LoadedClass>> {
    if autoloads == Some(false) { vm.find_class(&vm.text(name)) } else { vm.autoload(name) }
}

fn exists(vm: &mut Vm, arguments: &Arguments, is_kind: fn(&LoadedClass) -> bool) -> Value {
    Value::Bool(lookup(vm, arguments.id(0), arguments.flag(1)).is_some_and(|class| is_kind(&class)))
}

fn class_alias(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (class, alias) = (lookup(vm, arguments.id(0), arguments.flag(2)), vm.text(arguments.id(1)));
    match class.filter(|class| !class.is(Modifiers::INTERNAL)) {
        Some(class) if vm.host.alias_class(class.id(), &alias) => Value::Bool(true),
        _ => vm.unsupported("a class_alias() that fails"),
    }
}

fn is_related(vm: &mut Vm, arguments: &Arguments, is_strict: bool) -> Value {
    let takes_name = arguments.flag(2).unwrap_or(is_strict);
    let class =
        (takes_name || arguments.get(0).as_object().is_some()).then(|| class_argument(vm, arguments.get(0))).flatten();
    let pair = class.zip(vm.find_class(&vm.text(arguments.id(1))));
    Value::Bool(
        pair.is_some_and(|(class, of)| vm.is_subclass(class.id(), of.id()) && !(is_strict && class.id() == of.id())),
    )
}

/// The class of the first argument, which must be an object or a name.
fn subject_class(vm: &mut Vm, arguments: &Arguments) -> Option<Rc<LoadedClass>> {
    let subject = arguments.get(0);
    if !matches!(subject, Value::Object(_) | Value::String(_)) {
        arguments.reject_type(vm, 0, "object|string");
    }
    class_argument(vm, subject)
}

fn method_exists(vm: &mut Vm, arguments: &Arguments) -> Value {
    let name = vm.text(arguments.id(1)).to_ascii_lowercase();
    Value::Bool(subject_class(vm, arguments).is_some_and(|class| match class.class.methods.get(&name[..]) {
        Some(method) => {
            let is_inherited_private =
                method.modifiers.contains(Modifiers::PRIVATE) && method.scope != Some(class.id());
            !is_inherited_private || arguments.get(0).as_object().is_some()
        }
        None => class.name() == b"Closure" && name == b"__invoke",
    }))
}

fn property_exists(vm: &mut Vm, arguments: &Arguments) -> Value {
    let name = vm.text(arguments.id(1));
    let is_declared = subject_class(vm, arguments).is_some_and(|class| {
        class
            .properties
            .get(&*name)
            .is_some_and(|property| !property.modifiers.contains(Modifiers::PRIVATE) || property.class == class.id())
    });
    Value::Bool(
        is_declared
            || arguments
                .get(0)
                .as_object()
                .is_some_and(|object| vm.stored_property(object, arguments.id(1)).is_defined()),
    )
}

/// An object with nothing but dynamic properties shares its table with the result.
fn get_object_vars(vm: &mut Vm, arguments: &Arguments) -> Value {
    let object = arguments.id(0);
    vm.refuse_wrapper(object);
    let (class, table) = (vm.class_of(object), vm.property_table(object));
    if class.class.slots.is_empty() {
        return Value::Array(vm.names_to_array(table, class.family != Family::Plain));
    }
    let result = vm.heap.new_array(Table::new(Layout::Unallocated, vm.heap.table(table).count()));
    for (key, entry) in vm.heap.table(table).iter().cloned().collect::<Vec<_>>() {
        let value = vm.heap.direct_value(entry);
        let Key::String(name, text) = &key else { continue };
        if value.is_defined() && vm.is_visible(object, &key, value == entry) {
            let is_mangled = value != entry && text.first() == Some(&0);
            let name = if is_mangled { vm.heap.new_string(unmangle(text).1) } else { vm.heap.hold(*name) };
            let value = vm.heap.share_element(value);
            vm.update(result, vm.heap.array_key(name), value);
            vm.release(Value::String(name));
        }
    }
    Value::Array(result)
}

fn required_class(vm: &mut Vm, arguments: &Arguments) -> Option<Rc<LoadedClass>> {
    let class = class_argument(vm, arguments.get(0));
    if class.is_none() && !vm.has_failed() {
        let problem = text!["must be an object or a valid class name, ", vm.describe(arguments.get(0)), " given"];
        arguments.reject(vm, "TypeError", 0, problem);
    }
    class
}

fn get_parent_class(vm: &mut Vm, arguments: &Arguments) -> Value {
    if !arguments.get(0).is_defined() {
        return vm.unsupported("get_parent_class() without a class");
    }
    let Some(class) = required_class(vm, arguments) else { return Value::Undefined };
    class.class.parent.map_or(Value::Bool(false), |parent| class_name(vm, parent))
}

fn get_class_methods(vm: &mut Vm, arguments: &Arguments) -> Value {
    let Some(class) = required_class(vm, arguments) else { return Value::Undefined };
    let (result, scope) = (sized(vm, 0), vm.scope());
    for method in class.class.methods.values() {
        let owner = method.scope.unwrap_or(class.id());
        if vm.may_access(method.modifiers, owner, owner, scope) {
            let name = vm.literal(&method.name_value);
            vm.heap.share(name);
            vm.heap.append(result, name);
        }
    }
    Value::Array(result)
}

/// The defaults, those of static properties last.
fn get_class_vars(vm: &mut Vm, arguments: &Arguments) -> Value {
    let Some(class) = vm.autoload(arguments.id(0)) else {
        let problem = text!["must be a valid class name, ", vm.text(arguments.id(0)), " given"];
        return if vm.has_failed() { Value::Undefined } else { arguments.reject(vm, "TypeError", 0, problem) };
    };
    if vm.evaluate_class(&class).is_none() {
        return Value::Undefined;
    }
    let (result, scope) = (sized(vm, 0), vm.scope());
    let mut properties = class.class.properties.clone();
    properties.sort_by_key(|property| property.modifiers.contains(Modifiers::STATIC));
    for property in properties {
        if !vm.may_access(property.modifiers, property.class, property.class, scope) || !vm.check_modelled(&property) {
            continue;
        }
        let default = if property.modifiers.contains(Modifiers::STATIC) {
            match &vm.class(property.class).class.static_slots[property.slot as usize] {
                Some(Literal::Expr(_)) | None => vm.unsupported("get_class_vars() of a static constant expression"),
                Some(literal) => vm.literal(literal),
            }
        } else {
            vm.heap.get(Place::Slot(class.defaults, property.slot))
        };
        let (key, value) = (vm.interned_key(&property.name), vm.heap.share(default.or_null()));
        vm.heap.insert(result, key, value);
    }
    Value::Array(result)
}

/// Borrowed, each evaluated as it is reached.
fn enum_cases(vm: &mut Vm, class: &LoadedClass) -> Option<Vec<Value>> {
    let cases = class.class.constants.iter().filter(|constant| constant.modifiers.contains(Modifiers::ENUM_CASE));
    cases.map(|case| vm.constant_value(case, &case.name)).collect()
}

fn cases(vm: &mut Vm, arguments: &Arguments) -> Value {
    let list = vm.heap.new_array(Table::default());
    let class = arguments.callee.scope.map(|scope| vm.class(scope));
    for case in class.and_then(|class| enum_cases(vm, &class)).unwrap_or_default() {
        let case = vm.heap.share(case);
        vm.heap.append(list, case);
    }
    Value::Array(list)
}

fn case_for(vm: &mut Vm, arguments: &Arguments, is_required: bool) -> Value {
    let Some(class) = arguments.callee.scope.map(|scope| vm.class(scope)) else { return Value::Undefined };
    let wanted = arguments.get(0);
    let backing = class.slot_property(1).and_then(|property| property.declared_type.as_ref());
    if backing.is_none_or(|backing| backing.mask != vm.type_mask(wanted)) {
        return vm.unsupported("a backing value of another type");
    }
    let Some(cases) = vm.evaluate_class(&class).and_then(|()| enum_cases(vm, &class)) else { return Value::Undefined };
    let found = cases
        .into_iter()
        .find(|case| case.id().is_some_and(|case| vm.is_identical(vm.heap.object(case).slots[1], wanted)));
    if found.is_none() && is_required {
        let quote = if wanted.as_string().is_some() { "\"" } else { "" };
        let (value, name) = (text![quote, vm.text_of(wanted), quote], class.name());
        vm.throw_new("ValueError", text![value, " is not a valid backing value for enum ", name]);
    }
    vm.heap.share(found.unwrap_or(Value::Null))
}
