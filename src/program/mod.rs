//! What planning knows about a device, and the work that it makes for one, as plain data.

mod capabilities;
mod check;
mod choices;
mod command;
mod constants;
mod key;
mod shapes;
mod template;
mod tuning;

pub(crate) use capabilities::{BINDING_ALIGNMENT, Capabilities};
pub(crate) use check::{Check, DeferredError, Effect, Fault, MAX_FAULTS, Report};
pub(crate) use choices::Choices;
pub(crate) use command::{Bound, CheckId, Command, Dispatch, Program, Slot, Variable, padded};
pub(crate) use constants::{Constants, Formula};
pub(crate) use key::{
    Access, Binding, BindingWidth, Class, Dialect, Hook, InjectedCode, Key, Parameter, Side,
};
pub(crate) use shapes::{FilterShape, LoopShape, ProductShape, TeamShape};
pub(crate) use template::{ReduceStrategy, Template, template_table};
pub use tuning::Tuning;
pub(crate) use tuning::TuningProfile;
