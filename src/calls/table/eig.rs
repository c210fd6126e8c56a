//! Eigenvalues of general matrices, which the host computes.

use super::common::Two;
use crate::calls::operation::operations;
use crate::device::Pending;
use crate::ops::DynArray;

operations! { |gpu|
    /// The complex eigenvalues and eigenvectors of each square matrix, computed on the host.
    eig(x: DynArray) -> Pending<Two> { Ok(x.eig()) }
    /// The eigenvalues of `eig` alone.
    eigvals(x: DynArray) -> Pending<DynArray> { Ok(x.eigvals()) }
}
