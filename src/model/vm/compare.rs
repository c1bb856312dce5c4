//! `===`, `==` and ordering.

use super::{classes::Family, prelude::*};

/// What the engine answers for values that have no order, so that both `<` and `==` are false.
const UNORDERED: i64 = 1;

impl Vm<'_> {
    pub fn is_identical(&mut self, left: Value, right: Value) -> bool {
        match (self.heap.deref(left).or_null(), self.heap.deref(right).or_null()) {
            (unknown @ (Value::Usage { .. } | Value::Clock), _)
            | (_, unknown @ (Value::Usage { .. } | Value::Clock)) => self.plain(unknown).is_some(),
            (Value::String(left), Value::String(right)) => self.heap.text(left) == self.heap.text(right),
            (Value::Array(left), Value::Array(right)) if left != right => self.compare_tables(left, right, true) == 0,
            (left, right) => left == right,
        }
    }

    /// As `<=>`.
    pub fn compare(&mut self, left: Value, right: Value) -> i64 {
        use Value::{Array, Bool, Float, Int, Null, Object, Resource};
        match (self.heap.deref(left).or_null(), self.heap.deref(right).or_null()) {
            (Int(left), Int(right)) => left.cmp(&right) as i64,
            (Float(left), Float(right)) => left.partial_cmp(&right).map_or(UNORDERED, |order| order as i64),
            (Array(left), Array(right)) if left != right && self.version.holds_compared_values() => {
                let held = [left, right].map(|array| self.heap.share(Array(array)));
                let order = self.compare_tables(left, right, false);
                held.into_iter().for_each(|array| self.release(array));
                order
            }
            (Array(left), Array(right)) => self.compare_tables(left, right, false),
            (Object(left), Object(right)) => self.compare_objects(left, right),
            (Object(_), Null) => 1,
            (Null, Object(_)) => -1,
            (Object(object), other) => self.compare_object_with(object, other, true),
            (other, Object(object)) => self.compare_object_with(object, other, false),
            (Array(_) | Resource(_), Null | Bool(_)) | (Null | Bool(_), Array(_) | Resource(_)) => {
                self.is_true(left).cmp(&self.is_true(right)) as i64
            }
            (Array(_), _) => 1,
            (_, Array(_)) => -1,
            (Resource(_), _) | (_, Resource(_)) => {
                let (left, right) = (self.float_of(left), self.float_of(right));
                self.compare(Float(left), Float(right))
            }
            (left, right) => {
                self.compute(Operation::Binary(Opcode::Spaceship), &[left, right]).as_int().unwrap_or(UNORDERED)
            }
        }
    }

    /// The object is converted to the other's type, if it can be.
    fn compare_object_with(&mut self, object: Id, other: Value, is_left: bool) -> i64 {
        let cast = match other {
            _ if self.class_of(object).is(Modifiers::ENUM) && !self.version.compares_enums_with_bools() => {
                return UNORDERED;
            }
            Value::Bool(_) => Some(Value::Bool(true)),
            _ if self.class_of(object).is(Modifiers::ENUM) => return UNORDERED,
            Value::String(_) => self.stringify_object(object),
            Value::Int(_) | Value::Float(_) => {
                let (class, target) = (self.type_name(Value::Object(object)), self.type_name(other));
                self.notice(text!["Object of class ", class, " could not be converted to ", target]);
                Some(Value::Int(1))
            }
            _ => None,
        };
        let Some(cast) = cast else { return if is_left { 1 } else { -1 } };
        let order = if is_left { self.compare(cast, other) } else { self.compare(other, cast) };
        self.release(cast);
        order
    }

    fn compare_objects(&mut self, left: Id, right: Id) -> i64 {
        let class = self.class_of(left);
        if left == right {
            return 0;
        }
        if class.id() != self.heap.object(right).class || class.is(Modifiers::ENUM) {
            return UNORDERED;
        }
        self.refuse_wrapper(left);
        if class.family == Family::Closure {
            return if self.closures[&left].is_same_callable(&self.closures[&right]) { 0 } else { UNORDERED };
        }
        if self.heap.object(left).table.is_some() || self.heap.object(right).table.is_some() {
            let tables = [left, right].map(|object| Value::Array(self.property_table(object)));
            let held = [left, right]
                .map(|object| self.heap.share_if(self.version.holds_compared_values(), Value::Object(object)));
            let order = self.compare(tables[0], tables[1]);
            held.into_iter().for_each(|object| self.release(object));
            return order;
        }
        let holds = self.version.holds_compared_values() && !class.class.slots.is_empty();
        let held = [left, right].map(|object| self.heap.share_if(holds, Value::Object(object)));
        let order = self.comparing(left, |vm| {
            let slots = (0..class.class.slots.len() as u32).map(|slot| {
                let pair = [left, right].map(|object| vm.heap.get(Place::Property(object, slot)));
                match pair.map(Value::is_defined) {
                    [true, true] => vm.compare(pair[0], pair[1]),
                    [false, false] => 0,
                    _ => UNORDERED,
                }
            });
            first_difference(slots)
        });
        held.into_iter().for_each(|object| self.release(object));
        order
    }

    fn compare_tables(&mut self, left: Id, right: Id, is_strict: bool) -> i64 {
        if left == right {
            return 0;
        }
        self.comparing(left, |vm| {
            let sizes = vm.heap.table(left).count().cmp(&vm.heap.table(right).count());
            if sizes.is_ne() {
                return sizes as i64;
            }
            let [ours, theirs] = [left, right].map(|table| vm.heap.table(table).iter().cloned().collect::<Vec<_>>());
            first_difference(ours.into_iter().zip(theirs).map(|((key, value), (other_key, other))| {
                if is_strict {
                    return (!vm.is_identical(key.value(), other_key.value()) || !vm.is_identical(value, other)).into();
                }
                let Some(place) = vm.heap.find(right, &key) else { return UNORDERED };
                let (value, other) = (vm.heap.direct_value(value), vm.heap.get(vm.heap.direct(place)));
                match (value.is_defined(), other.is_defined()) {
                    (true, true) => vm.compare(value, other),
                    (ours, theirs) => ours.cmp(&theirs) as i64,
                }
            }))
        })
    }

    /// A container that is met again inside itself cannot be compared.
    fn comparing(&mut self, container: Id, work: impl FnOnce(&mut Self) -> i64) -> i64 {
        self.visiting(container, work).unwrap_or_else(|| {
            let message = text!["Nesting level too deep - recursive dependency?"];
            if self.version.throws_on_recursive_comparison() {
                self.throw_error(message);
            } else {
                self.raise(Level::ERROR, message);
            }
            UNORDERED
        })
    }

    /// Runs `work` inside a container, unless that is already being visited.
    pub fn visiting<T: Default>(&mut self, container: Id, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.heap.cell(container).is_counted() && !self.visiting.insert(container) {
            return None;
        }
        let result = self.nested(work);
        self.visiting.remove(&container);
        Some(result)
    }
}

fn first_difference(mut orders: impl Iterator<Item = i64>) -> i64 {
    orders.find(|&order| order != 0).unwrap_or(0)
}
