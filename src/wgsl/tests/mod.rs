//! Tests of the tokenizer and the item parser, and that the layout of WGSL text changes nothing.

mod layout;
mod syntax;
