//! Finds what naga has defined twice: HLSL or MSL in, and the definition's header out. The unit tests
//! and the conformance runner call this on the shaders that they translate.

use std::collections::HashSet;

/// The first header of a function or a struct that `code` has twice. Overloads have different headers.
pub(crate) fn duplicate_definition(code: &str) -> Option<&str> {
    let (mut headers, mut depth, mut start) = (HashSet::new(), 0, 0);
    for (at, mark) in code.match_indices(['{', '}', ';']) {
        let header = code[start..at].trim();
        match mark {
            "{" if depth == 0 && !headers.insert(header) => return Some(header),
            "{" => depth += 1,
            "}" => depth -= 1,
            _ => {}
        }
        start = at + 1;
    }
    None
}

#[test]
fn a_duplicate_is_told_from_an_overload() {
    let code = "struct S { int a; };\nint f(int a) { if (a) {} if (a) {} }\nint f(uint a) {}\n";
    assert_eq!(duplicate_definition(code), None);
    assert_eq!(duplicate_definition(&format!("{code}int f(int a) {{}}")), Some("int f(int a)"));
    assert_eq!(duplicate_definition(&format!("{code}struct S {{}};")), Some("struct S"));
}
