//! Box-and-arrow drawings of graphs.
//!
//! A graph is cut down to a few cards ([`Sketch`]), each picture is compared with the one before ([`Scene`]),
//! the cards of all scenes get their places together (`layout`), and each scene becomes [`Shape`]s.

mod caption;
mod card;
mod layout;
mod route;
mod scene;
mod shape;
mod sketch;
#[cfg(test)]
mod tests;

pub use caption::{is_call, title, type_name};
pub use card::{Card, Key, Row, Tag};
pub use layout::lay_out;
use maud::{PreEscaped, html};
pub use scene::{Scene, Shown, Status};
pub use shape::{Drawing, Shape};
pub use sketch::{Emphasis, Sketch};

use crate::graph::Graph;

/// The style of every shape, with the light colours.
pub const STYLE: &str = include_str!("light.css");
/// The colours that replace them in the dark.
pub const DARK_STYLE: &str = include_str!("dark.css");

/// A standalone SVG document. What is too large to read is folded.
pub fn svg(graph: &Graph) -> String {
    let cards = Sketch::new(graph, &Emphasis::default()).cards();
    let scenes = [Scene::still(&cards)];
    document(&Drawing::of(&scenes[0], &lay_out(&scenes)[0]))
}

fn document(drawing: &Drawing) -> String {
    let (width, height) = (drawing.width, drawing.height);
    let markup = html! {
        svg.zs xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={"0 0 " (width) " " (height)}
            role="img" aria-label="PHP variables and the values that they hold" {
            style { (PreEscaped(STYLE)) "@media (prefers-color-scheme: dark) {\n" (PreEscaped(DARK_STYLE)) "}" }
            rect.paper width=(width) height=(height) rx="8" {}
            @for shape in &drawing.shapes { "\n" (shape) }
        }
        "\n"
    };
    markup.into_string()
}
