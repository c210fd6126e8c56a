//! A sparse matrix times a vector: against a tenth of the size, and with very uneven rows.

use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::Job;
use crate::common::task::noise;
use crate::ours;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};

/// The mean number of entries in a row.
const ROW_LENGTH: usize = 8;

/// The position of a row's first entry, from the row and the number of rows.
type Pointer = fn(usize, usize) -> usize;

const EVEN: Pointer = |row, _| row * ROW_LENGTH;
/// The middle row holds half of the entries.
const ONE_LONG: Pointer =
    |row, rows| (row + if row > rows / 2 { rows } else { 0 }) * ROW_LENGTH / 2;
/// All rows but the first and the last sixteenth are empty.
const MOSTLY_EMPTY: Pointer =
    |row, rows| (row.min(rows / 16) + row.saturating_sub(rows - rows / 16)) * ROW_LENGTH * 8;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let rows = rig.modest_side().pow(2) / 4 / ROW_LENGTH;
    let entry = |name, pointer, label, even_rows| {
        Entry::new(name, move || {
            let (job, expected) = product(&rig.gpu, rows, pointer)?;
            let (even_job, even_expected) = product(&rig.gpu, even_rows, EVEN)?;
            let even = Side::new(label, even_job, even_expected).doing(even_rows, rows);
            Ok(Row::new(&[rows * ROW_LENGTH], job, expected).against([even]))
        })
    };
    vec![
        entry("sparse product", EVEN, label::TENTH, rows / 10),
        entry("sparse product, half in one row", ONE_LONG, label::EVEN_ROWS, rows),
        entry("sparse product, most rows empty", MOSTLY_EMPTY, label::EVEN_ROWS, rows),
    ]
}

/// The product of a square matrix. Its columns lie in a band, as those of a mesh do, and are the same
/// however its rows are cut.
fn product(gpu: &Device, rows: usize, pointer: Pointer) -> Result<(Job, Expected)> {
    const BAND: f32 = 1024.0;
    let nnz = rows * ROW_LENGTH;
    let (data, x) = (noise(0, nnz), noise(1, rows));
    let column =
        |(n, shift): (usize, &f32)| ((n / ROW_LENGTH + (shift * BAND) as usize) % rows) as u32;
    let indices: Vec<_> = noise(2, nnz).iter().enumerate().map(column).collect();
    let indptr: Vec<_> = (0..=rows).map(|row| pointer(row, rows) as u32).collect();

    let term = |n: u32| f64::from(data[n as usize]) * f64::from(x[indices[n as usize] as usize]);
    let sums = indptr.windows(2).map(|row| (row[0]..row[1]).map(term).sum::<f64>());
    let expected = Expected::whole(sums, Tolerance::Relative(1e-5));

    let (indices, indptr) = (gpu.array(&indices, nnz)?, gpu.array(&indptr, rows + 1)?);
    let a = Csr::from_arrays(gpu.array(&data, nnz)?, indices, indptr, [rows; 2])?;
    let x = gpu.array(&x, rows)?;
    Ok((ours::formula(move || Ok(a.matmul(&x))), expected))
}
