//! Windows for reductions, products and scans. Those along a folded axis each leave an item, and
//! the items are folded in turn.

use super::{Cut, Job};
use crate::error::Result;
use crate::expr::{Operator, Reducer, Sweep};
use crate::kernels::{Builder, Fold, Operand, Stage};
use crate::layout::{Axis, count};

/// A product loads each element once for a whole tile of results.
const PRODUCT_REUSE: u128 = 6;

impl Job {
    fn of_fold(fold: Fold) -> (Job, Operator) {
        (Job { shape: fold.shape, loads: vec![fold.load], store: fold.store }, fold.operator)
    }

    /// The axes of its results. In a scan those are all.
    fn kept(&self) -> usize {
        self.store.writes[0].layout.rank()
    }

    fn into_fold(mut self, operator: &Operator) -> Fold {
        let (kept, load, operator) = (self.kept(), self.loads.remove(0), operator.clone());
        Fold { shape: self.shape, kept, load, operator, store: self.store }
    }
}

impl Builder<'_> {
    pub fn reduce(&mut self, fold: Fold) -> Result<()> {
        let (job, operator) = Job::of_fold(fold);
        let whole =
            |builder: &mut Builder<'_>, job: Job| builder.reduce_whole(job.into_fold(&operator));
        let work = |builder: &Builder<'_>, job: &Job| builder.work(job, operator.combine.cost());
        self.contract(job, &operator, &work, &whole)
    }

    /// The operands of the two `loads` have the axes of `store`, and then the `inner` one.
    pub fn product(&mut self, loads: Vec<Stage>, inner: &[usize], store: Stage) -> Result<()> {
        let dtype = loads[0].expr.result_dtypes().next().expect("an operand");
        let shape = store.writes[0].layout.shape().into_iter().chain([inner[0]]).collect();
        let whole = |builder: &mut Builder<'_>, job: Job| {
            builder.product_whole(job.loads, &job.shape[job.shape.len() - 1..], job.store)
        };
        let weight = dtype.words().pow(2) as u128;
        let work = |builder: &Builder<'_>, job: &Job| builder.work(job, 0) * weight / PRODUCT_REUSE;
        self.contract(Job { shape, loads, store }, &Reducer::Sum.operator(&[dtype]), &work, &whole)
    }

    fn contract(
        &mut self,
        job: Job,
        operator: &Operator,
        work: &dyn Fn(&Builder<'_>, &Job) -> u128,
        whole: super::Algorithm<'_>,
    ) -> Result<()> {
        let (kept, total) = (job.kept(), work(self, &job));
        let Some((job, cut)) = self.whole_or_cut(job, total, &|_| true, whole)? else {
            return Ok(());
        };
        // To keep the order, folded axes before the cut are left for the fold of the items.
        let outer = |cut: Cut| if operator.commutative { kept } else { cut.axis.max(kept) };
        let cut = self.with_room_for_items(&job, cut, operator, &outer, kept);
        let mut windows = (0..job.pieces(cut)).map(|n| job.window(cut, n));
        if cut.axis < kept {
            return windows.try_for_each(|window| self.contract(window, operator, work, whole));
        }

        let (slot, items) = self.planes(&job.shape[..outer(cut)], operator, job.pieces(cut), false);
        let dtypes = || operator.combine.result_dtypes();
        for (n, window) in windows.enumerate() {
            let store = Stage::writing(dtypes(), of_piece(&items, n, None));
            self.contract(Job { store, ..window }, operator, work, whole)?;
        }
        let (shape, load) = (items[0].layout.shape(), Stage::reading(dtypes(), items));
        self.reduce(Fold { shape, kept, load, operator: operator.clone(), store: job.store })?;
        self.release(slot);
        Ok(())
    }

    /// This cut if the items of its windows fit one binding, and otherwise one along an `outer`
    /// axis. A cut along one of the first `kept` axes leaves no items.
    fn with_room_for_items(
        &self,
        job: &Job,
        mut cut: Cut,
        operator: &Operator,
        outer: &dyn Fn(Cut) -> usize,
        kept: usize,
    ) -> Cut {
        let item: usize = operator.combine.result_dtypes().map(|dtype| dtype.size()).sum();
        while cut.axis >= kept {
            let items =
                (count(&job.shape[..outer(cut)]) * job.pieces(cut) as u64).next_multiple_of(16);
            let bindings =
                (u128::from(items) * item as u128).div_ceil(self.device.max_binding_bytes.into());
            match job.cut_into(bindings, &|axis| axis < outer(cut)) {
                Some(earlier) if bindings > 1 => cut = earlier,
                _ => break,
            }
        }
        cut
    }

    /// Both stages of `fold` have all its axes.
    pub fn scan(&mut self, fold: Fold, sweep: Sweep) -> Result<()> {
        let (mut job, operator) = Job::of_fold(fold);
        let len = job.shape.remove(sweep.axis);
        job.shape.push(len);
        for layout in job.loads[0].layouts().chain(job.store.layouts()) {
            if sweep.reverse {
                layout.flip(sweep.axis);
            }
            let axis = layout.axes.remove(sweep.axis);
            layout.axes.push(axis);
        }
        job.loads.push(Stage::default());
        self.scan_forward(job, &operator, sweep.exclusive)
    }

    /// Along the last axis. The reads of the second load, if any, are the item before each row.
    fn scan_forward(&mut self, job: Job, operator: &Operator, exclusive: bool) -> Result<()> {
        let (last, work) = (job.shape.len() - 1, self.work(&job, 5 * operator.combine.cost()));
        let whole = |builder: &mut Builder<'_>, mut job: Job| {
            let carries = job.loads.remove(1).reads;
            builder.scan_whole(job.into_fold(operator), carries, exclusive, true)
        };
        let Some((job, cut)) = self.whole_or_cut(job, work, &|_| true, &whole)? else {
            return Ok(());
        };
        let cut = self.with_room_for_items(&job, cut, operator, &|_| last, last);
        let windows = || (0..job.pieces(cut)).map(|n| job.window(cut, n));
        if cut.axis < last {
            return windows().try_for_each(|window| self.scan_forward(window, operator, exclusive));
        }

        let mut planes = || self.planes(&job.shape[..last], operator, job.pieces(cut), false);
        let ((totals_slot, totals), (prefixes_slot, prefixes)) = (planes(), planes());
        let dtypes = || operator.combine.result_dtypes();
        for (n, window) in windows().enumerate() {
            let store = Stage::writing(dtypes(), of_piece(&totals, n, None));
            self.reduce(Job { store, ..window }.into_fold(operator))?;
        }
        let mut carries = job.loads[1].clone();
        carries.layouts().for_each(|layout| layout.narrow(last, 0, job.pieces(cut)));
        let of_totals = Job {
            shape: totals[0].layout.shape(),
            loads: vec![Stage::reading(dtypes(), totals), carries],
            store: Stage::writing(dtypes(), prefixes.clone()),
        };
        self.scan_forward(of_totals, operator, true)?;
        for (n, mut window) in windows().enumerate() {
            window.loads[1].reads = of_piece(&prefixes, n, Some(Axis::new(window.shape[last], 0)));
            self.scan_forward(window, operator, exclusive)?;
        }
        self.release(totals_slot);
        self.release(prefixes_slot);
        Ok(())
    }
}

/// The items of the nth window, which may be given another last axis.
fn of_piece(planes: &[Operand], n: usize, last: Option<Axis>) -> Vec<Operand> {
    let mut planes = planes.to_vec();
    for layout in planes.iter_mut().map(|plane| &mut plane.layout) {
        layout.narrow(layout.rank() - 1, n, 1);
        layout.axes.pop();
        layout.axes.extend(last);
    }
    planes
}
