//! Holds copies of views to whole vectors on each side that is contiguous, and to the right values.

use super::trace;
use crate::device::{Device, DeviceOptions};
use crate::dtype::DType;
use crate::error::Result;
use crate::ops::DynArray;
use crate::program::Tuning;
use crate::s;

type View = fn(&DynArray) -> Result<DynArray>;

/// A view of a 36×40 array, and whether its rows are whole packs of neighbouring elements.
const VIEWS: &[(&str, View, bool)] = &[
    ("shifted", |x| x.slice(s![.., 1..37]), true),
    ("reversed", |x| x.slice(s![.., ..;-1]), true),
    ("reversed and shifted", |x| x.slice(s![..;-1, 2..38])?.flip(1), true),
    ("reversed, of odd length", |x| x.reshape([-1])?.slice(s![..1437])?.flip(0), true),
    ("reversed, with a short last pack", |x| x.reshape([-1])?.slice(s![2..1436])?.flip(0), true),
    ("transposed", |x| x.permute_dims([1, 0]), true),
    ("transposed and reversed", |x| x.flip(1)?.permute_dims([1, 0]), true),
    ("stepped", |x| x.slice(s![.., ..;2]), false),
    ("odd rows", |x| x.slice(s![1.., 1..]), false),
    ("rows of 3", |x| x.reshape([-1, 4])?.slice(s![.., ..3]), false),
    ("channels last", |x| x.reshape([3, 12, 40])?.permute_dims([1, 2, 0]), false),
    ("three odd axes", |x| x.reshape([6, 6, 40])?.slice(s![1.., ..;-2, 3..]), false),
];

const DTYPES: [DType; 4] = [DType::U8, DType::F16, DType::F32, DType::F64];

fn open(tuning: Tuning) -> Result<Device> {
    DeviceOptions::new().tuning(tuning).open()
}

fn scrambled(gpu: &Device, shape: [usize; 2], dtype: DType) -> Result<DynArray> {
    let count = (shape[0] * shape[1] * dtype.size()) as u32;
    let bytes: Vec<_> = (0..count).map(|n| (n.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    DynArray::from_bytes(gpu, &bytes, shape, dtype)
}

/// The bytes in the narrowest access of a result's largest launch: to any buffer, and by a store.
fn narrowest(result: &DynArray) -> Result<[u32; 2]> {
    let program = result.program()?;
    let kernel = program.dispatches().max_by_key(|kernel| kernel.bytes_written).expect("a kernel");
    let accesses = trace::of(result.device(), kernel)?.accesses;
    let global = accesses.iter().filter(|access| !access.site.in_workgroup);
    let target = kernel.key.store.writes[0].binding.expect("a buffer");
    let least = global.map(|access| access.site.bytes).min().expect("an access");
    // Only whole words can be atomic, so an atomic store counts as none.
    let width = kernel.key.bindings[target].width;
    let is_atomic = width == crate::program::BindingWidth::Atomic;
    Ok([least, if is_atomic { 0 } else { width.bytes() as u32 }])
}

#[test]
fn each_contiguous_side_of_a_copy_moves_whole_packs() -> Result<()> {
    let (gpu, cpu) = (open(Tuning::Gpu)?, open(Tuning::Cpu)?);
    for dtype in DTYPES {
        let [x, plain] = [&gpu, &cpu].map(|device| scrambled(device, [36, 40], dtype));
        let (x, plain, pack) = (x?, plain?, 16.min(4 * dtype.size() as u32));
        for (name, view, reads_packs) in VIEWS {
            let [least, stored] = narrowest(&view(&x)?)?;
            assert_eq!(stored, pack, "{name}, {dtype}");
            assert!(least == pack || !reads_packs, "{name}, {dtype} moves {least} bytes at once");
            assert!(view(&x)?.to_bytes()? == view(&plain)?.to_bytes()?, "{name}, {dtype}");
        }
    }
    Ok(())
}

#[test]
fn a_broadcast_along_odd_rows_stores_whole_vectors() -> Result<()> {
    let gpu = open(Tuning::Gpu)?;
    for [rows, columns] in [[1025, 3], [7, 333], [2, 2]] {
        let x = gpu.arange::<i32>(0, rows * columns, 1).reshape([rows, columns]).eval()?;
        let sum = &x + 1000 * gpu.arange::<i32>(0, columns, 1);
        assert_eq!(narrowest(sum.as_dyn())?, [16, 16]);
        let want = (0..rows * columns).map(|n| n + 1000 * (n % columns));
        assert!(sum.to_vec()?.into_iter().eq(want), "{rows}×{columns}");
    }
    Ok(())
}

#[test]
fn an_assignment_to_a_reversed_or_a_large_shifted_view_stores_whole_packs() -> Result<()> {
    let (gpu, cpu) = (open(Tuning::Gpu)?, open(Tuning::Cpu)?);
    let cases = [
        ([36, 40], DType::F32, s![1.., ..;-1], 1),
        ([1100, 1024], DType::U8, s![1..-1, 1..-1], 3),
        ([1100, 1024], DType::U8, s![.., ..-2], 2),
    ];
    for (shape, dtype, index, launches) in cases {
        let assigned = |device| -> Result<DynArray> {
            let mut x = scrambled(device, shape, dtype)?;
            let piece = x.slice(&index)?.shape().to_vec();
            x.assign(&index, &scrambled(device, [piece[0], piece[1]], dtype)?).map(|()| x)
        };
        let x = assigned(&gpu)?;
        assert_eq!(x.program()?.dispatches().count(), launches, "{shape:?}");
        assert_eq!(narrowest(&x)?, [4 * dtype.size() as u32; 2], "{shape:?}");
        assert!(x.to_bytes()? == assigned(&cpu)?.to_bytes()?, "{shape:?}");
    }
    Ok(())
}
