//! The plan of a block copy, and the rewriting of a plan's copies as kernels. Recordings use both.

use smallvec::smallvec;

use super::planner::{Plan, Step};
use crate::dtype::{Constant, DType};
use crate::error::Result;
use crate::ir::Input;
use crate::kernels::{Builder, Job, Map, Operand, Stage};
use crate::layout::Layout;
use crate::program::{Capabilities, Command, Slot, padded};
use crate::schedule::Cut;
use crate::split;
use crate::trace::Type;

impl Plan {
    /// The plan that copies an array from the first slot to the second.
    pub fn copy(ty: &Type, device: &Capabilities) -> Plan {
        let mut builder = Builder::new(device);
        let [from, to] = [builder.given_slot(ty.bytes()), builder.slot(ty.bytes())];
        builder.copy((from, 0), (to, 0), padded(ty.bytes()));
        split::long_copies(&mut builder, 0);
        let step = Step {
            commands: 0..builder.program.commands.len(),
            stores: smallvec![(ty.clone(), Cut::Updated)],
            reads: smallvec![from],
            writes: smallvec![to],
        };
        let (program, inputs) = (builder.program, vec![Input::Value(0)]);
        Plan { program, inputs, roots: smallvec![to], steps: vec![step], ..Plan::default() }
    }

    /// This plan with kernels for the block copies and clears that write more than scratch. The
    /// device can skip only kernels.
    pub fn skippable(mut self, device: &Capabilities) -> Result<Plan> {
        let mut builder = Builder::new(device);
        builder.makes_block_copies = false;
        self.program.slots.iter().for_each(|&bytes| _ = builder.given_slot(padded(bytes)));
        let mut commands = std::mem::take(&mut self.program.commands).into_iter();
        let outlives_plan = |slot: Slot| slot < self.inputs.len() || self.roots.contains(&slot);
        for step in &mut self.steps {
            let first = builder.program.commands.len();
            for command in commands.by_ref().take(step.commands.len()) {
                let (mut store, to) = match command {
                    Command::Copy { from, to, bytes } if outlives_plan(to.0) => {
                        (Stage::reading([DType::U32], vec![words(from, bytes)]), words(to, bytes))
                    }
                    Command::Clear(slot, bytes) if outlives_plan(slot) => {
                        (zeros(), words((slot, 0), bytes))
                    }
                    _ => {
                        builder.program.commands.push(command);
                        continue;
                    }
                };
                store.writes.push(to);
                split::emit(&mut builder, &Map, Job::map(store))?;
            }
            step.commands = first..builder.program.commands.len();
        }
        self.program.commands = builder.program.commands;
        Ok(self)
    }
}

fn words((slot, start): (Slot, u64), bytes: u64) -> Operand {
    let layout = Layout { offset: start as i64 / 4, ..Layout::dense(&[(bytes / 4) as usize]) };
    Operand::new(slot, DType::U32, layout)
}

fn zeros() -> Stage {
    let mut stage = Stage::default();
    let zero = stage.scalar(Constant::whole(0, DType::U32));
    stage.expr.results.push(zero);
    stage
}
