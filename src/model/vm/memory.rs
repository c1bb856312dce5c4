//! What the core's rules need to know about classes and running code.

use super::{classes::Family, frame::Frame, prelude::*};
use crate::model::{
    collector::Holds,
    core::Steps,
    observer::{Observer, Phase},
};

impl Memory for Vm<'_> {
    fn heap(&self) -> &Heap {
        &self.heap
    }

    fn heap_mut(&mut self) -> &mut Heap {
        &mut self.heap
    }

    fn typed_property(&self, object: Id, slot: u32) -> Option<Rc<Property>> {
        self.class_of(object).slot_property(slot).filter(|property| property.declared_type.is_some()).cloned()
    }

    fn has_destructor(&self, object: Id) -> bool {
        let class = self.class_of(object);
        matches!(class.family, Family::Generator | Family::IteratorWrapper) || class.has_method("__destruct")
    }

    fn destruct(&mut self, object: Id) {
        match self.class_of(object).family {
            _ if self.halt.is_some() => {}
            // Its frame may hold the next generator, and so on.
            Family::Generator => super::with_stack(|| self.destruct_generator(object)),
            _ => self.call_destructor(object),
        }
    }

    fn dismantle_object(&mut self, object: Id, members: Steps) -> Steps {
        self.dismantle(object, members)
    }

    fn internal_holds(&self, object: Id, holds: &mut Holds<Id>) -> bool {
        self.weak_holds(object, holds);
        let values = match self.class_of(object).family {
            Family::Closure => {
                let closure = self.closures.get(&object);
                holds.table = closure.and_then(|closure| closure.own_statics());
                closure.and_then(|closure| closure.this).map(Value::Object).into_iter().collect()
            }
            Family::Generator => self.generator_holds(object, holds),
            Family::IteratorWrapper => self.iterator_holds(object),
            Family::WeakMap => Vec::new(),
            Family::ArrayWrapper => {
                holds.values.extend(self.wrappers.get(&object).and_then(|wrapper| wrapper.storage.id()));
                return true;
            }
            _ => return true,
        };
        holds.values.extend(values.into_iter().filter_map(Value::id));
        false
    }

    fn temporaries(&self) -> Vec<Value> {
        self.frames.iter().rev().flat_map(Frame::live_values).map(|place| self.heap.get(place)).collect()
    }

    fn phase_ended(&mut self, phase: Phase) {
        self.forget_usage();
        if self.heap.events.is_some() {
            self.observe(|observer, vm| observer.phase(phase, vm));
        }
    }
}

impl Vm<'_> {
    /// Hands over the events so far, and then lets the observer look.
    pub(super) fn observe<T>(&mut self, look: impl FnOnce(&mut dyn Observer, &Self) -> T) -> Option<T> {
        let observer = self.observer.take()?;
        if let Some(events) = &mut self.heap.events {
            observer.events(events);
            events.clear();
        }
        let seen = self.halt.is_none().then(|| look(observer, self));
        self.observer = Some(observer);
        seen
    }

    /// A running generator shows the collector nothing, so all that it holds counts as held from outside.
    fn generator_holds(&self, object: Id, holds: &mut Holds<Id>) -> Vec<Value> {
        let Some(generator) = self.generators.get(&object).filter(|generator| !generator.is_running()) else {
            return Vec::new();
        };
        let slots = generator.slots;
        let mut values =
            [slots.value(), slots.key(), slots.result(), slots.source()].map(|slot| self.heap.get(slot)).to_vec();
        let Some(frame) = &generator.frame else {
            values.extend(generator.closure.map(Value::Object));
            return values;
        };
        let objects =
            |call: &Call| [call.callee.this.filter(|_| call.holds_this), call.callee.closure].into_iter().flatten();
        values.extend(objects(&frame.call).map(Value::Object));
        holds.table = frame.symbols;
        values.extend(frame.variables().filter(|_| frame.symbols.is_none()).map(|variable| self.heap.get(variable)));
        values.extend(frame.call.arguments.iter().copied().chain(frame.call.named.map(Value::Array)));
        for call in frame.pending.iter().rev() {
            let named = call.named.into_iter().flat_map(|named| self.heap.entries(named)).map(|entry| entry.1);
            values.extend(call.arguments.iter().copied().chain(objects(call).map(Value::Object)).chain(named));
        }
        values
            .extend(frame.live_values().map(|place| self.heap.get(place)).chain(generator.delegate.map(Value::Object)));
        values
    }
}
