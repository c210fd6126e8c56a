//! Finding the steps of a loop in the stream of a user's operations.
//!
//! If each step feeds a product or a reduction of the next, as in training, the steps cannot fuse.
//! Evaluated one at a time, they all have the same plan and so the same kernels.

use std::iter::StepBy;
use std::ops::RangeInclusive;

use crate::graph::Moment;
use crate::program::TuningProfile;

/// What the detector compares of an operation.
pub(super) struct Operation {
    pub signature: u32,
    /// The longest chain of algorithms that led to the result.
    pub generation: u32,
    /// The elements in the result.
    pub count: u64,
}

impl Operation {
    /// Whether two operations may be one line of a loop, whose arrays may grow a little in each step.
    fn resembles(&self, other: &Operation) -> bool {
        self.signature == other.signature && self.count.abs_diff(other.count) <= self.count / 3
    }
}

#[derive(Default)]
pub(super) struct LoopDetector {
    /// The most recent operations, oldest first.
    latest: Vec<Operation>,
    /// The number of operations that have been dropped from `latest`.
    forgotten: Moment,
    /// The end of the last step that has been handed out.
    last_cut: Moment,
    /// The operations in a step of the current loop, unless the user has lately asked for a result.
    period: Option<usize>,
    /// When the user last asked for a result.
    last_read: Option<Moment>,
}

impl LoopDetector {
    /// The number of operations so far.
    pub fn now(&self) -> Moment {
        self.forgotten + self.latest.len() as Moment
    }

    pub fn push(&mut self, operation: Operation, profile: &TuningProfile) {
        let kept = 3 * profile.loop_operations.end();
        if self.latest.len() >= 2 * kept {
            self.latest.drain(..kept);
            self.forgotten += kept as Moment;
        }
        self.latest.push(operation);
    }

    /// The moments at which steps have begun and that have not been handed out yet, if the last
    /// operation follows two equal steps and depends on them.
    pub fn cuts(&mut self, profile: &TuningProfile) -> Option<StepBy<RangeInclusive<Moment>>> {
        let last = self.latest.len().checked_sub(1)?;
        let period = profile.loop_operations.clone().take_while(|p| 2 * p <= last).find(|&p| {
            let [now, before, first] =
                [0, p, 2 * p].map(|back| self.latest[last - back].generation);
            now > before && before > first && self.repeated(p, p + 1, 0) > p
        })?;
        let since_cut = (self.now() - self.last_cut) as usize;
        let run = period + self.repeated(period, since_cut.saturating_sub(period), 0);
        let step = period as Moment;
        let first =
            if run >= since_cut { self.last_cut + step } else { self.now() - run as Moment };
        let cuts = (first..=self.now() - 1).step_by(period);
        self.last_cut = cuts.clone().last()?;
        let is_read = self.last_read.is_some_and(|read| read + step > self.last_cut);
        self.period = (!is_read).then_some(period);
        Some(cuts)
    }

    /// Notes that the user asks for a result. If the read follows a whole step of a loop that has
    /// no other reads, returns the end of the step. In a loop with reads, finishing the step would
    /// store its own variables too.
    pub fn interrupt(&mut self) -> Option<Moment> {
        self.last_read = Some(self.now());
        let period = self.period.take()?;
        let end = self.last_cut + period as Moment;
        let after = self.now().checked_sub(end)? as usize;
        let is_whole = self.repeated(period, period, after) == period;
        is_whole.then(|| self.last_cut = end).map(|()| end)
    }

    /// How many consecutive operations, up to `most`, each resemble the operation one `period`
    /// earlier. The count goes backwards, and leaves out the last `skipped` operations.
    pub fn repeated(&self, period: usize, most: usize, skipped: usize) -> usize {
        let backwards = || self.latest.iter().rev().skip(skipped);
        backwards()
            .zip(backwards().skip(period))
            .take(most)
            .take_while(|(a, b)| a.resembles(b))
            .count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Tuning;

    /// The cuts in a stream of operations, of which the capitals are algorithms.
    fn cuts(stream: &str, is_carried: bool) -> (Vec<Moment>, Option<Moment>) {
        let (mut detector, profile) = (LoopDetector::default(), Tuning::Gpu.profile());
        let (mut cuts, mut generation) = (Vec::new(), 0);
        for letter in stream.chars() {
            generation += u32::from(is_carried && letter.is_uppercase());
            detector.push(Operation { signature: letter.into(), generation, count: 1 }, profile);
            if letter.is_uppercase() {
                cuts.extend(detector.cuts(profile).into_iter().flatten());
            }
        }
        (cuts, detector.interrupt())
    }

    #[test]
    fn steps_are_cut_where_the_loop_began() {
        let stream = format!("xyz{}", "aBcDe".repeat(4));
        assert_eq!(cuts(&stream, true), (vec![3, 8, 13, 18], Some(23)));
        assert_eq!(cuts(&stream[..21], true), (vec![3, 8, 13, 18], None));
        assert_eq!(cuts(&stream, false), (vec![], None));
    }

    #[test]
    fn a_loop_takes_three_steps_that_each_go_on_from_the_last() {
        let (mut detector, profile) = (LoopDetector::default(), Tuning::Gpu.profile());
        for generation in [1, 1, 2, 1, 2, 3] {
            for signature in 0..4 {
                detector.push(Operation { signature, generation, count: 1 }, profile);
            }
            assert_eq!(detector.cuts(profile).is_some(), generation == 3);
        }
    }

    #[test]
    fn the_place_stays_when_the_start_is_forgotten() {
        let (cuts, _) = cuts(&format!("x{}", "abCdefg".repeat(5000)), true);
        assert_eq!(cuts, (0..5000).map(|step| 1 + 7 * step).collect::<Vec<_>>());
    }
}
