//! A run of the cycle collector over the model's heap: roots, phases, destructors, and freeing.

use super::{Body, Heap, Id, Memory, Value, free};
use crate::{
    graph::{Flags, Kind},
    model::{
        collector::{Counted, Garbage, Holds, Root, RootBuffer, Trial, spare_nested},
        observer::{Event, Phase},
    },
    zend::Color,
};

pub struct Collector {
    pub buffer: RootBuffer<Id>,
    /// Whether a full buffer starts a run.
    pub is_enabled: bool,
    /// Nothing is buffered until the collector has been enabled once.
    pub has_buffer: bool,
    pub is_running: bool,
    pub runs: u32,
    pub collected: u32,
}

impl Default for Collector {
    fn default() -> Self {
        let buffer = RootBuffer::default();
        Self { buffer, is_enabled: true, has_buffer: true, is_running: false, runs: 0, collected: 0 }
    }
}

impl Heap {
    fn enter_buffer(&mut self, id: Id, root: Root<Id>) {
        self.cell_mut(id).root = self.collector.buffer.insert(root);
    }

    pub(super) fn unbuffer(&mut self, id: Id) {
        let cell = self.cell_mut(id);
        let index = std::mem::take(&mut cell.root);
        if index != 0 {
            cell.color = Color::Black;
            self.collector.buffer.remove(index);
        }
    }

    fn compact_buffer(&mut self) {
        let mut buffer = std::mem::take(&mut self.collector.buffer);
        buffer.compact(|id, index| self.cell_mut(id).root = index);
        self.collector.buffer = buffer;
    }

    fn roots(&self) -> Vec<Id> {
        self.collector.buffer.slots.iter().filter_map(|root| root.id()).collect()
    }
}

struct Traced<'a, M>(&'a mut M);

impl<M: Memory> Counted for Traced<'_, M> {
    type Id = Id;

    fn refcount(&mut self, id: Id) -> &mut u32 {
        &mut self.0.heap_mut().cell_mut(id).refcount
    }

    fn color(&mut self, id: Id) -> &mut Color {
        &mut self.0.heap_mut().cell_mut(id).color
    }

    fn is_reference(&self, id: Id) -> bool {
        self.0.heap().cell(id).kind() == Kind::Reference
    }

    fn holds(&self, id: Id, holds: &mut Holds<Id>) {
        let heap = self.0.heap();
        let cell = heap.cell(id);
        let ids = |value: &Value| heap.direct_value(*value).id();
        match &cell.body {
            _ if cell.is_dismantled && cell.kind() != Kind::Reference => {}
            Body::Array(table) => holds.values.extend(table.iter().filter_map(|entry| ids(&entry.1))),
            Body::Reference(reference) => holds.values.extend(ids(&reference.value)),
            Body::Object(object) if self.0.internal_holds(id, holds) => match object.table {
                Some(table) => holds.table = Some(table),
                None => holds.values.extend(object.slots.iter().filter_map(ids)),
            },
            _ => {}
        }
        let is_traced = |id: Id| {
            let cell = heap.cell(id);
            let is_leaf = matches!(cell.kind(), Kind::String | Kind::Resource);
            cell.is_counted() && (!is_leaf || !heap.version.collector_skips_strings())
        };
        holds.values.retain(|&id| is_traced(id));
        holds.weak_entries.retain(|entry| is_traced(entry.value));
    }
}

pub(super) fn buffer(memory: &mut impl Memory, id: Id) {
    let collector = &memory.heap().collector;
    if !collector.has_buffer {
        return;
    }
    if collector.buffer.is_full() && collector.is_enabled && !collector.is_running {
        memory.heap_mut().cell_mut(id).refcount += 1;
        let freed = collect_cycles(memory);
        memory.heap_mut().collector.buffer.adapt(freed);
        if memory.heap_mut().unhold(id) {
            return free::free(memory, id);
        }
        if memory.heap().cell(id).root != 0 {
            return;
        }
    }
    let heap = memory.heap_mut();
    heap.enter_buffer(id, Root::Suspect(id));
    heap.cell_mut(id).color = Color::Purple;
    heap.record(Event::Buffered { value: id.serial() });
}

pub(super) fn collect_cycles(memory: &mut impl Memory) -> u32 {
    let temporaries = |memory: &_| Memory::temporaries(memory).into_iter().filter_map(Value::id);
    let collector = &memory.heap().collector;
    let is_nested = collector.is_running && collector.buffer.count() > 0;
    if collector.is_running != memory.heap().version.unbuffers_temporaries_first() {
        temporaries(memory).for_each(|id| memory.heap_mut().unbuffer(id));
    }
    if is_nested {
        return 0;
    }
    let (mut count, ran_destructors) = run(memory);
    // What the destructors left is freed by one more run, and no more.
    if ran_destructors {
        count += run(memory).0;
    }
    // A temporary is released without being buffered, so it must be a root already if it closes a cycle.
    memory.heap_mut().collector.is_running = true;
    temporaries(memory).for_each(|id| memory.suspect(id));
    memory.heap_mut().collector.is_running = false;
    memory.heap_mut().record(Event::Collected { count });
    count
}

/// Gives the number of values freed, and whether any destructor was due.
fn run(memory: &mut impl Memory) -> (u32, bool) {
    let heap = memory.heap_mut();
    if heap.collector.buffer.count() == 0 {
        heap.compact_buffer();
        return (0, false);
    }
    heap.collector.runs += 1;
    heap.collector.is_running = true;
    heap.compact_buffer();
    let mut count = find_garbage(memory);
    let end = memory.heap().collector.buffer.slots.len();
    let has_destructors = memory.heap().roots().into_iter().any(|id| awaits_destructor(memory, id));
    if has_destructors {
        count = count.saturating_sub(run_destructors(memory, end));
    }
    free_garbage(memory, end);
    let heap = memory.heap_mut();
    heap.collector.collected += count;
    heap.collector.is_running = false;
    heap.compact_buffer();
    memory.phase_ended(Phase::Freed);
    (count, has_destructors)
}

/// Leaves in the buffer the garbage arrays and objects, and nothing else.
fn find_garbage(memory: &mut impl Memory) -> u32 {
    memory.phase_ended(Phase::Started);
    let mut trial = Trial::default();
    for root in memory.heap().roots() {
        trial.mark(&mut Traced(memory), root);
    }
    memory.phase_ended(Phase::Marked);

    let mut index = 1;
    while let Some(root) = memory.heap().collector.buffer.slots.get(index).and_then(|root| root.id()) {
        trial.scan(&mut Traced(memory), root);
        for extra in trial.extra_roots.drain(..) {
            if memory.heap().cell(extra).root == 0 {
                memory.heap_mut().enter_buffer(extra, Root::Suspect(extra));
            }
        }
        index += 1;
    }
    memory.phase_ended(Phase::Scanned);

    let heap = memory.heap_mut();
    for root in heap.roots() {
        if heap.cell(root).color == Color::Black {
            heap.unbuffer(root);
        }
    }
    heap.compact_buffer();
    let mut garbage = Garbage { values: Vec::new(), count: 0, has_tables: heap.version.gathers_tables() };
    for (index, root) in (1..).zip(memory.heap().roots()) {
        memory.heap_mut().collector.buffer.slots[index] = Root::Garbage(root);
        trial.gather(&mut Traced(memory), root, &mut garbage);
    }
    let heap = memory.heap_mut();
    for id in garbage.values {
        if heap.cell(id).root == 0 && matches!(heap.cell(id).kind(), Kind::Array | Kind::Object) {
            heap.enter_buffer(id, Root::Garbage(id));
        }
    }
    memory.phase_ended(Phase::Gathered);
    garbage.count
}

fn awaits_destructor(memory: &impl Memory, id: Id) -> bool {
    let cell = memory.heap().cell(id);
    cell.kind() == Kind::Object && !cell.flags.contains(Flags::DESTRUCTED) && memory.has_destructor(id)
}

/// Objects with a destructor become possible roots again. Gives the number of values that this spares.
fn run_destructors(memory: &mut impl Memory, end: usize) -> u32 {
    let mut dying = Vec::new();
    for (index, id) in (1..).zip(memory.heap().roots()) {
        if awaits_destructor(memory, id) {
            memory.heap_mut().collector.buffer.slots[index] = Root::Dying(id);
            memory.heap_mut().cell_mut(id).color = Color::Purple;
            dying.push(id);
        } else if memory.heap().cell(id).kind() == Kind::Object {
            memory.heap_mut().cell_mut(id).flags |= Flags::DESTRUCTED;
        }
    }
    let spare = |traced: &mut Traced<'_, _>, id| {
        let heap = Memory::heap_mut(traced.0);
        let is_garbage = heap.cell(id).root != 0 && heap.cell(id).color == Color::Black;
        if is_garbage {
            heap.unbuffer(id);
        }
        is_garbage
    };
    let spared = dying.into_iter().map(|object| spare_nested(&mut Traced(memory), object, spare)).sum();
    for index in 1..end {
        if let Root::Dying(object) = memory.heap().collector.buffer.slots[index] {
            memory.heap_mut().collector.buffer.slots[index] = Root::Suspect(object);
            free::destruct_once(memory, object);
        }
    }
    spared
}

/// The members of a cycle still point at each other while they come apart, so all are reclaimed at the end.
fn free_garbage(memory: &mut impl Memory, end: usize) {
    for index in 1..end {
        if let Root::Garbage(id) = memory.heap().collector.buffer.slots[index] {
            let mut steps = Vec::new();
            free::empty(memory, id, &mut steps);
            free::run(memory, steps);
        }
    }
    let heap = memory.heap_mut();
    for index in 1..end {
        if let Root::Garbage(id) = heap.collector.buffer.slots[index] {
            heap.unbuffer(id);
            heap.reclaim(id);
        }
    }
}
