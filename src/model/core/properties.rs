//! What must hold after any sequence of assignments, writes and collections.

use std::rc::Rc;

use proptest::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, Body, Heap, Id, Key, Memory, Place, Steps, Table, Value};
use crate::{
    model::{Fault, collector::Holds, observer::Phase},
    zend::{
        class::{ClassId, Property},
        version::Version,
    },
};

const VARIABLES: u32 = 4;

/// A few variables, and objects of one class with one property.
struct Machine {
    heap: Heap,
    variables: Block,
}

impl Memory for Machine {
    fn heap(&self) -> &Heap {
        &self.heap
    }

    fn heap_mut(&mut self) -> &mut Heap {
        &mut self.heap
    }

    fn typed_property(&self, _: Id, _: u32) -> Option<Rc<Property>> {
        None
    }

    fn has_destructor(&self, _: Id) -> bool {
        false
    }

    fn destruct(&mut self, _: Id) {}

    fn dismantle_object(&mut self, _: Id, members: Steps) -> Steps {
        members
    }

    fn internal_holds(&self, _: Id, _: &mut Holds<Id>) -> bool {
        true
    }

    fn temporaries(&self) -> Vec<Value> {
        Vec::new()
    }

    fn phase_ended(&mut self, _: Phase) {}
}

/// `$v`, or with a key `$v[key]`, which on an object is its property.
#[derive(Clone, Copy, Debug)]
struct Path(u32, Option<i64>);

#[derive(Clone, Copy, Debug)]
enum Statement {
    NewArray(Path),
    NewObject(Path),
    NewString(Path),
    Assign(Path, u32),
    Bind(Path, u32),
    Unset(Path),
    Collect,
}

fn statement() -> impl Strategy<Value = Statement> {
    let path = || (0..VARIABLES, proptest::option::of(0..3i64)).prop_map(|(variable, key)| Path(variable, key));
    prop_oneof![
        2 => path().prop_map(Statement::NewArray),
        2 => path().prop_map(Statement::NewObject),
        1 => path().prop_map(Statement::NewString),
        5 => (path(), 0..VARIABLES).prop_map(|(to, from)| Statement::Assign(to, from)),
        2 => (path(), 0..VARIABLES).prop_map(|(to, from)| Statement::Bind(to, from)),
        2 => path().prop_map(Statement::Unset),
        1 => Just(Statement::Collect),
    ]
}

fn program() -> impl Strategy<Value = Vec<Statement>> {
    proptest::collection::vec(statement(), 0..60)
}

fn version() -> impl Strategy<Value = Version> {
    prop_oneof![Just(Version(80200)), Just(Version(80500))]
}

impl Machine {
    fn new(version: Version) -> Self {
        let mut heap = Heap::new(version);
        let variables = heap.new_block(vec![Value::Null; VARIABLES as usize]);
        Self { heap, variables }
    }

    fn variable(&self, index: u32) -> Place {
        Place::Slot(self.variables, index)
    }

    fn writable(&mut self, Path(variable, key): Path) -> Place {
        let base = self.heap.deref_place(self.variable(variable));
        match (self.heap.get(base), key.map(Key::Int)) {
            (Value::Object(object), Some(_)) => Place::Property(object, 0),
            (Value::Array(_), Some(key)) => {
                let array = self.heap.separate_array(base);
                self.heap.find(array, &key).unwrap_or_else(|| self.heap.insert(array, key, Value::Null))
            }
            _ => self.variable(variable),
        }
    }

    fn run(&mut self, statement: Statement) {
        let (path, value) = match statement {
            Statement::NewArray(path) => (path, Value::Array(self.heap.new_array(Table::default()))),
            Statement::NewObject(path) => (path, Value::Object(self.heap.new_object(ClassId(0), vec![Value::Null]))),
            Statement::NewString(path) => (path, Value::String(self.heap.new_string(b"text".to_vec()))),
            Statement::Assign(path, from) => (path, self.heap.share_value(self.heap.get(self.variable(from)))),
            Statement::Bind(path, from) => {
                self.heap.wrap(self.variable(from));
                let place = self.writable(path);
                let old = self.heap.rebind(place, self.variable(from));
                return self.release(old);
            }
            Statement::Unset(path) => {
                return match self.writable(path) {
                    Place::Element(array, position) => self.remove(array, position),
                    place => self.put(place, Value::Null),
                };
            }
            Statement::Collect => {
                self.collect_cycles();
                return;
            }
        };
        let place = self.writable(path);
        self.assign(place, value);
    }

    fn counted(&self, values: impl IntoIterator<Item = Value>) -> Vec<Id> {
        values.into_iter().filter_map(|value| self.heap.counted(value)).collect()
    }

    fn roots(&self) -> Vec<Id> {
        self.counted((0..VARIABLES).map(|index| self.heap.get(self.variable(index))))
    }

    fn held_by(&self, id: Id) -> Vec<Id> {
        match &self.heap.cell(id).body {
            Body::Array(table) => self.counted(table.iter().map(|entry| entry.1)),
            Body::Object(object) => self.counted(object.slots.iter().copied()),
            Body::Reference(reference) => self.counted([reference.value]),
            _ => Vec::new(),
        }
    }

    fn live(&self) -> FxHashSet<Id> {
        self.heap.live_cells().filter(|(_, cell)| cell.is_counted()).map(|(id, _)| id).collect()
    }

    fn reachable(&self) -> FxHashSet<Id> {
        let (mut seen, mut pending) = (FxHashSet::default(), self.roots());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(self.held_by(id));
            }
        }
        seen
    }

    fn counts_equal_holders(&self) -> bool {
        let mut holders = FxHashMap::<Id, u32>::default();
        for id in self.live().into_iter().flat_map(|id| self.held_by(id)).chain(self.roots()) {
            *holders.entry(id).or_default() += 1;
        }
        holders == self.live().into_iter().map(|id| (id, self.heap.cell(id).refcount)).collect()
    }

    /// Whether a by-value copy of each array in a variable still has its own slots after the statement.
    fn copies_survive(&mut self, statement: Statement) -> bool {
        let values = (0..VARIABLES).map(|index| self.heap.load(self.variable(index)));
        let arrays: Vec<_> = values.filter_map(Value::as_array).collect();
        let slots = |heap: &Heap| -> Vec<Vec<_>> {
            let slots_of = |&array: &Id| heap.table(array).iter().map(|(key, value)| (key.value(), *value)).collect();
            arrays.iter().map(slots_of).collect()
        };
        arrays.iter().for_each(|&array| _ = self.heap.hold(array));
        let before = slots(&self.heap);
        self.run(statement);
        let after = slots(&self.heap);
        arrays.iter().for_each(|&array| self.release(Value::Array(array)));
        before == after
    }

    fn collects_exactly_the_unreachable(&mut self) -> bool {
        let reachable = self.reachable();
        self.collect_cycles();
        self.live() == reachable
    }
}

proptest! {
    #[test]
    fn a_count_equals_its_holders(version in version(), program in program()) {
        let mut machine = Machine::new(version);
        for statement in program {
            machine.run(statement);
            prop_assert!(machine.counts_equal_holders(), "after {statement:?}");
        }
    }

    #[test]
    fn usage_is_the_sum_of_the_live_values(version in version(), program in program()) {
        let mut machine = Machine::new(version);
        for statement in program {
            machine.run(statement);
            let sum: u64 = machine.heap.live_cells().map(|(_, cell)| cell.bytes()).sum();
            prop_assert_eq!(machine.heap.usage(), sum, "after {:?}", statement);
        }
    }

    #[test]
    fn a_write_never_shows_through_a_copy(version in version(), program in program()) {
        let mut machine = Machine::new(version);
        for statement in program {
            prop_assert!(machine.copies_survive(statement), "at {statement:?}");
        }
    }

    #[test]
    fn the_collector_frees_exactly_the_unreachable(version in version(), program in program()) {
        let mut machine = Machine::new(version);
        program.into_iter().for_each(|statement| machine.run(statement));
        prop_assert!(machine.collects_exactly_the_unreachable());
    }
}

#[test]
fn each_property_fails_under_a_planted_fault() {
    let (a, b, in_a) = (Path(0, None), Path(1, None), Path(0, Some(0)));
    let after = |fault, program: &[Statement]| {
        let mut machine = Machine::new(Version(80200));
        machine.heap.fault = Some(fault);
        program.iter().for_each(|&statement| machine.run(statement));
        machine
    };
    let shared = [Statement::NewObject(a), Statement::Assign(b, 0), Statement::Assign(Path(2, None), 0)];
    assert!(!after(Fault::LostIncrement, &shared).counts_equal_holders());
    assert!(!after(Fault::SkippedSeparation, &[Statement::NewArray(a)]).copies_survive(Statement::NewString(in_a)));
    let cycle = [Statement::NewObject(a), Statement::Assign(in_a, 0), Statement::Unset(a)];
    assert!(!after(Fault::MissedRoot, &cycle).collects_exactly_the_unreachable());
}
