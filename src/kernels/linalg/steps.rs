//! The steps of an algorithm on [`Matrices`]: loads and stores, products, and launches of templates.
//! Each is charged with its own work.

use super::matrices::Matrices;
use crate::dtype::{Constant, DType};
use crate::error::Result;
use crate::expr::{Function, Reducer, Value};
use crate::kernels::algorithm::{Algorithm, Job};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::map::Map;
use crate::kernels::product::Product;
use crate::kernels::reduce::Reduce;
use crate::kernels::stage::{Laned, Operand, Stage};
use crate::kernels::work;
use crate::layout::{Axis, Layout};
use crate::program::{BindingWidth, Capabilities, Template};

/// The size of a `vec4u`, which is how some templates take their matrices.
pub(super) const VECTOR_BYTES: usize = 16;

/// The name of each buffer of a [`Step`], and of the settings that place its matrices.
const BUFFERS: [[&str; 4]; 4] = [
    ["a", "a_start", "a_step", "a_pitch"],
    ["b", "b_start", "b_step", "b_pitch"],
    ["c", "c_start", "c_step", "c_pitch"],
    ["d", "d_start", "d_step", "d_pitch"],
];

/// A launch of a template with no hooks, whose `T` is the dtype of the first buffer.
pub(super) struct Step<'a> {
    pub template: Template,
    pub constants: Vec<(&'static str, u32)>,
    pub settings: Vec<(&'static str, u64)>,
    /// The template's `a`, `b`, `c` and `d`, each in a slot of its own, with columns side by side.
    /// Element `(i, j)` of matrix `m` is at `a_start + m * a_step + i * a_pitch + j`.
    pub buffers: &'a [&'a Matrices],
    /// Whether `a` is bound as vectors of 16 bytes. Otherwise each buffer is bound as its elements.
    pub has_vectors: bool,
    pub workgroups: u64,
    /// The products of two elements in the whole launch.
    pub products: u64,
}

/// The work of one product of two elements, with its sum.
pub(super) fn product_work(dtype: DType, device: &Capabilities) -> u64 {
    [Function::Multiply, Function::Add].map(|f| work::of_function(f, dtype, device)).iter().sum()
}

impl Builder<'_> {
    /// Computes a job's load stage into scratch matrices. `stack` is the shape of the job's stack.
    pub(super) fn load_matrices(
        &mut self,
        load: Stage,
        stack: &[usize],
        to: &Matrices,
    ) -> Result<()> {
        self.charged(&Map, Job::map(Stage { writes: vec![to.over(stack)], ..load }))
    }

    /// Hands matrices to the store of a job.
    pub(super) fn store_matrices(&mut self, from: &Matrices, store: Stage) -> Result<()> {
        let shape = store.writes[0].layout.shape();
        let items = from.over(&shape[..shape.len() - 2]);
        self.charged(&Map, Job::map(store.reading_items(vec![items])))
    }

    /// Sets `target` to the product of `left` and `right`, or with a `function`, to
    /// `function(target, product)`. The target may share a slot with the factors, but no element.
    pub(super) fn multiply_matrices(
        &mut self,
        target: &Matrices,
        function: Option<Function>,
        [left, right]: [&Matrices; 2],
    ) -> Result<()> {
        let ([stack, rows, columns], inner) = (target.shape(), left.shape()[2]);
        let (dtype, profile) = (target.dtype, self.device.profile());
        if [rows, columns, inner].contains(&0) {
            return Ok(());
        }
        // The axes are those of the target, and then the inner one.
        let spread = |x: &Matrices, axis: usize, len: usize| {
            x.restride(|layout| layout.axes.insert(axis, Axis::new(len, 0)))
        };
        let factors = [spread(left, 2, columns), spread(&right.transposed(), 1, rows)];
        let mut store = target.writing();
        if let Some(function) = function {
            store.reads.push(target.operand.clone());
            let own = store.expr.push(dtype, Value::Read(0));
            store.expr.results[0] = store.expr.apply(function, &[own, store.expr.results[0]]);
        }
        let shape = [stack, rows, columns, inner][..].into();
        let is_thin = (rows.min(columns) as u64) < profile.product_least_reuse;
        let (algorithm, loads, operators): (&dyn Algorithm, _, _) =
            if is_thin || self.device.emulates(dtype) {
                let mut load = Matrices::reading_all(&factors.each_ref());
                let both = std::mem::take(&mut load.expr.results);
                let product = load.expr.apply(Function::Multiply, &both);
                load.expr.results.push(product);
                (&Reduce, vec![load], vec![Reducer::Sum.operator(dtype)])
            } else {
                (&Product { is_half: false }, factors.map(|x| x.reading()).into(), vec![])
            };
        let job = Job { shape, loads, operators, store };

        let launches = algorithm.work(&job, self.device).div_ceil(profile.max_work.into());
        let step = rows.div_ceil(launches as usize).next_multiple_of(4);
        (0..rows).step_by(step).try_for_each(|start| {
            let mut part = job.clone();
            part.shape[1] = step.min(rows - start);
            let len = part.shape[1];
            part.stages_mut().flat_map(Stage::layouts).for_each(|x| x.narrow(1, start, len));
            self.charged(algorithm, part)
        })
    }

    pub(super) fn step(&mut self, step: Step<'_>) -> Result<()> {
        let Step { template, constants, mut settings, buffers, workgroups, .. } = step;
        let (dtype, mut named) = (buffers[0].dtype, Vec::new());
        for (matrices, [name, start, stride, pitch]) in buffers.iter().zip(BUFFERS) {
            let ([between, across, _], operand) = (matrices.strides(), &matrices.operand);
            let bytes = if step.has_vectors && named.is_empty() {
                VECTOR_BYTES
            } else {
                operand.element_bytes
            };
            settings.extend([
                (start, operand.layout.offset as u64),
                (stride, between),
                (pitch, across),
            ]);
            named.push((name, operand, BindingWidth::of(bytes)));
        }
        // A load that is never called gives the template its `T`.
        let mut typed = Stage::default();
        let zero = typed.expr.push(dtype, Value::Literal(Constant::whole(0, dtype)));
        typed.expr.results.push(zero);
        self.work = step.products * product_work(dtype, self.device);
        self.launch(Launch {
            template,
            constants,
            settings,
            extents: &[1],
            outer: 0,
            loop_step: 0,
            loads: &[Laned(&typed, None)],
            injected: Injected::None,
            store: Laned(
                &Stage::writing([dtype], vec![Operand::unbound(Layout::uniform(&[1]))]),
                None,
            ),
            buffers: &named,
            workgroups,
        })
    }

    /// Runs a job, and charges its launches with the job's own work in place of the whole
    /// algorithm's.
    pub(super) fn charged(&mut self, algorithm: &dyn Algorithm, job: Job) -> Result<()> {
        self.work =
            algorithm.work(&job, self.device).min(self.device.profile().max_work.into()) as u64;
        algorithm.run(self, job)
    }
}
