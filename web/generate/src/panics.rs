//! Makes each panic a bare trap. The module has no panic hook, so it would trap in the end and
//! nobody would see the message. Stable Rust cannot leave the messages out itself.

use std::collections::HashSet;

use walrus::ir::{self, Instr, InstrSeq, VisitorMut};
use walrus::{ConstExpr, DataKind, FunctionId, Module};

/// Functions of `core` that always panic. Their plain wrappers are found from these.
const PANICS: [&str; 4] =
    ["::panic_fmt", "::assert_failed_inner", "::slice_index_fail", "::slice_error_fail"];

pub fn strip(module: &mut Module) {
    let is_panic =
        |name: &str| name.starts_with("core") && PANICS.iter().any(|&p| name.ends_with(p));
    let panics = module.funcs.iter().filter(|f| f.name.as_deref().is_some_and(is_panic));
    let mut traps = Traps(panics.map(|function| function.id()).collect());
    let mut known = 0;
    while known < traps.0.len() {
        known = traps.0.len();
        for (id, function) in module.funcs.iter_local_mut() {
            let entry = function.entry_block();
            ir::dfs_pre_order_mut(&mut traps, function, entry);
            if let [(Instr::Unreachable(_), _)] = function.block(entry)[..] {
                traps.0.insert(id);
            }
        }
    }
    for id in module.data.iter().map(|data| data.id()).collect::<Vec<_>>() {
        let data = module.data.get_mut(id);
        if let DataKind::Active { offset: ConstExpr::Value(ir::Value::I32(base)), .. } = data.kind {
            blank_locations(&mut data.value, base as usize);
        }
    }
}

/// The functions known to trap.
struct Traps(HashSet<FunctionId>);

impl VisitorMut for Traps {
    /// Replaces a panic, and the straight run of code that prepares its message.
    fn start_instr_seq_mut(&mut self, code: &mut InstrSeq) {
        let panics =
            |instr: &Instr| matches!(instr, Instr::Call(call) if self.0.contains(&call.func));
        if let Some(at) = code.iter().position(|(instr, _)| panics(instr)) {
            let kept = code[..at].iter().rposition(|(instr, _)| !is_plain(instr));
            code.truncate(kept.map_or(0, |last| last + 1));
            code.push((ir::Unreachable {}.into(), Default::default()));
        }
    }
}

/// Whether an instruction neither branches nor calls.
fn is_plain(instr: &Instr) -> bool {
    use Instr::*;
    matches!(
        instr,
        Const(_) | LocalGet(_) | LocalSet(_) | LocalTee(_) | GlobalGet(_) | GlobalSet(_)
    ) || matches!(instr, Load(_) | Store(_) | Unop(_) | Binop(_) | Select(_))
}

/// Zeroes each `core::panic::Location` and its path. One is four words: the address and length
/// of a path that a NUL follows, a line and a column.
fn blank_locations(data: &mut [u8], base: usize) {
    let word = |at: usize| u32::from_le_bytes(data[at..at + 4].try_into().unwrap()) as usize;
    let location = |at: usize| {
        let start = word(at).checked_sub(base)?;
        let path = start..start + word(at + 4);
        data.get(start..=path.end)?.ends_with(b".rs\0").then_some([at..at + 16, path])
    };
    let places = (0..data.len().saturating_sub(15)).step_by(4);
    for range in places.filter_map(location).flatten().collect::<Vec<_>>() {
        data[range].fill(0);
    }
}
