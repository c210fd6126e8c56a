//! The algorithm that each primitive gets, with no adapter.

use std::sync::Arc;

use super::lower;
use crate::dtype::DType::{self, C64, F16, F32, F64, I32, U32};
use crate::expr::Function::{Add, Exp, Multiply};
use crate::expr::Reducer;
use crate::program::Capabilities;
use crate::trace::testing::assert_lines;
use crate::trace::{
    AxisGroup, Border, Combiner, Fold, Fourier, Primitive, Scaling, Selection, Sides, Trace,
};

/// The trace of one primitive on stored arrays. The output has the dtype of the first input.
fn only(primitive: Primitive, inputs: &[(DType, &[usize])], shape: &[usize]) -> Trace {
    let mut trace = Trace::default();
    let arrays: Vec<_> = inputs.iter().map(|&(dtype, shape)| trace.stored(dtype, shape)).collect();
    trace.one(primitive, &Vec::from_iter(&arrays), inputs[0].0, shape);
    trace
}

fn listing(trace: &Trace) -> String {
    lower(trace, &Capabilities::webgpu()).unwrap().to_string()
}

fn algorithms_on(device: &Capabilities, trace: &Trace) -> Vec<&'static str> {
    let graph = lower(trace, device).unwrap();
    graph
        .vertices
        .iter()
        .filter_map(|vertex| Some(vertex.kind.kernel()?.algorithm.name()))
        .collect()
}

fn algorithms(trace: &Trace) -> Vec<&'static str> {
    algorithms_on(&Capabilities::webgpu(), trace)
}

#[test]
fn a_narrow_sum_is_added_in_whole_words() {
    let sum = only(Primitive::Reduce(Fold::Sum), &[(F16, &[3, 9])], &[3]);
    assert_lines(
        listing(&sum),
        "v0: float16 [3, 9] = input
         v1: float32 [3, 9] = cast v0
         v2: float32 [3] = Reduce v1
         v3: float16 [3] = cast v2",
    );
}

#[test]
fn a_float_sort_moves_bits() {
    let sort = only(Primitive::Sort { axis: 0, descending: false }, &[(F32, &[9])], &[9]);
    assert_lines(
        listing(&sort),
        "v0: float32 [9] = input
         v1: uint32 [9] = reinterpret v0
         v2: uint32 [9] = Sort v1
         v3: float32 [9] = reinterpret v2",
    );
}

#[test]
fn a_complex_sort_is_three_sorts() {
    let sort = only(Primitive::Sort { axis: 0, descending: true }, &[(C64, &[9])], &[9]);
    assert_eq!(algorithms(&sort), ["Sort"; 3]);
}

#[test]
fn a_roll_is_a_gather_with_no_division() {
    let roll = only(Primitive::Pad([2][..].into(), Border::Wrap), &[(F32, &[9])], &[9]);
    assert_lines(
        listing(&roll),
        "v0: float32 [9] = input
         v1: uint32 [9] = subtract iota 9
         v2: uint32 [9] = minimum iota v1
         v3: float32 [9] = gather v0 v2",
    );
}

#[test]
fn a_contraction_is_tiled_only_where_elements_are_reused_and_arithmetic_is_native() {
    let matmul = |dtype, [m, n, k]: [usize; 3]| {
        let groups = [AxisGroup::Rows, AxisGroup::Columns, AxisGroup::Summed][..].into();
        only(Primitive::Contract(groups), &[(dtype, &[m, 1, k]), (dtype, &[1, n, k])], &[m, n])
    };
    assert_eq!(algorithms(&matmul(F64, [64, 64, 64])), ["Product"]);
    for thin in [[64, 1, 64], [3, 3, 64], [64, 64, 1]] {
        assert_eq!(algorithms(&matmul(F32, thin)), ["Reduce"], "{thin:?}");
    }
    let mut bare = Capabilities::webgpu();
    bare.dialect.soft_floats = true;
    assert_eq!(algorithms_on(&bare, &matmul(F64, [64, 64, 64])), ["Reduce"]);
}

#[test]
fn a_float_filter_goes_by_transforms_only_on_request() {
    use crate::trace::ConvolveMethod::{Auto, Direct, Fft};
    let convolve = |dtype, taps, method| {
        only(
            Primitive::Convolve([0][..].into(), method, crate::trace::ZeroTaps::Multiplied),
            &[(dtype, &[5000]), (dtype, &[taps])],
            &[4999 + taps],
        )
    };
    for (dtype, taps, method) in [(F32, 4097, Auto), (I32, 4097, Auto), (F32, 4097, Direct)] {
        assert_eq!(algorithms(&convolve(dtype, taps, method)), ["Filter"]);
    }
    for (taps, method) in [(4097, Fft), (9, Fft)] {
        assert_eq!(algorithms(&convolve(F32, taps, method))[..3], ["Fft"; 3]);
    }
}

#[test]
fn a_long_integer_convolution_goes_by_limbs() {
    use crate::trace::{ConvolveMethod, ZeroTaps};
    let convolve = Primitive::Convolve([0][..].into(), ConvolveMethod::Auto, ZeroTaps::Multiplied);
    let trace = only(convolve, &[(I32, &[50_000]), (I32, &[50_000])], &[99_999]);
    // Three limbs, each with three transforms of two passes.
    assert_eq!(algorithms(&trace), ["Fft"; 18]);
}

#[test]
fn a_transform_takes_one_kernel_if_its_row_fits_workgroup_memory() {
    let fft = |len| {
        let (axes, lengths) = ([0][..].into(), [len][..].into());
        let fourier =
            Fourier { axes, lengths, sides: Sides::Complex, inverse: false, scaling: Scaling::One };
        only(Primitive::Fourier(Arc::new(fourier)), &[(C64, &[len])], &[len])
    };
    assert_lines(
        listing(&fft(1000)),
        "v0: complex64 [1000] = input
         v1: complex64 [1000] = constants
         v2: complex64 [1000] = Fft v0 v1",
    );
    assert_eq!(algorithms(&fft(4096)), ["Fft"; 2]);
    let roomy = Capabilities { workgroup_bytes: 32 << 10, ..Capabilities::webgpu() };
    assert_eq!(algorithms_on(&roomy, &fft(4096)), ["Fft"]);
    assert_eq!(algorithms(&fft(997)), ["Fft"; 2], "a large prime goes there and back");
}

#[test]
fn a_scatter_takes_atomics_only_for_exact_merges_into_few_enough_bins() {
    let scatter = |dtype, bins, reducer| {
        let selection = Arc::new(Selection::along(&[bins], [0].into_iter(), &[100]));
        let inputs: [(_, &[_]); 3] = [(dtype, &[bins]), (dtype, &[100]), (U32, &[100])];
        algorithms(&only(
            Primitive::Scatter(selection, Some(Combiner::Repeatable(reducer))),
            &inputs,
            &[bins],
        ))
    };
    assert_eq!(scatter(I32, 50, Reducer::Sum), ["AtomicScatter"]);
    assert_eq!(scatter(F32, 50, Reducer::Max), ["AtomicScatter"]);
    assert_eq!(scatter(F32, 50, Reducer::Sum), ["AtomicScatter"]);
    assert_eq!(scatter(F32, 5000, Reducer::Sum), ["Sort", "Scan"]);
    assert_eq!(scatter(I32, 1 << 20, Reducer::Sum), ["Sort", "Scan"]);
}

#[test]
fn a_short_reduction_is_unrolled_only_where_another_reads_it() {
    let mut trace = Trace::default();
    let x = trace.stored(F32, &[100, 2]);
    let sums = trace.reduce(Fold::Sum, &x);
    assert_eq!(algorithms(&trace), ["Reduce"]);
    trace.reduce(Fold::Max, &sums);
    assert_lines(
        listing(&trace),
        "v0: float32 [100, 2] = input
         v1: float32 [100] = add 0.0 v0'
         v2: float32 [100] = add v1 v0'
         v3: float32 [] = Reduce v2",
    );
}

#[test]
fn readers_of_equal_formulas_read_the_first_unless_it_is_cheap_and_has_scalars() {
    let mut trace = Trace::default();
    let x = trace.stored(F32, &[9]);
    let [first, second] = [(); 2].map(|()| {
        let doubled = trace.map(Multiply, &[&x, &x.number(2.0)]);
        [trace.map(Exp, &[&doubled]), doubled]
    });
    first.iter().zip(&second).for_each(|(a, b)| _ = trace.map(Add, &[a, b]));
    assert_lines(
        listing(&trace),
        "v0: float32 [9] = input
         v1: float32 [9] = multiply v0 2.0
         v2: float32 [9] = exp v1
         v3: float32 [9] = multiply v0 2.0
         v4: float32 [9] = exp v3
         v5: float32 [9] = add v2 v2
         v6: float32 [9] = add v1 v3",
    );
}

#[test]
fn a_small_part_of_a_lazy_reduction_is_stored_before_it_is_reduced_again() {
    let mut trace = Trace::default();
    let x = trace.stored(F32, &[100, 90]);
    let sums = trace.reduce(Fold::Sum, &x);
    trace.reduce(Fold::Max, &sums.narrowed(0, 5, 10));
    assert_lines(
        listing(&trace),
        "v0: float32 [100, 90] = input
         v1: float32 [100] = Reduce v0
         v2: float32 [10] = materialize v1'
         v3: float32 [] = Reduce v2",
    );
}
