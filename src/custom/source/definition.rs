//! A custom kernel as its user gave it. The public kernel types fill in a [`Definition`], and the
//! other files here read it.

use super::signature::Signature;
use super::text::Text;

/// The name, the signature and the WGSL texts of a custom kernel.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub name: String,
    pub signature: Signature,
    /// The text that `signature` was parsed from.
    pub signature_code: String,
    pub preamble: String,
    pub form: Form,
}

/// The kind of a custom kernel, with the texts that are special to that kind.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// The body, which sets the outputs for one element.
    Elementwise(String),
    /// A reduction or a scan. An empty `accumulator` or `finish` asks for the default.
    Fold {
        map: String,
        reduce: String,
        neutral: String,
        accumulator: String,
        finish: String,
        commutative: bool,
    },
    /// The source, which has an entry point of its own.
    Raw(String),
}

impl Definition {
    /// The signature's text, for mistakes to point into.
    pub fn signature(&self) -> Text<'_> {
        Text { part: "signature", code: &self.signature_code }
    }
}
