//! What the library's choice of kernels depends on in an adapter. One runner describes a card, and
//! another then plans the kernels that the card would get.

use serde_json::{Value as Json, json};
use wgarray::wgpu::{self, Features, Limits};

use crate::{list, text};

const FEATURES: Features = Features::SHADER_F16
    .union(Features::SHADER_F64)
    .union(Features::SHADER_INT64)
    .union(Features::SUBGROUP)
    .union(Features::MEMORY_DECORATION_COHERENT)
    .union(Features::EXPERIMENTAL_COOPERATIVE_MATRIX);

#[derive(Clone, Copy)]
pub struct Card {
    pub features: Features,
    /// The least and the greatest.
    pub subgroup_sizes: [u32; 2],
    storage_buffers: u32,
    workgroup_bytes: u32,
    threads: u32,
}

impl Card {
    /// A discrete GPU with every feature that the library uses.
    pub fn typical(subgroup_size: u32) -> Card {
        Card {
            features: FEATURES,
            subgroup_sizes: [subgroup_size; 2],
            storage_buffers: 16,
            workgroup_bytes: 32 << 10,
            threads: 256,
        }
    }

    pub fn describe(adapter: &wgpu::Adapter) -> Json {
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let features = adapter.features() & FEATURES;
        json!({
            "name": info.name,
            "features": Vec::from_iter(features.iter_names().map(|(name, _)| name)),
            "subgroup_sizes": [info.subgroup_min_size, info.subgroup_max_size],
            "storage_buffers": limits.max_storage_buffers_per_shader_stage,
            "workgroup_bytes": limits.max_compute_workgroup_storage_size,
            "threads": limits.max_compute_invocations_per_workgroup,
        })
    }

    pub fn from_description(card: &Json) -> Card {
        let number = |json: &Json| json.as_u64().expect("a number") as u32;
        let feature = |name| Features::from_name(text(name)).expect("a feature's name");
        let features = list(&card["features"]).iter().map(feature);
        Card {
            features: features.fold(Features::empty(), Features::union),
            subgroup_sizes: [0, 1].map(|n| number(&card["subgroup_sizes"][n])),
            storage_buffers: number(&card["storage_buffers"]),
            workgroup_bytes: number(&card["workgroup_bytes"]),
            threads: number(&card["threads"]),
        }
    }

    pub fn limits(self) -> Limits {
        Limits {
            max_buffer_size: 1 << 31,
            max_storage_buffers_per_shader_stage: self.storage_buffers,
            max_compute_workgroup_storage_size: self.workgroup_bytes,
            max_compute_invocations_per_workgroup: self.threads,
            max_compute_workgroup_size_x: self.threads,
            ..Default::default()
        }
    }
}
