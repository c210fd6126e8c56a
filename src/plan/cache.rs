//! The plans of recent traces, so that a loop or a frame is planned once.

use std::sync::Arc;

use lru::LruCache;

use super::planner::Plan;
use crate::error::Result;
use crate::program::Capabilities;
use crate::trace::Trace;

pub(crate) struct PlanCache {
    plans: LruCache<Trace, Arc<Plan>, foldhash::fast::RandomState>,
    /// The sum of the [`weight`]s of the entries.
    weight: usize,
}

impl Default for PlanCache {
    fn default() -> PlanCache {
        PlanCache { plans: LruCache::unbounded_with_hasher(Default::default()), weight: 0 }
    }
}

impl PlanCache {
    pub fn plan(&mut self, trace: &Trace, device: &Capabilities) -> Result<Arc<Plan>> {
        if let Some(known) = self.plans.get(trace) {
            return Ok(known.clone());
        }
        let plan = Arc::new(Plan::new(trace, device)?);
        self.weight += weight(trace, &plan);
        self.plans.put(trace.clone(), plan.clone());
        while self.weight > device.profile().cached_plan_weight
            && let Some((trace, plan)) = self.plans.pop_lru()
        {
            self.weight -= weight(&trace, &plan);
        }
        Ok(plan)
    }
}

/// The host's memory for an entry, in equations.
fn weight(trace: &Trace, plan: &Plan) -> usize {
    trace.equations.len() + 8 * plan.program.commands.len()
}
