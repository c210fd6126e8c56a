//! Generates the loads and stores of one operand, by its access class.

use super::{emit, hook_name, list, operand_name, param};
use crate::program::{Access, Class, Granule, Key, Parameter, Side};

pub(super) fn declare_buffers(out: &mut String, key: &Key) {
    for (n, binding) in key.bindings.iter().enumerate() {
        let mode = if binding.writable { "read_write" } else { "read" };
        let granule = match binding.granule {
            Granule::Vector => "vec4u",
            Granule::Word => "u32",
            Granule::Atomic => "atomic<u32>",
        };
        let slot = n + 1;
        emit!(out, "@group(0) @binding({slot}) var<storage, {mode}> buffer{n}: array<{granule}>;");
    }
}

/// Defines how many elements of the pack at an index lie within its axis.
pub(super) fn define_lanes(out: &mut String, key: &Key, side: Side) {
    let lanes = match key.hook(side).lane_axis {
        Some(axis) => format!("min({} - at[{axis}], 4u)", param(key, Parameter::Extent(axis))),
        None => "1u".into(),
    };
    emit!(out, "\nfn {}_lanes(at: Index) -> u32 {{\n    return {lanes};\n}}", hook_name(side));
}

/// The expression for the bits of the element at `position`.
pub(super) fn element(key: &Key, access: Access, position: &str) -> String {
    let Some(n) = access.binding else { return position.into() };
    let word = |index: &str| match key.bindings[n].granule {
        Granule::Vector => format!("buffer{n}[{index} / 4u][{index} % 4u]"),
        Granule::Word => format!("buffer{n}[{index}]"),
        Granule::Atomic => format!("atomicLoad(&buffer{n}[{index}])"),
    };
    match access.element_bytes {
        1 => format!("byte_from_word({}, {position})", word(&format!("{position} / 4u"))),
        _ => word(position),
    }
}

/// Declares the nth read of a hook as the bits of its four elements.
pub(super) fn read(out: &mut String, key: &Key, side: Side, n: usize) {
    let (access, name) = (key.hook(side).reads[n], operand_name(side, n));
    let at = declare_position(out, key, side, n, access);
    let granule = |position: &str| granule(access, position);
    let bits = match access.class {
        Class::Aligned if access.element_bytes == 1 => format!("unpack_bytes({})", granule(&at)),
        Class::Aligned => granule(&at),
        Class::Shifted => {
            format!("shifted({}, {}, {at})", granule(&at), granule(&format!("({at} + lanes - 1u)")))
        }
        Class::Splat => format!("vec4u({})", element(key, access, &at)),
        Class::Strided if access.binding.is_none() => at,
        Class::Strided => {
            format!("vec4u({})", list((0..4).map(|k| element(key, access, &format!("{at}[{k}]")))))
        }
    };
    emit!(out, "    let {name} = {bits};");
}

/// Stores `bits` through the nth write of the store hook.
pub(super) fn write(out: &mut String, key: &Key, n: usize, bits: &str) {
    let (access, n) = (key.store.writes[n], key.store.reads.len() + n);
    let (name, buffer) = (operand_name(Side::Store, n), buffer(access));
    emit!(out, "    let {name} = {bits};");
    let at = declare_position(out, key, Side::Store, n, access);
    let store_one = |position: &str, bits: &str| match access.element_bytes {
        1 => {
            // Other threads own the other bytes of this word.
            let word = format!("&{buffer}[{position} / 4u]");
            let clear = format!("atomicAnd({word}, ~byte_in_word(0xffu, {position}));");
            format!("{clear} atomicOr({word}, byte_in_word({bits}, {position}));")
        }
        _ => format!("{buffer}[{position}] = {bits};"),
    };
    match access.class {
        Class::Aligned if access.element_bytes == 1 => {
            emit!(out, "    {} = pack_bytes({name});", granule(access, &at));
        }
        Class::Aligned => emit!(out, "    {} = {name};", granule(access, &at)),
        Class::Splat => emit!(out, "    {}", store_one(&at, &format!("{name}[0]"))),
        Class::Shifted | Class::Strided => {
            for k in 0..4 {
                let store = store_one(&format!("{at}[{k}]"), &format!("{name}[{k}]"));
                emit!(out, "    if lanes > {k}u {{ {store} }}");
            }
        }
    }
}

fn buffer(access: Access) -> String {
    format!("buffer{}", access.binding.expect("only a buffer has granules or takes writes"))
}

/// The granule that holds the element at `position`, where a granule holds one pack.
fn granule(access: Access, position: &str) -> String {
    format!("{}[{position} / 4u]", buffer(access))
}

/// Declares where an operand's pack lies, and returns the name: the first position, or for a
/// strided pack all four. Arithmetic wraps, which gives negative strides their meaning.
fn declare_position(out: &mut String, key: &Key, side: Side, n: usize, access: Access) -> String {
    let hook = key.hook(side);
    let stride = |axis| param(key, Parameter::Stride(side, n, axis));
    let mut position = param(key, Parameter::Offset(side, n));
    for axis in 0..hook.rank {
        position += &match access.class {
            _ if hook.lane_axis != Some(axis) => format!(" + at[{axis}] * {}", stride(axis)),
            Class::Aligned | Class::Shifted => format!(" + at[{axis}]"),
            Class::Splat => continue,
            Class::Strided => {
                // A lane past the end of the axis repeats the last one, to stay in the buffer.
                let in_buffer = access.binding.is_some();
                let lanes = if in_buffer { "min(LANES, vec4u(lanes - 1u))" } else { "LANES" };
                format!(" + (at[{axis}] + {lanes}) * {}", stride(axis))
            }
        };
    }
    let name = format!("{}_at", operand_name(side, n));
    emit!(out, "    let {name} = {position};");
    name
}
