//! A frame's variables as nested JSON, in the form in which a real PHP 5.6 was recorded.

use bstr::ByteSlice;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::draw::GLOBALS;
use crate::graph::{Flags, Graph, Kind, Label, NodeId};

/// A shared zval is spelled out wherever it occurs, so a small graph can make a vast record.
const MAX_ZVALS: usize = 1_000_000;
/// JSON readers commonly stop at 512 levels, and a zval takes two.
const MAX_DEPTH: usize = 250;

#[derive(Debug, Serialize)]
pub struct Record {
    line: u64,
    function: String,
    vars: Variables,
}

#[derive(Debug)]
struct Variables(IndexMap<String, Variable>);

impl Serialize for Variables {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(&self.0)
    }
}

#[derive(Debug, Serialize)]
struct Variable {
    /// Equal within a record where slots share a zval.
    zval: usize,
    /// `None` for a zval that is met again inside itself.
    #[serde(flatten)]
    content: Option<Content>,
}

#[derive(Debug, Serialize)]
struct Content {
    refcount: u32,
    is_ref: bool,
    #[serde(flatten)]
    value: Value,
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Value {
    Null { value: () },
    Bool { value: bool },
    Int { value: i64 },
    Float { value: serde_json::Value },
    String { value: String },
    Array { elements: Variables },
    Object { class: String, handle: u64, object_refcount: u32, properties: Variables },
}

impl Record {
    /// From a state that was drawn with [`crate::graph::Extent::Frame`]. `None` past the limits above.
    pub fn of(graph: &Graph) -> Option<Self> {
        let frame = graph.edges(NodeId::ROOT).first()?.target;
        let mut variables: Vec<(&[u8], NodeId)> = Vec::new();
        for edge in graph.edges(frame) {
            match edge.label {
                Label::Variable(name) => variables.push((graph.text(name), edge.target)),
                Label::This => variables.push((b"this", edge.target)),
                _ => {}
            }
        }
        variables.sort_unstable();
        let mut writer = Writer { graph, numbers: FxHashMap::default(), open: Vec::new(), written: 0 };
        let vars = variables.into_iter().map(|(name, zval)| Some((text(name), writer.variable(zval)?)));
        let is_main = graph.node(frame).kind == Kind::Holder && graph.name(frame) == GLOBALS;
        let function = if is_main { "main".into() } else { text(graph.name(frame)) };
        Some(Self { line: graph.detail(frame).size, function, vars: Variables(vars.collect::<Option<_>>()?) })
    }
}

fn text(bytes: &[u8]) -> String {
    bytes.to_str_lossy().into_owned()
}

struct Writer<'a> {
    graph: &'a Graph,
    numbers: FxHashMap<NodeId, usize>,
    open: Vec<NodeId>,
    written: usize,
}

impl Writer<'_> {
    fn variable(&mut self, id: NodeId) -> Option<Variable> {
        let next = self.numbers.len() + 1;
        let zval = *self.numbers.entry(id).or_insert(next);
        self.written += 1;
        if self.written > MAX_ZVALS || self.open.len() > MAX_DEPTH {
            return None;
        }
        if self.open.contains(&id) {
            return Some(Variable { zval, content: None });
        }
        self.open.push(id);
        let value = self.value(self.graph.edges(id).first()?.target)?;
        self.open.pop();
        let node = self.graph.node(id);
        let content = Content { refcount: node.refcount, is_ref: node.flags.contains(Flags::IS_REF), value };
        Some(Variable { zval, content: Some(content) })
    }

    fn value(&mut self, id: NodeId) -> Option<Value> {
        let node = self.graph.node(id);
        Some(match node.kind {
            Kind::Bool => Value::Bool { value: node.identity != 0 },
            Kind::Int => Value::Int { value: node.identity as i64 },
            Kind::Float => {
                // JSON has no number for infinity and NaN.
                let float = f64::from_bits(node.identity);
                Value::Float {
                    value: if float.is_finite() { float.into() } else { float.to_string().to_uppercase().into() },
                }
            }
            Kind::String => Value::String { value: text(self.graph.name(id)) },
            Kind::Array => Value::Array { elements: self.members(id)? },
            Kind::Object => Value::Object {
                class: text(self.graph.name(id)),
                handle: self.graph.detail(id).size,
                object_refcount: node.refcount,
                properties: self.members(id)?,
            },
            _ => Value::Null { value: () },
        })
    }

    /// Elements or properties. What a closure captured is neither.
    fn members(&mut self, id: NodeId) -> Option<Variables> {
        let mut members = IndexMap::new();
        for edge in self.graph.edges(id) {
            let name = match edge.label {
                Label::Index(index) => index.to_string(),
                Label::WideIndex(key) | Label::Key(key) => text(self.graph.text(key)),
                Label::Property(key) => {
                    let key = text(self.graph.text(key));
                    let name = key.rsplit('\0').next().unwrap_or_default();
                    // An ancestor's private property keeps its prefix if another has its name.
                    if members.contains_key(name) { key } else { name.to_owned() }
                }
                _ => continue,
            };
            members.insert(name, self.variable(edge.target)?);
        }
        Some(Variables(members))
    }
}
