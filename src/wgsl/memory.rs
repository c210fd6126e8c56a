//! Generates memory accesses: an operand's access class in, its loads and stores out. Hooks and
//! routines reach buffers only through this file.
//!
//! Elements move as bits: a `u32` for up to four bytes, a `vec2u` for eight and a `vec4u` for 16.

use super::call::decode;
use super::emit::{emit, list};
use super::names::{buffer_name, hook_name, operand_name, param};
use crate::dtype::DType;
use crate::program::{Access, Binding, BindingWidth, Class, Key, Parameter, Side};

/// Declares the key's bindings, and after them the buffer that checks report to, if there are any.
pub(super) fn declare_buffers(out: &mut String, key: &Key) {
    let error_flags =
        Binding { width: BindingWidth::Atomic, writable: true, name: Some("error_flags") };
    let all = key.bindings.iter().chain(key.has_checks().then_some(&error_flags));
    for (n, binding) in all.enumerate() {
        let mode = if binding.writable { "read_write" } else { "read" };
        let ty = match binding.width {
            BindingWidth::Atomic => "atomic<u32>",
            plain => bits_type(plain.bytes()),
        };
        let (slot, name) = (n + 1, buffer_name(binding, n));
        let is_exchanged = binding.name.is_some() && key.template.exchanges_through_buffers();
        let coherent = if is_exchanged && key.dialect.coherent { "@coherent " } else { "" };
        emit!(
            out,
            "@group(0) @binding({slot}) {coherent}var<storage, {mode}> {name}: array<{ty}>;"
        );
    }
}

/// The type that holds the bits of one element.
pub(super) fn bits_type(bytes: usize) -> &'static str {
    match bytes {
        16 => "vec4u",
        8 => "vec2u",
        _ => "u32",
    }
}

/// The type that holds the bits of four elements.
fn pack_type(element_bytes: usize) -> String {
    match element_bytes {
        ..=4 => "vec4u".into(),
        _ => format!("array<{}, 4>", bits_type(element_bytes)),
    }
}

/// The bits of an element of `bytes`, from each of its words.
pub(super) fn from_words(bytes: usize, word: impl Fn(usize) -> String) -> String {
    match bytes {
        ..=4 => word(0),
        _ => format!("{}({})", bits_type(bytes), list((0..bytes / 4).map(word))),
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
fn element(key: &Key, access: Access, position: &str) -> String {
    let Some(n) = access.binding else { return position.into() };
    let (width, bytes) = (key.bindings[n].width, access.element_bytes);
    let word = |index: &str| match (width, width.bytes() / 4) {
        (BindingWidth::Atomic, _) => format!("atomicLoad(&buffer{n}[{index}])"),
        (_, 1) => format!("buffer{n}[{index}]"),
        (_, words) => format!("buffer{n}[{index} / {words}u][{index} % {words}u]"),
    };
    match bytes {
        ..4 => {
            let word = word(&format!("{position} / {}u", 4 / bytes));
            format!("part_from_word({word}, {position}, {}u)", 8 * bytes)
        }
        4 => word(position),
        _ if bytes == width.bytes() => format!("buffer{n}[{position}]"),
        _ => from_words(bytes, |k| word(&format!("({position} * {}u + {k}u)", bytes / 4))),
    }
}

/// The expression for an element of a hook's nth table. A position past the end of the table reads
/// its last element.
pub(super) fn gather(key: &Key, side: Side, n: usize, dtype: DType, position: &str) -> String {
    let (table, end) = (key.hook(side).tables[n], param(key, Parameter::TableEnd(side, n)));
    decode(dtype, &element(key, table, &format!("min({position}, {end})")))
}

/// Declares the nth read of a hook as the bits of its four elements.
pub(super) fn read(out: &mut String, key: &Key, side: Side, n: usize) {
    let (access, name) = (key.hook(side).reads[n], operand_name(side, n));
    let (at, pack) = (declare_position(out, key, side, n, access), pack_type(access.element_bytes));
    let aligned = |position: &str| {
        let first = binding_element(access, position, 0);
        match access.element_bytes {
            4 => first,
            8 => format!("unpack_64({first}, {})", binding_element(access, position, 1)),
            bytes => format!("unpack_{}({first})", 8 * bytes),
        }
    };
    let bits = match access.class {
        // In this form a compiler sees that the positions differ only in their last two bits.
        Class::Aligned if access.binding.is_none() => format!("vec4u(({at} >> 2u) << 2u) | LANES"),
        Class::Aligned => aligned(&at),
        Class::Reversed { is_aligned: true } => {
            let reverse =
                if access.element_bytes == 8 { "reversed_pack_64" } else { "reversed_pack" };
            format!("{reverse}({})", aligned(&format!("({at} - 3u)")))
        }
        Class::Shifted | Class::Reversed { .. } => {
            let (run, sign) = if access.class == Class::Shifted {
                ("shifted", '+')
            } else {
                ("shifted_back", '-')
            };
            let lane = |k: &str| format!("({at} {sign} {k})");
            let last = lane("(lanes - 1u)");
            if access.element_bytes == 8 {
                let positions = [&at, &lane("min(lanes - 1u, 2u)"), &last];
                let vectors = positions.map(|position| binding_element(access, position, 0));
                format!("{run}_64({}, {at})", vectors.join(", "))
            } else {
                format!("{run}({}, {}, {at})", aligned(&at), aligned(&last))
            }
        }
        Class::Splat => {
            emit!(out, "    let {name}_one = {};", element(key, access, &at));
            format!("{pack}({})", list((0..4).map(|_| format!("{name}_one"))))
        }
        Class::Member { first, place } => {
            let (vector, words) = (operand_name(side, first) + "_vector", access.element_bytes / 4);
            if first == n {
                emit!(out, "    let {vector} = {};", binding_element(access, &at, 0));
            }
            let one = format!("{vector}.{}", &"xyzw"[place * words..][..words]);
            format!("{pack}({})", list(vec![one; 4]))
        }
        Class::Strided if access.binding.is_none() => at,
        Class::Strided => {
            format!("{pack}({})", list((0..4).map(|k| element(key, access, &format!("{at}[{k}]")))))
        }
    };
    emit!(out, "    let {name} = {bits};");
}

/// Stores the bits of each lane through the nth write of the store hook.
pub(super) fn write(out: &mut String, key: &Key, n: usize, lanes: &[String]) {
    let (access, n) = (key.store.writes[n], key.store.reads.len() + n);
    if access.binding.is_none() {
        return;
    }
    let name = operand_name(Side::Store, n);
    match lanes {
        [only] => emit!(out, "    let {name} = {only};"),
        _ => emit!(
            out,
            "    let {name} = {}({});",
            pack_type(access.element_bytes),
            lanes.join(", ")
        ),
    }
    let at = declare_position(out, key, Side::Store, n, access);
    let target = |k| binding_element(access, &at, k);
    match (access.class, access.element_bytes) {
        (Class::Aligned, 4) => emit!(out, "    {} = {name};", target(0)),
        (Class::Aligned, 8) => {
            emit!(out, "    {} = vec4u({name}[0], {name}[1]);", target(0));
            emit!(out, "    {} = vec4u({name}[2], {name}[3]);", target(1));
        }
        (Class::Aligned, bytes) => emit!(out, "    {} = pack_{}({name});", target(0), 8 * bytes),
        // The last of a vector's members stores them all.
        (Class::Member { first, .. }, _) => {
            let member = |(write, k): (&Access, usize)| match write.class {
                Class::Member { first: own, place } if own == first => Some((place, k)),
                _ => None,
            };
            let numbered = key.store.writes.iter().zip(key.store.reads.len()..);
            let mut members = Vec::from_iter(numbered.filter_map(member));
            if members.iter().all(|&(_, k)| k <= n) {
                members.sort_unstable();
                let names = members.iter().map(|&(_, k)| operand_name(Side::Store, k));
                emit!(out, "    {} = vec4u({});", target(0), list(names));
            }
        }
        (Class::Splat, _) => {
            let bits = if lanes.len() == 1 { name } else { format!("{name}[0]") };
            emit!(out, "    {}", store_element(key, access, &at, &bits));
        }
        (Class::Shifted | Class::Reversed { .. } | Class::Strided, _) => {
            for k in 0..4 {
                let store =
                    store_element(key, access, &format!("{at}[{k}]"), &format!("{name}[{k}]"));
                emit!(out, "    if lanes > {k}u {{ {store} }}");
            }
        }
    }
}

/// The statements that store the bits of one element at `position`.
pub(super) fn store_element(key: &Key, access: Access, position: &str, bits: &str) -> String {
    let (n, bytes) = (binding(access), access.element_bytes);
    match bytes {
        ..4 => {
            // Other threads own the rest of this word.
            let word = format!("&buffer{n}[{position} / {}u]", 4 / bytes);
            let placed = |bits: &str| format!("part_in_word({bits}, {position}, {}u)", 8 * bytes);
            format!("atomicAnd({word}, ~{}); atomicOr({word}, {});", placed("~0u"), placed(bits))
        }
        _ if bytes == key.bindings[n].width.bytes() => format!("buffer{n}[{position}] = {bits};"),
        _ => {
            let word = |k| format!("buffer{n}[{position} * {}u + {k}u] = {bits}[{k}];", bytes / 4);
            (0..bytes / 4).map(word).collect::<Vec<_>>().join(" ")
        }
    }
}

fn binding(access: Access) -> usize {
    access.binding.expect("only a buffer has aligned packs or takes writes")
}

/// The aligned pack around `position` fills one or two elements of its binding's array. This is the
/// expression for the kth of them.
fn binding_element(access: Access, position: &str, k: usize) -> String {
    match access.element_bytes {
        8 => format!("buffer{}[{position} / 2u + {k}u]", binding(access)),
        _ => format!("buffer{}[{position} / 4u]", binding(access)),
    }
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
            Class::Reversed { .. } => format!(" - at[{axis}]"),
            Class::Splat | Class::Member { .. } => continue,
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
