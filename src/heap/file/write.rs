//! Writing snapshots.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::Path,
};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::json;

use super::{EDGE_FIELDS, Extension, NODE_FIELDS, VERSION, label_field};
use crate::{
    graph::{Flags, Graph, Kind, Label, NodeId, TextId, census::Facts, path, text::printable},
    heap::{Snapshot, short_address, type_name},
};

/// DevTools expects V8's lists. Arrays are objects here, since it would fold its `array` nodes into their owners.
#[rustfmt::skip]
const NODE_TYPES: [&str; 14] = [
    "hidden", "array", "string", "object", "code", "closure", "regexp", "number", "native", "synthetic",
    "concatenated string", "sliced string", "symbol", "bigint",
];
const STRING: u64 = 2;
const OBJECT: u64 = 3;
const SYNTHETIC: u64 = 9;

const EDGE_TYPES: [&str; 7] = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];
const CONTEXT: u64 = 0;
const ELEMENT: u64 = 1;
const PROPERTY: u64 = 2;
const INTERNAL: u64 = 3;
const WEAK: u64 = 6;

/// Replaces the file in one step, or not at all. Only its owner may read it.
pub fn save(snapshot: &Snapshot, path: &Path, with_values: bool) -> io::Result<()> {
    // A pipe or a device is to be written to, not replaced.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return write(snapshot, File::options().write(true).open(path)?, with_values);
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    // Unlike the temporary file's error, this one names no file that the user has never heard of.
    fs::metadata(folder)?;
    let file = tempfile::Builder::new().prefix(".zvalscope-").tempfile_in(folder)?;
    write(snapshot, file.as_file(), with_values)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}

pub fn write(snapshot: &Snapshot, out: impl Write, with_values: bool) -> io::Result<()> {
    let graph = &snapshot.graph;
    let facts = Facts { has_values: with_values && snapshot.facts.has_values, ..snapshot.facts.clone() };
    let mut strings = Strings::new(graph, facts.has_values);
    let mut out = BufWriter::with_capacity(1 << 18, out);

    // DevTools reads the parts in this order.
    write!(out, "{{\"snapshot\":{},\n\"nodes\":[", header(graph, facts))?;
    records(&mut out, graph.ids().map(|id| strings.node(id)))?;
    out.write_all(b"],\n\"edges\":[")?;
    let edges = graph.ids().flat_map(|id| (0..).zip(graph.edges(id)));
    records(
        &mut out,
        edges.map(|(position, edge)| {
            let (edge_type, name) = strings.edge(edge.label, position);
            [edge_type, name, u64::from(edge.target.0) * NODE_FIELDS.len() as u64, label_field(edge.label)]
        }),
    )?;
    out.write_all(b"],\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n\"locations\":[],\n")?;
    out.write_all(b"\"strings\":[")?;
    for (index, text) in strings.table.iter().enumerate() {
        out.write_all(if index == 0 { b"" } else { b",\n" })?;
        // JSON cannot hold other bytes, so they are stored as they would be shown.
        serde_json::to_writer(&mut out, &str::from_utf8(text).map_or_else(|_| printable(text).into(), Cow::from))?;
    }
    out.write_all(b"]}\n")?;
    out.flush()
}

fn header(graph: &Graph, facts: Facts) -> serde_json::Value {
    json!({
        "meta": {
            "node_fields": NODE_FIELDS,
            "node_types": [NODE_TYPES, "string", "number", "number", "number", "number", "number", "number", "string"],
            "edge_fields": EDGE_FIELDS,
            "edge_types": [EDGE_TYPES, "string_or_number", "node", "number"],
            "location_fields": ["object_index", "script_id", "line", "column"],
        },
        "node_count": graph.node_count(),
        "edge_count": graph.ids().map(|id| graph.edges(id).len()).sum::<usize>(),
        "trace_function_count": 0,
        "zvalscope": Extension { version: VERSION, facts },
    })
}

/// One flat list of numbers, a record to a line.
fn records<const N: usize>(out: &mut impl Write, records: impl Iterator<Item = [u64; N]>) -> io::Result<()> {
    let (mut digits, mut line) = (itoa::Buffer::new(), [0; 256]);
    let mut start = 1;
    for record in records {
        let mut end = 0;
        for number in record {
            line[end] = b',';
            end += 1;
            if number < 10 {
                line[end] = b'0' + number as u8;
                end += 1;
            } else {
                let text = digits.format(number).as_bytes();
                line[end..end + text.len()].copy_from_slice(text);
                end += text.len();
            }
        }
        line[end] = b'\n';
        out.write_all(&line[std::mem::take(&mut start)..=end])?;
    }
    Ok(())
}

/// The file's strings. Only what a record asks for gets in, so values stay out unless they are wanted.
struct Strings<'g> {
    graph: &'g Graph,
    with_values: bool,
    table: IndexSet<Cow<'g, [u8]>, FxBuildHasher>,
    /// Places in the table, by text of the graph.
    texts: Vec<u32>,
    /// The same for labels that have no text.
    places: FxHashMap<Label, u64>,
    /// The same for values that are named by their kind.
    kinds: [Option<u64>; 16],
}

impl<'g> Strings<'g> {
    fn new(graph: &'g Graph, with_values: bool) -> Self {
        let (table, texts) = (IndexSet::from_iter([Cow::default()]), vec![u32::MAX; graph.text_count()]);
        Self { graph, with_values, table, texts, places: FxHashMap::default(), kinds: [None; 16] }
    }

    #[inline]
    fn text(&mut self, id: TextId) -> u64 {
        let known = &mut self.texts[id.0 as usize];
        if *known == u32::MAX {
            *known = self.table.insert_full(self.graph.text(id).into()).0 as u32;
        }
        (*known).into()
    }

    #[inline]
    fn node(&mut self, id: NodeId) -> [u64; NODE_FIELDS.len()] {
        let (graph, node) = (self.graph, self.graph.node(id));
        let name = match node.kind {
            Kind::Object | Kind::Holder | Kind::Frame => self.text(node.name),
            Kind::String if self.with_values => self.text(node.name),
            kind => *self.kinds[kind as usize]
                .get_or_insert_with(|| self.table.insert_full(type_name(graph, id).into()).0 as u64),
        };
        let node_type = match node.kind {
            _ if id == NodeId::ROOT => SYNTHETIC,
            Kind::String => STRING,
            _ => OBJECT,
        };
        // DevTools matches two snapshots by id. The even ones are for what has no address on PHP's heap.
        let is_on_heap = !node.kind.is_holder() && !node.flags.contains(Flags::PERSISTENT);
        let file_id = if is_on_heap { u64::from(short_address(node)) * 2 + 1 } else { u64::from(id.0) * 2 };
        let (edge_count, flags) = (graph.edges(id).len() as u64, node.flags.bits().into());
        let origin = self.text(node.origin);
        [node_type, name, file_id, node.bytes, edge_count, node.kind as u64, flags, node.refcount.into(), origin]
    }

    /// Its type, and its name or index.
    #[inline]
    fn edge(&mut self, label: Label, position: u64) -> (u64, u64) {
        match label {
            Label::Part => (ELEMENT, position),
            Label::Index(index) => (ELEMENT, index.into()),
            Label::Variable(name) => (CONTEXT, self.text(name)),
            Label::Internal(words) => (INTERNAL, self.text(words)),
            Label::Weak(words) => (WEAK, self.text(words)),
            Label::Property(_) => self.place(label),
            _ => match label.text() {
                Some(name) => (PROPERTY, self.text(name)),
                None => self.place(label),
            },
        }
    }

    fn place(&mut self, label: Label) -> (u64, u64) {
        let (graph, table) = (self.graph, &mut self.table);
        let name = *self.places.entry(label).or_insert_with(|| {
            let name = match label {
                Label::Property(key) => path::property_name(graph.text(key)).into(),
                Label::Referent => b"value".into(),
                _ => path::place(graph, label).into_bytes().into(),
            };
            table.insert_full(name).0 as u64
        });
        (if matches!(label, Label::Property(_)) { PROPERTY } else { INTERNAL }, name)
    }
}
