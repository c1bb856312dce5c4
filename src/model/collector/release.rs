//! Freeing a value whose count reached 0, and all that only it held.

/// One part of taking a value apart.
pub enum Step<Id, Chore> {
    /// Gives up one hold.
    Release(Id),
    /// Gives up one hold without making the value a possible root.
    ReleaseTemporary(Id),
    /// Anything else that must happen at this point, such as giving back an object's handle.
    Do(Chore),
}

pub trait Dismantle {
    type Id: Copy;
    type Chore;

    /// Takes one from the count, and says whether it reached 0.
    fn drop_hold(&mut self, id: Self::Id) -> bool;
    /// A value lost a hold and lives on.
    fn suspect(&mut self, _id: Self::Id) {}
    /// Appends the steps that take a dead value apart, in order. None if a destructor revives it.
    fn dismantle(&mut self, id: Self::Id, steps: &mut Vec<Step<Self::Id, Self::Chore>>);
    fn perform(&mut self, chore: Self::Chore);
}

/// Depth first, as the engine's recursion goes, but on a stack of its own.
pub fn free<H: Dismantle>(heap: &mut H, mut steps: Vec<Step<H::Id, H::Chore>>) {
    steps.reverse();
    while let Some(step) = steps.pop() {
        match step {
            Step::Do(chore) => heap.perform(chore),
            Step::Release(id) | Step::ReleaseTemporary(id) if heap.drop_hold(id) => {
                let first = steps.len();
                heap.dismantle(id, &mut steps);
                steps[first..].reverse();
            }
            Step::Release(id) => heap.suspect(id),
            Step::ReleaseTemporary(_) => {}
        }
    }
}
