//! Names the types of cooperative matrices: a key in, and the text that [`source`](super::source)
//! puts between a shader's directives and its code out.
//!
//! A matrix's size is part of its type's name, so a template cannot take the size from a constant.

use crate::program::Key;

/// The extension and the types of a kernel that has cooperative matrices, and nothing for any other.
pub(super) fn prelude(key: &Key) -> String {
    let side = key.constants.iter().find(|constant| constant.0 == "MATRIX_SIDE");
    side.map_or(String::new(), |(_, side)| {
        format!(
            "enable wgpu_cooperative_matrix;\n\
             alias LeftMatrix = coop_mat{side}x{side}<f16, A>;\n\
             alias RightMatrix = coop_mat{side}x{side}<f16, B>;\n\
             alias SumMatrix = coop_mat{side}x{side}<f32, C>;\n"
        )
    })
}
