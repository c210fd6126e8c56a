//! An operation's signature and code, and the macro by which `table` and `elementwise` write them.

use super::arguments::{Arguments, Parameter};
use super::error::CallError;
use super::reply::Reply;
use super::types::Returns;
use super::value::Value;
use crate::device::Device;
use crate::error::{Error, Result};

/// An operation that can be called with dynamically typed arguments.
pub struct Operation {
    /// The name in the Python Array API standard, or else in NumPy.
    pub name: &'static str,
    /// One line of documentation.
    pub summary: &'static str,
    /// The parameters, in positional order.
    pub parameters: &'static [Parameter],
    /// The type of the result.
    pub returns: Returns,
    pub(super) run: fn(&Device, &mut Arguments) -> Result<Reply>,
}

impl Operation {
    /// Runs the operation on `device`, where every array among the arguments must live.
    pub fn call(
        &self,
        device: &Device,
        positional: Vec<Value>,
        named: Vec<(String, Value)>,
    ) -> Result<Reply, CallError> {
        let mut values = positional.iter().chain(named.iter().map(|(_, value)| value));
        if values.any(|value| value.is_foreign_to(device)) {
            return Err(Error::invalid(self.name, "the arrays are on different devices").into());
        }
        let mut arguments = Arguments::new(self.name, self.parameters, positional, named)?;
        Ok((self.run)(device, &mut arguments)?)
    }
}

/// Defines the list `OPERATIONS` from rows that read as functions, with defaults as in Python.
/// A row with no `-> Type` returns one array.
macro_rules! operations {
    (|$gpu:ident| $(
        #[doc = $doc:literal]
        $name:ident($($parameter:ident: $type:ty $(= $default:expr)?),*) $(-> $result:ty)? $body:block
    )*) => {
        pub(in crate::calls) static OPERATIONS: &[$crate::calls::operation::Operation] = {
            use $crate::calls::arguments::Parameter;
            use $crate::calls::operation::Operation;
            use $crate::calls::reply::{IntoReply, reply};

            &[$(Operation {
                name: stringify!($name),
                summary: $doc.trim_ascii(),
                parameters: &[$(Parameter::new::<$type>(
                    stringify!($parameter),
                    operations!(@default $type $(, $default)?),
                )),*],
                returns: <operations!(@result $($result)?)>::RETURNS,
                run: |#[allow(unused_variables)] $gpu, arguments| {
                    $(let $parameter: $type = arguments.next();)*
                    reply::<operations!(@result $($result)?)>($body)
                },
            }),*]
        };
    };
    (@default $type:ty) => { None };
    (@default $type:ty, $default:expr) => { Some(|| Box::<$type>::new($default)) };
    (@result) => { $crate::ops::DynArray };
    (@result $type:ty) => { $type };
}
pub(super) use operations;
