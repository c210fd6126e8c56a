//! From a key to WGSL source: generated hooks, a template, and the library functions that they call.
//!
//! The pipeline cache and `explain` call [`source`]. Custom kernels also read users' code with
//! [`syntax`], and check each routine alone through [`standalone`].

pub(crate) mod aliases;
mod builtin;
mod call;
#[cfg(not(target_family = "wasm"))]
mod casts;
mod cooperative;
#[cfg(test)]
pub(crate) mod duplicates;
mod embed;
mod emit;
#[cfg(test)]
pub(crate) mod fxc;
mod half;
mod hook;
mod index;
mod interpreter;
mod library;
mod link;
mod loops;
mod memory;
mod names;
mod overrun;
mod placeholder;
mod reserved;
mod rolling;
mod routine;
mod scalars;
mod shader;
mod size;
mod small;
mod soft;
pub(crate) mod syntax;
mod template;
#[cfg(test)]
mod tests;
#[cfg(not(target_family = "wasm"))]
mod validate;
mod words;

pub(crate) use builtin::{round_bin, search};
pub(crate) use call::{suffix, type_name};
pub(crate) use reserved::as_written;
pub(crate) use routine::standalone;
pub(crate) use shader::source;
pub(crate) use small::{MatrixFunction, Output};
#[cfg(not(target_family = "wasm"))]
pub(crate) use validate::validate;
