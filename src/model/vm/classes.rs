//! Classes: loading, finding, and their static properties.

use std::cell::Cell;

use super::prelude::*;
use crate::{
    model::{core::Block, library},
    zend::{Name, class::Class, literal::Literal},
};

/// Classes that the engine uses without registering them.
pub const ITERATOR_WRAPPER: ClassId = ClassId(u32::MAX);
pub const UNWIND_EXIT: ClassId = ClassId(u32::MAX - 1);

/// The internal class, if any, that decides how an object behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Plain,
    Throwable,
    Closure,
    Generator,
    WeakReference,
    WeakMap,
    /// `ArrayObject` and `ArrayIterator`.
    ArrayWrapper,
    IteratorWrapper,
    /// An internal class whose state the model does not have.
    Unmodelled,
}

pub struct LoadedClass {
    pub class: Rc<Class>,
    pub family: Family,
    pub properties: FxHashMap<Name, Rc<Property>>,
    /// Parallel to `Class::slots`, `Class::constants` and `Class::static_slots`.
    pub defaults: Block,
    pub constants: Block,
    pub statics: Block,
    /// Static properties take their holds on first use.
    pub has_statics: Cell<bool>,
    /// Whether every constant expression in it has been evaluated.
    pub is_evaluated: Cell<bool>,
}

impl LoadedClass {
    pub fn id(&self) -> ClassId {
        self.class.id
    }

    /// As messages print it.
    pub fn name(&self) -> &[u8] {
        until_nul(&self.class.name)
    }

    pub fn is(&self, modifiers: Modifiers) -> bool {
        self.class.modifiers.intersects(modifiers)
    }

    pub fn is_backed_enum(&self) -> bool {
        self.is(Modifiers::ENUM) && self.class.slots.len() > 1
    }

    pub fn has_method(&self, name: &str) -> bool {
        self.class.methods.contains_key(name.as_bytes())
    }

    pub fn slot_property(&self, slot: u32) -> Option<&Rc<Property>> {
        self.class.slots.get(slot as usize)?.0.as_ref()
    }
}

#[derive(Default)]
pub(super) struct Classes {
    loaded: FxHashMap<ClassId, Rc<LoadedClass>>,
    by_name: FxHashMap<Vec<u8>, ClassId>,
    pub declared: Vec<Rc<LoadedClass>>,
    being_autoloaded: Vec<Vec<u8>>,
    pub(super) being_linked: Vec<Vec<u8>>,
}

fn unregistered_class(id: ClassId, name: &str) -> Class {
    let (interfaces, properties, slots, static_slots, constants, methods) = Default::default();
    let (name, modifiers) = (name.as_bytes().into(), Modifiers::INTERNAL);
    let (parent, constructor) = (None, None);
    Class { id, name, modifiers, parent, interfaces, properties, slots, static_slots, constants, methods, constructor }
}

impl Vm<'_> {
    pub fn class(&mut self, id: ClassId) -> Rc<LoadedClass> {
        if let Some(class) = self.classes.loaded.get(&id) {
            return class.clone();
        }
        let class = match id {
            ITERATOR_WRAPPER => Rc::new(unregistered_class(id, "__iterator_wrapper")),
            UNWIND_EXIT => Rc::new(unregistered_class(id, "UnwindExit")),
            _ => self.host.class(id),
        };
        self.absorb_news();
        if let Some(class) = self.classes.loaded.get(&id) {
            return class.clone();
        }
        let loaded = Rc::new(self.load_class(class));
        self.classes.loaded.insert(id, loaded.clone());
        if !loaded.is(Modifiers::INTERNAL) {
            self.classes.declared.push(loaded.clone());
        }
        loaded
    }

    /// For a class that is in use, and so is loaded with its ancestors and interfaces.
    pub fn loaded(&self, id: ClassId) -> &Rc<LoadedClass> {
        &self.classes.loaded[&id]
    }

    pub fn class_of(&self, object: Id) -> Rc<LoadedClass> {
        self.loaded(self.heap.object(object).class).clone()
    }

    fn load_class(&mut self, class: Rc<Class>) -> LoadedClass {
        let parent = class.parent.map(|parent| self.class(parent));
        class.interfaces.iter().for_each(|&interface| _ = self.class(interface));
        let mut defaults = Vec::new();
        for (slot, (property, literal)) in (0..).zip(&class.slots) {
            let is_inherited = property.as_ref().is_some_and(|property| property.class != class.id);
            defaults.push(match (&parent, literal) {
                // The parent may have evaluated it by now, which the host cannot know.
                (Some(parent), Literal::Expr(_)) if is_inherited => {
                    self.heap.share(self.heap.get(Place::Slot(parent.defaults, slot)))
                }
                _ => self.literal(literal),
            });
        }
        let constants: Vec<_> = class.constants.iter().map(|constant| self.literal(&constant.value)).collect();
        let mut statics = Vec::new();
        for (slot, default) in (0..).zip(&class.static_slots) {
            statics.push(match (default, &parent) {
                (Some(literal), _) => self.literal(literal),
                (None, Some(parent)) => Value::Indirect(self.heap.direct(Place::Slot(parent.statics, slot))),
                (None, None) => Value::Undefined,
            });
        }
        let own = (0..).zip(&class.constants).filter(|(_, constant)| constant.class == class.id);
        // The default of a static property stays beside its value, so it counts twice.
        let holders =
            defaults.iter().chain(own.map(|(index, _): (usize, _)| &constants[index])).chain(&statics).chain(&statics);
        for literal in holders.flat_map(|&value| self.literals_in(value)).collect::<Vec<_>>() {
            *self.program.expression_holders.entry(literal).or_default() += 1;
        }
        let is_unevaluated = |value: &Value| matches!(self.heap.direct_value(*value), Value::Unevaluated(_));
        let is_evaluated = !defaults.iter().chain(&constants).chain(&statics).any(is_unevaluated);
        let family = match &parent {
            _ if class.id == ITERATOR_WRAPPER => Family::IteratorWrapper,
            Some(parent) if parent.family != Family::Plain => parent.family,
            _ if class.modifiers.contains(Modifiers::INTERNAL) => library::family_of(&class.name),
            _ => Family::Plain,
        };
        LoadedClass {
            family,
            properties: class.properties.iter().map(|property| (property.name.clone(), property.clone())).collect(),
            defaults: self.heap.new_block(defaults),
            constants: self.heap.new_block(constants),
            statics: self.heap.new_block(statics),
            has_statics: false.into(),
            is_evaluated: is_evaluated.into(),
            class,
        }
    }

    pub fn find_class(&mut self, name: &[u8]) -> Option<Rc<LoadedClass>> {
        let id = match self.classes.by_name.get(name) {
            Some(&id) => id,
            None => {
                let id = self.host.find_class(&name.strip_prefix(b"\\").unwrap_or(name).to_ascii_lowercase())?;
                *self.classes.by_name.entry(name.to_vec()).or_insert(id)
            }
        };
        Some(self.class(id))
    }

    pub fn builtin_class(&mut self, name: &str) -> Rc<LoadedClass> {
        self.find_class(name.as_bytes()).expect("every PHP has this class")
    }

    /// Finds a class, asking the autoloaders if need be.
    pub fn autoload(&mut self, name: Id) -> Option<Rc<LoadedClass>> {
        self.autoload_as_key(name, 2)
    }

    /// A name in lower case may also serve as the key: of the lookup, and in the list of classes being loaded.
    /// `key_holds` says how many holds that takes.
    pub(super) fn autoload_as_key(&mut self, name: Id, key_holds: usize) -> Option<Rc<LoadedClass>> {
        let text = self.text(name);
        if let Some(class) = self.find_class(&text) {
            return Some(class);
        }
        let bare = text.strip_prefix(b"\\").unwrap_or(&text);
        let is_valid = bare.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"_\\".contains(&byte) || byte > 0x7f);
        let is_empty = if self.version.skips_loading_empty_names() { bare.is_empty() } else { text.is_empty() };
        if is_empty || !is_valid || self.classes.being_autoloaded.contains(&bare.to_ascii_lowercase()) {
            return None;
        }
        self.classes.being_autoloaded.push(bare.to_ascii_lowercase());
        let name = if bare.len() < text.len() { self.string(bare) } else { self.heap.share(Value::String(name)) };
        let is_key = bare.len() == text.len() && !bare.iter().any(u8::is_ascii_uppercase);
        let as_keys: Vec<_> = (0..key_holds).map(|_| self.heap.share_if(is_key, name)).collect();
        let mut next = 0;
        while let Some(loader) = self.autoloaders.get(next).map(|loader| loader.callee.clone()) {
            self.call_and_discard(&loader, &[name]);
            if self.has_failed() || self.find_class(&text).is_some() {
                break;
            }
            next += 1;
        }
        as_keys.into_iter().chain([name]).for_each(|name| self.release(name));
        self.classes.being_autoloaded.pop();
        self.find_class(&text).filter(|_| !self.has_failed())
    }

    /// Throws if there is none. `kind` starts the message.
    pub fn require_class(&mut self, name: Id, kind: &str) -> Option<Rc<LoadedClass>> {
        let text = self.text(name);
        let class = self.autoload(name);
        if class.is_none() {
            self.reject_missing_class(&text, kind);
        }
        class
    }

    pub(super) fn reject_missing_class(&mut self, name: &[u8], kind: &str) {
        if !self.has_failed() {
            self.throw_error(text![kind, " \"", until_nul(name), "\" not found"]);
        }
    }

    /// As above, but `self`, `parent` and `static` are understood.
    pub fn resolve_class(&mut self, name: Id, scope: Option<ClassId>) -> Option<Rc<LoadedClass>> {
        match &self.text(name).to_ascii_lowercase()[..] {
            b"self" => self.relative_class(Relative::Own, scope, "access"),
            b"parent" => self.relative_class(Relative::Parent, scope, "access"),
            b"static" => self.relative_class(Relative::Called, scope, "access"),
            _ => self.require_class(name, "Class"),
        }
    }

    pub(super) fn relative_class(
        &mut self,
        which: Relative,
        scope: Option<ClassId>,
        verb: &str,
    ) -> Option<Rc<LoadedClass>> {
        let (word, id) = match which {
            Relative::Own => ("self", scope),
            Relative::Parent => ("parent", scope.and_then(|scope| self.class(scope).class.parent)),
            Relative::Called => ("static", self.called_class()),
        };
        if id.is_none() {
            let has_scope = which == Relative::Parent && scope.is_some();
            let reason = match (has_scope, verb) {
                (true, _) => "when current class scope has no parent",
                (false, "use") => "in the global scope",
                (false, _) => "when no class scope is active",
            };
            self.throw_error(text!["Cannot ", verb, " \"", word, "\" ", reason]);
        }
        Some(self.class(id?))
    }

    /// The class that an operand names.
    pub(super) fn class_operand(&mut self, operand: Operand) -> Option<Rc<LoadedClass>> {
        match (operand, self.peek(operand)) {
            (Operand::Unused(kind), _) => self.relative_class(Relative::of(kind), self.scope(), "access"),
            (_, Value::Class(id)) => Some(self.class(id)),
            (_, name) => self.require_class(name.as_string()?, "Class"),
        }
    }

    pub fn is_subclass(&self, class: ClassId, of: ClassId) -> bool {
        self.loaded(class).class.interfaces.contains(&of)
            || std::iter::successors(Some(class), |&id| self.loaded(id).class.parent).any(|id| id == of)
    }

    pub fn is_instance(&mut self, object: Id, name: &str) -> bool {
        let of = self.builtin_class(name).id();
        self.is_subclass(self.heap.object(object).class, of)
    }

    /// Whether code in `scope` may use a member. Protected members are shared along one line of descent.
    pub fn may_access(&mut self, modifiers: Modifiers, owner: ClassId, root: ClassId, scope: Option<ClassId>) -> bool {
        if !modifiers.intersects(Modifiers::PRIVATE | Modifiers::PROTECTED) || scope == Some(owner) {
            return true;
        }
        let Some(scope) = scope.filter(|_| !modifiers.contains(Modifiers::PRIVATE)) else { return false };
        let (root, scope) = (self.class(root).id(), self.class(scope).id());
        self.is_subclass(root, scope) || self.is_subclass(scope, root)
    }

    /// Whether the current scope may use a property that has this `visibility`.
    pub fn may_access_property(&mut self, property: &Property, visibility: Modifiers) -> bool {
        let mut origin = property.class;
        while visibility.contains(Modifiers::PROTECTED)
            && self.version.scopes_properties_by_origin()
            && let Some(parent) = self.class(origin).class.parent
            && let Some(inherited) = self.class(parent).properties.get(&property.name)
            && !inherited.modifiers.contains(Modifiers::PRIVATE)
        {
            origin = inherited.class;
        }
        self.may_access(visibility, property.class, origin, self.scope())
    }

    /// "scope A" or "global scope".
    pub fn scope_name(&mut self, scope: Option<ClassId>) -> Vec<u8> {
        scope.map_or_else(|| text!["global scope"], |scope| text!["scope ", self.class(scope).name()])
    }

    pub(super) fn create_statics(&mut self, class: &LoadedClass) {
        if class.class.static_slots.is_empty() || class.has_statics.replace(true) {
            return;
        }
        if let Some(parent) = class.class.parent.map(|parent| self.class(parent)) {
            self.create_statics(&parent);
        }
        for slot in 0..class.class.static_slots.len() as u32 {
            self.heap.share(self.heap.get(Place::Slot(class.statics, slot)));
        }
        self.forget_usage();
    }

    pub fn static_property(
        &mut self,
        class: &LoadedClass,
        name: &[u8],
        access: Access,
    ) -> Option<(Place, Rc<Property>)> {
        let property = class.properties.get(name).cloned();
        let is_hidden = |vm: &mut Self, p: &Property| !vm.may_access_property(p, p.modifiers);
        let problem = match &property {
            Some(property) if is_hidden(self, property) => text!["Cannot access ", visibility(property.modifiers)],
            Some(property) if property.modifiers.contains(Modifiers::STATIC) => Vec::new(),
            _ => text!["Access to undeclared static"],
        };
        if !problem.is_empty() {
            if access != Access::Probe {
                self.throw_error(text![problem, " property ", class.name(), "::$", name]);
            }
            return None;
        }
        let property = property?;
        self.check_modelled(&property);
        self.evaluate_class(class)?;
        self.create_statics(class);
        let place = self.heap.direct(Place::Slot(class.statics, property.slot));
        let label = self.property_label(&property);
        if matches!(access, Access::Read | Access::Modify) && !self.heap.get(place).is_defined() {
            self.throw_error(text!["Typed static property ", label, " must not be accessed before initialization"]);
            return None;
        }
        if class.is(Modifiers::TRAIT) {
            let advice = "it should only be accessed on a class using the trait";
            self.deprecate(text!["Accessing static trait property ", label, " is deprecated, ", advice]);
        }
        Some((place, property))
    }

    /// `A::$name`
    pub fn property_label(&mut self, property: &Property) -> Vec<u8> {
        text![self.class(property.class).name(), "::$", property.name]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relative {
    Own,
    Parent,
    Called,
}

impl Relative {
    /// From an operand's `ZEND_FETCH_CLASS_*` number.
    pub fn of(kind: u32) -> Self {
        match kind & 0xf {
            1 => Self::Own,
            2 => Self::Parent,
            _ => Self::Called,
        }
    }
}

pub fn visibility(modifiers: Modifiers) -> &'static str {
    match modifiers {
        _ if modifiers.contains(Modifiers::PRIVATE) => "private",
        _ if modifiers.contains(Modifiers::PROTECTED) => "protected",
        _ => "public",
    }
}
