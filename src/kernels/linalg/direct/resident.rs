//! Direct methods in one launch, for matrices that stay in workgroup memory.

use super::problem::{Method, Problem, iterations};
use crate::error::Result;
use crate::kernels::algorithm::{Algorithm, Job, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::linalg::matrices::TRAITS;
use crate::kernels::stage::{Laned, Stage};
use crate::layout::{collapse, count};
use crate::program::{Capabilities, Template};

/// The workgroup memory of each thread's candidate for a pivot.
const CANDIDATE_BYTES: usize = 12;
/// The largest team, which any device has room for.
const MAX_TEAM: u64 = 64;

/// A problem whose matrix and right sides fit workgroup memory. A triangle's diagonal is always read.
pub(crate) struct Resident(Problem);

impl Resident {
    pub fn new(problem: Problem, device: &Capabilities) -> Option<Resident> {
        let resident = Resident(problem);
        let fits = (problem.rows as u64 * resident.pitch() as u64) <= resident.room(device) as u64
            && resident.iterations(resident.team(device), 0) <= device.profile().loop_iterations;
        fits.then_some(resident)
    }

    /// The rows and the columns of each result.
    pub fn result(&self) -> [usize; 2] {
        let Problem { method, rows, columns, sides, .. } = self.0;
        match method {
            Method::Cholesky => [rows, columns],
            Method::Lu | Method::ScaledLu => [rows, columns + 1],
            Method::Solve => [rows + 1, sides],
            Method::Substitute { .. } => [rows, sides],
        }
    }

    /// The elements from one row to the next. An odd pitch spreads a column over all the banks. A
    /// row has room for its number too.
    fn pitch(&self) -> usize {
        (self.0.columns + self.0.sides + 1) | 1
    }

    /// The most elements in a tile.
    fn room(&self, device: &Capabilities) -> usize {
        let bytes = device.workgroup_bytes.min(device.profile().elimination_tile_bytes[1]);
        (bytes - MAX_TEAM as usize * CANDIDATE_BYTES) / self.0.dtype.size()
    }

    fn team(&self, device: &Capabilities) -> u64 {
        let Problem { rows, columns, sides, .. } = self.0;
        let (teams, longest) = (device.profile().elimination_teams, rows.max(columns).max(sides));
        let fitting = teams.iter().find(|&&team| team >= longest as u64);
        *fitting.unwrap_or(&teams[teams.len() - 1])
    }

    /// A bound on the iterations of a thread's loops, if the hooks take `in_hooks` iterations for
    /// each element.
    fn iterations(&self, team: u64, in_hooks: u32) -> u64 {
        let Problem { method, rows, columns, sides, .. } = self.0;
        let (steps, width) = (rows.min(columns), self.pitch());
        // The rows and the columns that are left shrink as the inner products grow.
        let left = [rows - steps / 2, columns + sides - steps / 2, width];
        let factoring = match method {
            Method::Substitute { .. } => 0,
            _ => iterations(steps, left, team),
        };
        let moves = ((rows * width) as u64).div_ceil(team) * u64::from(2 + in_hooks);
        let scaled = if method.equilibrates() { (rows as u64).div_ceil(team) } else { 0 };
        factoring
            + moves
            + scaled * 2 * width as u64
            + steps as u64 * (((rows / 2 + 1) * sides) as u64 / team + 5)
    }
}

impl Algorithm for Resident {
    fn traits(&self) -> Traits {
        Traits { scratch_bindings: 0, ..TRAITS }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        self.0.work(job, device)
    }

    fn emit(&self, builder: &mut Builder<'_>, mut job: Job) -> Result<()> {
        let Problem { method, dtype, rows, columns, sides } = self.0;
        let (device, profile, stack) =
            (builder.device, builder.device.profile(), job.shape.len() - 2);
        let mut layouts: Vec<_> = job.stages_mut().flat_map(Stage::layouts).collect();
        let row = collapse(&mut layouts, 0..stack);
        let is_triangular = matches!(method, Method::Substitute { .. });
        if is_triangular {
            // The template substitutes backward, and a lower triangle in reverse is an upper one.
            layouts.into_iter().for_each(|layout| layout.flip(row));
            job.loads[0].layouts().for_each(|layout| layout.flip(row + 1));
        }

        let cost = job.stages().map(|stage| stage.expr.cost()).sum();
        let affordable = |&team: &u64| self.iterations(team, cost) <= profile.loop_iterations;
        let team = Some(self.team(device)).filter(affordable).unwrap_or(MAX_TEAM);
        // The teams of a warp then start in different banks.
        let area = rows.next_multiple_of(team as usize) * self.pitch();
        let (room, least) = (self.room(device), profile.elimination_tile_bytes[0] / dtype.size());
        let teams = Some(profile.elimination_threads / team);
        let teams = teams.filter(|&teams| teams > 1 && teams as usize * area <= room).unwrap_or(1);
        let needed = (teams as usize - 1) * area + rows * self.pitch();
        let tile = needed.max(least).next_power_of_two().min(room);
        let extents = job.store.writes[0].layout.shape();
        let (matrices, [stored_rows, stored_columns]) = (count(&extents[..row]), self.result());
        let settings = [
            ("rows", rows),
            ("columns", columns),
            ("first", 0),
            ("end", rows.min(columns)),
            ("reach", columns + sides),
            ("origins", columns + sides),
            ("pitch", self.pitch()),
            ("area", area),
            ("stored_rows", stored_rows),
            ("stored_columns", stored_columns),
        ];
        let settings = settings.into_iter().map(|(name, value)| (name, value as u64));
        builder.launch(Launch {
            template: match method {
                Method::Cholesky => Template::Cholesky,
                Method::Lu | Method::ScaledLu | Method::Solve => Template::Lu,
                Method::Substitute { .. } => Template::Triangular,
            },
            constants: vec![
                ("THREADS", (teams * team) as u32),
                ("TEAM", team as u32),
                ("TILE", tile as u32),
                ("ROW", row as u32),
                ("FACTORS", (!is_triangular).into()),
                ("SOLVES", (sides > 0).into()),
                ("EQUILIBRATES", method.equilibrates().into()),
            ],
            settings: settings.chain([("matrices", matrices)]).collect(),
            extents: &extents,
            outer: row,
            loop_step: 0,
            loads: &job.loads.iter().map(|load| Laned(load, None)).collect::<Vec<_>>(),
            injected: Injected::None,
            store: Laned(&job.store, None),
            buffers: &[],
            workgroups: matrices.div_ceil(teams),
        })
    }
}
