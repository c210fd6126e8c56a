//! What every kind of custom kernel has: a definition, and the dtypes it has been checked for.

use std::sync::Arc;

use parking_lot::Mutex;

use super::source::{Definition, Form, Signature};
use super::typing::Typing;
use crate::dtype::DType;
use crate::error::Result;

/// The state of a custom kernel of any kind.
#[derive(Clone)]
pub(super) struct Kernel {
    pub definition: Definition,
    /// The placeholders whose dtypes are fixed by `with_type`, and not by the arguments.
    pub fixed: Vec<(char, DType)>,
    /// The typings that the compiler has accepted. Clones share them until a clone's definition is
    /// changed.
    pub typings: Arc<Mutex<Vec<Arc<Typing>>>>,
}

impl Kernel {
    pub fn new(name: &str, code: &str, form: Form) -> Result<Kernel> {
        let signature = Signature::parse(code).map_err(|mistake| mistake.of(name))?;
        let is_raw = matches!(form, Form::Raw(_));
        let (name, signature_code, preamble) = (name.into(), code.into(), String::new());
        let definition = Definition { name, signature, signature_code, preamble, form };
        let kernel = Kernel { definition, fixed: Vec::new(), typings: Arc::default() };

        let Signature { inputs, outputs } = &kernel.definition.signature;
        let axes = if is_raw { &outputs[0].axes[..] } else { &[] };
        if let Some(output) = outputs.iter().find(|output| output.axes != axes) {
            let reason = if is_raw {
                "all outputs must have the same axes"
            } else {
                "only a raw kernel's outputs have axes"
            };
            return Err(kernel.mistake(output.at[0], reason));
        }
        if let Some(table) = inputs.iter().find(|input| input.axes.len() > 1 && !is_raw) {
            return Err(kernel.mistake(
                table.at[0],
                "a table has one axis; an array of more is read in row-major order",
            ));
        }
        Ok(kernel)
    }

    pub fn changed(mut self, change: impl FnOnce(&mut Definition)) -> Kernel {
        change(&mut self.definition);
        Kernel { typings: Arc::default(), ..self }
    }

    /// A mistake at a place in the signature.
    pub fn mistake(&self, at: usize, message: impl Into<String>) -> crate::error::Error {
        self.definition.signature().mistake(at, message).of(&self.definition.name)
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}({})", self.definition.name, self.definition.signature_code)
    }
}

/// The methods that every kind of kernel has.
macro_rules! common_methods {
    ($kind:ident) => {
        impl $kind {
            /// Gives the kernel WGSL functions, structs and constants to use. Their names are
            /// private to the kernel.
            #[must_use]
            pub fn preamble(self, code: &str) -> Self {
                $kind(self.0.changed(|definition| definition.preamble = code.into()))
            }

            /// Fixes the dtype of a placeholder, such as one that only an output has.
            #[must_use]
            pub fn with_type(mut self, placeholder: char, dtype: crate::dtype::DType) -> Self {
                self.0.fixed.retain(|fixed| fixed.0 != placeholder);
                self.0.fixed.push((placeholder, dtype));
                self
            }

            /// Looks for mistakes in the WGSL, given a dtype for each placeholder that is not
            /// fixed, in the order in which the signature first has them. One dtype stands for all.
            ///
            /// Natively a first call does this by itself. A browser's compiler answers later, so
            /// there this must come before a call with those dtypes.
            pub async fn check(
                &self,
                device: &crate::device::Device,
                dtypes: &[crate::dtype::DType],
            ) -> Result<()> {
                self.0.check(device, dtypes).await
            }
        }
    };
}
pub(super) use common_methods;
