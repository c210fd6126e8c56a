//! No shader for a browser has a name that some version of naga reserves.

use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::dtype::DType;
use crate::expr::ELEMENTWISE;
use crate::program::Dialect;
use crate::wgsl::link::link;
use crate::wgsl::syntax::tokens;
use crate::wgsl::{as_written, type_name};

fn linked(code: &str, dialect: Dialect) -> String {
    let mut code = code.to_string();
    link(&mut code, dialect) + &code
}

fn bare() -> Dialect {
    Dialect { soft_floats: true, soft_integers: true, ..Dialect::default() }
}

#[test]
fn the_emulated_library_names_no_type_that_a_browser_lacks() {
    for dtype in [DType::I64, DType::U64, DType::F64, DType::C128] {
        // The linker adds whatever is named, so a list of names serves as a shader.
        let rows = ELEMENTWISE.iter().filter(|row| row.domain.admit(dtype) == Some(dtype));
        let names: String = rows.map(|row| format!("{}_{} ", row.name, type_name(dtype))).collect();
        let library = linked(&names, bare()).split_off(names.len());
        assert!(library.contains("alias U64 = Pair;"), "{dtype}");
        for token in tokens(&library) {
            assert!(!["f16", "i16", "u16", "f64", "i64", "u64"].contains(&token.text), "{dtype}");
        }
        let module = naga::front::wgsl::parse_str(&library)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&library)));
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    }
}

#[test]
fn fields_that_are_named_like_types_are_respelled() {
    let code = "struct Item { f15: f32, f16: f32, f32: f32, f64: f64 }
        fn f(a: Item, b: f32) -> f32 { return a.f16 + a.f32 + f32(a.f64); }";
    let want = "struct Item { f15: f32, F16: f32, F32: f32, F64: f64 }
        fn f(a: Item, b: f32) -> f32 { return a.F16 + a.F32 + f32(a.F64); }";
    assert_eq!(linked(code, Dialect::default()), format!("enable wgpu_f64;\n{want}"));
}

#[test]
fn a_message_has_the_names_that_were_written() {
    assert_eq!(as_written("cannot convert `F64` to `U64`"), "cannot convert `f64` to `u64`");
}
