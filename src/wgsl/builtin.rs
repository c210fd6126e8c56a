//! The library's own routines that read a table: a file of `shaders/` in, a [`Routine`] for `lower` out.

use super::call::type_name;
use super::embed::{embed, without_stubs};
use super::placeholder::instantiate;
use crate::dtype::DType;
use crate::expr::Routine;

/// The routine for a binary search in a table of `dtype`.
pub(crate) fn search(dtype: DType) -> Routine {
    let source = instantiate(without_stubs(embed!("search")), &type_name(dtype));
    let (name, tables, results) = ("search".into(), vec![dtype], vec![DType::I32]);
    Routine { name, source, tables, results, cost: 64, is_built_in: true, ..Routine::default() }
}

/// The routine that rounds a bin of an exact scatter to the two words of a float.
pub(crate) fn round_bin() -> Routine {
    let source = without_stubs(embed!("scatter/rounding")).into();
    let (name, tables, results) = ("round_bin".into(), vec![DType::I32], vec![DType::U32; 2]);
    Routine { name, source, tables, results, cost: 96, is_built_in: true, ..Routine::default() }
}
