//! Expands type aliases: a whole shader in, and that shader with each type spelled out.
//!
//! naga takes an alias and its type for two types. Its HLSL then defines their helper functions
//! twice, and its SPIR-V and MSL are invalid wherever a value passes from one to the other.

use foldhash::HashMap;

use super::syntax::{items, rename, tokens};

/// A copy of `code` without aliases. An alias stays if a field or a local has its name, or hides a
/// name in its type.
pub(crate) fn expanded(code: &str) -> String {
    let mut aliases = Vec::from_iter(items(code).filter(|item| item.keyword.text == "alias"));
    if aliases.is_empty() {
        return code.into();
    }
    for item in items(code).filter(|item| matches!(item.keyword.text, "fn" | "struct")) {
        let (mut previous, is_function) = ("", item.keyword.text == "fn");
        for token in tokens(item.text) {
            if let ("let" | "var" | "const", name) | (name, ":") = (previous, token.text) {
                let mentions = |text| tokens(text).any(|token| token.text == name);
                aliases.retain(|x| x.name != name && !(is_function && mentions(x.body())));
            }
            previous = token.text;
        }
    }

    let (mut rest, mut copied, mut types) = (String::new(), 0, HashMap::default());
    for alias in aliases {
        rest += &code[copied..alias.keyword.at];
        copied = alias.keyword.at + alias.text.len();
        types.insert(alias.name, alias.body().trim_matches(['=', ' ', ';']));
    }
    replaced(&(rest + &code[copied..]), &types, types.len())
}

/// One alias may name another, and `depth` ends a cycle of them, which the compiler then refuses.
fn replaced(code: &str, types: &HashMap<&str, &str>, depth: usize) -> String {
    rename(code, |name| Some(replaced(types.get(name)?, types, depth.checked_sub(1)?)))
}

#[test]
fn aliases_are_expanded_unless_their_names_are_reused() {
    let code = "alias A = array<B, 2>;\nalias B = f32;\nfn f(a: A) -> B { return A()[0]; }";
    assert_eq!(
        expanded(code).trim(),
        "fn f(a: array<f32, 2>) -> f32 { return array<f32, 2>()[0]; }"
    );
    assert_eq!(expanded("alias A = A;var a: A;"), "var a: A;");
    for reuse in ["fn f() { let A = 1; }", "fn f(A: u32) {}", "struct S { A: A }"] {
        let code = format!("alias A = f32;\n{reuse}");
        assert_eq!(expanded(&code), code);
    }
    for hiding in ["fn f() { const N = 2; var a: A; }", "fn f(N: u32) { var a: A; }"] {
        let code = format!("const N = 4;\nalias A = array<u32, N>;\n{hiding}");
        assert_eq!(expanded(&code), code);
    }
}
