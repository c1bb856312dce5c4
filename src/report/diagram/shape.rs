//! Turns a scene and its layout into the rectangles, texts and arrows of an SVG.

use std::{borrow::Cow, fmt::Write};

use maud::{Render, html};

use super::{
    card::Card,
    layout::{Layout, MARGIN, PADDING, ROW, TAG, text_width, value_indent},
    route::{Route, Router},
    scene::{Scene, Shown, Status},
};
use crate::graph::Kind;

/// A CSS class, and one that qualifies it or is empty.
type Classes = (&'static str, &'static str);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape<'a> {
    Rect {
        x: i32,
        y: i32,
        width: i32,
        height: i32,
        classes: Classes,
    },
    /// `x` is its left edge and `y` its middle.
    Text {
        x: i32,
        y: i32,
        text: Cow<'a, str>,
        classes: Classes,
    },
    Arrow {
        route: Route,
        classes: Classes,
    },
}

impl Shape<'_> {
    /// Shapes of a higher layer lie on top.
    pub fn layer(&self) -> u8 {
        match self {
            Self::Rect { classes: ("card", _), .. } => 0,
            Self::Rect { classes: ("outline", _), .. } => 2,
            Self::Rect { .. } => 1,
            Self::Text { .. } | Self::Arrow { classes: (_, ""), .. } => 3,
            Self::Arrow { .. } => 4,
        }
    }
}

impl Render for Shape<'_> {
    fn render(&self) -> maud::Markup {
        let class = |&(class, modifier): &Classes| html! { (class) @if !modifier.is_empty() { " " (modifier) } };
        match self {
            Self::Rect { x, y, width, height, classes } => html! {
                rect class=(class(classes)) x=(x) y=(y) width=(width) height=(height) rx="3" {}
            },
            Self::Text { x, y, text, classes } => {
                // A fallback font may be of any width.
                let length = text.contains(|c: char| !c.is_ascii() && !"…→".contains(c)).then(|| text_width(text));
                html! {
                    text class=(class(classes)) x=(x) y=(y + 4) textLength=[length]
                        lengthAdjust=[length.map(|_| "spacingAndGlyphs")] { (text) }
                }
            }
            Self::Arrow { route, classes } => {
                let (start, end, tip) = (route.start, route.end(), route.tip);
                let mut line = format!("M{} {}", start.0, start.1);
                for [(x1, y1), (x2, y2), (x, y)] in &route.curves {
                    let _ = write!(line, "C{x1} {y1} {x2} {y2} {x} {y}");
                }
                html! {
                    g class=(class(classes)) {
                        path d=(line) {}
                        circle cx=(start.0) cy=(start.1) r="3" {}
                        polygon points={(tip.0) "," (tip.1) " " (end.0) "," (end.1 - 4) " " (end.0) "," (end.1 + 4)} {}
                    }
                }
            }
        }
    }
}

pub struct Drawing<'a> {
    /// From the lowest layer up.
    pub shapes: Vec<Shape<'a>>,
    pub width: i32,
    pub height: i32,
}

impl<'a> Drawing<'a> {
    pub fn of(scene: &Scene<'a>, layout: &Layout) -> Self {
        let mut drawing = Self { shapes: Vec::new(), width: 2 * MARGIN, height: 2 * MARGIN };
        for (shown, place) in scene.cards.iter().zip(&layout.places) {
            let (left, right) = layout.columns[place.column];
            drawing.card(shown, left, right, place.y, place.height);
            drawing.include(right, place.y + place.height);
        }
        let mut router = Router::new(layout);
        for (from, row, to) in scene.arrows() {
            let route = router.route(from, row, to);
            // A curve stays well inside its control points.
            route.curves.iter().flatten().for_each(|&(x, y)| drawing.include(x - PADDING, y));
            let source = &scene.cards[from];
            let is_changed = source.status == Status::New || source.is_row_changed(&source.card.rows[row]);
            drawing.shapes.push(Shape::Arrow { route, classes: ("arrow", if is_changed { "changed" } else { "" }) });
        }
        drawing.shapes.sort_by_key(Shape::layer);
        drawing
    }

    fn include(&mut self, x: i32, y: i32) {
        self.width = self.width.max(x + MARGIN);
        self.height = self.height.max(y + MARGIN);
    }

    fn card(&mut self, shown: &Shown<'a>, left: i32, right: i32, top: i32, height: i32) {
        let card = shown.card;
        let is_freed = shown.status == Status::Freed;
        let shapes = &mut self.shapes;
        let band = |y, height, classes| Shape::Rect { x: left, y, width: right - left, height, classes };
        let text = |x, y, text: Cow<'a, str>, class| {
            (!text.is_empty()).then_some(Shape::Text {
                x,
                y,
                text,
                classes: (class, if is_freed { "freed" } else { "" }),
            })
        };
        let flush_right = |text: &str| right - PADDING - text_width(text);

        let outline = match shown.status {
            Status::New => "changed",
            Status::Freed => "freed",
            Status::Kept(_) => "",
        };
        shapes.push(band(top, height, ("outline", outline)));
        if !is_freed {
            shapes.extend([band(top, height, ("card", "")), band(top, ROW, ("header", tint(card)))]);
        }
        shapes.extend(text(left + PADDING, top + ROW / 2, card.title.as_str().into(), "title"));
        let count = shown.count_text();
        let class = if is_freed || shown.former_refcount().is_some() { "news" } else { "count" };
        shapes.extend(text(flush_right(&count), top + ROW / 2, count.into(), class));

        let indent = value_indent(card);
        let mut y = top + ROW;
        for row in &card.rows {
            if shown.is_row_changed(row) {
                shapes.push(band(y, ROW, ("mark", "")));
            }
            let middle = y + ROW / 2;
            shapes.extend(text(left + PADDING, middle, row.label.as_str().into(), "label"));
            shapes.extend(text(left + PADDING + indent, middle, row.value.as_str().into(), "value"));
            let x = if row.is_gap() { left + PADDING } else { flush_right(&row.aside) };
            shapes.extend(text(x, middle, row.aside.as_str().into(), "aside"));
            y += ROW;
        }
        for tag in card.tags.iter().filter(|_| !is_freed) {
            let color = tag.color.map(<&str>::from);
            let plain = if shown.is_tag_changed(tag) { ("mark", "") } else { ("band", "") };
            shapes.push(band(y, TAG, color.map_or(plain, |color| ("band", color))));
            let classes = ("tag", color.unwrap_or(""));
            shapes.push(Shape::Text { x: left + PADDING, y: y + TAG / 2, text: tag.text.as_str().into(), classes });
            y += TAG;
        }
    }
}

fn tint(card: &Card) -> &'static str {
    match card.kind {
        _ if card.is_reference => "reference",
        Kind::String => "string",
        Kind::Array | Kind::Zval => "array",
        Kind::Object | Kind::Resource => "object",
        _ => "holder",
    }
}
