//! Gives each card a place that it keeps for as long as it is shown.
//!
//! Holders stand in the first column, and a value to the right of what holds it. All scenes are laid out
//! together, so a card is given at once the room that it will ever need.

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::{
    card::{Card, Key, Row},
    scene::{Scene, Shown},
};

pub const ROW: i32 = 22;
pub const TAG: i32 = 18;
pub const PADDING: i32 = 8;
pub const MARGIN: i32 = 16;
/// The least space between two columns, where arrows bend. Tall pictures get more, or their arrows would merge.
const GUTTER: i32 = 48;
/// The space between two cards of a column, where arrows pass.
const GAP: i32 = 22;
const COLUMNS: usize = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub column: usize,
    pub y: i32,
    pub height: i32,
}

impl Place {
    pub fn header_middle(self) -> i32 {
        self.y + ROW / 2
    }

    pub fn row_middle(self, row: usize) -> i32 {
        self.header_middle() + ROW * (row as i32 + 1)
    }
}

/// The places of one scene's cards.
#[derive(Debug)]
pub struct Layout {
    pub places: Vec<Place>,
    /// The left and right edge of each column, the same in all scenes.
    pub columns: [(i32, i32); COLUMNS],
    pub gutter: i32,
}

/// The room of a card from the scene in which it appears to the last in which it is shown.
#[derive(Default)]
struct Tenancy {
    is_holder: bool,
    last_scene: usize,
    width: i32,
    height: i32,
    targets: Vec<usize>,
    column: usize,
    y: Option<i32>,
}

/// No monospace font of 12 px in common use is wider than this.
pub fn text_width(text: &str) -> i32 {
    (text.width() * 73).div_ceil(10) as i32
}

fn card_height(card: &Card) -> i32 {
    ROW * (1 + card.rows.len() as i32) + TAG * card.tags.len() as i32
}

/// Where the values of a card's rows start, after the longest label.
pub fn value_indent(card: &Card) -> i32 {
    let labels = card.rows.iter().filter(|row| !row.value.is_empty()).map(|row| text_width(&row.label));
    labels.max().filter(|&width| width > 0).map_or(0, |width| width + 12)
}

fn card_width(shown: &Shown) -> i32 {
    let card = shown.card;
    let indent = value_indent(card);
    let row_width =
        |row: &Row| text_width(&row.label).max(indent + text_width(&row.value)) + 10 + text_width(&row.aside);
    let header = text_width(&card.title) + 12 + text_width(&shown.count_text());
    let lines = card.rows.iter().map(row_width).chain(card.tags.iter().map(|tag| text_width(&tag.text)));
    lines.fold(header, i32::max).max(96) + 2 * PADDING
}

pub fn lay_out(scenes: &[Scene]) -> Vec<Layout> {
    let (mut tenancies, casts) = tenancies(scenes);
    let depths = longest_paths(&tenancies).unwrap_or_else(|| shortest_paths(scenes, &casts, tenancies.len()));
    for (tenancy, depth) in tenancies.iter_mut().zip(depths) {
        tenancy.column = depth.min(COLUMNS - 1);
    }
    for (scene, cast) in scenes.iter().zip(&casts) {
        move_in(&mut tenancies, scene, cast);
    }

    let lowest = tenancies.iter().filter_map(|tenancy| tenancy.y).max().unwrap_or(0);
    let gutter = GUTTER + (lowest / 16).min(64);
    let mut widths = [0; COLUMNS];
    for tenancy in &tenancies {
        widths[tenancy.column] = widths[tenancy.column].max(tenancy.width);
    }
    let mut left = MARGIN;
    let columns = widths.map(|width| {
        let edges = (left, left + width);
        left += width + gutter;
        edges
    });

    let layouts = scenes.iter().zip(&casts).map(|(scene, cast)| {
        let places = scene.cards.iter().zip(cast).map(|(shown, &index)| {
            let Tenancy { column, y, .. } = tenancies[index];
            Place { column, y: y.unwrap_or(MARGIN), height: card_height(shown.card) }
        });
        Layout { places: places.collect(), columns, gutter }
    });
    layouts.collect()
}

/// All tenancies, and for each scene the tenancy of each card.
fn tenancies(scenes: &[Scene]) -> (Vec<Tenancy>, Vec<Vec<usize>>) {
    let mut tenancies: Vec<Tenancy> = Vec::new();
    let mut latest = FxHashMap::<Key, usize>::default();
    let mut casts = Vec::with_capacity(scenes.len());
    for (number, scene) in scenes.iter().enumerate() {
        let mut cast = Vec::with_capacity(scene.cards.len());
        for shown in &scene.cards {
            let index = latest.entry(shown.card.key).or_insert(tenancies.len());
            if tenancies.get(*index).is_none_or(|tenancy| tenancy.last_scene + 1 < number) {
                *index = tenancies.len();
                tenancies.push(Tenancy { is_holder: shown.card.is_holder(), ..Tenancy::default() });
            }
            let tenancy = &mut tenancies[*index];
            tenancy.last_scene = number;
            tenancy.width = tenancy.width.max(card_width(shown));
            tenancy.height = tenancy.height.max(card_height(shown.card));
            cast.push(*index);
        }
        for (from, _, to) in scene.arrows() {
            let tenancy = &mut tenancies[cast[from]];
            // Looking a little way back is enough: a repeated target only costs time.
            if !tenancy.targets.iter().rev().take(64).any(|&target| target == cast[to]) {
                tenancy.targets.push(cast[to]);
            }
        }
        casts.push(cast);
    }
    (tenancies, casts)
}

/// Puts each value past every card that ever points at it, so that only arrows that close a cycle turn back.
/// `None` where that takes too many columns.
fn longest_paths(tenancies: &[Tenancy]) -> Option<Vec<usize>> {
    let mut is_seen = vec![false; tenancies.len()];
    let mut postorder = Vec::with_capacity(tenancies.len());
    let mut stack = Vec::new();
    for start in 0..tenancies.len() {
        if !std::mem::replace(&mut is_seen[start], true) {
            stack.push((start, 0));
        }
        while let Some((index, next)) = stack.pop() {
            let Some(&target) = tenancies[index].targets.get(next) else {
                postorder.push(index);
                continue;
            };
            stack.push((index, next + 1));
            if !std::mem::replace(&mut is_seen[target], true) {
                stack.push((target, 0));
            }
        }
    }

    let mut depths: Vec<usize> = tenancies.iter().map(|tenancy| usize::from(!tenancy.is_holder)).collect();
    let mut is_settled = vec![false; tenancies.len()];
    for &index in postorder.iter().rev() {
        is_settled[index] = true;
        for &target in tenancies[index].targets.iter().filter(|&&target| !is_settled[target]) {
            depths[target] = depths[target].max(depths[index] + 1);
        }
    }
    depths.iter().all(|&depth| depth < COLUMNS).then_some(depths)
}

/// Puts each value as far from the holders as its shortest path ever is. A scene's cards are listed breadth first.
fn shortest_paths(scenes: &[Scene], casts: &[Vec<usize>], tenancies: usize) -> Vec<usize> {
    let mut furthest = vec![0; tenancies];
    for (scene, cast) in scenes.iter().zip(casts) {
        let mut depths: Vec<_> = scene.cards.iter().map(|shown| shown.card.is_holder().then_some(0)).collect();
        for (from, _, to) in scene.arrows() {
            let depth = *depths[from].get_or_insert(1);
            depths[to].get_or_insert(depth + 1);
        }
        for (&index, depth) in cast.iter().zip(depths) {
            furthest[index] = furthest[index].max(depth.unwrap_or(1));
        }
    }
    furthest
}

/// Finds room for the cards that are new in a scene, from left to right.
fn move_in(tenancies: &mut [Tenancy], scene: &Scene, cast: &[usize]) {
    for column in 0..COLUMNS {
        let is_new =
            |position: &usize| tenancies[cast[*position]].y.is_none() && tenancies[cast[*position]].column == column;
        let newcomers = (0..cast.len()).filter(is_new);
        let mut newcomers: Vec<_> =
            newcomers.map(|position| (level(tenancies, scene, cast, position), position)).collect();
        newcomers.sort_by_key(|&(level, _)| level.unwrap_or(i32::MAX));

        for (known_level, position) in newcomers {
            let extent = |&index: &usize| {
                let other = Some(&tenancies[index]).filter(|other| other.column == column)?;
                Some((other.y?, other.y? + other.height))
            };
            let taken: Vec<_> = cast.iter().filter_map(extent).collect();
            let height = tenancies[cast[position]].height;
            let y = if column == 0 {
                // A call goes below the holders listed before it.
                let floor =
                    cast[..position].iter().filter_map(extent).map(|(_, bottom)| bottom + GAP).max().unwrap_or(MARGIN);
                nearest_room(&taken, height, floor, floor)
            } else {
                let wanted = known_level.or_else(|| level(tenancies, scene, cast, position));
                nearest_room(&taken, height, wanted.unwrap_or(MARGIN + ROW), MARGIN)
            };
            tenancies[cast[position]].y = Some(y);
        }
    }
}

/// The top at which the arrow to a card would be straight, from the nearest card that points at it and has a place.
fn level(tenancies: &[Tenancy], scene: &Scene, cast: &[usize], position: usize) -> Option<i32> {
    let column = tenancies[cast[position]].column;
    let sources = scene.arrows().filter(|&(_, _, to)| to == position).filter_map(|(from, row, _)| {
        let source = &tenancies[cast[from]];
        Some(((source.column + 1).abs_diff(column), source.y? + ROW * (row as i32 + 1)))
    });
    sources.min().map(|(_, y)| y)
}

/// The top nearest to `wanted`, and not above `floor`, at which a card clears all that are `taken`.
fn nearest_room(taken: &[(i32, i32)], height: i32, wanted: i32, floor: i32) -> i32 {
    let is_free =
        |&y: &i32| y >= floor && taken.iter().all(|&(top, bottom)| y + height + GAP <= top || y >= bottom + GAP);
    let beside = taken.iter().flat_map(|&(top, bottom)| [bottom + GAP, top - GAP - height]);
    // Going up costs more, so that cards tend to stand in the order of their rows.
    let cost = |&y: &i32| if y < wanted { 2 * (wanted - y) } else { y - wanted };
    beside.chain([wanted]).filter(is_free).min_by_key(cost).unwrap_or(wanted)
}
