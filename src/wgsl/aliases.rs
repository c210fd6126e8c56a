//! Finds mixed spellings of an array type: a naga module in, the function at fault out. The unit
//! tests and the conformance runner call this on the shaders that they translate.
//!
//! naga accepts an array and its alias as one type, but writes them as two in SPIR-V and in MSL.
//! A value that passes from one spelling to the other thus makes the translation invalid.

use naga::valid::ModuleInfo;
use naga::{Expression, Module, Statement, TypeInner};

/// The name of a function that mixes two spellings of an array type, if there is one.
pub(crate) fn mixing_function<'a>(module: &'a Module, info: &ModuleInfo) -> Option<&'a str> {
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    let entries = entries.map(|(n, entry)| (&entry.function, info.get_entry_point(n)));
    let (function, _) = helpers.chain(entries).find(|&(function, types)| {
        // Each value that goes somewhere, and the type of that place.
        let mut moves = Vec::new();
        for (_, expression) in function.expressions.iter() {
            let Expression::Compose { ty, components } = expression else { continue };
            let parts = components.iter().copied();
            match &module.types[*ty].inner {
                TypeInner::Array { base, .. } => moves.extend(parts.map(|part| (part, *base))),
                TypeInner::Struct { members, .. } => {
                    moves.extend(parts.zip(members.iter().map(|member| member.ty)));
                }
                _ => {}
            }
        }
        moves.extend(function.local_variables.iter().filter_map(|(_, v)| Some((v.init?, v.ty))));
        let mut statements: Vec<_> = function.body.iter().collect();
        while let Some(statement) = statements.pop() {
            match statement {
                Statement::Block(block) => statements.extend(block),
                Statement::If { accept: a, reject: b, .. }
                | Statement::Loop { body: a, continuing: b, .. } => {
                    statements.extend(a.iter().chain(b));
                }
                Statement::Switch { cases, .. } => {
                    statements.extend(cases.iter().flat_map(|case| &case.body));
                }
                Statement::Call { function, arguments, .. } => {
                    let wanted = module.functions[*function].arguments.iter().map(|a| a.ty);
                    moves.extend(arguments.iter().copied().zip(wanted));
                }
                Statement::Return { value } => {
                    moves.extend(value.zip(function.result.as_ref().map(|result| result.ty)));
                }
                Statement::Store { pointer, value } => {
                    let pointer = types[*pointer].ty.inner_with(&module.types);
                    if let TypeInner::Pointer { base, .. } = pointer {
                        moves.push((*value, *base));
                    }
                }
                _ => {}
            }
        }
        moves.into_iter().any(|(value, ty)| {
            let is_array = matches!(module.types[ty].inner, TypeInner::Array { .. });
            is_array && types[value].ty.handle().is_some_and(|own| own != ty)
        })
    })?;
    Some(function.name.as_deref().unwrap_or_default())
}

#[test]
fn an_alias_is_told_from_its_array() {
    let mixes = |code: &str| {
        let source = format!("alias A = array<u32, 1>; fn take(a: A) {{}} {code}");
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
        mixing_function(&module, &validator.validate(&module).unwrap()).is_some()
    };
    assert!(!mixes("fn f(n: u32) -> A { var a = A(n); a = A(); take(a); return a; }"));
    assert!(mixes("fn f(n: u32) { if n == 0u { take(array(n)); } }"));
    assert!(mixes("fn f(n: u32) -> A { return array(n); }"));
    assert!(mixes("fn f(n: u32) { var a = A(); a = array(n); }"));
    assert!(mixes("fn f(n: u32) { let b = array<A, 1>(array(n)); }"));
}
