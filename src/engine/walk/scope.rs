//! The variables of one call, as `scope()` shows them.

use super::{Bounds, bounded, visible_variables};
use crate::{
    engine::{
        edges::{Holder, Place, Sink},
        globals,
        view::{Array, Frame, OpArray, Str, Value},
    },
    graph::Graph,
};

/// The variables of `innermost`, or of the nearest user code outside it, as the root's edges.
pub fn scope(innermost: Option<Frame>, bounds: Bounds) -> Graph {
    let user = innermost.into_iter().flat_map(Frame::outwards).find(|frame| frame.op_array().is_some());
    bounded(bounds, |builder| {
        if let Some(this) = user.and_then(Frame::this) {
            builder.edge(Place::This, Value::Object(this));
        }
        let named = user.and_then(Frame::op_array).map_or(&[][..], OpArray::variable_names);
        visible_variables(user, &mut OwnVariables { inner: builder, named });
    })
}

/// Leaves out what PHP itself puts among the globals. It is noise, and `$_SERVER` holds the environment's secrets.
struct OwnVariables<'a, 's, S> {
    inner: &'s mut S,
    named: &'a [Str<'a>],
}

impl<'a, S: Sink<'a>> Sink<'a> for OwnVariables<'a, '_, S> {
    fn edge(&mut self, place: Place<'a>, value: Value<'a>) {
        // SAFETY: the table lives as long as the thread.
        let superglobals = unsafe { Array::new((*globals::compiler()).auto_globals) };
        let is_predefined = |name: &[u8]| {
            superglobals.find(name).is_some()
                || (matches!(name, b"argv" | b"argc") && !self.named.iter().any(|used| used.as_bytes() == name))
        };
        if !matches!(place, Place::Variable(name) if is_predefined(name.as_bytes())) {
            self.inner.edge(place, value);
        }
    }

    fn holder(&mut self, _: Place<'a>, _: Holder<'a>, fill: impl FnOnce(&mut Self)) {
        fill(self);
    }
}
