//! Evaluation that nobody asked for, so that a loop which never calls `eval` runs in bounded memory
//! and with few kernels. On an error nothing is lost, and the read reports the error.

use std::sync::Arc;

use super::evaluator::{Evaluator, GraphLock, Trigger};
use super::loops::Operation;
use super::survey::Survey;
use crate::graph::{Backlog, Moment, Node};
use crate::trace::ValueId;

impl Evaluator {
    /// Records a view that may come to be all that keeps a larger array alive.
    pub fn note_part(&self, node: &Arc<Node>) {
        if !node.is_symbolic {
            let history = &mut *self.history.lock();
            history.nodes.push(history.loops.now(), node);
        }
    }

    /// Records the result of an operation. Evaluates the earlier steps of a loop, or a formula that
    /// has grown too large.
    pub fn note_operation(&self, node: &Arc<Node>, signature: u32, is_algorithm: bool) {
        if node.is_symbolic {
            return;
        }
        let (device, profile) = (self.gpu.capabilities(), self.gpu.capabilities().profile());
        let mut history = self.history.lock();
        let now = history.loops.now();
        history.nodes.push(now, node);
        history.loops.push(
            Operation { signature, count: node.count(), generation: node.generation },
            profile,
        );
        history.new_bytes = history.new_bytes.saturating_add(node.bytes());
        if now < history.resumes {
            return;
        }
        let cuts = is_algorithm.then(|| history.loops.cuts(profile)).flatten();
        // The backlog counts shared work several times, so only a survey can confirm that it is
        // large.
        let (Backlog { depth, operations }, most) = (node.backlog(), profile.auto_eval_operations);
        let is_large = depth >= profile.auto_eval_depth
            || operations >= most && now >= history.surveyed + Moment::from(most);
        let is_plain = is_large && history.skip_repeated_chain(depth, profile);
        drop(history);

        if let Some(cuts) = cuts {
            cuts.for_each(|end| self.finish_step(&mut self.lock_graph(), end));
        } else if is_large && node.bytes() <= device.max_buffer_bytes {
            let (lock, own) = (&mut self.lock_graph(), std::slice::from_ref(node));
            if !is_plain || self.try_plan(lock, own, Trigger::Unasked, |_| true).is_err() {
                self.evaluate_backlog(lock, node);
            }
        }
    }

    /// Frees the arrays that only lazy ones keep alive, if need be, ahead of a new buffer of `bytes`.
    pub fn make_room(&self, bytes: u64) {
        self.history.lock().writes.release_old_values();
        if self.has_grown(bytes) {
            self.unpin(&mut self.lock_graph(), &[], bytes);
        }
    }

    /// Catches up with the work that should run ahead of the user's `roots`, or along with them.
    pub(super) fn before_evaluation(&self, lock: &mut GraphLock<'_>, roots: &[Arc<Node>]) {
        let step_end = if roots.is_empty() { None } else { self.history.lock().loops.interrupt() };
        step_end.into_iter().for_each(|end| self.finish_step(lock, end));
        if self.has_grown(0) {
            self.unpin(lock, roots, 0);
        }
    }

    /// Evaluates what is left of the loop's step that ends at `end`, and of all earlier work.
    fn finish_step(&self, lock: &mut GraphLock<'_>, end: Moment) {
        let survey = self.survey(lock, 0);
        let point = survey.point_at(end);
        self.evaluate_up_to(lock, survey, point, &[]);
    }

    /// Evaluates most of the formula behind a node, unless it proves smaller than its estimate.
    fn evaluate_backlog(&self, lock: &mut GraphLock<'_>, node: &Arc<Node>) {
        let (mut survey, profile) = (self.survey(lock, 0), self.gpu.capabilities().profile());
        let own = survey.values_of(std::slice::from_ref(node));
        let depth = own.first().map_or(0, |&v| survey.liveness.counted_depth(v));
        survey.liveness.ask_for(own);
        let is_large = 2 * depth >= profile.auto_eval_depth
            || 2 * survey.liveness.needed().count() >= profile.auto_eval_operations as usize;
        let Some(point) = is_large.then(|| survey.liveness.late_cut()).flatten() else {
            survey.liveness.ask_for([]);
            return survey.reset_backlogs(lock);
        };
        self.evaluate_up_to(lock, survey, point, &[]);
    }

    /// Whether memory has grown enough to look for pinned arrays, if `more` bytes are about to be
    /// allocated.
    fn has_grown(&self, more: u64) -> bool {
        let (live, profile) = (self.gpu.bytes_live(), self.gpu.capabilities().profile());
        let room = self.room(more);
        let mut history = self.history.lock();
        history.low_water = history.low_water.min(live);
        let repays = history.survivors as u64 * profile.survey_bytes;
        let step = profile.slack_bytes.max(repays).min(room / profile.roomy_arrays);
        history.nodes.len() > 0 && (live >= history.low_water + step.max(1) || room == 0)
    }

    /// Evaluates the lazy arrays that pin others, along with `roots`, if too many are pinned.
    fn unpin(&self, lock: &mut GraphLock<'_>, roots: &[Arc<Node>], more: u64) {
        let (live, profile) = (self.gpu.bytes_live(), self.gpu.capabilities().profile());
        let survey = self.survey(lock, live);
        let pinned = survey.liveness.pinned();
        let is_short = self.room(more) / profile.roomy_arrays < pinned.largest;
        let allowed = profile.slack_bytes.max(profile.pinned_arrays * pinned.largest);
        if is_short || pinned.bytes > allowed {
            let (asked, end) = (survey.values_of(roots), survey.liveness.end());
            self.evaluate_up_to(lock, survey, end, &asked);
            roots.iter().for_each(|root| root.set_ran_unasked(false));
        }
        self.history.lock().low_water = self.gpu.bytes_live();
    }

    /// The bytes that the budget would have left after allocating `more`.
    fn room(&self, more: u64) -> u64 {
        let left = |budget: u64| budget.saturating_sub(self.gpu.bytes_live() + more);
        self.gpu.memory_budget().map_or(u64::MAX, left)
    }

    /// Evaluates a survey's program up to a point.
    fn evaluate_up_to(
        &self,
        lock: &mut GraphLock<'_>,
        mut survey: Survey,
        point: ValueId,
        asked: &[ValueId],
    ) {
        survey.liveness.finish_before(point, asked);
        survey.reset_backlogs(lock);
        let failed = self.run_stages(lock, &mut survey, 0..point, Trigger::Unasked);
        let history = &mut *self.history.lock();
        history.writes.release_old_values();
        history.surveyed = survey.moment_at(point).unwrap_or(history.surveyed);
        // Waiting for the failed work to double keeps the time of all attempts linear.
        history.resumes = history.loops.now() + failed as Moment;
    }
}
