//! Maps that fold their own rows first, such as a softmax: `phases` emits the launches, `held` keeps a
//! row in registers, and `parts` shares a long row among workgroups.

mod held;
mod parts;
mod phases;

pub(crate) use phases::Rowwise;
