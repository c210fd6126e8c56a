//! What each transformation does with each primitive. A rule is a formula on arrays, so its own
//! derivative and its batched form need no further rules.

mod application;
mod batching;
mod convolution;
mod crop;
mod elementwise;
mod folds;
mod linalg;
mod picks;
mod tangents;
mod term;
mod transposes;
mod tree;
mod views;

pub(super) use application::Application;
pub(super) use batching::batched;
pub(super) use tangents::{is_differentiable, tangents};
pub(super) use transposes::transposed;
pub(super) use views::accumulate;
