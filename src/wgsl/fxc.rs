//! Finds a construct that FXC refuses: a computed index into an array inside a struct in registers.
//! The unit tests and the conformance runner call this on the shaders that they translate to HLSL.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Expression, Function, Handle, Module, TypeInner};

/// The name of a function that has such an index, if there is one.
pub(crate) fn refused_function<'a>(module: &'a Module, info: &ModuleInfo) -> Option<&'a str> {
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    let entries = entries.map(|(n, entry)| (&entry.function, info.get_entry_point(n)));
    let (function, _) = helpers.chain(entries).find(|&(function, types)| {
        function.expressions.iter().any(|(_, expression)| match *expression {
            Expression::Access { base, .. } => is_inside_struct(module, function, types, base),
            _ => false,
        })
    })?;
    Some(function.name.as_deref().unwrap_or_default())
}

fn is_inside_struct(
    module: &Module,
    function: &Function,
    types: &FunctionInfo,
    part: Handle<Expression>,
) -> bool {
    let (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) =
        function.expressions[part]
    else {
        return false;
    };
    let whole = match *types[base].ty.inner_with(&module.types) {
        TypeInner::Pointer { base, space: AddressSpace::Function | AddressSpace::Private } => {
            &module.types[base].inner
        }
        ref other => other,
    };
    matches!(whole, TypeInner::Struct { .. }) || is_inside_struct(module, function, types, base)
}

#[test]
fn a_member_is_told_from_a_local_array() {
    let is_refused = |body: &str| {
        let source = format!("struct S {{ a: array<vec2u, 2> }} fn f(n: u32, s: S) {{ {body} }}");
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
        refused_function(&module, &validator.validate(&module).unwrap()).is_some()
    };
    assert!(!is_refused("var a = s.a; a[n] = s.a[1];"));
    assert!(is_refused("var t = s; t.a[n] = vec2u();"));
    assert!(is_refused("_ = s.a[0][n];"));
}
