//! Makes safe Rust visible to PHP: functions, result classes, enums and settings.
//!
//! Declarations are written as PHP writes them, and class names are relative to the `ZvalScope` namespace.
//!
//! ```ignore
//! pub static AREA: Area =
//!     Area { functions: &[function!("pair(int $first = 1): Pair", pair)], classes: &[&PAIR], ..Area::EMPTY };
//!
//! static PAIR: Class = Class::new("Pair", &["int $first", "?string $second"], &[]);
//!
//! fn pair(call: &Call) -> anyhow::Result<Value> {
//!     Ok(PAIR.object([call.int(0)?.into(), Value::NULL]))
//! }
//! ```

mod call;
mod class;
mod failure;
mod setting;
mod signature;
mod value;

pub use call::{Call, dispatch, without_hard_timeout};
pub use class::{Class, Enum};
pub use failure::{contain, unwind_on_bailout};
pub use setting::Setting;
pub use signature::Function;
pub use value::{Value, Word, echo};

/// What one part of the product adds to PHP.
pub struct Area {
    pub functions: &'static [Function],
    pub classes: &'static [&'static Class],
    pub enums: &'static [&'static Enum],
    pub settings: &'static [&'static Setting],
    pub words: &'static [&'static Word],
    /// Runs when the module starts, once everything is registered.
    pub startup: fn(),
    /// Runs once every other extension has started too.
    pub post_startup: fn(),
    pub shutdown: fn(),
    pub request_startup: fn(),
    /// Runs after the script's shutdown functions and destructors.
    pub request_shutdown: fn(),
    /// The engine hooks now in place, for `phpinfo()`.
    pub active_hooks: fn() -> Vec<&'static str>,
}

impl Area {
    pub const EMPTY: Self = Self {
        functions: &[],
        classes: &[],
        enums: &[],
        settings: &[],
        words: &[],
        startup: || (),
        post_startup: || (),
        shutdown: || (),
        request_startup: || (),
        request_shutdown: || (),
        active_hooks: Vec::new,
    };
}

/// Declares a function or method: its PHP signature, and a `fn(&Call) -> anyhow::Result<impl Into<Value>>`.
///
/// The hard timeout waits for it. That is left out with `bare`, for one that is over at once or runs user code.
macro_rules! function {
    ($signature:literal, $body:expr) => {
        $crate::engine::export::function!(bare $signature, $crate::engine::export::without_hard_timeout($body))
    };
    (bare $signature:literal, $body:expr) => {{
        extern "C" fn handler(call: $crate::engine::export::Call, result: $crate::engine::export::ReturnSlot) {
            $crate::engine::export::dispatch(&call, result, $body);
        }
        $crate::engine::export::Function::new($signature, handler)
    }};
}
pub use call::ReturnSlot;
pub(crate) use function;

/// Registers everything that the areas declare.
///
/// # Safety
/// Only while the module starts, with the arguments that PHP passed.
pub(super) unsafe fn register(areas: &[&Area], module_type: i32, module_number: i32) {
    // SAFETY: the module is starting, which is all that these need.
    unsafe {
        failure::register_exception();
        for area in areas {
            area.words.iter().for_each(|declared| declared.register());
            area.enums.iter().for_each(|declared| declared.register());
            area.classes.iter().for_each(|declared| declared.register());
            area.settings.iter().for_each(|declared| declared.register(module_type, module_number));
            let functions = signature::entries(area.functions, signature::NAMESPACE);
            super::sys::zend_register_functions(std::ptr::null_mut(), functions, std::ptr::null_mut(), module_type);
        }
    }
}
