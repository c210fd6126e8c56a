//! The expected texts are what NumPy 2.4.6 prints.

use wgarray::Result;
use wgarray::prelude::*;

use crate::{device, shared_device};

#[track_caller]
fn prints<T>(array: Array<T>, text: &str) {
    assert_eq!(array.to_string(), text);
}

#[test]
fn arrays_print_as_in_numpy() -> Result<()> {
    let gpu = device();
    prints(gpu.array::<f32>(&[1.0, 2.5, -30.125], 3)?, "[  1.      2.5   -30.125]");
    prints(
        gpu.array::<f32>(&[0.1, 1.0 / 3.0, 0.001234567], 3)?,
        "[0.1        0.33333334 0.00123457]",
    );
    prints(gpu.array::<f32>(&[1e-5, 1.5, 0.0], 3)?, "[1.0e-05 1.5e+00 0.0e+00]");
    prints(gpu.array::<f32>(&[1e6, -2e7], 2)?, "[ 1.e+06 -2.e+07]");
    prints(
        gpu.array::<f32>(&[1e-5, 1.0 / 3.0, 0.1], 3)?,
        "[9.9999997e-06 3.3333334e-01 1.0000000e-01]",
    );
    prints(gpu.array(&[f32::NAN, f32::NEG_INFINITY, 1.25, -0.0], 4)?, "[  nan  -inf  1.25 -0.  ]");
    prints(gpu.array(&[f32::NAN, f32::INFINITY], 2)?, "[nan inf]");
    prints(gpu.full::<f32>([], 3.0), "3.0");
    prints(gpu.full::<f32>([], 1.5e-7), "1.5e-07");
    prints(gpu.full::<f32>([], 2e6), "2e+06");
    prints(gpu.full([], true), "True");
    prints(gpu.zeros::<i32>([2, 0]), "[]");
    prints(gpu.eye::<bool>(2), "[[ True False]\n [False  True]]");
    prints(
        gpu.arange(-6, 6, 1).reshape([2, 2, 3]),
        "[[[-6 -5 -4]\n  [-3 -2 -1]]\n\n [[ 0  1  2]\n  [ 3  4  5]]]",
    );
    prints(
        gpu.arange(0, 40, 1),
        "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39]",
    );
    prints(
        gpu.arange::<f32>(0.0, 10.0, 0.25).reshape([2, 20]),
        "[[0.   0.25 0.5  0.75 1.   1.25 1.5  1.75 2.   2.25 2.5  2.75 3.   3.25\n  3.5  3.75 4.   4.25 4.5  4.75]\n [5.   5.25 5.5  5.75 6.   6.25 6.5  6.75 7.   7.25 7.5  7.75 8.   8.25\n  8.5  8.75 9.   9.25 9.5  9.75]]",
    );
    prints(gpu.arange(0, 2000, 1), "[   0    1    2 ... 1997 1998 1999]");
    prints(
        gpu.arange(0, 5000, 1).reshape([50, 100]).t(),
        "[[   0  100  200 ... 4700 4800 4900]\n [   1  101  201 ... 4701 4801 4901]\n [   2  102  202 ... 4702 4802 4902]\n ...\n [  97  197  297 ... 4797 4897 4997]\n [  98  198  298 ... 4798 4898 4998]\n [  99  199  299 ... 4799 4899 4999]]",
    );
    prints(
        gpu.arange(0, 1400, 1).reshape([7, 1, 200]),
        "[[[   0    1    2 ...  197  198  199]]\n\n [[ 200  201  202 ...  397  398  399]]\n\n [[ 400  401  402 ...  597  598  599]]\n\n ...\n\n [[ 800  801  802 ...  997  998  999]]\n\n [[1000 1001 1002 ... 1197 1198 1199]]\n\n [[1200 1201 1202 ... 1397 1398 1399]]]",
    );
    Ok(())
}

#[test]
fn printing_computes_only_what_it_shows() {
    let huge = shared_device().ones::<i32>([1 << 20, 1 << 20]) + 1;
    assert!(huge.to_string().starts_with("[[2 2 2 ... 2 2 2]\n"));
    assert_eq!(format!("{huge:?}"), "Array(int32, [1048576, 1048576])");
}

#[test]
fn precision_limits_the_digits() -> Result<()> {
    let x = shared_device().array::<f32>(&[1.0 / 3.0, 0.5, 9.9999], 3)?;
    assert_eq!(format!("{x:.3}"), "[ 0.333  0.5   10.   ]");
    Ok(())
}

#[test]
fn every_kind_of_dtype_prints_as_in_numpy() -> Result<()> {
    let gpu = device();
    prints(
        gpu.array(&[0.1, 1.0 / 3.0, 12345.678], 3)?,
        "[1.00000000e-01 3.33333333e-01 1.23456780e+04]",
    );
    prints(
        gpu.array(&[0.1, 0.6666666666666666, 99.5], 3)?,
        "[ 0.1         0.66666667 99.5       ]",
    );
    prints(gpu.array(&[1e-200, 1.5], 2)?, "[1.0e-200 1.5e+000]");
    prints(gpu.array(&[0.3333333333333333], [])?, "0.3333333333333333");
    prints(gpu.array(&[1000000000000000.0], [])?, "1000000000000000.0");
    prints(gpu.array(&[2e+16], [])?, "2e+16");
    prints(gpu.array(&[f16::from_f64(2000.0), f16::from_f64(3.0)], 2)?, "[2.e+03 3.e+00]");
    prints(gpu.array(&[f16::from_f64(0.1)], [])?, "0.1");
    prints(
        gpu.array(&[Complex::<f32>::new(1.0, 2.0), Complex::<f32>::new(-3.25, -0.5)], 2)?,
        "[ 1.  +2.j  -3.25-0.5j]",
    );
    prints(
        gpu.array(&[Complex::new(1e-09, 1.0), Complex::new(5.0, 0.0)], 2)?,
        "[1.e-09+1.j 5.e+00+0.j]",
    );
    prints(gpu.array(&[Complex::new(1.5, -2.0)], [])?, "(1.5-2j)");
    prints(gpu.array(&[Complex::<f32>::new(0.0, 2.0)], [])?, "2j");
    prints(gpu.array(&[u64::MAX, 7], 2)?, "[18446744073709551615                    7]");
    prints(gpu.array(&[-128i8, 7i8], 2)?, "[-128    7]");
    Ok(())
}
