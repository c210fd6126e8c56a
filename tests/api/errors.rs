//! Each refusal names the operation and what was wrong.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, ElementwiseKernel, Error, Result, wgpu};

use crate::{counting, device};

#[track_caller]
fn refused<T>(result: Result<T>, message: &str) {
    assert_eq!(result.err().expect("an error").to_string(), message);
}

#[test]
fn mistakes_are_named() {
    let gpu = device();
    let typed = counting(&gpu, [2, 3]);
    let (x, ints) = (typed.as_dyn(), typed.cast::<i32>());
    refused(x.add(x.t()), "add: cannot broadcast shape [2, 3] with [3, 2]");
    refused(x.clone().assign(s![0], x), "assign: cannot broadcast shape [2, 3] to [3]");
    refused(x.sum(-3), "sum: axis -3 is out of range for an array of 2 dimensions");
    refused(x.max([1, -1]), "max: axis 1 appears twice in [1, -1]");
    refused(x.slice(s![.., 3]), "slice: index 3 is out of range for axis 1 of length 3");
    refused(
        x.reshape([4, -1]),
        "reshape: cannot turn shape [2, 3] into [4, -1]: the numbers of elements differ",
    );
    refused(x.bitwise_and(1), "bitwise_and: not defined for float32 arrays");
    refused(ints.as_dyn().add(1i64 << 40), "add: 1099511627776 is out of range for int32");
    refused(
        DynArray::concat(&[x, &x.t()], 0),
        "concat: shapes [2, 3] and [3, 2] may differ only along axis 0",
    );
    refused(DynArray::stack(&[] as &[DynArray], 0), "stack: needs at least one array");
    refused(x.slice(s![..0]).unwrap().argmax(0), "argmax: axis 0 has no elements to choose from");
    refused(x.reshape([1; 33]), "reshape: 33 dimensions, but the limit is 32");
    refused(
        DynArray::arange(&gpu, 0, 5, 0, DType::I32),
        "arange: cannot count from 0 to 5 in steps of 0",
    );
    refused(
        gpu.array(&[1, 2, 3], [2, 2]),
        "array: shape [2, 2] needs 4 elements, but the data has 3",
    );
    refused(typed.item(), "item: shape [2, 3] has 6 elements, not 1");
    refused(
        typed.copy_to_slice(&mut [0.0; 5]),
        "copy_to_slice: shape [2, 3] has 6 elements, not 5",
    );
    refused(Array::<u32>::try_from(x.clone()), "try_from: the array is float32, not uint32");
    refused(x.add(counting(&device(), [3]).as_dyn()), "add: the arrays are on different devices");
}

#[test]
#[should_panic(expected = "multiply: cannot broadcast shape [2, 3] with [2]")]
fn a_typed_mistake_panics_with_the_same_message() {
    let x = counting(&device(), [2, 3]);
    let _ = &x * x.sum(1);
}

#[test]
#[should_panic(expected = "add: cannot update shape [3] with a result of shape [2, 3]")]
fn an_update_keeps_its_shape() {
    let x = counting(&device(), [2, 3]);
    let mut row = x.slice(s![0]);
    row += x;
}

#[test]
fn limits_are_refused_and_nothing_is_lost() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).max_binding(4096).open()?;
    let first = ElementwiseKernel::new("first", "x: T, table[n]: T -> y: T", "x + table[0]")?;
    let big = counting(&gpu, [2000]);
    refused(
        first.call::<DynArray>(&[&big, &big])?.eval(),
        "eval: 8000 bytes in a table, a row or a raw kernel's operand, but the limit is 4096",
    );
    let endless = gpu.ones::<f32>([1 << 28, 1 << 28]).sum(..).item().unwrap_err().to_string();
    assert!(endless.starts_with("eval: 72057594037927936 steps in one operation"), "{endless}");
    let long = gpu.zeros::<f32>(1 << 20).as_dyn().sort(0);
    refused(long, "sort: 1048576 elements along one axis, but the limit is 262144");
    let huge = gpu.ones::<f32>([1 << 20, 1 << 20]);
    refused(huge.eval(), "eval: 4398046511104 bytes in one array, but the limit is 268435456");
    assert!(huge.explain().to_string().starts_with("cannot run: eval: 4398046511104 bytes"));
    assert_eq!(huge.slice(s![5, ..3]).to_vec()?, [1.0; 3]);
    Ok(())
}

#[test]
fn a_wrong_target_buffer_is_refused() -> Result<()> {
    let gpu = device();
    let buffer = |size, usage| {
        gpu.wgpu_device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    };
    let (x, writable) = (counting(&gpu, [4]), buffer(16, wgpu::BufferUsages::COPY_DST));
    refused(
        x.write_to(&buffer(16, wgpu::BufferUsages::VERTEX), 0),
        "write_to: the buffer lacks the usage COPY_DST",
    );
    refused(
        x.write_to(&writable, 4),
        "write_to: 16 bytes at offset 4 overrun a buffer of 16 bytes",
    );
    refused(
        x.write_to(&writable, 2),
        "write_to: offset 2 and size 16 must be multiples of 4 bytes",
    );
    writable.destroy();
    assert!(x.write_to(&writable, 0).is_err());
    assert_eq!(x.sum(..).item()?, 6.0);
    Ok(())
}

#[test]
fn the_call_refuses_only_the_algorithm_that_would_run() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).open()?;
    let (mut x, all) = (DynArray::from(gpu.zeros::<u8>([9000, 9000])), gpu.arange(0, 9000, 1));
    let index = s![&all.reshape([9000, 1]), &all];
    // Different values for one position would have to be sorted, which is too large. One value is not.
    assert!(matches!(x.assign(&index, all.as_dyn()), Err(Error::Limit { op: "sort", .. })));
    x.assign(&index, 1)?;

    let long = gpu.ones::<f32>(200_000_000);
    refused(
        long.as_dyn().convolve_with(&long, Overlap::Same, ConvolveMethod::Fft),
        "convolve: 301989888 points in one transform, but the limit is 67108864",
    );
    Ok(())
}

/// The end of the message for an array that was made, or asked for, on this line of this file.
fn blames(message: &str, array: &str, line: u32) -> bool {
    message.contains(&format!("; the array is {array}, at {}:{line}:", file!()))
}

#[test]
fn a_limit_names_the_array_that_must_be_stored_and_its_line() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).open()?;
    let x = counting(&gpu, [9000]);
    let outer = x.slice(s![.., NewAxis]) * &x;
    let (sums, line) = (outer.cumulative_sum(0), line!());
    let largest = (sums.t() + &sums).max(..);
    let message = largest.item().unwrap_err().to_string();
    assert!(message.starts_with("eval: 324000000 bytes in one array"), "{message}");
    assert!(blames(&message, "float32 [9000, 9000], from cumulative_sum", line), "{message}");
    assert_eq!(largest.explain().error.unwrap().to_string(), message);

    let untyped = outer.as_dyn().exp()?;
    let (message, line) = (untyped.eval().unwrap_err().to_string(), line!());
    assert!(blames(&message, "float32 [9000, 9000], from exp", line), "{message}");

    let (view, line) = (x.broadcast_to([9000, 9000]), line!());
    let message = format!("{:?}", view.to_vec().unwrap_err());
    assert!(blames(&message, "float32 [9000, 9000]", line), "{message}");

    let (endless, line) = (gpu.ones::<f32>([1 << 12, 1 << 44]).sum(1), line!());
    let message = endless.eval().unwrap_err().to_string();
    assert!(blames(&message, "float32 [4096], from sum", line), "{message}");
    Ok(())
}

#[test]
fn a_lack_of_memory_names_the_array_and_its_line() -> Result<()> {
    let gpu = DeviceOptions::new().memory_budget(1 << 20).open()?;
    let (upload, line) = (gpu.array(&vec![0u16; 1 << 20], [4, 1 << 18]), line!());
    let message = upload.unwrap_err().to_string();
    assert!(blames(&message, "uint16 [4, 262144], from array", line), "{message}");

    let x = counting(&gpu, [1000, 8]);
    let (gram, line) = (x.matmul(x.t()), line!());
    let error = gram.eval().unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { .. }));
    assert!(blames(&error.to_string(), "float32 [1000, 1000], from matmul", line), "{error}");
    Ok(())
}

#[test]
fn a_typed_call_that_is_too_large_panics_with_the_shape_and_the_line() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).max_binding(4096).open()?;
    let long = gpu.zeros::<f32>([2, 1 << 20]);
    let (sort, line) = (|| drop(long.sort(1)), line!());
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(sort)).unwrap_err();
    let message = panic.downcast::<String>().unwrap();
    assert!(
        message.starts_with("sort: ") && blames(&message, "float32 [2, 1048576]", line),
        "{message}"
    );
    Ok(())
}
