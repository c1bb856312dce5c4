//! What reading, writing, testing and unsetting a property does.

use super::{assignments::Target, classes::visibility, prelude::*, text::unmangle};
use crate::model::core::Guard;

/// What a name means on a class, from the current scope.
pub enum Found {
    Declared(Rc<Property>),
    Dynamic,
    /// There is such a property, and the scope may not see it.
    Hidden,
}

/// Where a write into a property goes.
pub(super) enum Writable {
    Slot(Target),
    /// There is no slot to hand out: the value must be read and written.
    Overloaded,
    Failed,
}

/// The outcome of a write.
pub(super) enum Written {
    /// The slot, and the old value to release.
    Stored((Place, Value)),
    Magic,
    Failed,
}

impl Vm<'_> {
    /// Ends the run unless it is. `false` for a property with hooks, which may have no slot to touch.
    pub fn check_modelled(&mut self, property: &Property) -> bool {
        let restricts_set = property.modifiers.intersects(Modifiers::PRIVATE_SET | Modifiers::PROTECTED_SET);
        if property.modifiers.contains(Modifiers::HOOKED) {
            self.unsupported("property hooks");
        } else if restricts_set && !property.modifiers.contains(Modifiers::READONLY) {
            self.unsupported("asymmetric visibility");
        }
        !property.modifiers.contains(Modifiers::HOOKED)
    }

    /// The private property of the scope's class, where that is an ancestor of `class`.
    fn scope_private(&mut self, class: &LoadedClass, name: &[u8]) -> Option<Rc<Property>> {
        let scope = self.class(self.scope()?);
        let is_own =
            |property: &&Rc<Property>| property.modifiers.contains(Modifiers::PRIVATE) && property.class == scope.id();
        scope.properties.get(name).filter(is_own).filter(|_| self.is_subclass(class.id(), scope.id())).cloned()
    }

    pub fn find_property(&mut self, class: &LoadedClass, name: &[u8], is_quiet: bool) -> Found {
        let Some(mut property) = class.properties.get(name).cloned() else {
            if name.first() != Some(&0) {
                return Found::Dynamic;
            }
            if !is_quiet {
                self.throw_error(text!["Cannot access property starting with \"\\0\""]);
            }
            return Found::Hidden;
        };
        let is_static = |property: &Property| property.modifiers.contains(Modifiers::STATIC);
        if property.modifiers.contains(Modifiers::SHADOWS_PRIVATE)
            && let Some(own) = self.scope_private(class, name).filter(|own| !is_static(own) || is_static(&property))
        {
            property = own;
        }
        if !self.may_access_property(&property, property.modifiers) {
            if property.modifiers.contains(Modifiers::PRIVATE) && property.class != class.id() {
                return Found::Dynamic;
            }
            if !is_quiet {
                let visibility = visibility(property.modifiers);
                self.throw_error(text!["Cannot access ", visibility, " property ", class.name(), "::$", name]);
            }
            return Found::Hidden;
        }
        if is_static(&property) {
            if !is_quiet {
                self.notice(text!["Accessing static property ", class.name(), "::$", name, " as non static"]);
            }
            return Found::Dynamic;
        }
        if self.check_modelled(&property) { Found::Declared(property) } else { Found::Hidden }
    }

    /// Whether the current scope sees this entry of an object's property table.
    pub fn is_visible(&mut self, object: Id, key: &Key, is_dynamic: bool) -> bool {
        let Key::String(_, key) = key else { return true };
        let (owner, name) = unmangle(key);
        match self.find_property(&self.class_of(object), name, true) {
            _ if is_dynamic && owner.is_some() => true,
            Found::Declared(property) => *property.key == **key,
            Found::Dynamic => is_dynamic,
            Found::Hidden => false,
        }
    }

    pub(super) fn declared_slots(&mut self, object: Id) -> Vec<(Key, Place)> {
        let class = self.class_of(object);
        let properties = class.class.slots.iter().filter_map(|(property, _)| property.as_ref());
        properties.map(|property| (self.interned_key(&property.key), Place::Property(object, property.slot))).collect()
    }

    /// Borrowed. Once built, the table stays for the object's life.
    pub fn property_table(&mut self, object: Id) -> Id {
        if let Some(table) = self.heap.object(object).table {
            return table;
        }
        let class = self.class_of(object);
        class.class.properties.iter().for_each(|property| _ = self.check_modelled(property));
        let slots = class.class.slots.len() as u32;
        let table =
            self.heap.new_array(Table::new(if slots > 0 { Layout::Hashed } else { Layout::Unallocated }, slots));
        for (key, place) in self.declared_slots(object) {
            self.heap.insert(table, key, Value::Indirect(place));
        }
        *self.heap.object_mut(object).table.insert(table)
    }

    /// The table, if there is one, separated from the arrays and clones that share it.
    pub fn own_property_table(&mut self, object: Id) -> Option<Id> {
        let table = self.heap.separate(self.heap.object(object).table?);
        Some(*self.heap.object_mut(object).table.insert(table))
    }

    /// The slot of a property that exists, though perhaps without a value.
    fn existing_slot(&mut self, object: Id, name: Id, found: &Found, will_write: bool) -> Option<Place> {
        let table = match found {
            Found::Declared(property) => return Some(Place::Property(object, property.slot)),
            Found::Dynamic if will_write => self.own_property_table(object)?,
            Found::Dynamic => self.heap.object(object).table?,
            Found::Hidden => return None,
        };
        self.heap.find(table, &self.heap.name_key(name))
    }

    fn reject_readonly(&mut self, property: &Property, verb: &str) {
        let message = text!["Cannot ", verb, " readonly property ", self.property_label(property)];
        self.throw_error(message);
    }

    fn reject_uninitialized(&mut self, property: &Property) {
        let message =
            text!["Typed property ", self.property_label(property), " must not be accessed before initialization"];
        self.throw_error(message);
    }

    fn warn_undefined_property(&mut self, class: &LoadedClass, name: &[u8]) {
        self.warn(text!["Undefined property: ", class.name(), "::$", until_nul(name)]);
    }

    /// Perhaps a reference.
    pub fn read_property(&mut self, object: Id, name: Id, access: Access) -> Value {
        let (class, text) = (self.class_of(object), self.text(name));
        let found = self.find_property(&class, &text, access == Access::Probe || class.has_method("__get"));
        let stored =
            self.existing_slot(object, name, &found, false).map(|place| self.heap.get(place)).unwrap_or_default();
        let typed = found.typed();
        if let Some(property) =
            typed.filter(|property| property.modifiers.contains(Modifiers::READONLY) && access.is_write())
        {
            match stored {
                // A copy of the handle, so that the object can change and the property cannot.
                Value::Object(_) => return self.heap.share(stored),
                _ if stored.is_defined() && !self.version.calls_readonly_writes_indirect() => {
                    self.reject_readonly(property, "modify")
                }
                _ if !stored.is_defined() && access == Access::Unset => {}
                _ => self.reject_readonly(property, "indirectly modify"),
            }
            return Value::Null;
        }
        if stored.is_defined() {
            return self.heap.share(stored);
        }
        if matches!(found, Found::Hidden) && self.has_failed() {
            return Value::Null;
        }
        if stored != Value::Uninitialized
            && let Some(value) = self.read_magic(object, name, access, typed)
        {
            return value;
        }
        match typed {
            _ if access == Access::Probe => {}
            _ if matches!(found, Found::Hidden) => _ = self.find_property(&class, &text, false),
            Some(property) => self.reject_uninitialized(property),
            None => self.warn_undefined_property(&class, &text),
        }
        Value::Null
    }

    fn may_initialize(&mut self, class: &LoadedClass, property: &Property, verb: &str) -> bool {
        let scope = self.scope();
        let is_modern = self.version.lets_subclasses_initialize_readonly();
        let redeclares = |vm: &mut Self, scope| {
            vm.is_subclass(class.id(), scope)
                && vm.class(scope).properties.get(&property.name).is_some_and(|p| p.class == scope)
        };
        let is_private = property.modifiers.intersects(Modifiers::PRIVATE | Modifiers::PRIVATE_SET);
        let is_allowed = match is_modern {
            true if !is_private && !property.modifiers.intersects(Modifiers::PROTECTED | Modifiers::PROTECTED_SET) => {
                true
            }
            true if !is_private => self.may_access_property(property, Modifiers::PROTECTED),
            _ => scope.is_some_and(|scope| scope == property.class || redeclares(self, scope)),
        };
        if !is_allowed {
            let (label, scope) = (self.property_label(property), self.scope_name(scope));
            let action = match (is_modern, verb) {
                (false, _) => text![verb],
                (true, _) if is_private => text![verb.replace("initialize", "modify"), " private(set)"],
                (true, _) => text![verb.replace("initialize", "modify"), " protected(set)"],
            };
            let kind = if is_modern && is_private { " property " } else { " readonly property " };
            self.throw_error(text!["Cannot ", action, kind, label, " from ", scope]);
        }
        is_allowed
    }

    /// A readonly property that has a value changes only once, inside `__clone`.
    fn may_change(&mut self, object: Id, property: &Property, verb: &str) -> bool {
        if !property.modifiers.contains(Modifiers::READONLY) {
            return true;
        }
        let reinitable = &mut self.heap.object_mut(object).reinitable;
        if let Some(index) = reinitable.iter().position(|&slot| slot == property.slot) {
            reinitable.swap_remove(index);
            return true;
        }
        self.reject_readonly(property, verb);
        false
    }

    fn may_add_dynamic(&mut self, object: Id, name: Id) -> bool {
        let class = self.class_of(object);
        let label = text![class.name(), "::$", self.text(name)];
        let is_allowed = match class.class.modifiers {
            modifiers if modifiers.contains(Modifiers::FORBIDS_DYNAMIC_PROPERTIES) => false,
            modifiers if modifiers.contains(Modifiers::ALLOWS_DYNAMIC_PROPERTIES) => return true,
            _ => self
                .guarding(object, |vm| {
                    vm.deprecate(text!["Creation of dynamic property ", label, " is deprecated"]);
                    Some(())
                })
                .is_some(),
        };
        if !is_allowed && !self.has_failed() {
            self.throw_error(text!["Cannot create dynamic property ", label]);
        }
        is_allowed
    }

    /// Takes `value`.
    pub(super) fn add_dynamic(&mut self, object: Id, name: Id, value: Value) -> Place {
        let (table, key) = (self.property_table(object), self.heap.name_key(name));
        if self.heap.find(table, &key).is_some() {
            self.unsupported("an error handler that creates the property being created");
        }
        self.heap.insert(table, key, value)
    }

    pub(super) fn write_property(&mut self, object: Id, name: Id, value: Value) -> Written {
        let (class, text) = (self.class_of(object), self.text(name));
        let found = self.find_property(&class, &text, class.has_method("__set"));
        let slot = self.existing_slot(object, name, &found, true);
        let stored = slot.map(|place| self.heap.get(place)).unwrap_or_default();
        if matches!(found, Found::Hidden) && self.has_failed() {
            return Written::Failed;
        }
        if stored == Value::Undefined && self.may_call_accessor(object, name, Guard::SET) {
            self.heap.hold(object);
            let result = self.call_accessor(object, name, Guard::SET, Some(value));
            self.release(result);
            self.release(Value::Object(object));
            return Written::Magic;
        }
        let Some(place) = slot else {
            if matches!(found, Found::Hidden) {
                self.find_property(&class, &text, false);
            } else if self.may_add_dynamic(object, name) {
                let value = self.heap.share(value);
                return Written::Stored((self.add_dynamic(object, name, value), Value::Undefined));
            }
            return Written::Failed;
        };
        let Some(property) = found.typed() else {
            let value = self.heap.share(value);
            return Written::Stored(self.store(place, value, true, self.is_strict()));
        };
        let is_allowed = match stored.is_defined() {
            true => self.may_change(object, property, "modify"),
            false => {
                !property.modifiers.contains(Modifiers::READONLY) || self.may_initialize(&class, property, "initialize")
            }
        };
        if !is_allowed {
            return Written::Failed;
        }
        let value = self.heap.share(value);
        let held = self.heap.share_if(
            self.version.holds_object_while_converting() && value.as_object().is_some(),
            Value::Object(object),
        );
        let fitted = self.fit_property(property, value, self.is_strict());
        let is_abandoned = held.is_defined() && self.heap.cell(object).refcount == 1;
        if is_abandoned {
            let message = text!["Object was released while assigning to property ", self.property_label(property)];
            self.throw_error(message);
        }
        if fitted.is_none() && stored.is_defined() && property.modifiers.contains(Modifiers::READONLY) {
            // A failed write does not use up the one that `__clone` allows.
            self.heap.object_mut(object).reinitable.push(property.slot);
        }
        self.release_temporary(held);
        let Some(value) = fitted.filter(|_| !is_abandoned) else {
            self.release(fitted.unwrap_or(value));
            return Written::Failed;
        };
        Written::Stored(self.store(place, value, true, self.is_strict()))
    }

    /// For a write whose result nobody wants.
    pub fn set_property(&mut self, object: Id, name: Id, value: Value) {
        if let Written::Stored((_, old)) = self.write_property(object, name, value) {
            self.release(old);
        }
    }

    pub(super) fn writable_property(&mut self, object: Id, name: Id, access: Access) -> Writable {
        let (class, text) = (self.class_of(object), self.text(name));
        let found = self.find_property(&class, &text, class.has_method("__get"));
        if matches!(found, Found::Hidden) {
            return if class.has_method("__get") { Writable::Overloaded } else { Writable::Failed };
        }
        let slot = self.existing_slot(object, name, &found, true);
        let stored = slot.map(|place| self.heap.get(place)).unwrap_or_default();
        if stored == Value::Undefined && self.may_call_accessor(object, name, Guard::GET) {
            return Writable::Overloaded;
        }
        let warns_first = access == Access::Modify && self.version.warns_before_creating_properties();
        let place = match (slot, found.typed()) {
            (_, Some(property)) if !stored.is_defined() && access == Access::Modify => {
                self.reject_uninitialized(property);
                return Writable::Failed;
            }
            (_, Some(property)) if property.modifiers.contains(Modifiers::READONLY) => return Writable::Overloaded,
            (Some(place), typed) if stored.is_defined() || typed.is_some() => {
                return Writable::Slot(Target::new(place, typed));
            }
            (None, _) if !self.may_add_dynamic(object, name) => return Writable::Failed,
            (slot, _) => {
                if warns_first {
                    self.warn_undefined_property(&class, &text);
                }
                if !self.heap.is_live(object) {
                    self.unsupported("an error handler that frees the object being written");
                    return Writable::Failed;
                }
                let place = slot.unwrap_or_else(|| self.add_dynamic(object, name, Value::Null));
                self.heap.set(place, self.heap.get(place).or_null());
                place
            }
        };
        if access == Access::Modify && !warns_first {
            self.warn_undefined_property(&class, &text);
            if !self.heap.get(place).is_defined() {
                self.unsupported("an error handler that unsets the property being written");
            }
        }
        Writable::Slot(place.into())
    }

    pub(super) fn unset_property(&mut self, object: Id, name: Id) {
        let (class, text) = (self.class_of(object), self.text(name));
        let found = self.find_property(&class, &text, class.has_method("__unset"));
        let slot = self.existing_slot(object, name, &found, true);
        match (slot, &found, slot.map(|place| self.heap.get(place)).unwrap_or_default()) {
            (Some(Place::Element(table, position)), ..) => self.remove(table, position),
            (Some(place), Found::Declared(property), Value::Uninitialized) => {
                let is_readonly = property.modifiers.contains(Modifiers::READONLY);
                if !is_readonly || self.may_initialize(&class, property, "unset") {
                    self.heap.set(place, Value::Undefined);
                }
            }
            (Some(place), Found::Declared(property), stored) if stored.is_defined() => {
                if !self.may_change(object, property, "unset") {
                    return;
                }
                if let Value::Reference(reference) = stored {
                    self.heap.unconstrain(reference, property);
                }
                let table = self.heap.object(object).table;
                self.stale_tables.extend(table);
                self.put(place, Value::Undefined);
                table.and_then(|_| self.stale_tables.pop());
            }
            _ if self.has_failed() => {}
            _ if self.may_call_accessor(object, name, Guard::UNSET) => {
                let held = self.heap.share_if(self.version.unset_holds_object(), Value::Object(object));
                let result = self.call_accessor(object, name, Guard::UNSET, None);
                self.release(result);
                self.release(held);
            }
            (_, Found::Hidden, _) => _ = self.find_property(&class, &text, false),
            _ => {}
        }
    }

    /// Borrowed, and without asking any accessor.
    pub fn stored_property(&mut self, object: Id, name: Id) -> Value {
        let found = self.find_property(&self.class_of(object), &self.text(name), true);
        self.existing_slot(object, name, &found, false).map(|place| self.heap.get(place)).unwrap_or_default()
    }

    /// `isset`, or with `must_be_true` the opposite of `empty`.
    pub fn has_property(&mut self, object: Id, name: Id, must_be_true: bool) -> bool {
        let stored = self.stored_property(object, name);

        if stored.is_defined() {
            return if must_be_true { self.is_true(stored) } else { self.heap.deref(stored).is_set() };
        }
        if stored == Value::Uninitialized || !self.may_call_accessor(object, name, Guard::ISSET) {
            return false;
        }
        let kept_name = self.heap.share_if(!self.version.isset_borrows_name(), Value::String(name));
        self.heap.hold(object);
        let mut is_there = self.accessor_says(object, name, Guard::ISSET);
        if is_there && must_be_true {
            *self.guard(object, name) |= Guard::ISSET;
            is_there = self.may_call_accessor(object, name, Guard::GET) && self.accessor_says(object, name, Guard::GET);
            *self.guard(object, name) -= Guard::ISSET;
        }
        self.release(Value::Object(object));
        self.release(kept_name);
        is_there
    }
}

impl Found {
    fn typed(&self) -> Option<&Rc<Property>> {
        match self {
            Self::Declared(property) if property.declared_type.is_some() => Some(property),
            _ => None,
        }
    }
}
