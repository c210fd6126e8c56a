//! The one tokenizer and the one item parser, for the files of `shaders/` and for users' code.
//!
//! Text goes in, and tokens or items that borrow from it come out. The linker, the templates, the
//! emulation of 64-bit types and custom kernels all read WGSL through this module, so none of them
//! depends on spacing, line breaks or comments.

mod cursor;
mod item;
mod number;
mod token;

pub(crate) use cursor::Cursor;
pub(crate) use item::{Header, Item, items};
pub(crate) use number::Number;
#[cfg(any(test, target_family = "wasm"))]
pub(crate) use token::comment_len;
pub(crate) use token::{Token, Tokens, rename, tokens};
