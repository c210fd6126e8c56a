//! What the sides of a published model share: the files that `scripts/bench --models` provides.

use std::path::{Path, PathBuf};

/// The tokens in one timing. One alone would make each side wait for its device too often.
pub const TOKENS: usize = 8;

/// A file of `gpt2` or `resnet`, if the models are there.
pub fn file(model: &str, name: &str) -> Option<PathBuf> {
    std::env::var_os("MODELS").map(|folder| Path::new(&folder).join(model).join(name))
}
