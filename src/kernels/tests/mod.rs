//! Builds every template, variant and function with no adapter, and puts each through naga.

mod folds;
mod harness;
mod maps;
mod matrices;
mod order;
mod signal;
mod templates;
