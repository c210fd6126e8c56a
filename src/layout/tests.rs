//! Seeded properties that hold the LMAD against a model which lists every position.

use fastrand::Rng;

use super::*;

const ROUNDS: u64 = 3000;

/// A shape, and the position of each of its indices in row-major order.
#[derive(Clone, Debug, PartialEq)]
struct Model {
    shape: Vec<usize>,
    positions: Vec<i64>,
}

fn indices(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![vec![]], |heads, &size| {
        let extended =
            |head: &Vec<usize>| (0..size).map(|i| [&head[..], &[i]].concat()).collect::<Vec<_>>();
        heads.iter().flat_map(extended).collect()
    })
}

impl Model {
    fn of(layout: &Layout) -> Model {
        let position = |index: Vec<usize>| {
            layout.offset
                + index
                    .iter()
                    .zip(&layout.axes)
                    .map(|(&i, axis)| i as i64 * axis.stride)
                    .sum::<i64>()
        };
        Model {
            shape: layout.shape().to_vec(),
            positions: indices(&layout.shape()).into_iter().map(position).collect(),
        }
    }

    /// The model of `shape` in which each index stands for `source(index)` of this one.
    fn remap(&self, shape: Vec<usize>, source: impl Fn(Vec<usize>) -> Vec<usize>) -> Model {
        let at = |index: Vec<usize>| {
            index.iter().zip(&self.shape).fold(0, |flat, (i, size)| flat * size + i)
        };
        Model {
            positions: indices(&shape)
                .into_iter()
                .map(|index| self.positions[at(source(index))])
                .collect(),
            shape,
        }
    }
}

fn random_shape(rng: &mut Rng) -> Vec<usize> {
    (0..rng.usize(..5)).map(|_| rng.usize(1..7)).collect()
}

fn random_shape_of(rng: &mut Rng, mut count: usize) -> Vec<usize> {
    let mut shape = Vec::new();
    for _ in 0..rng.usize(..4) {
        let divisors: Vec<_> = (1..=count.max(1)).filter(|&d| count.is_multiple_of(d)).collect();
        shape.push(divisors[rng.usize(..divisors.len())]);
        count /= shape[shape.len() - 1];
    }
    [shape, vec![count]].concat()
}

/// The indices that Python's `start:stop:step` picks, found by walking.
fn python_range(start: Option<i64>, stop: Option<i64>, step: i64, len: i64) -> Vec<usize> {
    let from_front = |bound: i64| if bound < 0 { bound + len } else { bound };
    let (start, stop) = (start.map(from_front), stop.map(from_front));
    let picked: Vec<i64> = match step > 0 {
        true => (0..len)
            .filter(|&i| start.is_none_or(|s| i >= s) && stop.is_none_or(|s| i < s))
            .collect(),
        false => (0..len)
            .rev()
            .filter(|&i| start.is_none_or(|s| i <= s) && stop.is_none_or(|s| i > s))
            .collect(),
    };
    picked.into_iter().step_by(step.unsigned_abs() as usize).map(|i| i as usize).collect()
}

/// Takes one random view of both, where the model says what the layout must become.
fn random_view(rng: &mut Rng, mut layout: Layout, model: Model) -> (Layout, Model) {
    let (rank, mut shape) = (layout.rank(), model.shape.clone());
    let axis = rng.usize(..rank.max(1));
    let up_to_axis = |part| [vec![Slice::from(..); axis], vec![part]].concat();
    match rng.u8(..6) {
        0 if rank > 0 => {
            let [start, stop] = [0; 2].map(|_| rng.bool().then(|| rng.i64(-8..9)));
            let step = [1, 1, 2, 3, -1, -1, -2, i64::MAX, i64::MIN][rng.usize(..9)];
            let picked = python_range(start, stop, step, shape[axis] as i64);
            shape[axis] = picked.len();
            let sliced = layout.slice("", &up_to_axis(Slice::Range { start, stop, step })).unwrap();
            (
                sliced,
                model.remap(shape, |mut i| {
                    i[axis] = picked[i[axis]];
                    i
                }),
            )
        }
        1 if rank > 0 && shape[axis] > 0 => {
            let len = shape.remove(axis);
            let at = rng.usize(..len);
            let index = at as i64 - if rng.bool() { len as i64 } else { 0 };
            let sliced = layout.slice("", &up_to_axis(Slice::At(index))).unwrap();
            (
                sliced,
                model.remap(shape, |mut i| {
                    i.insert(axis, at);
                    i
                }),
            )
        }
        2 if rank > 0 => {
            layout.flip(axis);
            (
                layout,
                model.remap(shape.clone(), |mut i| {
                    i[axis] = shape[axis] - 1 - i[axis];
                    i
                }),
            )
        }
        3 => {
            let mut order: Vec<_> = (0..rank).collect();
            rng.shuffle(&mut order);
            let back = |i: Vec<usize>| {
                (0..rank).map(|a| i[order.iter().position(|&o| o == a).unwrap()]).collect()
            };
            (layout.permute(&order), model.remap(order.iter().map(|&a| shape[a]).collect(), back))
        }
        4 if model.positions.len() < 200 => {
            let grown: Vec<_> = [1]
                .iter()
                .chain(&shape)
                .map(|&n| if n == 1 { rng.usize(1..3) } else { n })
                .collect();
            let back = |i: Vec<usize>| i[1..].iter().zip(&shape).map(|(i, n)| i % n).collect();
            (layout.broadcast(&grown).unwrap(), model.remap(grown, back))
        }
        _ => {
            let shape = random_shape_of(rng, model.positions.len());
            match layout.reshape(&shape) {
                Some(reshaped) => (reshaped, Model { shape, ..model }),
                None => (layout, model),
            }
        }
    }
}

/// Some views of a dense array, each checked.
fn random_layout(rng: &mut Rng, shape: &[usize]) -> Layout {
    let mut layout = Layout::dense(shape);
    let mut model = Model { shape: shape.to_vec(), positions: (0..count(shape) as i64).collect() };
    for _ in 0..rng.usize(..5) {
        (layout, model) = random_view(rng, layout, model);
        assert_eq!(Model::of(&layout), model);
    }
    layout
}

fn nonempty_layouts() -> impl Iterator<Item = (Rng, Layout)> {
    let draw = |mut rng: Rng| {
        let shape = random_shape(&mut rng);
        let layout = random_layout(&mut rng, &shape);
        (rng, layout)
    };
    (0..ROUNDS).map(Rng::with_seed).map(draw).filter(|(_, layout)| layout.count() > 0)
}

/// Whether any LMAD has this model: the only candidate takes its strides from the first steps.
fn is_affine(model: &Model) -> bool {
    let (offset, steps) = (model.positions[0], Layout::dense(&model.shape).axes);
    let axes = steps
        .iter()
        .map(|step| Axis::new(step.size, model.positions[step.stride as usize] - offset));
    Model::of(&Layout { offset, axes: axes.collect() }) == *model
}

#[test]
fn views_match_the_model() {
    for (_, layout) in nonempty_layouts() {
        let mut positions = Model::of(&layout).positions;
        let in_order = positions.iter().copied().eq(0..layout.count() as i64);
        assert_eq!(layout.covers(layout.count()), in_order, "{layout:?}");
        positions.sort();
        positions.dedup();
        assert_eq!(layout.footprint(), positions.len() as u64, "{layout:?}");
    }
}

#[test]
fn reshape_fails_only_where_no_lmad_exists() {
    for (mut rng, layout) in nonempty_layouts() {
        let shape = random_shape_of(&mut rng, layout.count() as usize);
        let wanted = Model { shape: shape.clone(), ..Model::of(&layout) };
        assert_eq!(layout.reshape(&shape).is_some(), is_affine(&wanted), "{layout:?} to {shape:?}");
    }
}

#[test]
fn composition_applies_one_layout_after_the_other() {
    let (mut composed, mut refused) = (0, 0);
    for (mut rng, inner) in nonempty_layouts() {
        let view = random_layout(&mut rng, &inner.shape());
        if view.count() == 0 {
            continue;
        }
        let (through, first) = (Model::of(&inner).positions, Model::of(&view));
        let wanted = Model {
            positions: first.positions.iter().map(|&p| through[p as usize]).collect(),
            ..first
        };
        match inner.compose(inner.rank(), &view) {
            Some(layout) => {
                assert_eq!(Model::of(&layout), wanted, "{inner:?} after {view:?}");
                composed += 1;
            }
            None => refused += 1,
        }
    }
    assert!(refused > 0 && composed > 10 * refused, "{composed} composed, {refused} refused");
}

#[test]
fn sorting_and_collapsing_keep_operands_paired() {
    let pairs = |a: &Layout, b: &Layout| {
        let mut pairs: Vec<_> =
            Model::of(a).positions.into_iter().zip(Model::of(b).positions).collect();
        pairs.sort();
        pairs
    };
    for (_, mut source) in nonempty_layouts() {
        let mut target = Layout::dense(&source.shape());
        let (before, lead) = (pairs(&source, &target), target.clone());
        sort_axes(&mut [&mut source, &mut target], 0..lead.rank(), &lead);
        let rank = collapse(&mut [&mut source, &mut target], 0..lead.rank());
        assert_eq!((pairs(&source, &target), source.rank()), (before, rank));

        let one_run = Model::of(&source).positions.windows(2).all(|pair| pair[1] == pair[0] + 1);
        assert_eq!(classify(&source, &target) == CopyKind::Block, one_run, "{source:?}");
    }
}

#[test]
fn a_permutation_that_is_dense_on_both_sides_is_a_block() {
    let lead = Layout::dense(&[3, 4, 5]).permute(&[2, 0, 1]);
    let (mut source, mut target) = (lead.clone(), lead.clone());
    sort_axes(&mut [&mut source, &mut target], 0..3, &lead);
    collapse(&mut [&mut source, &mut target], 0..3);
    assert_eq!(classify(&source, &target), CopyKind::Block);
}

#[test]
fn channels_last_to_channels_first_is_a_batched_transpose() {
    let mut source = Layout::dense(&[8, 32, 32, 3]).permute(&[0, 3, 1, 2]);
    let mut target = Layout::dense(&source.shape());
    collapse(&mut [&mut source, &mut target], 0..4);
    assert_eq!(target.shape()[..], [8, 3, 1024]);
    assert_eq!(classify(&source, &target), CopyKind::Transpose(1));
}

#[test]
fn windows_that_repeat_a_position_are_known_to_overlap() {
    for [size, step, dilation] in (0..27).map(|n| [n % 3 + 1, n / 3 % 3 + 1, n / 9 + 1]) {
        let mut layout = Layout::dense(&[11]);
        layout.slide(0, size, step, dilation);
        let starts = (0..11 - (size - 1) * dilation).step_by(step);
        let all = Vec::from_iter(starts.flat_map(|at| (0..size).map(move |k| at + k * dilation)));
        let distinct = std::collections::BTreeSet::from_iter(&all).len() as u64;
        assert_eq!(layout.count(), all.len() as u64);
        assert!((distinct..=11).contains(&layout.footprint()), "{layout:?}");
        assert!(layout.overlaps() || distinct == layout.count(), "{layout:?}");
        assert!(!layout.overlaps() || size > 1 && step <= (size - 1) * dilation, "{layout:?}");
    }
}
