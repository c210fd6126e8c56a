//! Element types, and the rules by which they mix. Every other module uses them.

mod constant;
mod element;
mod exact;
mod info;
mod policy;
mod scalar;
mod table;
mod trig;

pub(crate) use constant::Constant;
pub use element::{Bitwise, Element, Inexact, Integer, Number, Real};
pub(crate) use exact::Rounding;
pub use info::{DTypeKind, FloatInfo, IntInfo};
pub use policy::Policy;
pub use scalar::Scalar;
pub use table::DType;
pub(crate) use table::Kind;
pub(crate) use trig::sin_cos;
