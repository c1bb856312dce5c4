//! The order in which a dead value comes apart.

use std::rc::Rc;

use super::{Body, Id, Key, Memory, Value};
use crate::{
    graph::Flags,
    model::{
        collector::{self, Dismantle, Step},
        observer::Event,
    },
    zend::class::Property,
};

pub type Steps = Vec<Step<Id, Chore>>;

pub enum Chore {
    /// A typed property no longer restricts this reference.
    Unconstrain(Id, Rc<Property>),
    Recycle {
        handle: u32,
    },
    Reclaim(Id),
}

struct Freeing<'a, M>(&'a mut M);

pub(super) fn free(memory: &mut impl Memory, id: Id) {
    if let Body::String { .. } = memory.heap().cell(id).body {
        return memory.heap_mut().reclaim(id);
    }
    let mut steps = Vec::new();
    Freeing(memory).dismantle(id, &mut steps);
    run(memory, steps);
}

pub(super) fn run(memory: &mut impl Memory, steps: Steps) {
    collector::free(&mut Freeing(memory), steps);
}

/// Runs a destructor that has not run yet, holding the object meanwhile.
pub(super) fn destruct_once(memory: &mut impl Memory, object: Id) {
    let cell = memory.heap_mut().cell_mut(object);
    if cell.flags.contains(Flags::DESTRUCTED) {
        return;
    }
    cell.flags |= Flags::DESTRUCTED;
    if memory.has_destructor(object) {
        memory.heap_mut().record(Event::DestructorCalled { object: object.serial() });
        memory.heap_mut().cell_mut(object).refcount += 1;
        memory.destruct(object);
        memory.heap_mut().cell_mut(object).refcount -= 1;
    }
}

/// Appends the steps that release what an array or object holds. An object leaves the store first.
pub(super) fn empty(memory: &mut impl Memory, id: Id, steps: &mut Steps) {
    let cell = memory.heap_mut().cell_mut(id);
    cell.is_dismantled = true;
    if let Body::Array(_) = cell.body {
        cell.flags -= Flags::COLLECTABLE;
    }
    let release = |value: Value| value.id().map(Step::Release);
    match &memory.heap().cell(id).body {
        Body::Array(table) => {
            let parts = |(key, value): &(Key, Value)| [*value, key.value()];
            steps.extend(table.iter().flat_map(parts).filter_map(release));
        }
        Body::Object(object) => {
            let handle = object.handle;
            let mut members: Steps = object.table.map(Step::ReleaseTemporary).into_iter().collect();
            for (slot, &value) in (0..).zip(&object.slots) {
                if let Value::Reference(reference) = value
                    && let Some(property) = memory.typed_property(id, slot)
                {
                    members.push(Step::Do(Chore::Unconstrain(reference, property)));
                }
                members.extend(release(value));
            }
            members.extend(object.guards.iter().map(|guard| Step::Release(guard.0)));
            memory.heap_mut().objects.hide(handle);
            steps.extend(memory.dismantle_object(id, members));
            steps.push(Step::Do(Chore::Recycle { handle }));
        }
        Body::Reference(reference) => steps.extend(release(reference.value)),
        Body::String { .. } | Body::Resource(_) => {}
    }
}

impl<M: Memory> Dismantle for Freeing<'_, M> {
    type Id = Id;
    type Chore = Chore;

    fn drop_hold(&mut self, id: Id) -> bool {
        self.0.heap_mut().unhold(id)
    }

    fn suspect(&mut self, id: Id) {
        self.0.suspect(id);
    }

    fn dismantle(&mut self, id: Id, steps: &mut Steps) {
        if self.0.heap().cell(id).is_dismantled {
            return;
        }
        if let Body::Object(_) = self.0.heap().cell(id).body {
            destruct_once(self.0, id);
            if self.0.heap().cell(id).refcount > 0 {
                return;
            }
            // It stays buffered until its members are gone.
            self.0.heap_mut().cell_mut(id).refcount = 1;
        } else {
            self.0.heap_mut().unbuffer(id);
        }
        empty(self.0, id, steps);
        steps.push(Step::Do(Chore::Reclaim(id)));
    }

    fn perform(&mut self, chore: Chore) {
        let heap = self.0.heap_mut();
        match chore {
            Chore::Unconstrain(reference, property) => heap.unconstrain(reference, &property),
            Chore::Recycle { handle } => heap.objects.recycle(handle),
            Chore::Reclaim(id) => {
                heap.unbuffer(id);
                heap.reclaim(id);
            }
        }
    }
}
