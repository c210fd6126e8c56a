//! Tests of the tokenizer, the item parser and reserved names, and that the layout of WGSL text changes nothing.

mod layout;
mod reserved;
mod syntax;
