//! The PHP functions, classes and settings. Thin: logic lives below.
