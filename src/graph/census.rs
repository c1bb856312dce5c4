//! A whole heap as the walk found it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Graph, NodeId};

pub struct Census {
    /// Every counted value, objects that no holder leads to included. It has no scalars, interned strings or immutable
    /// arrays. A key that only its table holds is part of the table's bytes. An object's edges are in release order.
    pub graph: Graph,
    pub facts: Facts,
}

impl Census {
    /// The node of the value at an address, given the count that it had before the call that is looking at it.
    pub fn recount(&mut self, address: u64, refcount: u32) -> Option<NodeId> {
        let id = self.find(address)?;
        self.graph.node_mut(id).refcount = refcount;
        Some(id)
    }

    pub fn find(&self, address: u64) -> Option<NodeId> {
        self.graph.ids().find(|&id| self.graph.node(id).identity == address)
    }
}

/// What the graph does not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// `memory_get_usage()`
    pub usage: u64,
    pub collector: Collector,
    /// Whether strings are named by their first bytes, or have no names.
    pub has_values: bool,
    /// The ancestors and interfaces of each class that has instances.
    pub supertypes: BTreeMap<String, BTreeSet<String>>,
}

/// Mostly `gc_status()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Collector {
    pub is_enabled: bool,
    /// Whether a `WeakMap` entry whose value holds its own key is garbage.
    pub frees_weak_map_cycles: bool,
    pub runs: u32,
    pub collected: u32,
    pub threshold: u32,
    pub roots: u32,
}
