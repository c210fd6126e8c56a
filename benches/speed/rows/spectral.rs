//! Eigenvalues and singular values, with their vectors, against numr.

use super::tasks::plain;
use crate::common::task::Work::{Eigh, Svd};
use crate::rig::Rig;
use crate::row::Entry;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    // At the usual size these are 256 and 2,000. numr's one thread could not take more.
    let (n, stack) = (rig.modest_side() / 16, rig.modest_side() * 125 / 256);
    vec![
        plain(rig, "eigh", Eigh, &[1, n, n]),
        plain(rig, "svd", Svd, &[n, n]),
        plain(rig, "eigh, many 16×16", Eigh, &[stack, 16, 16]),
    ]
}
