//! Scans of long rows in one pass, in which each workgroup looks back at what the earlier ones have
//! published. `shaders/scan/look_back.wgsl` has the algorithm.

use super::tiling::{Pass, Tiling, item_words};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernels::builder::Builder;
use crate::kernels::fold::Fold;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::stage::{Laned, Operand, Stage};
use crate::program::{BindingWidth, Command, Template};

/// The most workgroups that Mesa 22, which limits a thread's loops, runs at once. A workgroup may
/// have to scan the tile of each of the others.
const CONCURRENT_WORKGROUPS: u64 = 16;

impl Builder<'_> {
    /// Whether a scan has several parts, and one pass would give the same results whatever the timing.
    pub(super) fn may_look_back(&self, fold: &Fold, carries: &[Operand], tiling: &Tiling) -> bool {
        let (Fold { load, store, .. }, config) = (fold, &tiling.config);
        // Carries take the one binding that is kept for scratch. Checks may take another.
        let operands = [&load.reads, &load.tables, &store.reads, &store.tables, &store.writes];
        let bindings = operands.into_iter().map(Vec::len).sum::<usize>() + carries.len() + 2;
        fold.operator.exact
            && config.parts() > 1
            && config.team == config.threads
            && tiling.most_tiles >= CONCURRENT_WORKGROUPS
            && (carries.is_empty() || bindings <= self.device.max_bindings)
            && may_load_again(load, store)
    }

    /// Scans rows whose parts are single tiles.
    pub(super) fn launch_look_back(
        &mut self,
        fold: &Fold,
        store: &Stage,
        tiling: &Tiling,
        pass: Pass,
    ) -> Result<()> {
        let (config, tasks, words) = (&tiling.config, tiling.tasks(), item_words(&fold.operator));
        let statuses = self.scratch(DType::U32, &[(1 + 2 * words * tasks) as usize]);
        let slot = statuses.slot.expect("scratch is stored");
        self.program.commands.push(Command::Clear(slot, statuses.bytes()));
        let lane_axis = Some(config.lane_axis + 1);
        self.launch(Launch {
            template: match self.device.subgroups {
                Some(_) => Template::LookBackSubgroups,
                None => Template::LookBackRaking,
            },
            constants: [tiling.constants(pass), vec![("ITEM_WORDS", words as u32)]].concat(),
            settings: vec![
                ("tasks", tasks),
                ("rows", config.tasks),
                ("loads", config.loads),
                ("tries", self.device.profile().scan_tries),
            ],
            extents: &[&[config.parts()], &fold.shape[..]].concat(),
            outer: fold.kept + 1,
            loop_step: 1,
            loads: &[Laned(&fold.load, lane_axis)],
            injected: Injected::Operator(&fold.operator),
            store: Laned(store, lane_axis),
            buffers: &[("statuses", &statuses, BindingWidth::Atomic)],
            workgroups: tasks,
        })?;
        self.release(slot);
        Ok(())
    }
}

/// Whether a load has no effect, and gives the same items after any of the stores.
fn may_load_again(load: &Stage, store: &Stage) -> bool {
    let scattered = store.tables.iter().enumerate().filter(|(n, _)| store.scatters(*n));
    let mut written = store.writes.iter().chain(scattered.map(|(_, x)| x)).filter_map(|x| x.slot);
    let is_loaded = |slot| load.reads.iter().chain(&load.tables).any(|x| x.slot == Some(slot));
    load.checks.is_empty()
        && !(0..load.tables.len()).any(|n| load.scatters(n))
        && !written.any(is_loaded)
}
