//! Stencils, and writes to parts of a grid.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result};

use super::{in_both_tunings, names, whole_numbers};

#[test]
fn a_constant_pad_fuses_into_a_stencil() -> Result<()> {
    in_both_tunings(DeviceOptions::new(), |gpu| {
        let (grid, _) = whole_numbers(gpu, [30, 41], 1);
        let (cube, _) = whole_numbers(gpu, [5, 6, 7], 2);
        let square = |p: &Array<f32>| {
            let window = |n: isize| p.slice(s![n / 3..n / 3 + 30, n % 3..n % 3 + 41]) * n as f32;
            (1..9).fold(window(0), |sum, n| sum + window(n))
        };
        let star = |p: &Array<f32>| {
            let at = |[i, j, k]: [isize; 3]| p.slice(s![i..i + 5, j..j + 6, k..k + 7]);
            let sides = [[0, 1, 1], [2, 1, 1], [1, 0, 1], [1, 2, 1], [1, 1, 0], [1, 1, 2]];
            sides.into_iter().fold(at([1; 3]) * -6.0, |sum, side| sum + at(side))
        };
        for (x, stencil) in [(grid, &square as &dyn Fn(&_) -> _), (cube, &star)] {
            let padded = || x.pad(&[[1, 1]], Pad::Constant(3.0));
            assert_eq!(names(&stencil(&padded())).len(), 1);
            assert_eq!(stencil(&padded()).to_vec()?, stencil(&padded().eval()?).to_vec()?);
        }
        Ok(())
    })
}

type Write<'a, T = f32> = &'a dyn Fn(&mut Array<T>);

/// Runs some writes at once and one by one, and returns the launches and copies of the former.
fn launches<T: wgarray::Element + PartialEq + std::fmt::Debug>(
    start: &Array<T>,
    writes: &[Write<'_, T>],
) -> Result<u64> {
    let (gpu, host) = (start.device(), start.to_vec()?);
    let (mut together, mut apart) = (gpu.array(&host, start.shape())?, start.clone());
    let before = gpu.stats();
    writes.iter().for_each(|write| write(&mut together));
    let after = together.eval().map(|_| gpu.stats())?;
    for write in writes {
        write(&mut apart);
        apart.eval()?;
    }
    assert_eq!(together.to_vec()?, apart.to_vec()?);
    Ok(after.dispatches + after.copies - before.dispatches - before.copies)
}

#[test]
fn the_borders_of_a_grid_are_written_in_place_by_one_launch() -> Result<()> {
    in_both_tunings(DeviceOptions::new(), |gpu| {
        for shape in [[8, 8], [5, 9], [300, 400]] {
            let (grid, _) = whole_numbers(gpu, shape, 3);
            let (inflow, _) = whole_numbers(gpu, [shape[0]], 4);
            let scalars: [Write; 4] = [
                &|u| u.assign(s![0], 10.0),
                &|u| u.assign(s![-1], 11.0),
                &|u| u.assign(s![.., 0], 12.0),
                &|u| u.assign(s![.., -1], 13.0),
            ];
            let walls: [Write; 4] = [
                &|u| u.assign(s![0], u.slice(s![1])),
                &|u| u.assign(s![-1], u.slice(s![-2])),
                &|u| u.assign(s![.., 0], u.slice(s![.., 1])),
                &|u| u.assign(s![.., -1], u.slice(s![.., -2])),
            ];
            let periodic: [Write; 4] = [
                &|u| u.assign(s![.., ..1], u.slice(s![.., -2..-1])),
                &|u| u.assign(s![.., -1..], u.slice(s![.., 1..2])),
                &|u| u.assign(s![0], u.slice(s![-2])),
                &|u| u.assign(s![-1], u.slice(s![1])),
            ];
            let channel = [scalars[0], walls[1], &|u| u.assign(s![.., 0], &inflow), walls[3]];
            for writes in [scalars, walls, periodic, channel] {
                assert_eq!(launches(&grid, &writes)?, 1, "{shape:?}");
            }
        }
        Ok(())
    })
}

/// Copies may overlap their targets and each other's, and bytes share words.
#[test]
fn any_writes_in_a_row_give_what_they_give_one_by_one() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(5);
    let gpu = crate::device();
    let start = gpu.array(&Vec::from_iter(0..120u8), [4, 5, 6])?;
    for _ in 0..40 {
        let mut write = || {
            let lens = [4, 5, 6].map(|size| (size, [1, 1, 2, size][rng.usize(..4)]));
            let mut block = || {
                let [i, j, k] = lens.map(|(size, len)| (rng.isize(0..=size - len), len));
                s![i.0..i.0 + i.1, j.0..j.0 + j.1, k.0..k.0 + k.1]
            };
            let (to, from, number) = (block(), block(), rng.u8(120..));
            move |u: &mut Array<u8>| match number % 3 {
                0 => u.assign(&to, number),
                _ => u.assign(&to, u.slice(&from)),
            }
        };
        launches(&start, &[&write(), &write(), &write(), &write()])?;
    }
    Ok(())
}

#[test]
fn a_state_between_writes_can_still_be_read() -> Result<()> {
    let mut u = crate::counting(&crate::shared_device(), [4]);
    u.assign(s![0], 7.0);
    let between = u.clone();
    u.assign(s![1], 8.0);
    u.assign(s![2], u.slice(s![0]));
    assert_eq!(u.to_vec()?, [7.0, 8.0, 7.0, 3.0]);
    assert_eq!(between.to_vec()?, [7.0, 1.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn a_scalar_is_written_through_a_mask_by_one_map() -> Result<()> {
    in_both_tunings(DeviceOptions::new(), |gpu| {
        let (mut x, host) = whole_numbers(gpu, [30, 40], 6);
        x.assign(s![x.greater(4.0)], -1.0);
        assert_eq!(names(&x), ["map(greater, where)"]);
        let want = host.iter().map(|&x| if x > 4.0 { -1.0 } else { x });
        assert_eq!(x.to_vec()?, Vec::from_iter(want));
        Ok(())
    })
}
