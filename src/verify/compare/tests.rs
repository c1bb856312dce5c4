use super::Comparison;
use crate::{
    graph::{Detail, Flags, Graph, Kind, Label, Node, NodeId},
    verify::describe,
    zend::Color,
};

const ARRAY: Node = Node {
    kind: Kind::Array,
    flags: Flags::COLLECTABLE,
    color: Color::Black,
    refcount: 2,
    name: crate::graph::TextId(0),
    origin: crate::graph::TextId(0),
    identity: 0,
    bytes: 0,
};

/// Each variable holds the array with the given number. Every array has the elements `keys`, and `edit` applied.
fn state(variables: &[(&str, usize)], keys: &[u32], edit: fn(&mut Node, &mut Detail)) -> Graph {
    let mut graph = Graph::default();
    let (mut node, mut detail) = (ARRAY, Detail { size: 2, used: 2, capacity: 8, root_index: 0 });
    edit(&mut node, &mut detail);
    let arrays = [(); 2].map(|()| graph.add_detailed(node, detail));
    for array in arrays {
        for &key in keys {
            let element = graph.add_node(Node { kind: Kind::Int, identity: key.into(), ..Node::default() });
            graph.add_edge(array, Label::Index(key), element);
        }
    }
    for &(name, array) in variables {
        let label = Label::Variable(graph.add_text(name.as_bytes()));
        graph.add_edge(NodeId::ROOT, label, arrays[array]);
    }
    graph
}

const SHARED: &[(&str, usize)] = &[("a", 0), ("b", 0), ("c", 1), ("d", 1)];

fn difference(model: &Graph) -> Option<String> {
    let engine = state(SHARED, &[0, 1], |_, _| ());
    let mismatch = Comparison::default().compare(&engine, model).err()?;
    Some(describe::mismatch(&mismatch, &engine, model))
}

#[test]
fn identities_sizes_and_the_order_of_variables_do_not_matter() {
    let model =
        state(&[("d", 0), ("a", 1), ("c", 0), ("b", 1)], &[0, 1], |node, _| (node.identity, node.bytes) = (7, 56));
    assert_eq!(difference(&model), None);
}

#[test]
fn every_compared_field_matters() {
    let edits: [fn(&mut Node, &mut Detail); 9] = [
        |node, _| node.kind = Kind::Object,
        |node, _| node.refcount = 1,
        |node, _| node.flags |= Flags::PACKED,
        |node, _| node.flags |= Flags::PERSISTENT,
        |node, _| node.color = Color::Purple,
        |_, detail| detail.size = 3,
        |_, detail| detail.used = 3,
        |_, detail| detail.capacity = 16,
        |_, detail| detail.root_index = 1,
    ];
    for edit in edits {
        let text = difference(&state(SHARED, &[0, 1], edit)).expect("it differs");
        let [path, engine, model] = text.lines().collect::<Vec<_>>()[..] else { panic!("{text}") };
        assert_eq!(path, "$a");
        assert_ne!(engine.split_once(':').unwrap().1.trim(), model.split_once(':').unwrap().1.trim());
    }
}

#[test]
fn equal_counts_do_not_hide_other_sharing() {
    let model = state(&[("a", 0), ("b", 1), ("c", 0), ("d", 1)], &[0, 1], |_, _| ());
    assert_eq!(difference(&model).unwrap(), "$b\n    engine: the same value as $a\n    model:  a value other than $a");
}

#[test]
fn the_order_of_elements_matters() {
    let text = difference(&state(SHARED, &[1, 0], |_, _| ())).unwrap();
    assert_eq!(text, "the slots of $a\n    engine: [0] = 0\n    model:  [1] = 1");
}

#[test]
fn a_missing_variable_is_named() {
    let text = difference(&state(&[("a", 0), ("c", 1), ("d", 1)], &[0, 1], |_, _| ())).unwrap();
    assert!(text.contains("engine: $b = array") && text.ends_with("model:  no such slot"), "{text}");
}
