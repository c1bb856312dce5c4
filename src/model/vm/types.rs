//! Declared types: of parameters and returns, of properties, and of the references that typed properties hold.

use super::prelude::*;
use crate::zend::types::Type;

/// How a value fits a property's type.
enum Fit {
    Exact,
    Coerced(Value),
    No,
}

impl Vm<'_> {
    /// Without any conversion. `scope` is what `self` means.
    pub fn has_type(&mut self, value: Value, declared: &Type, scope: Option<ClassId>) -> bool {
        if declared.mask.intersects(self.type_mask(value)) {
            return true;
        }
        if let Value::Object(object) = self.heap.deref(value) {
            let class = self.heap.object(object).class;
            let mut is_instance = |name: &Rc<[u8]>| {
                let of = match &name.to_ascii_lowercase()[..] {
                    b"self" => scope,
                    b"parent" => scope.and_then(|scope| self.class(scope).class.parent),
                    _ => self.find_class(name).map(|class| class.id()),
                };
                of.is_some_and(|of| self.is_subclass(class, of))
            };
            if declared.classes.iter().any(|all| all.iter().all(&mut is_instance))
                || (declared.mask.contains(TypeMask::STATIC)
                    && self.called_class().is_some_and(|c| self.is_subclass(class, c)))
            {
                return true;
            }
        }
        declared.mask.contains(TypeMask::CALLABLE) && self.is_callable(value)
    }

    /// The value converted to one of the scalar types in `mask`.
    pub fn coerce(&mut self, value: Value, mask: TypeMask, is_strict: bool) -> Option<Value> {
        match value {
            Value::Int(int) if is_strict && mask.contains(TypeMask::FLOAT) => Some(Value::Float(int as f64)),
            _ if is_strict || !value.is_set() => None,
            Value::Object(object) if mask.contains(TypeMask::STRING) => self.stringify_object(object),
            Value::Object(_) | Value::Array(_) | Value::Resource(_) => None,
            _ => {
                let plain = self.plain(value)?;
                match self.ask(Operation::Coerce(mask), &[plain]).filter(|_| !self.has_failed())? {
                    Plain::Null => None,
                    Plain::String(text) if matches!(value, Value::Float(_)) => Some(self.string(text)),
                    Plain::String(_) => Some(Value::String(self.stringify(value))),
                    scalar => Some(self.scalar(scalar)),
                }
            }
        }
    }

    /// Checks an argument or return value, converting it in its slot. A typed reference is never converted.
    pub(super) fn conform(&mut self, place: Place, declared: &Type, is_strict: bool) -> bool {
        let value = self.heap.get(place);
        if self.has_type(value, declared, self.scope()) {
            return true;
        }
        if !self.constraints(value).is_empty() {
            return false;
        }
        let place = self.heap.deref_place(place);
        let coerced = self.coerce(self.heap.get(place), declared.mask, is_strict);
        coerced.map(|coerced| self.replace_coerced(place, coerced)).is_some()
    }

    fn replace_coerced(&mut self, place: Place, coerced: Value) {
        let old = self.heap.replace(place, coerced);
        self.release(old);
    }

    /// The type as messages about parameters and returns print it: with `self`, `parent` and `static` resolved.
    pub(super) fn resolved_type_name(&mut self, declared: &Type) -> Vec<u8> {
        let scope = self.scope().map(|scope| self.class(scope));
        let mut resolved = Vec::new();
        for word in declared.text.split_inclusive(['|', '&', '?', '(', ')']) {
            let name = word.trim_end_matches(['|', '&', '?', '(', ')']);
            let class = match &name.to_ascii_lowercase()[..] {
                "self" => scope.as_ref().map(|scope| scope.id()),
                "parent" => scope.as_ref().and_then(|scope| scope.class.parent),
                "static" => self.called_class(),
                _ => None,
            };
            resolved
                .extend(class.map_or_else(|| text![word], |class| text![self.class(class).name(), word[name.len()..]]));
        }
        resolved
    }

    pub(super) fn constraints(&self, value: Value) -> Vec<Rc<Property>> {
        let Value::Reference(reference) = value else { return Vec::new() };
        self.heap.reference(reference).constraints.clone()
    }

    /// Makes a typed property one of the constraints of the reference in its slot.
    pub fn constrain(&mut self, place: Place, property: &Rc<Property>) {
        let reference = self.heap.wrap(place);
        self.heap.reference_mut(reference).constraints.push(property.clone());
        self.forget_usage();
    }

    /// `property A::$x of type int`
    pub(super) fn typed_label(&mut self, property: &Property) -> Vec<u8> {
        let declared = property.declared_type.as_ref().map_or("", |declared| &declared.text);
        text!["property ", self.property_label(property), " of type ", declared]
    }

    fn fit(&mut self, property: &Property, value: Value, is_strict: bool) -> Fit {
        match &property.declared_type {
            Some(declared) if !self.has_type(value, declared, Some(property.class)) => {
                self.coerce(value, declared.mask, is_strict).map_or(Fit::No, Fit::Coerced)
            }
            _ => Fit::Exact,
        }
    }

    fn reject_for_property(&mut self, property: &Property, value: Value) {
        if !self.has_failed() {
            let message = text!["Cannot assign ", self.describe(value), " to ", self.typed_label(property)];
            self.throw_type_error(message);
        }
    }

    /// Takes a value and gives it back fit for the property, or else throws and leaves the hold with the caller.
    pub(super) fn fit_property(&mut self, property: &Property, value: Value, is_strict: bool) -> Option<Value> {
        match self.fit(property, value, is_strict) {
            Fit::Exact => return Some(value),
            Fit::Coerced(coerced) => {
                self.release(value);
                return Some(coerced);
            }
            Fit::No => self.reject_for_property(property, value),
        }
        None
    }

    /// Likewise for a reference: every property that holds it must accept the value, and convert it alike.
    pub fn fit_reference(&mut self, constraints: &[Rc<Property>], value: Value, is_strict: bool) -> Option<Value> {
        let mut agreed: Option<Option<Value>> = None;
        for property in constraints {
            // A conversion works on a copy.
            let is_exact = property
                .declared_type
                .as_ref()
                .is_none_or(|declared| self.has_type(value, declared, Some(property.class)));
            let copy = self.heap.share_if(!is_exact && !is_strict && allows(property, TypeMask::STRING), value);
            let fit = self.fit(property, value, is_strict);
            if matches!(fit, Fit::Coerced(_)) {
                self.release(copy)
            } else {
                self.release_temporary(copy)
            }
            let outcome = match fit {
                Fit::Exact => Some(None),
                Fit::Coerced(coerced) => Some(Some(coerced)),
                Fit::No => None,
            };
            let is_consistent = match (agreed, outcome) {
                (None, Some(_)) => {
                    agreed = outcome;
                    continue;
                }
                (Some(None), Some(None)) => true,
                (Some(Some(first)), Some(Some(other))) => self.is_identical(first, other),
                _ => false,
            };
            self.release(outcome.flatten().unwrap_or_default());
            if !is_consistent {
                let mut holders = self.typed_label(property);
                if outcome.is_some() {
                    let reason = ", as this would result in an inconsistent type conversion";
                    holders = text![self.typed_label(&constraints[0]), " and ", holders, reason];
                }
                self.throw_type_error(text!["Cannot assign ", self.describe(value), " to reference held by ", holders]);
                // A conversion is tried on a copy, whose release makes the value a possible root.
                let mask = property.declared_type.as_ref().map_or(TypeMask::empty(), |declared| declared.mask);
                let converts = mask.intersects(TypeMask::INT | TypeMask::FLOAT | TypeMask::STRING)
                    || mask.contains(TypeMask::BOOL);
                if let Some(id) = self.heap.counted(value).filter(|_| converts && !is_strict) {
                    self.suspect(id);
                }
                self.release(agreed.flatten().unwrap_or_default());
                return None;
            }
        }
        Some(agreed.flatten().inspect(|_| self.release(value)).unwrap_or(value))
    }

    /// Whether a typed property may be bound to `place`. A value that no other property restricts is converted.
    pub(super) fn fits_by_reference(&mut self, property: &Property, place: Place, is_strict: bool) -> bool {
        let (constraints, value) = (self.constraints(self.heap.get(place)), self.heap.load(place).or_null());
        match (self.fit(property, value, is_strict), constraints.first()) {
            (Fit::Exact, _) => return true,
            (Fit::Coerced(coerced), None) => {
                self.replace_coerced(self.heap.deref_place(place), coerced);
                return true;
            }
            (Fit::Coerced(coerced), Some(holder)) => {
                let (holder, other) = (self.typed_label(holder), self.typed_label(property));
                let reference = text!["Reference with value of type ", self.type_name(value), " held by ", holder];
                self.throw_type_error(text![reference, " is not compatible with ", other]);
                self.release(coerced);
            }
            (Fit::No, holder) => {
                // A conversion is tried on a copy, whose release makes a possible root.
                let is_scalar = [TypeMask::INT, TypeMask::FLOAT, TypeMask::STRING, TypeMask::BOOL]
                    .into_iter()
                    .any(|mask| allows(property, mask));
                let copy = self.heap.share_if(holder.is_some() && is_scalar && !is_strict, value);
                self.release(copy);
                self.reject_for_property(property, value);
            }
        }
        false
    }

    /// Whether null may turn into an array inside these properties. Throws if not.
    pub(super) fn may_become_array(&mut self, properties: &[Rc<Property>], is_reference: bool) -> bool {
        let Some(property) = properties.iter().find(|property| !allows(property, TypeMask::ARRAY)) else { return true };
        let inside = if is_reference { "a reference held by " } else { "" };
        let message = text!["Cannot auto-initialize an array inside ", inside, self.typed_label(property)];
        self.throw_type_error(message);
        false
    }
}

pub(super) fn allows(property: &Property, mask: TypeMask) -> bool {
    property.declared_type.as_ref().is_none_or(|declared| declared.mask.contains(mask))
}
