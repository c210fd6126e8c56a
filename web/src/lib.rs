//! wgarray for dynamic languages.

pub mod calls;
