//! An object's life: `new`, `clone`, and its destructor.

use super::{
    classes::{Family, Relative, visibility},
    operands::{is_constant, is_used, slot_index},
    prelude::*,
};
use crate::model::core::Steps;

const NO_AUTOLOAD: u32 = 0x80;

fn is_relative(name: &[u8]) -> bool {
    [&b"self"[..], b"parent", b"static"].iter().any(|word| name.eq_ignore_ascii_case(word))
}

impl Vm<'_> {
    /// Allocates an object with its defaults, without calling a constructor.
    pub fn instantiate(&mut self, class: &LoadedClass) -> Option<Id> {
        let kinds = [(Modifiers::INTERFACE, "interface"), (Modifiers::TRAIT, "trait"), (Modifiers::ENUM, "enum")];
        if let Some((_, kind)) =
            kinds.iter().chain(&[(Modifiers::ABSTRACT, "abstract class")]).find(|kind| class.is(kind.0))
        {
            self.throw_error(text!["Cannot instantiate ", kind, " ", class.name()]);
            return None;
        }
        if class.family == Family::Unmodelled {
            let ancestors = std::iter::successors(Some(class.id()), |&id| self.loaded(id).class.parent);
            let internal = ancestors.map(|id| self.loaded(id)).find(|class| class.is(Modifiers::INTERNAL))?;
            self.unsupported(text!["class ", internal.name()]);
            return None;
        }
        self.evaluate_class(class)?;
        let defaults = (0..class.class.slots.len() as u32).map(|slot| Place::Slot(class.defaults, slot));
        let slots = defaults.map(|default| self.heap.share(self.heap.get(default))).collect();
        let object = self.heap.new_object(class.id(), slots);
        let has_accessors = ["__get", "__set", "__unset", "__isset"].iter().any(|method| class.has_method(method));
        // The table of handles starts with room for 1,024.
        if class.family != Family::Plain || has_accessors || self.heap.objects.top() >= 1023 {
            self.forget_usage();
        }
        match class.family {
            Family::Throwable => self.stamp(object),
            Family::WeakMap => self.create_weak_map(object),
            Family::ArrayWrapper => {
                let storage = self.heap.new_array(Table::default());
                self.wrap_storage(object, Value::Array(storage));
            }
            _ => {}
        }
        Some(object)
    }

    /// The constructor, if there is one and the current scope may call it.
    pub(super) fn constructor(&mut self, object: Id, scope: Option<ClassId>) -> Option<Callee> {
        let class = self.class_of(object);
        match class.family {
            Family::Closure => self.throw_error(text!["Instantiation of class Closure is not allowed"]),
            Family::Generator => {
                let reserved = "The \"Generator\" class is reserved for internal use";
                self.throw_error(text![reserved, " and cannot be manually instantiated"]);
            }
            _ => {
                let routine = self.routine(class.class.constructor.as_ref()?);
                let callee = self.bound(routine, object);
                if self.may_call(&callee.routine, scope) {
                    return Some(callee);
                }
                self.reject_call(&callee, "", scope);
                self.heap.cell_mut(object).flags |= Flags::DESTRUCTED;
            }
        }
        None
    }

    pub(super) fn reject_call(&mut self, callee: &Callee, kind: &str, scope: Option<ClassId>) {
        let (name, scope) = (self.callee_name(callee), self.scope_name(scope));
        let visibility = visibility(callee.routine.function.modifiers);
        self.throw_error(text!["Call to ", visibility, " ", kind, name, "() from ", scope]);
    }

    pub(super) fn op_new(&mut self, op: &Op, next: &Op) -> Flow {
        let Some(object) = self.class_operand(op.op1).and_then(|class| self.instantiate(&class)) else {
            return Flow::Next;
        };
        self.finish(op, Value::Object(object));
        match self.constructor(object, self.scope()) {
            Some(constructor) => self.begin_call(constructor, true, false),
            None if self.has_failed() => {}
            None if op.extended == 0 && next.opcode == Opcode::DoFcall => return Flow::SkipData,
            // The arguments are still evaluated, and then dropped.
            None => {
                self.begin_call(Callee::function(Routine::synthetic(b"", None, None, |_, _| Value::Null)), false, false)
            }
        }
        Flow::Next
    }

    pub(super) fn op_clone(&mut self, op: &Op) {
        let original = if is_used(op.op1) { self.read(op.op1) } else { self.this().map_or(Value::Null, Value::Object) };
        match original {
            _ if self.has_failed() => {}
            Value::Object(original) => {
                let copy = self.clone_object(original).map_or(Value::Undefined, Value::Object);
                self.finish(op, copy);
            }
            _ if self.version.clone_is_a_function() => {
                let given = self.describe(original);
                self.throw_type_error(text![
                    "clone(): Argument #1 ($object) must be of type object, ",
                    given,
                    " given"
                ]);
            }
            _ => self.throw_error(text!["__clone method called on non-object"]),
        }
        self.free(op.op1);
    }

    fn clone_object(&mut self, original: Id) -> Option<Id> {
        let class = self.class_of(original);
        self.refuse_wrapper(original);
        match class.family {
            Family::Closure => return Some(self.copy_closure(self.closures[&original].clone())),
            Family::WeakMap => return self.clone_weak_map(original),
            Family::Plain if !class.is(Modifiers::ENUM) => {}
            _ => {
                self.throw_error(text!["Trying to clone an uncloneable object of class ", class.name()]);
                return None;
            }
        }
        let hook = self.method(&class, "__clone");
        if let Some(hook) = hook.clone().filter(|hook| !self.may_call(hook, self.scope())) {
            let kind = if self.version.clone_is_a_function() { "method " } else { "" };
            self.reject_call(&Callee::function(hook), kind, self.scope());
            return None;
        }
        let copy = self.copy_members(original, &class, hook.is_some());
        if hook.is_some() {
            if self.version.lets_clone_reinitialize() {
                self.heap.object_mut(copy).reinitable = (0..class.class.slots.len() as u32).collect();
            }
            let held = self.heap.share_if(!self.version.clone_borrows_copy(), Value::Object(copy));
            self.call_method_and_discard(copy, "__clone", &[]);
            self.heap.object_mut(copy).reinitable.clear();
            self.release(held);
        }
        Some(copy)
    }

    /// A clone shares every value, and every reference that has another holder.
    fn copy_members(&mut self, original: Id, class: &LoadedClass, has_hook: bool) -> Id {
        let slots = self.heap.object(original).slots.clone();
        let slots = slots.into_iter().map(|value| self.heap.share_element(value)).collect();
        let copy = self.heap.new_object(class.id(), slots);
        for slot in 0..class.class.slots.len() as u32 {
            if let (Value::Reference(_), Some(property)) =
                (self.heap.object(copy).slots[slot as usize], self.typed_property(copy, slot))
            {
                self.constrain(Place::Property(copy, slot), &property);
            }
        }
        let Some(table) = self.heap.object(original).table else { return copy };
        if class.class.slots.is_empty() && !has_hook {
            self.heap.object_mut(copy).table = Some(self.heap.hold(table));
        } else if self.heap.table(table).count() > 0 {
            let own = self.heap.new_array(Table::new(Layout::Hashed, self.heap.table(table).count()));
            for (key, value) in self.heap.table(table).iter().cloned().collect::<Vec<_>>() {
                let value = match value {
                    Value::Indirect(Place::Property(_, slot)) => Value::Indirect(Place::Property(copy, slot)),
                    value => self.heap.share_element(value),
                };
                self.heap.insert(own, key, value);
            }
            self.heap.object_mut(copy).table = Some(own);
        }
        copy
    }

    pub(super) fn call_destructor(&mut self, object: Id) {
        let Some(destructor) = self.method(&self.class_of(object), "__destruct") else { return };
        let callee = self.bound(destructor, object);
        let is_private = callee.routine.is(Modifiers::PRIVATE);
        let is_allowed = match is_private {
            true => self.scope() == Some(self.heap.object(object).class),
            false => self.may_call(&callee.routine, self.scope()),
        };
        if !is_allowed {
            let method = text![
                visibility(callee.routine.function.modifiers),
                " ",
                self.class_of(object).name(),
                "::__destruct()"
            ];
            if self.frames.is_empty() {
                return self.warn(text!["Call to ", method, " from global scope during shutdown ignored"]);
            }
            let scope = self.scope_name(self.scope());
            return self.throw_error(text!["Call to ", method, " from ", scope]);
        }
        self.heap.hold(object);
        self.setting_exception_aside(|vm| vm.call_and_discard(&callee, &[]));
        self.release(Value::Object(object));
    }

    /// What the object's family holds is released around its properties.
    pub(super) fn dismantle(&mut self, object: Id, members: Steps) -> Steps {
        let family = self.class_of(object).family;
        if family != Family::Plain {
            self.forget_usage();
        }
        let (before, after) = match family {
            Family::Closure => (Vec::new(), self.dismantle_closure(object)),
            Family::Generator => (self.dismantle_generator(object), Vec::new()),
            Family::ArrayWrapper => (Vec::new(), self.dismantle_wrapper(object)),
            Family::IteratorWrapper => (self.dismantle_iterator(object), Vec::new()),
            Family::WeakReference | Family::WeakMap => (self.dismantle_weak(object), Vec::new()),
            _ => Default::default(),
        };
        before.into_iter().chain(self.notify_weak_holders(object)).chain(members).chain(after).collect()
    }

    pub(super) fn op_instanceof(&mut self, op: &Op) {
        let is_instance = self.read(op.op1).as_object().is_some_and(|object| {
            let class = match is_constant(op.op2) {
                true => self.find_class(&self.constant_text(self.peek(op.op2))),
                false => self.class_operand(op.op2),
            };
            class.is_some_and(|class| self.is_subclass(self.heap.object(object).class, class.id()))
        });
        self.free(op.op1);
        self.finish(op, Value::Bool(is_instance));
    }

    pub(super) fn op_fetch_class(&mut self, op: &Op) {
        let class = match is_used(op.op2).then(|| self.read(op.op2)) {
            _ if self.has_failed() => None,
            None => self.class_operand(op.op1),
            Some(Value::Object(object)) => Some(self.class_of(object)),
            // As for `instanceof`, which need not load the class to say no.
            Some(Value::String(name))
                if slot_index(op.op1) & NO_AUTOLOAD != 0 && !is_relative(self.heap.text(name)) =>
            {
                self.find_class(&self.text(name))
            }
            Some(Value::String(name)) => self.resolve_class(name, self.scope()),
            Some(_) => {
                self.throw_error(text!["Class name must be a valid object or a string"]);
                None
            }
        };
        self.finish(op, class.map_or(Value::Undefined, |class| Value::Class(class.id())));
        self.free(op.op2);
    }

    pub(super) fn op_fetch_class_name(&mut self, op: &Op) {
        let class = match is_used(op.op1).then(|| self.read(op.op1)) {
            None => {
                let scope = self.scope();
                let which = Relative::of(slot_index(op.op1));
                self.relative_class(which, scope, "use")
            }
            Some(Value::Object(object)) => Some(self.class_of(object)),
            Some(other) => {
                let of_type = if self.version.names_values_in_errors() { "" } else { "value of type " };
                self.throw_type_error(text!["Cannot use \"::class\" on ", of_type, self.describe(other)]);
                None
            }
        };
        let name = class.map_or(Value::Undefined, |class| self.interned(&class.class.name));
        self.finish(op, name);
        self.free(op.op1);
    }
}
