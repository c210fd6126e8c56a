//! Selection without a sort: the key of a rank in each short row, the first few items of any row,
//! and the counts of a radix selection.

mod cost;
mod rank;
mod tally;
mod top;

pub(crate) use rank::Rank;
pub(crate) use tally::Tally;
pub(crate) use top::Top;
