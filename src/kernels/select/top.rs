//! The first few items of a stable sort. A long row is cut into parts, and a further launch chooses
//! among the first items of each.

use super::cost::looping_cost;
use crate::error::Result;
use crate::kernels::algorithm::{Algorithm, Job, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::sort::{Sort, keyed, past_key};
use crate::kernels::stage::{Laned, Operand, Stage, into_rows, with_parts};
use crate::layout::{Layout, Shape, count};
use crate::program::{Capabilities, Template};

/// The lengths of list that the template has.
const LISTS: [usize; 4] = [1, 8, 16, Top::MOST];

/// Stores the first items of each row in this order: as many as a row of the store stage has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Top(pub Sort);

impl Top {
    /// The most items to store of each row.
    pub const MOST: usize = 32;
}

impl Algorithm for Top {
    fn traits(&self) -> Traits {
        Traits { scratch_bindings: 1, ..self.0.traits() }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        // A row in the opposite order has each item inserted, and so loaded twice.
        let k = job.store.writes[0].layout.axes[self.0.axis].size;
        2 * job.work(device, (2 * k * self.0.key.words()) as u64)
    }

    fn emit(&self, builder: &mut Builder<'_>, mut job: Job) -> Result<()> {
        let (mut load, mut store) = (job.loads.remove(0), job.store);
        let mut shape = into_rows(&mut load, &mut store, self.0.axis);
        let (last, dtypes) = (shape.len() - 1, Vec::from_iter(load.expr.result_dtypes()));
        let k = std::mem::replace(&mut shape[last], job.shape[self.0.axis]);
        let mut read: Vec<Operand> = Vec::new();
        loop {
            let cut = Parts::new(builder, &shape, &load, read.is_empty());
            let mut best = shape.clone();
            best[last] = cut.parts as usize * k;
            let (scratch, mut target) = match cut.parts {
                1 => (Vec::new(), std::mem::take(&mut store)),
                _ => {
                    let scratch = builder.fields(&dtypes, &Layout::dense(&best));
                    (scratch.clone(), Stage::writing(dtypes.clone(), scratch))
                }
            };
            let extents = with_parts(&mut load, &mut target, &shape, cut.parts);
            if cut.parts > 1 {
                for layout in target.layouts() {
                    (layout.axes[0].stride, layout.axes[last + 1].size) = (k as i64, k);
                }
            }
            self.launch(builder, cut, k, [keyed(load, self.0), past_key(target)], &extents)?;
            builder.release_all(&read);
            if scratch.is_empty() {
                return Ok(());
            }
            (load, shape, read) = (Stage::reading(dtypes.clone(), scratch.clone()), best, scratch);
        }
    }
}

impl Top {
    fn launch(
        &self,
        builder: &mut Builder<'_>,
        Parts { team, parts, loads }: Parts,
        k: usize,
        [load, store]: [Stage; 2],
        extents: &[usize],
    ) -> Result<()> {
        let (last, threads) = (extents.len() - 1, builder.device.profile().top.threads);
        let held = LISTS.into_iter().find(|&held| held >= k).expect("`lower` asks for no more");
        let tasks = count(&extents[..last]);
        builder.launch(Launch {
            template: Template::Top,
            constants: vec![
                ("THREADS", threads as u32),
                ("ALONE", (team == 1).into()),
                ("HELD", held as u32),
                ("LAST", last as u32),
                ("WIDE", (self.0.bits > 32).into()),
            ],
            settings: vec![
                ("tasks", tasks),
                ("count", k as u64),
                ("part_loads", loads / parts),
                ("longer_parts", loads % parts),
            ],
            extents,
            outer: last,
            loop_step: 0,
            loads: &[Laned(&load, Some(last)), Laned(&load, None)],
            injected: Injected::None,
            store: Laned(&store, None),
            buffers: &[],
            workgroups: tasks.div_ceil(threads / team),
        })
    }
}

/// How the rows of one launch are spread over threads.
#[derive(Clone, Copy)]
struct Parts {
    /// The threads that share a part: one, or a whole workgroup.
    team: u64,
    parts: u64,
    /// The loads of a whole row.
    loads: u64,
}

impl Parts {
    /// Only the long rows of a `first` launch are cut into parts for the sake of parallelism.
    fn new(builder: &Builder<'_>, shape: &Shape, load: &Stage, first: bool) -> Parts {
        let (profile, last) = (builder.device.profile(), shape.len() - 1);
        let (rows, loads, top) =
            (count(&shape[..last]), (shape[last] as u64).div_ceil(4), profile.top);
        let is_long = loads >= profile.top_team_loads;
        let team = if is_long { top.team } else { 1 };
        let wanted =
            if first && is_long { (top.workgroups * top.threads / team).div_ceil(rows) } else { 1 };
        // Each item may take an iteration of the loop that inserts, and a second load.
        let budget = builder.loop_budget(2 * looping_cost(&load.expr, profile) + 2);
        let each = loads.div_ceil(wanted * team).clamp(top.loads[0], top.loads[1]).min(budget);
        // Even the shortest part, of half this length and with a short last pack, fills a list.
        let part = (team * each).max(Top::MOST as u64 / 2 + 2);
        Parts { team, parts: loads.div_ceil(part), loads }
    }
}
