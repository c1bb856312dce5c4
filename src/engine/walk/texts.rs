//! Stores a name once although a million edges use it.

use crate::graph::{Graph, TextId};

const SLOTS: usize = 4096;

/// Remembers recent texts only, so that a million different keys cost no table. Equal texts may get different ids.
pub struct RecentTexts(Box<[TextId; SLOTS]>);

impl Default for RecentTexts {
    fn default() -> Self {
        Self(Box::new([TextId::default(); SLOTS]))
    }
}

impl RecentTexts {
    #[inline]
    pub fn add(&mut self, graph: &mut Graph, text: &[u8], hash: u64) -> TextId {
        let slot = &mut self.0[(hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize];
        if graph.text(*slot) != text {
            *slot = graph.add_text(text);
        }
        *slot
    }
}
