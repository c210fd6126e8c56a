//! The functions of neural networks that have a usual name. All are made of other operations.

mod activations;
mod attention;
mod normalization;

pub use attention::Attention;
