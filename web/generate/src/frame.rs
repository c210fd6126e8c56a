//! Gives the frame pointer the same number in most functions, so that their code repeats more.

use walrus::ir::{self, Instr, VisitorMut};
use walrus::{LocalId, Module};

/// Locals are numbered after the parameters, so the pointer trades places with the second of those.
/// The first is left alone, as it is usually the address of the result.
pub fn pin(module: &mut Module) {
    use Instr::{Binop, Const, GlobalGet, LocalTee};
    for (_, function) in module.funcs.iter_local_mut() {
        let entry = function.entry_block();
        // Being set first of all, the pointer cannot rely on starting as zero.
        let start: Vec<_> = function.block(entry).iter().take(4).map(|(instr, _)| instr).collect();
        let [GlobalGet(_), Const(_), Binop(_), LocalTee(tee)] = start[..] else { continue };
        let (pointer, Some(&parameter)) = (tee.local, function.args.get(1)) else { continue };
        let ty = |local| module.locals.get(local).ty();
        if function.args.contains(&pointer) || ty(parameter) != ty(pointer) {
            continue;
        }
        ir::dfs_pre_order_mut(&mut Swap(pointer, parameter), function, entry);
        let mut body = function.builder_mut().func_body();
        body.local_get_at(0, parameter).local_set_at(1, pointer);
    }
}

struct Swap(LocalId, LocalId);

impl VisitorMut for Swap {
    fn visit_instr_mut(&mut self, instr: &mut Instr, _: &mut ir::InstrLocId) {
        if let Instr::LocalGet(ir::LocalGet { local })
        | Instr::LocalSet(ir::LocalSet { local })
        | Instr::LocalTee(ir::LocalTee { local }) = instr
        {
            if *local == self.0 {
                *local = self.1;
            } else if *local == self.1 {
                *local = self.0;
            }
        }
    }
}
