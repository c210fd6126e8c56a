//! A row of the table of operations.
//!
//! Arguments are converted by one loop over the parameters, and not by code of each row's own,
//! which keeps the WebAssembly module small.

use std::any::Any;

use wgarray::{Device, DynArray, Pending, UniqueAll};

use super::{FromValue, Value};

/// An operation that is not elementwise. Those come from [`wgarray::internal::ELEMENTWISE`].
pub struct Operation {
    pub name: &'static str,
    /// Empty in the WebAssembly module, as the TypeScript types are.
    pub summary: &'static str,
    pub parameters: &'static [Parameter],
    /// The type of its result in TypeScript.
    pub returns: &'static str,
    pub(super) run: fn(&Device, &mut Converted) -> wgarray::Result<Reply>,
}

pub struct Parameter {
    pub name: &'static str,
    /// Its type in TypeScript.
    pub kind: &'static str,
    pub(super) convert: fn(&Value) -> Result<Box<dyn Any>, String>,
    pub default: Option<fn() -> Box<dyn Any>>,
}

/// A value for each parameter, of that parameter's type.
pub(super) struct Converted(pub std::vec::IntoIter<Box<dyn Any>>);

impl Converted {
    #[inline(never)]
    pub fn next<T: 'static>(&mut self) -> T {
        *self.0.next().and_then(|value| value.downcast().ok()).expect("a value of each type")
    }
}

pub(super) fn convert<T: FromValue + 'static>(value: &Value) -> Result<Box<dyn Any>, String> {
    Ok(Box::new(T::from_value(value)?))
}

pub(super) const fn for_typescript(text: &'static str) -> &'static str {
    if cfg!(target_family = "wasm") { "" } else { text }
}

/// What an operation gives.
pub enum Reply {
    Now(Vec<DynArray>),
    Later(Pending<Vec<DynArray>>),
}

/// A type that operations return.
pub(super) trait Returned: Sized + 'static {
    /// The type in TypeScript.
    const KIND: &str;

    fn reply(self) -> Reply;
}

macro_rules! returned {
    ($($type:ty: $kind:literal, $list:expr;)*) => {$(
        impl Returned for $type {
            const KIND: &str = $kind;

            fn reply(self) -> Reply {
                Reply::Now($list(self))
            }
        }

        impl Returned for Pending<$type> {
            const KIND: &str = concat!("Promise<", $kind, ">");

            fn reply(self) -> Reply {
                Reply::Later(self.map($list))
            }
        }
    )*};
}

pub(super) type Many = Vec<DynArray>;
pub(super) type Two = (DynArray, DynArray);

returned! {
    DynArray: "NDArray", |one| vec![one];
    Many: "NDArray[]", |many| many;
    Two: "[NDArray, NDArray]", |two| <[_; 2]>::from(two).into();
    UniqueAll: "[values: NDArray, indices: NDArray, inverse_indices: NDArray, counts: NDArray]",
        |all: UniqueAll| vec![all.values, all.indices, all.inverse_indices, all.counts];
}

#[inline(never)]
pub(super) fn reply<T: Returned>(result: wgarray::Result<T>) -> wgarray::Result<Reply> {
    result.map(T::reply)
}

/// Makes the list of operations from rows that read as functions, with defaults as in Python.
macro_rules! operations {
    (|$gpu:ident| $(
        #[doc = $doc:literal]
        $name:ident($($parameter:ident: $type:ty $(= $default:expr)?),*) $(-> $result:ty)? $body:block
    )*) => {
        pub static OPERATIONS: &[Operation] = &[$(Operation {
            name: stringify!($name),
            summary: for_typescript($doc),
            parameters: &[$(Parameter {
                name: stringify!($parameter),
                kind: for_typescript(<$type as FromValue>::KIND),
                convert: convert::<$type>,
                default: operations!(@default $type $(, $default)?),
            }),*],
            returns: for_typescript(<operations!(@result $($result)?) as Returned>::KIND),
            run: |#[allow(unused_variables)] $gpu, arguments| {
                $(let $parameter: $type = arguments.next();)*
                reply::<operations!(@result $($result)?)>($body)
            },
        }),*];
    };
    (@default $type:ty) => { None };
    (@default $type:ty, $default:expr) => { Some(|| Box::<$type>::new($default)) };
    (@result) => { DynArray };
    (@result $type:ty) => { $type };
}
pub(super) use operations;
