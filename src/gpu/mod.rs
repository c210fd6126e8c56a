//! The only caller of wgpu. Programs and bytes go in; buffers, bytes and errors come out. `eval`
//! runs programs through [`Gpu`], and `device`, `ops` and `interop` move data through it.

mod background;
#[cfg(target_family = "wasm")]
mod browser;
mod checks;
mod compilation;
mod connect;
mod constants;
mod context;
mod cooperative;
#[cfg(target_family = "wasm")]
mod diagnose;
#[cfg(not(target_family = "wasm"))]
mod disk;
mod encode;
mod environment;
mod errors;
mod exchange;
mod future;
mod gate;
mod handle;
mod interrupt;
mod isolation;
mod limits;
mod overruns;
mod pipelines;
#[cfg(not(target_family = "wasm"))]
mod poller;
mod pool;
mod queue;
mod quirks;
mod receipt;
mod settings;
mod staging;
mod stats;
mod subgroups;
mod timestamps;
mod timing;
mod transfer;
mod version;
mod wait;

pub(crate) use background::{if_compiled, once_compiled};
#[cfg(test)]
pub(crate) use context::REFUSALS;
#[cfg(test)]
pub(crate) use cooperative::CLAIMED_SIDE;
#[cfg(test)]
pub(crate) use encode::KILLS;
pub(crate) use environment::variable;
#[cfg(target_family = "wasm")]
pub(crate) use errors::ErrorScope;
pub(crate) use future::BoxFuture;
pub(crate) use gate::Gate;
pub(crate) use handle::{Gpu, Pause};
#[cfg(feature = "_calls")]
pub use interrupt::interrupt_when;
pub(crate) use interrupt::is_interruptible;
pub(crate) use limits::{helpful_features, helpful_limits};
pub(crate) use pipelines::Compiled;
pub(crate) use pool::Buffer;
pub(crate) use queue::{Arguments, SubmitPolicy};
pub use quirks::Quirk;
pub(crate) use settings::Settings;
pub use stats::Stats;

pub(crate) use timestamps::Span;
pub(crate) use transfer::Contents;
pub(crate) use wgpu::WasmNotSend as NativeSend;
