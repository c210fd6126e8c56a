//! Everything that is measured, section by section.

mod algebra;
mod custom;
mod dtypes;
mod elimination;
mod filters;
mod frames;
mod gradients;
mod images;
mod large;
mod layers;
mod loops;
mod models;
mod primitives;
mod qr;
mod selection;
mod signal;
mod small;
mod sparse;
mod spectral;
mod startup;
mod statistics;
mod tasks;
mod transfers;

pub use elimination::{CHOLESKY, LU};
pub use gradients::GRAD_STEPS;
pub use images::MEDIAN_FILTER;
pub use layers::LAYER;
pub use loops::{CG_SPARSE, CG_STENCIL};
pub use models::{GPT2, ONE_ROW, RESNET};
pub use small::SMALL_SOLVES;
pub use startup::FIRST_SUM;
pub use tasks::{INTEGER_SCAN, KEYS, square};
pub use transfers::SMALL_STEPS;

use crate::rig::Rig;
use crate::row::Entry;

pub const PROGRAMS: &str = "Whole programs";
pub const CHAINS: &str = "Whole programs: chains and loops";
pub const COLD_STARTS: &str = "From process start, with cold caches";
pub const GRADIENTS: &str = "Gradients";
pub const MODELS: &str = "Thin products and published models";
pub const SPECTRA: &str = "Eigenvalues and singular values";

type Entries = fn(&Rig) -> Vec<Entry<'_>>;

pub const SECTIONS: &[(&str, Entries)] = &[
    ("Kernels", tasks::kernels),
    ("Odd sizes and offset views", tasks::unaligned),
    ("Other shapes", tasks::shapes),
    (PROGRAMS, tasks::programs),
    (CHAINS, tasks::chains),
    (GRADIENTS, gradients::entries),
    ("Transfers and small work", transfers::entries),
    (COLD_STARTS, startup::entries),
    ("Primitives", primitives::entries),
    ("Statistics", statistics::entries),
    ("Selection", selection::entries),
    ("Matrix products", algebra::products),
    (MODELS, models::entries),
    ("Triangular factors and solutions", elimination::entries),
    ("QR", qr::entries),
    (SPECTRA, spectral::entries),
    ("Small matrices", small::entries),
    ("Sparse matrices", sparse::entries),
    ("Loops on the device", loops::entries),
    ("Fourier transforms", algebra::transforms),
    ("Signals", signal::entries),
    ("Convolution layers and pooling", layers::entries),
    ("Filters", filters::entries),
    ("Image filters", images::entries),
    ("Custom kernels", custom::entries),
    ("The host's part of a frame", frames::entries),
    ("Large arrays", large::entries),
    ("Dtypes and accuracy", dtypes::entries),
];
