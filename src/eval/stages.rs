//! Evaluation in stages, where one plan would waste memory. Each stage is a stretch of the user's
//! program, so in the limit a lazy program runs as it would with an `eval` after each statement.

use std::ops::Range;
use std::sync::Arc;

use super::blame::blamed;
use super::evaluator::{Evaluator, GraphLock, Trigger, unevaluated};
use super::survey::Survey;
use crate::error::{Error, Result};
use crate::graph::{Node, Snapshot};
use crate::plan::{Liveness, Plan};
use crate::trace::ValueId;

impl Evaluator {
    /// Queues the work that stores each of `nodes`. An error leaves every array with its value,
    /// except that a write which does not fit is undone.
    pub fn evaluate<'a>(&self, nodes: impl IntoIterator<Item = &'a Arc<Node>>) -> Result<()> {
        let lock = &mut self.lock_graph();
        let roots =
            unevaluated(nodes.into_iter().inspect(|node| node.owner().set_ran_unasked(false)));
        if roots.iter().any(|root| root.is_transformed()) {
            let reason = "the array depends on an argument of the closure of `grad`, `vmap`, a loop or their \
                          like, so it has no elements and cannot be read; return it from the closure instead";
            return Err(Error::invalid("eval", reason));
        }
        if roots.iter().any(|root| root.is_symbolic) {
            let reason = "the array depends on an argument of `prepare`, or of the closure of `reduce` or \
                          `scan`, so it has no elements and cannot be read; return it from the function instead";
            return Err(Error::invalid("eval", reason));
        }
        let outcome = self.store(lock, &roots).map_err(|error| {
            let error = blamed(error, &Snapshot::behind(&unevaluated(&roots)));
            let is_undone = error.is_of_size() && self.undo_writes(lock, &roots);
            if is_undone { error.undoing_write() } else { error }
        });
        self.history.lock().writes.release_old_values();
        outcome
    }

    /// Stores `roots` by one plan, or in stages if one plan would waste memory.
    pub(super) fn store(&self, lock: &mut GraphLock<'_>, roots: &[Arc<Node>]) -> Result<()> {
        self.before_evaluation(lock, roots);
        let is_lean = |plan: &Plan| self.fits(plan) && !self.may_waste(plan);
        let at_stake = match self.try_plan(lock, roots, Trigger::Asked, is_lean) {
            Ok(Some(plan)) => plan.program.slots.iter().sum(),
            Err(Error::OutOfMemory { bytes, in_use, .. }) => bytes + in_use,
            done => return done.map(drop),
        };

        // What else the user holds decides whether stages can do better.
        let mut survey = self.survey(lock, at_stake);
        let (asked, end) = (survey.values_of(roots), survey.liveness.end());
        survey.liveness.ask_for(asked.iter().copied());
        let is_best =
            |plan: &Plan| self.fits(plan) && self.cut(&survey.liveness, 0..end, plan).is_none();
        match self.try_plan(lock, roots, Trigger::Asked, is_best) {
            Ok(Some(plan)) => survey.liveness.allow(intermediates(&plan).1),
            Err(Error::OutOfMemory { .. }) => {}
            done => return done.map(drop),
        }
        survey.liveness.finish_before(end, &asked);
        self.run_stages(lock, &mut survey, 0..end, Trigger::Asked);
        // If a root is left, this finds its error.
        self.try_plan(lock, roots, Trigger::Asked, |_| true).map(drop)
    }

    /// Stores the survey's roots within a stage, which is halved until no part wastes memory. If an
    /// operation fails, only the roots that need it stay lazy. Returns how many equations are given
    /// up.
    pub(super) fn run_stages(
        &self,
        lock: &mut GraphLock<'_>,
        survey: &mut Survey,
        stage: Range<ValueId>,
        trigger: Trigger,
    ) -> usize {
        let results = survey.liveness.results_of(stage.clone());
        let (roots, liveness) = (survey.nodes_of(lock, &results), &mut survey.liveness);
        let accepts =
            |plan: &Plan| self.fits(plan) && self.cut(liveness, stage.clone(), plan).is_none();
        let (cut, may_fail) = match self.try_plan(lock, &roots, trigger, accepts) {
            Ok(None) => return 0,
            Ok(Some(plan)) => {
                liveness.allow(intermediates(&plan).1);
                (self.cut(liveness, stage.clone(), &plan), !self.fits(&plan))
            }
            Err(Error::Device { .. }) => (None, false),
            Err(_) => (liveness.middle_cut(stage.clone()), true),
        };
        if may_fail {
            self.history.lock().writes.retain_old_values();
        }
        drop(roots);
        let Some(cut) = cut else { return liveness.give_up(&results) };
        self.run_stages(lock, survey, stage.start..cut, trigger)
            + self.run_stages(lock, survey, cut..stage.end, trigger)
    }

    /// Where to cut a stage, if its plan wastes memory.
    fn cut(&self, liveness: &Liveness, stage: Range<ValueId>, plan: &Plan) -> Option<ValueId> {
        let before_write = plan.copies_for_write.then(|| liveness.cut_before_write(stage.clone()));
        let (bytes, largest) = intermediates(plan);
        let most = self.gpu.capabilities().profile().plan_arrays.saturating_mul(largest);
        let holds_more_than_needed =
            || plan.program.slots.iter().sum::<u64>() > most || bytes > liveness.peak(largest);
        let is_wasteful =
            !self.fits(plan) || self.has_large_intermediates(plan) && holds_more_than_needed();
        before_write.flatten().or_else(|| is_wasteful.then(|| liveness.middle_cut(stage))?)
    }

    /// Whether a plan may run in stages.
    pub(super) fn may_waste(&self, plan: &Plan) -> bool {
        plan.copies_for_write || self.has_large_intermediates(plan)
    }

    /// Whether a plan's intermediate arrays take enough memory to be worth a survey.
    fn has_large_intermediates(&self, plan: &Plan) -> bool {
        let ((bytes, largest), profile) = (intermediates(plan), self.gpu.capabilities().profile());
        bytes > profile.slack_bytes.max(profile.intermediate_arrays * largest)
    }

    /// Whether the budget seems to have room for a plan.
    pub(super) fn fits(&self, plan: &Plan) -> bool {
        self.gpu.has_room_for(|| plan.program.slots[plan.inputs.len()..].iter().sum())
    }
}

/// The bytes in all the intermediate arrays of a plan, and in the largest.
fn intermediates(plan: &Plan) -> (u64, u64) {
    let sizes = plan.intermediates.iter().map(|&slot| plan.program.slots[slot]);
    (sizes.clone().sum(), sizes.max().unwrap_or(0))
}
