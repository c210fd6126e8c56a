//! Small texts, and what the tokenizer, the item parser and the passes on them make of each.

use crate::program::Dialect;
use crate::wgsl::link::link;
use crate::wgsl::placeholder::instantiate;
use crate::wgsl::syntax::{Cursor, Header, items, tokens};
use crate::wgsl::template::without_dead_branches;

/// The tokens of `code`, with one space between each two.
fn spaced(code: &str) -> String {
    tokens(code).map(|token| token.text).collect::<Vec<_>>().join(" ")
}

#[test]
fn tokens_are_names_numbers_and_single_characters() {
    assert_eq!(spaced("naïve_1>>=a.x/2"), "naïve_1 > > = a . x / 2");
    assert_eq!(
        spaced("1e-3+0x1e-3-0x1p-24f*.5E+2-1.-x"),
        "1e-3 + 0x1e - 3 - 0x1p-24f * .5E+2 - 1. - x"
    );
    assert_eq!(spaced("a/* } /* // */ { */b// /* }\r\nc//\rd//"), "a b c d");
    assert_eq!(spaced("a /*/ b /* */"), "a /*/ b /* */");
}

#[test]
fn a_cursor_joins_operators_and_template_lists() {
    let mut cursor = Cursor::new("a<<=b- -c>=d->e&&f/**/&g array < vec2<u32> ,4>=");
    for expected in "a <<= b - - c >= d -> e && f & g".split(' ') {
        assert_eq!(cursor.next_operator(), expected);
    }
    assert_eq!(cursor.next_type(), "array<vec2<u32>, 4>");
    assert_eq!([cursor.next(), cursor.next(), cursor.next_operator()], ["=", "", ""]);
}

#[test]
fn items_are_found_wherever_they_stand() {
    let expected = [
        ("A", "const A = array(\n1,\n);"),
        ("f", "@diagnostic(off, x) @must_use fn f() -> u32 {\n{\n}\nconst B = 1; /* } */ }"),
        ("v", "var<storage, read> v: array<u32>;"),
        ("S", "struct S { a: u32 // }\n}"),
        ("unfinished", "const unfinished = 1"),
        ("Z", "alias Z = S;"),
    ];
    for gap in [" ", "\n  ", "/* fn hidden() {} */", "// const HIDDEN = 1;\r\n"] {
        let code = expected.map(|item| item.1).join(gap);
        assert_eq!(items(&code).map(|item| (item.name, item.text)).collect::<Vec<_>>(), expected);
    }
    for broken in ["fn", "var<", "fn f() {", "struct {", "@", "const fn", "fn f() { /*"] {
        items(broken).for_each(|item| _ = (item.header(), item.body()));
    }
}

#[test]
fn headers_have_members_and_a_result() {
    let header = |code| items(code).next().unwrap().header();
    let with = |result: &str| {
        let members = vec![("a".into(), "array<f64, 2>".into()), ("b".into(), "u32".into())];
        Some(Header { members, result: result.into() })
    };
    assert_eq!(header("fn f(a:array<f64,2>,b:u32)->vec2<u32>{}"), with("vec2<u32>"));
    assert_eq!(header("fn f(a: array<f64, 2>, b: u32,) {}"), with(""));
    assert_eq!(header("struct S { a: array<f64, 2>, b: u32 }"), with("S"));
    assert_eq!(header("const A = f(1);"), None);
}

#[test]
fn placeholders_stand_alone_or_end_a_name() {
    let generic = "T(add_T(x_F, U, I, C)) + TT + T_x + X + x_X /* T */";
    let filled = "f64(add_f64(x_f64, u64, i64, c128)) + TT + T_x + X + x_X /* T */";
    assert_eq!(instantiate(generic, "f64"), filled);
}

#[test]
fn only_a_whole_if_on_another_value_of_a_constant_is_dead() {
    let pruned = |code: &str| spaced(&without_dead_branches(code, &[("OFF", 0), ("ON", 1)]));
    for dead in [
        "if OFF == 1u { f(); }",
        "if ON == 0u { f(); }",
        "if OFF==1u&&(a||b){f();}if OFF==1u{}",
        "if\nOFF == 1u {\n    if a { f(); } else { g(); } // }\n}",
    ] {
        assert_eq!(
            pruned(&format!("{{ a(); // b\n{dead} c(); }}")),
            "{ a ( ) ; c ( ) ; }",
            "{dead}"
        );
    }
    for live in [
        "if ON == 1u { f(); }",
        "if OFF == 0u { f(); }",
        "if OFF >= 1u { f(); }",
        "if OFF == 1u || a { f(); }",
        "if OFF == 1u - a { f(); }",
        "if OFF == 1u { f(); }\n// Otherwise.\nelse { g(); }",
        "if a { f(); } else\nif OFF == 1u { g(); }",
        "/*\nif OFF == 1u { f(); }\n*/",
    ] {
        assert_eq!(pruned(live), spaced(live));
    }
}

#[test]
fn comments_link_nothing_and_enable_nothing() {
    let given = "// add_f64\n/* /* */ exp_f64 */ fn f() { _ = negative_i32(0xf64); }";
    let mut code = given.to_string();
    assert_eq!(link(&mut code, Dialect::default()), "");
    assert_eq!(items(&code).map(|item| item.name).collect::<Vec<_>>(), ["f", "negative_i32"]);
    assert_eq!(link(&mut "add_f64".into(), Dialect::default()), "enable wgpu_f64;\n");
}
