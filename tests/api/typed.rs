//! `Array<T>`: that programs read as intended, and reach the right operations.

use wgarray::prelude::*;
use wgarray::{Result, wgpu};

use crate::{assert_close, counting, device, shared_device};

#[test]
fn the_tour_runs() -> Result<()> {
    let (rows, cols) = (37, 11);
    let samples: Vec<f32> = (0..rows * cols).map(|i| (i * i % 101) as f32).collect();

    let gpu = Device::new()?;
    let x: Array<f32> = gpu.array(&samples, [rows, cols])?;

    let z = (&x - x.mean(0)) / x.std(0);
    let e = (&z - z.max(keep(1))).exp();
    let softmax = &e / e.sum(keep(1));
    println!("{}", softmax.explain());
    let host: Vec<f32> = softmax.to_vec()?;
    let energy: f32 = (&x * &x).sum(..).item()?;

    let vertex_buffer = readable_buffer(&gpu, 512 * 512 * 4);
    let mut u = gpu.zeros::<f32>([512, 512]);
    u.assign(s![0], 8.0);
    let inner = 0.25
        * (u.slice(s![..-2, 1..-1])
            + u.slice(s![2.., 1..-1])
            + u.slice(s![1..-1, ..-2])
            + u.slice(s![1..-1, 2..]));
    u.assign(s![1..-1, 1..-1], &inner);
    u.write_to(&vertex_buffer, 0)?;

    let column = |j: usize| samples[j..].iter().step_by(cols).map(|&x| f64::from(x));
    let exp_z = |i: usize| {
        let mean = column(i % cols).sum::<f64>() / rows as f64;
        let variance = column(i % cols).map(|x| (x - mean).powi(2)).sum::<f64>() / rows as f64;
        ((f64::from(samples[i]) - mean) / variance.sqrt()).exp()
    };
    let share = |i: usize| exp_z(i) / (0..cols).map(|j| exp_z(i / cols * cols + j)).sum::<f64>();
    assert_close(&host, &(0..rows * cols).map(share).collect::<Vec<_>>(), 1e-5);
    assert_eq!(energy, samples.iter().map(|x| x * x).sum::<f32>());

    vertex_buffer.map_async(wgpu::MapMode::Read, .., |result| result.unwrap());
    gpu.sync()?;
    let vertices: Vec<f32> =
        bytemuck::cast_slice(&vertex_buffer.get_mapped_range(..).unwrap()).to_vec();
    assert_eq!((vertices[7], vertices[512], vertices[513], vertices[1025]), (8.0, 0.0, 2.0, 0.0));
    Ok(())
}

fn readable_buffer(gpu: &Device, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    gpu.wgpu_device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

#[test]
fn operators_have_numpys_meaning() -> Result<()> {
    let gpu = shared_device();
    let a: Array<i32> = gpu.array(&[-7, 0, 7], 3)?;
    assert_eq!((10 - &a * 2).to_vec()?, [24, 10, -4]);
    assert_eq!((&a % 3).to_vec()?, [2, 0, 1]);
    assert_eq!(((-&a << 2) >> 1).to_vec()?, [14, 0, -14]);
    assert_eq!((!&a & 6 | 1 ^ a.clone()).to_vec()?, [-2, 7, 6]);
    assert_eq!((1.0 / (a.cast::<f32>() + 1.0)).to_vec()?[1..], [1.0, 0.125]);
    assert_eq!((!a.less(0) & a.not_equal(7)).to_vec()?, [false, true, false]);
    assert_eq!(a.greater(0).select(u32::MAX, 1).to_vec()?, [1, 1, u32::MAX]);
    assert_eq!(a.less(0).select(0, &a).to_vec()?, [0, 0, 7]);
    Ok(())
}

#[test]
fn writes_change_only_their_own_handle() -> Result<()> {
    let mut x = counting(&shared_device(), [2, 3]);
    let (copy, row, lazy) = (x.clone(), x.slice(s![0]), &x * 2.0);
    x += 1.0;
    x.assign(s![Ellipsis, ..;-2], x.slice(s![.., NewAxis, 1]));
    assert_eq!(x.to_vec()?, [2.0, 2.0, 2.0, 5.0, 5.0, 5.0]);
    assert_eq!(copy.to_vec()?, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(row.to_vec()?, [0.0, 1.0, 2.0]);
    assert_eq!(lazy.to_vec()?, [0.0, 2.0, 4.0, 6.0, 8.0, 10.0]);
    Ok(())
}

#[test]
fn unique_all_names_its_results() -> Result<()> {
    let all = shared_device().array(&[7u8, 3, 7], 3)?.unique_all().wait()?;
    assert_eq!((all.values.to_vec()?, all.indices.to_vec()?), (vec![3, 7], vec![1, 0]));
    assert_eq!((all.inverse_indices.to_vec()?, all.counts.to_vec()?), (vec![1, 0, 1], vec![1, 2]));
    Ok(())
}

#[test]
fn an_axis_is_any_integer() {
    let x = shared_device().ones::<f32>([2, 3]);
    for axis in 0..x.ndim() {
        let back = axis as i64 - 2;
        assert_eq!(x.expand_dims(axis).shape(), stack(&[&x], back - 1).shape());
        assert_eq!(x.repeat(2, axis).shape(), concat(&[&x, &x], back).shape());
        assert_eq!(x.sort(axis).diff(1, back).shape()[axis], x.shape()[axis] - 1);
    }
    assert_eq!(x.reshape(x.size()).shape(), [6]);
    assert!(x.as_dyn().expand_dims(usize::MAX).is_err());
}

#[test]
fn arrays_are_made_and_joined() -> Result<()> {
    let gpu = shared_device();
    let (a, b) = (gpu.arange(3, 0, -1), gpu.full(3, 9));
    assert_eq!(concat(&[&a, &b], 0).to_vec()?, [3, 2, 1, 9, 9, 9]);
    assert_eq!(stack(&[a.clone(), b], -1).to_vec()?, [3, 9, 2, 9, 1, 9]);
    let likes = [a.zeros_like(), a.ones_like(), a.full_like(7)];
    assert_eq!(stack(&likes, 0).sum(1).to_vec()?, [0, 3, 21]);
    assert_eq!(a.pad(&[[1, 2]], Pad::Constant(-1)).to_vec()?, [-1, 3, 2, 1, -1, -1]);
    assert_eq!(gpu.eye::<bool>(2).to_vec()?, [true, false, false, true]);
    assert_eq!(gpu.linspace::<f32>(-1.0, 1.0, 101).slice(s![..;50]).to_vec()?, [-1.0, 0.0, 1.0]);
    let [x, y] = meshgrid([&a, &gpu.ones(2)], Indexing::Xy);
    assert_eq!((x.shape(), (&x + y).to_vec()?), (&[2, 3][..], vec![4, 3, 2, 4, 3, 2]));
    Ok(())
}

#[test]
fn every_way_of_reading_agrees() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [2, 3]).t();
    let want = [0.0, 3.0, 1.0, 4.0, 2.0, 5.0];
    let (mut blocking, mut awaited) = ([0.0; 6], [0.0; 6]);
    x.copy_to_slice(&mut blocking)?;
    pollster::block_on(async {
        x.read_into(&mut awaited).await?;
        assert_eq!(x.read().await?, want);
        assert_eq!(x.max(..).read_item().await?, 5.0);
        assert_eq!(x.as_dyn().read_bytes().await?, bytemuck::cast_slice::<_, u8>(&want));
        gpu.sync_async().await
    })?;
    assert_eq!((blocking, awaited), (want, want));
    assert!(x.slice(s![..0]).to_vec()?.is_empty());
    Ok(())
}

#[test]
fn any_nonzero_byte_is_true() -> Result<()> {
    let flags = DynArray::from_bytes(&shared_device(), &[0, 1, 2, 255, 0], 5, DType::Bool)?;
    assert_eq!(Array::<bool>::try_from(flags)?.to_vec()?, [false, true, true, true, false]);
    Ok(())
}

#[test]
fn arange_counts_as_its_decimal_arguments_would() {
    let gpu = shared_device();
    for (stop, step, len) in [(1.0, 0.01, 100), (0.3, 0.1, 3), (0.6, 0.2, 3), (10.0, 0.01, 1000)] {
        assert_eq!(gpu.arange::<f32>(0.0, stop, step).shape(), [len]);
    }
    assert_eq!(gpu.arange::<f32>(0.0, 1.0, 1.0 / 4096.0).size(), 4096);
}

#[test]
fn huge_steps_and_repeated_axes_mean_what_they_do_in_numpy() {
    let x = counting(&shared_device(), [4]);
    assert_eq!(x.slice(s![..;usize::MAX]).to_vec().unwrap(), [0.0]);
    assert_eq!(x.roll([1, 2], [0, -1]).to_vec().unwrap(), [1.0, 2.0, 3.0, 0.0]);
}

#[test]
fn whatever_is_a_shape_also_reshapes() {
    let (gpu, list, array) = (shared_device(), &vec![2, 3], &[3, 2]);
    let x = gpu.zeros::<f32>(list).reshape(array);
    assert_eq!(x.shape(), array);
    assert_eq!(x.reshape(list).shape(), list);
}
