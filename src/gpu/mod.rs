//! The only caller of wgpu: buffers, pipelines, submissions and transfers.

mod checks;
mod connect;
#[cfg(not(target_family = "wasm"))]
mod disk;
mod encode;
mod errors;
mod handle;
mod limits;
mod pipelines;
mod pool;
mod queue;
mod settings;
mod staging;
mod stats;
mod tables;
mod timestamps;
mod transfer;
mod wait;

pub(crate) use errors::ErrorScope;
pub(crate) use handle::Gpu;
pub(crate) use limits::{helpful_features, helpful_limits};
pub(crate) use pipelines::Compiled;
pub(crate) use pool::Buffer;
#[cfg(test)]
pub(crate) use pool::REFUSALS;
pub(crate) use queue::SubmitPolicy;
pub(crate) use settings::Settings;
use staging::Mapped;
pub use stats::Stats;
pub(crate) use tables::TableKey;
pub(crate) use timestamps::Span;
pub(crate) use transfer::{Contents, READ_PART_BYTES};
pub(crate) use wait::BoxFuture;
pub(crate) use wgpu::WasmNotSend as NativeSend;
