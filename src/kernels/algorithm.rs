//! What every algorithm tells the rest of the planner. `schedule`, `plan` and `split` know an
//! algorithm only by its [`Traits`].

use super::builder::Builder;
use super::stage::{Operand, Stage};
use super::work;
use crate::error::Result;
use crate::expr::{Operator, Sweep};
use crate::layout::{Shape, count};
use crate::program::Capabilities;

/// What a kernel does between its loads and its store.
pub(crate) trait Algorithm {
    fn traits(&self) -> Traits;

    /// The name of the algorithm's type, for listings.
    #[cfg(test)]
    fn name(&self) -> &'static str {
        std::any::type_name::<Self>().rsplit("::").next().unwrap_or_default()
    }

    /// An estimate of a job's work, in the units of the profile's `max_work`.
    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        job.work(device, 0)
    }

    /// Brings a job into the form that [`emit`](Self::emit) takes, before the job is measured and
    /// cut. Returns `None` if no work is left, as after a buffer copy.
    fn normalize(&self, _: &mut Builder<'_>, job: Job) -> Option<Job> {
        Some(job)
    }

    /// Appends the commands of a normalized job. A limit error makes `split` try smaller chunks.
    fn emit(&self, builder: &mut Builder<'_>, job: Job) -> Result<()>;

    /// Normalizes and emits a job that is known to fit, as a step of another algorithm.
    fn run(&self, builder: &mut Builder<'_>, job: Job) -> Result<()> {
        self.normalize(builder, job).map_or(Ok(()), |job| self.emit(builder, job))
    }
}

/// The facts about an algorithm that fusing and splitting need.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traits {
    pub pattern: Pattern,
    /// Whether each input has a load hook of its own. Otherwise the inputs are the fields of one item.
    pub has_hook_per_input: bool,
    /// The buffers that one of the algorithm's kernels may need for itself.
    pub scratch_bindings: usize,
}

/// Which inputs each result of an algorithm depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    /// The inputs at the result's own index.
    Map,
    /// The inputs have the axes of the results and then further axes, which an operator folds.
    Reduction,
    /// As `Reduction`, with a sum of products over a few further axes.
    Product,
    /// The first input in a window about the result's own index, and the taps for that index.
    Windows,
    /// The inputs have the axes of the results and then further axes, which are needed all at once.
    Selection,
    /// The inputs up to the result's own index along an axis.
    Scan(Sweep),
    /// The first input's whole row along this axis, and all of any further input.
    Rows(usize),
    /// The inputs at the result's own index, and folds along each row. This many leading axes
    /// number the rows.
    FoldedRows(usize),
    /// All of each input's matrix, its last two axes, at the result's own index along the others.
    Matrices,
    /// Any inputs that name the result as their bin.
    Bins,
    /// Any inputs at all.
    Unknown,
}

impl Pattern {
    /// Whether the inputs have the axes of the results and then further ones, so that a view of the
    /// results is a view of the inputs.
    pub fn contracts(self) -> bool {
        matches!(self, Pattern::Reduction | Pattern::Product | Pattern::Selection)
    }
}

impl Traits {
    /// The load hook that reads the nth input.
    pub fn hook_of(self, input: usize) -> usize {
        if self.has_hook_per_input { input } else { 0 }
    }
}

/// The stages of a kernel over an index space. An operand may lack the last axes.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub shape: Shape,
    pub loads: Vec<Stage>,
    /// The operator of each load that is folded.
    pub operators: Vec<Operator>,
    pub store: Stage,
}

impl Job {
    /// The job that computes and stores a stage at every index of its operands.
    pub fn map(store: Stage) -> Job {
        Job { shape: store.writes[0].layout.shape(), loads: vec![], operators: vec![], store }
    }

    /// The job that folds stored items. `items` has an operand for each field.
    pub fn fold(items: Vec<Operand>, operator: Operator, store: Stage) -> Job {
        let shape = items[0].layout.shape();
        let load = Stage::reading(operator.combine.result_dtypes(), items);
        Job { shape, loads: vec![load], operators: vec![operator], store }
    }

    /// The shape of a stack of matrices: all the axes but the last two.
    pub(super) fn stack(&self) -> &[usize] {
        &self.shape[..self.shape.len() - 2]
    }

    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.loads.iter().chain([&self.store])
    }

    pub fn stages_mut(&mut self) -> impl Iterator<Item = &mut Stage> {
        self.loads.iter_mut().chain([&mut self.store])
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.stages().flat_map(|stage| stage.reads.iter().chain(&stage.writes))
    }

    /// The cost of applying each operator once.
    pub fn operator_cost(&self) -> u32 {
        self.operators.iter().map(|operator| operator.combine.cost()).sum()
    }

    /// The work of applying each operator once.
    pub fn operator_work(&self, device: &Capabilities) -> u64 {
        self.operators.iter().map(|operator| work::of_expr(&operator.combine, device)).sum()
    }

    /// Whether any value is of a dtype that counts as more work than its cost.
    pub fn has_slow_dtype(&self, device: &Capabilities) -> bool {
        let mut steps = self.stages().flat_map(|stage| &stage.expr.steps);
        steps.any(|step| work::slowdown(step.dtype, device) > 1)
    }

    /// The work of the stages, and `further` work for each index.
    pub fn work(&self, device: &Capabilities, further: u64) -> u128 {
        let profile = device.profile();
        let of_stage = |stage: &Stage| {
            let each = work::of_expr(&stage.expr, device)
                + profile.work_per_read * stage.reads.len() as u64
                + profile.work_per_gather * stage.tables.len() as u64;
            let indices = stage.writes.first().map_or(count(&self.shape), |x| x.layout.count());
            u128::from(indices) * u128::from(1 + each)
        };
        self.stages().map(of_stage).sum::<u128>()
            + self.operands().map(|x| u128::from(x.bytes() * profile.work_per_byte)).sum::<u128>()
            + u128::from(count(&self.shape)) * u128::from(further)
    }
}
