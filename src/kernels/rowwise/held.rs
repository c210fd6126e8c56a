//! Rows that a team reads once, and holds in its registers for all its passes.

use std::iter::successors;

use crate::dtype::DType;
use crate::expr::{Step, Value};
use crate::kernels::algorithm::Job;
use crate::kernels::stage::{Operand, Stage};
use crate::program::{TeamShape, TuningProfile};

/// How a team holds a row.
pub(super) struct Held {
    pub team: u64,
    /// The packs that each member has room for.
    pub packs: u64,
    /// The operands that vary along a row, and that several stages read.
    reads: Vec<(DType, Operand)>,
}

impl Held {
    /// How to hold rows of so many `packs`, if they fit the registers of a team of `shape`. Teams
    /// grow by fours and then their members' room by twos, so that few pipelines serve all lengths.
    pub fn of(
        job: &Job,
        kept: usize,
        packs: u64,
        shape: TeamShape,
        profile: &TuningProfile,
    ) -> Option<Held> {
        let all: Vec<_> = job.stages().flat_map(typed_reads).collect();
        let is_second = |&(n, read): &(usize, &(DType, &Operand))| {
            all[..n].iter().filter(|&earlier| earlier == read).count() == 1
        };
        let varies = |x: &Operand| x.layout.axes[kept..].iter().any(|axis| axis.stride != 0);
        let reads: Vec<_> = (all.iter().enumerate().filter(is_second))
            .filter(|(_, (_, x))| x.slot.is_some() && varies(x))
            .map(|(_, &(dtype, x))| (dtype, x.clone()))
            .collect();

        let least = profile.rowwise_held_packs;
        let teams = successors(Some(shape.team_for(packs)), |team| Some(4 * team));
        let team = teams.take_while(|&team| team < shape.team).find(|team| packs <= team * least);
        let team = team.unwrap_or(shape.team);
        let packs = packs.div_ceil(team).next_power_of_two().max(least);
        let words = 4 * packs * reads.iter().map(|read| read.0.words() as u64).sum::<u64>();
        (1..=profile.rowwise_held_words).contains(&words).then_some(Held { team, packs, reads })
    }

    /// Returns the stage that reads the held operands, and makes them the item of the job's stages.
    pub fn take_reads(self, job: &mut Job) -> Stage {
        for stage in job.stages_mut() {
            let reads = std::mem::take(&mut stage.reads);
            for Step { dtype, value } in &mut stage.expr.steps {
                let Value::Read(n) = *value else { continue };
                let read = (*dtype, reads[n].clone());
                let field = self.reads.iter().position(|held| *held == read);
                *value = field.map_or(Value::Read(stage.reads.len()), Value::Item);
                stage.reads.extend(field.is_none().then_some(read.1));
            }
        }
        let (dtypes, reads): (Vec<_>, _) = self.reads.into_iter().unzip();
        Stage::reading(dtypes, reads)
    }
}

fn typed_reads(stage: &Stage) -> impl Iterator<Item = (DType, &Operand)> {
    stage.expr.steps.iter().filter_map(|step| match step.value {
        Value::Read(n) => Some((step.dtype, &stage.reads[n])),
        _ => None,
    })
}
