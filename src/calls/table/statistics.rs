//! Histograms and other statistics.

use crate::calls::operation::operations;
use crate::ops::DynArray;

operations! { |gpu|
    /// How often each integer from 0 up to but without `length` occurs.
    bincount(x: DynArray, length: usize) { x.bincount(length) }
    /// How many elements lie in each of `bins` equal parts of `range`.
    histogram(x: DynArray, bins: usize, range: [f64; 2]) { x.histogram(bins, range) }
}
