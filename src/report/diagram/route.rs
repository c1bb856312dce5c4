//! Leads arrows around the cards.
//!
//! An arrow bends only in the gutters between columns, and crosses a column only level, through a gap.
//! So it can touch no card and no text.

use super::layout::Layout;

pub type Point = (i32, i32);

/// How far an arrow keeps from a card that it passes.
const CLEARANCE: i32 = 6;
/// How far two arrows keep from each other while they cross a column.
const LANE: i32 = 5;
pub const HEAD: i32 = 8;

/// A chain of cubic curves, each as two control points and an end. The arrowhead follows the last.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    pub start: Point,
    pub curves: Vec<[Point; 3]>,
    pub tip: Point,
}

impl Route {
    pub fn end(&self) -> Point {
        self.curves.last().map_or(self.start, |curve| curve[2])
    }

    /// Leaves and arrives level.
    fn bend_to(&mut self, (x, y): Point) {
        let from = self.end();
        let middle = (from.0 + x) / 2;
        self.curves.push([(middle, from.1), (middle, y), (x, y)]);
    }
}

pub struct Router<'a> {
    layout: &'a Layout,
    /// The crossings in use: column, height and target.
    lanes: Vec<(usize, i32, usize)>,
}

impl<'a> Router<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self { layout, lanes: Vec::new() }
    }

    /// From the edge of a row to the header of a card.
    pub fn route(&mut self, from: usize, row: usize, to: usize) -> Route {
        let Layout { places, columns, gutter } = self.layout;
        let (source, target) = (places[from], places[to]);
        let is_forward = target.column > source.column;
        let near_and_far =
            |column: usize| if is_forward { columns[column] } else { (columns[column].1, columns[column].0) };

        let tip = (near_and_far(target.column).0, target.header_middle());
        let end = (if is_forward { tip.0 - HEAD } else { tip.0 + HEAD }, tip.1);
        if source.column == target.column {
            let start = (tip.0, source.row_middle(row));
            let reach = tip.0 + (32 + (start.1 - end.1).abs() / 6).min(*gutter);
            return Route { start, curves: vec![[(reach, start.1), (reach, end.1), end]], tip };
        }

        let mut route =
            Route { start: (near_and_far(source.column).1, source.row_middle(row)), curves: Vec::new(), tip };
        for distance in 1..source.column.abs_diff(target.column) {
            let column = if is_forward { source.column + distance } else { source.column - distance };
            let y = self.crossing(column, route.end().1, to);
            let (near, far) = near_and_far(column);
            route.bend_to((near, y));
            route.bend_to((far, y));
        }
        route.bend_to(end);
        route
    }

    /// The height at which to cross a column. Only arrows to the same card share one.
    fn crossing(&mut self, column: usize, from: i32, to: usize) -> i32 {
        let goal = self.layout.places[to].header_middle();
        let cards = self.layout.places.iter().filter(|place| place.column == column);
        let others = self.lanes.iter().filter(|&&(other, _, target)| other == column && target != to);
        let blocked: Vec<(i32, i32)> = cards
            .map(|place| (place.y - CLEARANCE, place.y + place.height + CLEARANCE))
            .chain(others.map(|&(_, y, _)| (y - LANE, y + LANE)))
            .collect();

        let is_free = |&y: &i32| y >= LANE && blocked.iter().all(|&(top, bottom)| y <= top || y >= bottom);
        let candidates = [from, goal].into_iter().chain(blocked.iter().flat_map(|&(top, bottom)| [top, bottom]));
        let y = candidates.filter(is_free).min_by_key(|y| (y - from).abs() + (y - goal).abs()).unwrap_or(from);
        if !self.lanes.contains(&(column, y, to)) {
            self.lanes.push((column, y, to));
        }
        y
    }
}
