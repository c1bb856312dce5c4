use proptest::prelude::*;

use super::{
    layout::{Layout, text_width},
    *,
};
use crate::graph::{Detail, Flags, Kind, Label, Node, NodeId};

/// For the globals and then for each value, what its slots hold: a value by number, or else an integer.
type Plan = Vec<Vec<Option<usize>>>;

fn graph_of(plan: &Plan) -> Graph {
    let mut graph = Graph::default();
    let name = graph.add_text(b"globals");
    let class = graph.add_text(b"Node");
    let globals = graph.add_node(Node { name, ..Node::default() });
    graph.add_edge(NodeId::ROOT, Label::Part, globals);
    let mut ids = vec![globals];
    for (number, slots) in plan.iter().enumerate().skip(1) {
        let kind = [Kind::Array, Kind::Object][number % 2];
        let flags = if number % 5 == 0 { Flags::BUFFERED } else { Flags::empty() };
        let node = Node { kind, flags, name: class, refcount: 1, identity: number as u64, ..Node::default() };
        ids.push(graph.add_detailed(node, Detail { size: slots.len() as u64, ..Detail::default() }));
    }
    for (&id, slots) in ids.iter().zip(plan) {
        for (position, slot) in slots.iter().enumerate() {
            let target = match slot {
                Some(number) if plan.len() > 1 => ids[1 + number % (plan.len() - 1)],
                _ => {
                    graph.add_node(Node { kind: Kind::Int, identity: 7u64.pow(position as u32 % 9), ..Node::default() })
                }
            };
            let name = graph.add_text(format!("v{position}").as_bytes());
            let label = match graph.node(id).kind {
                Kind::Holder => Label::Variable(name),
                Kind::Object => Label::Property(name),
                _ => Label::Index(position as u32),
            };
            graph.add_edge(id, label, target);
        }
    }
    graph
}

fn cards_of(plan: &Plan) -> Vec<Card> {
    Sketch::new(&graph_of(plan), &Emphasis::default()).cards()
}

/// Left, top, right, bottom.
type Area = [f64; 4];

fn overlap(a: &Area, b: &Area) -> bool {
    a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]
}

fn contains(outer: &Area, inner: &Area) -> bool {
    outer[0] <= inner[0] && outer[1] <= inner[1] && inner[2] <= outer[2] && inner[3] <= outer[3]
}

fn assert_legible(drawing: &Drawing) {
    let (mut boxes, mut texts, mut ink) = (Vec::<Area>::new(), Vec::<Area>::new(), Vec::<Area>::new());
    for shape in &drawing.shapes {
        match *shape {
            Shape::Rect { x, y, width, height, classes: ("outline", _) } => {
                boxes.push([x, y, x + width, y + height].map(f64::from));
            }
            Shape::Rect { .. } => {}
            Shape::Text { x, y, ref text, .. } => texts.push([x, y - 7, x + text_width(text), y + 7].map(f64::from)),
            Shape::Arrow { ref route, .. } => {
                let mut from = route.start;
                for &[first, second, to] in &route.curves {
                    for t in (1..20).map(|step| f64::from(step) / 20.0) {
                        let weights =
                            [(1.0 - t).powi(3), 3.0 * t * (1.0 - t).powi(2), 3.0 * t * t * (1.0 - t), t.powi(3)];
                        let points = [from, first, second, to].into_iter().zip(weights);
                        let (x, y) = points.fold((0.0, 0.0), |(x, y), (point, weight)| {
                            (x + weight * f64::from(point.0), y + weight * f64::from(point.1))
                        });
                        ink.push([x - 1.0, y - 1.0, x + 1.0, y + 1.0]);
                    }
                    from = to;
                }
            }
        }
    }
    let canvas = [0, 0, drawing.width, drawing.height].map(f64::from);
    for area in boxes.iter().chain(&ink) {
        assert!(contains(&canvas, area), "{area:?} leaves the picture");
    }
    for areas in [&boxes, &texts] {
        for (index, area) in areas.iter().enumerate() {
            assert!(!areas[..index].iter().any(|other| overlap(area, other)), "{area:?} overlaps its like");
        }
    }
    for text in &texts {
        assert!(boxes.iter().any(|card| contains(card, text)), "{text:?} leaves its card");
    }
    for dot in &ink {
        assert!(!boxes.iter().any(|card| overlap(card, dot)), "an arrow crosses a card at {dot:?}");
    }
}

fn plans() -> impl Strategy<Value = Plan> {
    let slots = prop::collection::vec(prop::option::weighted(0.6, 0..40usize), 0..6);
    prop::collection::vec(slots, 1..40)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(60))]

    #[test]
    fn nothing_overlaps_and_cards_keep_their_place(plans in prop::collection::vec(plans(), 1..5)) {
        let pictures: Vec<_> = plans.iter().map(cards_of).collect();
        let mut scenes = vec![Scene::default()];
        for cards in &pictures {
            let freed: Vec<Key> = (1..40).filter(|&key| cards.iter().all(|card| card.key != key)).collect();
            scenes.push(scenes[scenes.len() - 1].then(cards, &freed));
        }
        let layouts = lay_out(&scenes);
        let corner = |layout: &Layout, index: usize| (layout.columns[layout.places[index].column], layout.places[index].y);
        for number in 1..scenes.len() {
            assert_legible(&Drawing::of(&scenes[number], &layouts[number]));
            for (index, shown) in scenes[number].cards.iter().enumerate() {
                if let Some(earlier) = scenes[number - 1].position(shown.card.key) {
                    assert_eq!(corner(&layouts[number], index), corner(&layouts[number - 1], earlier));
                }
            }
        }
    }
}

#[test]
fn a_large_array_folds_around_what_changed() {
    let graph = graph_of(&vec![vec![Some(1)], vec![], vec![None; 1000]]);
    let array = graph.edges(NodeId(1))[0].target;
    let emphasis = Emphasis { changed: [(array, vec![500])].into_iter().collect(), ..Emphasis::default() };
    let cards = Sketch::new(&graph, &emphasis).cards();
    let rows: Vec<_> = cards[1].rows.iter().map(|row| if row.is_gap() { &row.aside } else { &row.label }).collect();
    assert_eq!(rows, ["[0]", "[1]", "[2]", "[3]", "… 496 more", "[500]", "… 497 more", "[998]", "[999]"]);
}

#[test]
fn a_long_list_ends_in_a_row_that_says_so() {
    let cards = cards_of(&(0..100_000).map(|number| vec![Some(number)]).collect());
    assert_eq!(cards.len(), 65);
    assert_eq!(cards[64].rows[0].aside, "not drawn");
}

#[test]
fn names_and_values_stay_text() {
    let mut graph = Graph::default();
    let name = graph.add_text(b"</text><script>\x00\xff");
    let string = graph.add_node(Node { kind: Kind::String, name, refcount: 1, identity: 1, ..Node::default() });
    graph.add_edge(NodeId::ROOT, Label::Variable(name), string);
    let svg = svg(&graph);
    assert_eq!(svg.matches(r"&lt;/text&gt;&lt;script&gt;\x00\xFF").count(), 2);
    assert!(!svg.contains("<script"));
}
