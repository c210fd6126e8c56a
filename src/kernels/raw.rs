//! A user's own algorithm, between generated hooks: a job in, one launch out.

use std::sync::Arc;

use super::algorithm::{Algorithm, Job, Pattern, Traits};
use super::builder::Builder;
use super::launch::{Injected, Launch};
use super::stage::Laned;
use crate::error::Result;
use crate::expr::Invocation;
use crate::program::Template;

/// A user's kernel, in a grid of so many workgroups. Each input has a shape of its own.
pub(crate) struct Raw(pub Arc<Invocation>, pub [u32; 3]);

impl Algorithm for Raw {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Unknown, has_hook_per_input: true, scratch_bindings: 0 }
    }

    fn emit(&self, builder: &mut Builder<'_>, Job { loads, mut store, .. }: Job) -> Result<()> {
        let Raw(invocation, grid) = self;
        let (call, mut extents) = (store.call(invocation, &[]), store.writes[0].layout.shape());
        extents.resize(invocation.routine.raw.as_ref().expect("a raw routine").1, 1);
        builder.launch(Launch {
            template: Template::Raw,
            constants: vec![],
            settings: vec![],
            extents: &extents,
            outer: extents.len(),
            loop_step: 0,
            loads: &loads.iter().map(|load| Laned(load, None)).collect::<Vec<_>>(),
            injected: Injected::Raw(&call, *grid),
            store: Laned(&store, None),
            buffers: &[],
            workgroups: 1,
        })
    }
}
