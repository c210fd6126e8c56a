//! A user's own algorithm, between generated hooks.

use super::launch::{Laned, Launch, With};
use super::{Builder, Stage};
use crate::error::Result;
use crate::expr::Invocation;
use crate::program::Template;

impl Builder<'_> {
    pub fn raw(
        &mut self,
        loads: &[Stage],
        invocation: &Invocation,
        grid: [u32; 3],
        mut store: Stage,
    ) -> Result<()> {
        let (call, mut extents) = (store.call(invocation, &[]), store.writes[0].layout.shape());
        extents.resize(invocation.routine.raw.as_ref().expect("a raw routine").1, 1);
        self.launch(Launch {
            template: Template::Raw,
            constants: vec![],
            settings: vec![],
            extents: &extents,
            outer: extents.len(),
            loop_step: 0,
            loads: &loads.iter().map(|load| Laned(load, None)).collect::<Vec<_>>(),
            with: With::Raw(&call, grid),
            store: Laned(&store, None),
            buffers: &[],
            workgroups: 1,
        })
    }
}
