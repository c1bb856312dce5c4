//! The analyses against slow, obvious definitions and against petgraph, on random heaps.

use std::collections::BTreeSet;

use petgraph::{algo, graph::DiGraph};
use proptest::prelude::*;

use super::{file::LoadError, *};

const CLASSES: [&str; 3] = ["A", "B", "C"];

/// Node 1 is the globals. An edge's kind picks its label.
fn census(objects: u32, edges: &[(u32, u32, u8)]) -> Census {
    let mut graph = Graph::default();
    let name = graph.add_text(holder::GLOBALS.as_bytes());
    let globals = graph.add_node(Node { name, ..Node::default() });
    graph.add_edge(NodeId::ROOT, Label::Part, globals);
    for number in 0..u64::from(objects) {
        let name = graph.add_text(CLASSES[number as usize % 3].as_bytes());
        let identity = 64 * (number + 1);
        graph.add_node(Node { kind: Kind::Object, name, identity, bytes: 1 << (number % 40), ..Node::default() });
    }
    for (number, &(from, to, kind)) in (0..).zip(edges) {
        let (from, to) = (NodeId(1 + from % (objects + 1)), NodeId(2 + to % objects));
        let text = graph.add_text(format!("p{number}").as_bytes());
        let labels = [Label::Weak(text), Label::Index(number), Label::Loop(number), Label::Property(text)];
        let label = if from == globals { Label::Variable(text) } else { labels[usize::from(kind).min(3)] };
        graph.add_edge(from, label, to);
        graph.node_mut(to).refcount += u32::from(label.holds());
    }
    Census { graph, facts: Facts::default() }
}

fn heaps() -> impl Strategy<Value = (u32, Vec<(u32, u32, u8)>)> {
    (1..24_u32, prop::collection::vec((any::<u32>(), any::<u32>(), 0..8_u8), 0..60))
}

fn oracle(graph: &Graph) -> DiGraph<(), ()> {
    let mut oracle = DiGraph::new();
    graph.ids().for_each(|_| _ = oracle.add_node(()));
    oracle.extend_with_edges(graph.ids().flat_map(|id| held(graph, id).map(move |target| (id.0, target.0))));
    oracle
}

/// What the root still reaches once these nodes are gone.
fn reached_without(graph: &Graph, gone: &[NodeId]) -> Vec<bool> {
    let mut reached = vec![false; graph.node_count()];
    gone.iter().for_each(|id| reached[id.index()] = true);
    reach(graph, NodeId::ROOT, &mut reached);
    gone.iter().for_each(|id| reached[id.index()] = false);
    reached
}

fn saved(snapshot: &Snapshot) -> Vec<u8> {
    let mut bytes = Vec::new();
    file::write(snapshot, &mut bytes, true).unwrap();
    bytes
}

/// Everything that can be asked of a snapshot, as text.
fn answers(snapshot: &Snapshot, earlier: &Snapshot) -> String {
    let chains: Vec<_> = snapshot.values().map(|id| snapshot.holders(id, 4)).collect();
    let growth = crate::report::heap::growth(&snapshot.since(earlier));
    let (report, types) = (crate::report::heap::overview(snapshot), snapshot.types());
    format!("{report}{growth}{types:?}{chains:?}{:?}", snapshot.instances_of(b"a"))
}

proptest! {
    #[test]
    fn dominators_agree_with_petgraph((objects, edges) in heaps()) {
        let snapshot = Snapshot::new(census(objects, &edges));
        let expected = algo::dominators::simple_fast(&oracle(&snapshot.graph), 0.into());
        for id in snapshot.graph.ids() {
            let dominator = expected.immediate_dominator(id.0.into()).map(|node| NodeId(node.index() as u32));
            prop_assert_eq!(snapshot.dominators().of(id), dominator);
        }
        prop_assert_eq!(snapshot.retained_bytes(NodeId::ROOT), snapshot.bytes());
    }

    #[test]
    fn a_type_retains_what_any_one_instance_alone_keeps_alive((objects, edges) in heaps()) {
        let snapshot = Snapshot::new(census(objects, &edges));
        for total in snapshot.types() {
            let lost: BTreeSet<_> = snapshot.instances_of(total.name.as_bytes()).into_iter().flat_map(|instance| {
                let reached = reached_without(&snapshot.graph, &[instance]);
                snapshot.values().filter(move |id| !reached[id.index()])
            }).collect();
            prop_assert_eq!(total.retained_bytes, lost.iter().map(|&id| snapshot.graph.node(id).bytes).sum::<u64>());
        }
    }

    #[test]
    fn cycles_are_the_unreachable_components((objects, edges) in heaps()) {
        let census = census(objects, &edges);
        let (reached, oracle) = (reached_without(&census.graph, &[]), oracle(&census.graph));
        let expected: BTreeSet<BTreeSet<_>> = algo::tarjan_scc(&oracle)
            .into_iter()
            .filter(|members| !reached[members[0].index()])
            .filter(|members| members.len() > 1 || oracle.contains_edge(members[0], members[0]))
            .map(|members| members.iter().map(|node| node.index()).collect())
            .collect();
        let snapshot = Snapshot::new(census);
        prop_assert!(snapshot.values().all(|id| snapshot.is_garbage(id) != reached[id.index()]));
        let cycles = snapshot.cycles().into_iter().map(|cycle| cycle.members.iter().map(|id| id.index()).collect());
        prop_assert_eq!(cycles.collect::<BTreeSet<BTreeSet<_>>>(), expected);
    }

    #[test]
    fn a_hold_that_was_not_found_is_unknown_and_never_garbage((objects, edges) in heaps(), pick: u32) {
        let (mut census, id) = (census(objects, &edges), NodeId(2 + pick % objects));
        census.graph.node_mut(id).refcount += 1;
        let snapshot = Snapshot::new(census);
        prop_assert!(!snapshot.is_garbage(id));
        let chains = snapshot.holders(id, 100);
        prop_assert!(chains.iter().any(|chain| chain.is_unknown && chain.path == "{unknown holder}"), "{:?}", chains);
    }

    #[test]
    fn a_saved_snapshot_loads_back_whole((objects, edges) in heaps()) {
        let (snapshot, empty) = (Snapshot::new(census(objects, &edges)), Snapshot::new(census(1, &[])));
        let loaded = file::load(&saved(&snapshot)[..]).unwrap();
        prop_assert_eq!(answers(&loaded, &empty), answers(&snapshot, &empty));
        prop_assert_eq!(saved(&loaded), saved(&snapshot));
    }

    /// Most changes are of one number for another, since those get past the JSON parser.
    #[test]
    fn a_damaged_file_is_refused_or_can_be_analysed(
        (objects, edges) in heaps(),
        numbers in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..20_u64, (0..30_u64).prop_map(|node| node * 9), Just(2048), any::<u64>()]), 1..4),
        byte in prop::option::weighted(0.2, any::<(prop::sample::Index, u8)>()),
    ) {
        let original = Snapshot::new(census(objects, &edges));
        let mut json: serde_json::Value = serde_json::from_slice(&saved(&original)).unwrap();
        for (place, number) in numbers {
            let list = json[["nodes", "edges"][place.index(1 << 20) % 2]].as_array_mut().unwrap();
            *place.get_mut(list) = number.into();
        }
        let [snapshot, nodes, edges, strings] = ["snapshot", "nodes", "edges", "strings"].map(|part| &json[part]);
        let mut bytes = format!(r#"{{"snapshot":{snapshot},"nodes":{nodes},"edges":{edges},"strings":{strings}}}"#).into_bytes();
        if let Some((place, byte)) = byte {
            *place.get_mut(&mut bytes) = byte;
        }
        match file::load(&bytes[..]) {
            Ok(loaded) => {
                prop_assert!(answers(&loaded, &original).starts_with("Heap"));
                prop_assert!(original.since(&loaded).groups.iter().all(|group| group.bytes > 0));
                prop_assert_eq!(file::load(&saved(&loaded)[..]).unwrap().bytes(), loaded.bytes());
            }
            Err(error) => prop_assert!(error.to_string().starts_with("it ")),
        }
    }
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let bytes = saved(&Snapshot::new(census(3, &[(0, 0, 3), (1, 1, 3)])));
    for length in 1..bytes.trim_ascii_end().len() {
        assert!(matches!(file::load(&bytes[..length]), Err(LoadError::Truncated)), "at {length}");
    }
}

#[test]
fn a_long_list_whose_items_are_also_in_an_array_needs_no_recursion() {
    let count = 200_000;
    let links = (1..count).map(|number| (number, number, 3));
    let edges: Vec<_> = links.chain((0..count).map(|number| (0, number, 3))).collect();
    let snapshot = Snapshot::new(census(count, &edges));
    assert!(snapshot.values().all(|id| snapshot.dominators().of(id) == Some(NodeId(1))));
}
