//! Selection: the largest few against `argmax`, and a median against a sort.

use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::task::noise;
use crate::ours;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};

/// The length of each of many rows.
const ROW: usize = 4096;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for k in [1, 32] {
        entries.push(Entry::new(format!("top_k({k})"), move || top_k(rig, k, rig.elements())));
        entries.push(Entry::new(format!("top_k({k}) of rows"), move || top_k(rig, k, ROW)));
    }
    entries.push(Entry::new("median", || median(rig)));
    entries
}

/// The positions of the `k` largest of each row of `len`.
fn largest(values: &[f32], len: usize, k: usize) -> Expected {
    let of_row = |row: &[f32]| {
        let mut order = Vec::from_iter(0..len as u32);
        let compare =
            |i: &u32, j: &u32| row[*j as usize].total_cmp(&row[*i as usize]).then(i.cmp(j));
        order.select_nth_unstable_by(k - 1, compare);
        order.truncate(k);
        order.sort_by(compare);
        order
    };
    Expected::whole(values.chunks(len).flat_map(of_row), Tolerance::Exact)
}

fn top_k(rig: &Rig, k: usize, len: usize) -> Result<Row> {
    let (values, shape) = (noise(0, rig.elements()), [rig.elements() / len, len]);
    let x = rig.gpu.array(&values, shape)?;
    let same = x.clone();
    let both = ours::formula(move || {
        let (values, positions) = x.top_k(k, 1);
        x.device().eval(&[&values, &positions]).map(|()| positions)
    });
    let argmax = ours::formula(move || Ok(same.argmax(1)));
    let argmax = Side::new(label::ARGMAX, argmax, largest(&values, len, 1));
    Ok(Row::new(&shape, both, largest(&values, len, k)).against([argmax]))
}

fn median(rig: &Rig) -> Result<Row> {
    let prepare = |len: usize| -> Result<(Array<f32>, Vec<f32>)> {
        let mut values = noise(0, len);
        let x = rig.gpu.array(&values, len)?;
        values.sort_by(f32::total_cmp);
        Ok((x, values))
    };
    let of = |(x, sorted): (Array<f32>, Vec<f32>)| {
        let middle = (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0;
        (ours::formula(move || Ok(x.median(0))), Expected::whole([middle], Tolerance::Exact))
    };
    let len = rig.elements();
    let (x, sorted) = prepare(len)?;
    let ((job, expected), tenth) = (of((x.clone(), sorted.clone())), of(prepare(len / 10)?));
    let sort = ours::formula(move || Ok(x.sort(0)));
    Ok(Row::new(&[len], job, expected).against([
        Side::new(label::SORT, sort, Expected::whole(sorted, Tolerance::Exact)),
        Side::new(label::TENTH, tenth.0, tenth.1).doing(len / 10, len),
    ]))
}
