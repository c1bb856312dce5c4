//! PHP 5's root buffer and cycle collector. It counts and frees zvals; an object goes with the zvals that contain it.

use std::mem;

use super::{Heap, Holder, ObjectId, Value, Zval, rules::USE_AFTER_FREE};
use crate::{
    graph::Kind,
    model::{
        collector::{Counted, Holds, Trial},
        observer::{Event, Phase},
        php5::{Machine, Result, unsupported},
    },
    zend::Color,
};

const ROOT_BUFFER_SIZE: usize = 10_000;

impl Counted for Heap {
    type Id = Holder;

    fn refcount(&mut self, id: Holder) -> &mut u32 {
        &mut self.count(id).refcount
    }

    fn color(&mut self, id: Holder) -> &mut Color {
        &mut self.count(id).color
    }

    fn holds(&self, id: Holder, holds: &mut Holds<Holder>) {
        holds.values.extend(self.held_by(id));
    }

    fn is_reference(&self, _: Holder) -> bool {
        false
    }
}

impl Heap {
    fn held_by(&self, holder: Holder) -> Vec<Holder> {
        match holder {
            Holder::Zval(zval) => match &self[zval].value {
                Value::Array(table) => table.zvals().map(Holder::Zval).collect(),
                Value::Object(object) => vec![Holder::Object(*object)],
                _ => Vec::new(),
            },
            Holder::Object(object) => match &self[object].closure {
                Some(closure) => closure.this.into_iter().chain(closure.variables.zvals()).map(Holder::Zval).collect(),
                None => self[object].members().into_iter().map(Holder::Zval).collect(),
            },
        }
    }

    pub(super) fn unbuffer(&mut self, holder: Holder) {
        if let Some(root) = self.count(holder).root.take() {
            self.roots.remove(&root);
        }
    }

    /// Lists the white zvals that a root reaches, depth first. They get back the holds of arrays and objects, and one
    /// more that lasts until the run ends. Objects get nothing back: their zvals are as good as gone.
    fn gather(&mut self, root: Holder, garbage: &mut Vec<Zval>) {
        let mut pending = vec![root];
        while let Some(holder) = pending.pop() {
            let count = self.count(holder);
            if count.color != Color::White {
                continue;
            }
            match holder {
                Holder::Zval(zval) => {
                    count.color = Color::Black;
                    count.refcount += 1;
                    self[zval].is_garbage = true;
                    garbage.push(zval);
                }
                // Purple outside the buffer, so that its destructor does not put it there.
                Holder::Object(_) => count.color = Color::Purple,
            }
            for held in self.held_by(holder).into_iter().rev() {
                if let Holder::Zval(zval) = held {
                    self.lock(zval);
                }
                pending.push(held);
            }
        }
    }
}

impl Machine<'_> {
    /// An array's zval is a possible root itself. For an object it is the entry in the store.
    pub(super) fn suspect(&mut self, zval: Zval) -> Result {
        match self.heap[zval].value {
            _ if self.heap[zval].is_garbage => Ok(()),
            Value::Array(_) => self.buffer(Holder::Zval(zval), Holder::Zval(zval)),
            Value::Object(object) => self.suspect_object(object, Some(zval)),
            _ => Ok(()),
        }
    }

    pub(super) fn suspect_object(&mut self, object: ObjectId, through: Option<Zval>) -> Result {
        if self.heap[object].is_freed {
            return Ok(());
        }
        self.buffer(Holder::Object(object), through.map_or(Holder::Object(object), Holder::Zval))
    }

    /// A full buffer starts a run, during which `kept` is held.
    fn buffer(&mut self, suspect: Holder, kept: Holder) -> Result {
        if self.heap.count(suspect).color == Color::Purple {
            return Ok(());
        }
        if self.heap.roots.len() + usize::from(self.heap.has_startup_root) == ROOT_BUFFER_SIZE {
            self.heap.count(kept).refcount += 1;
            self.collect_cycles()?;
            self.heap.count(kept).refcount -= 1;
            self.heap.unbuffer(suspect);
        }
        let root = self.heap.roots.last_key_value().map_or(0, |(last, _)| last + 1);
        self.heap.roots.insert(root, suspect);
        let count = self.heap.count(suspect);
        (count.color, count.root) = (Color::Purple, Some(root));
        let value = match suspect {
            Holder::Zval(zval) => zval.serial(),
            Holder::Object(object) => object.serial(),
        };
        self.heap.tell(Event::Buffered { value });
        Ok(())
    }

    /// `gc_collect_cycles()`: returns how many zvals it freed.
    pub fn collect_cycles(&mut self) -> Result<u32> {
        self.heap.has_startup_root = false;
        if self.heap.roots.is_empty() {
            return Ok(0);
        }
        if mem::replace(&mut self.heap.is_collecting, true) {
            return unsupported("a collection that starts inside another");
        }
        let garbage = self.find_garbage();
        self.free_garbage(&garbage)?;
        self.heap.is_collecting = false;
        self.heap.tell(Event::Collected { count: garbage.len() as u32 });
        self.end_phase(Phase::Freed);
        Ok(garbage.len() as u32)
    }

    /// Takes the roots newest first, and lists what it found last first.
    fn find_garbage(&mut self) -> Vec<Zval> {
        self.end_phase(Phase::Started);
        let mut trial = Trial::default();
        let mut roots: Vec<Holder> = self.heap.roots.values().rev().copied().collect();
        roots.retain(|&root| {
            let is_unreached = self.heap.count(root).color == Color::Purple;
            if is_unreached {
                trial.mark(&mut self.heap, root)
            } else {
                self.heap.unbuffer(root)
            }
            is_unreached
        });
        self.end_phase(Phase::Marked);

        roots.iter().for_each(|&root| trial.scan(&mut self.heap, root));
        self.end_phase(Phase::Scanned);

        let mut garbage = Vec::new();
        for root in roots {
            self.heap.unbuffer(root);
            self.heap.gather(root, &mut garbage);
        }
        garbage.reverse();
        self.heap.gathered = garbage;
        self.end_phase(Phase::Gathered);
        mem::take(&mut self.heap.gathered)
    }

    fn free_garbage(&mut self, garbage: &[Zval]) -> Result {
        let abandoned = |heap: &Heap, zval: Zval| match heap[zval].value {
            Value::Object(object) if !heap[object].is_freed && heap[object].count.refcount == 0 => Some(object),
            _ => None,
        };
        for &zval in garbage {
            if let Some(object) = abandoned(&self.heap, zval) {
                self.destruct_held(object)?;
            }
        }
        for &zval in garbage {
            match (abandoned(&self.heap, zval), mem::take(&mut self.heap[zval].value)) {
                (Some(object), _) => {
                    self.heap[object].count.refcount = 1;
                    self.release_object(object)?;
                }
                (None, Value::Object(_)) => {}
                (None, value) => self.destroy(value)?,
            }
        }
        for &zval in garbage {
            // PHP 5 frees it even if a destructor has found it a new holder.
            if mem::take(&mut self.heap[zval].count.refcount) != 1 {
                return unsupported(USE_AFTER_FREE);
            }
            self.heap.tell(Event::Freed { value: zval.serial(), kind: Kind::Zval });
        }
        Ok(())
    }
}
