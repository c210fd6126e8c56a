//! Specialises templates: a key in, and its template's files out, with their stubs and dead
//! branches removed and their placeholders filled in. [`source`](super::source) calls this.

use super::call::type_name;
use super::embed::{embed, without_stubs};
use super::hook::has_bulky_operator;
use super::loops::unrolled;
use super::placeholder::instantiate;
use super::syntax::{Tokens, tokens};
use crate::program::{Key, ReduceStrategy, Template, template_table};

/// Defines `files` from the rows of [`template_table`].
macro_rules! define_files {
    ($(
        $(#[$doc:meta])*
        $name:ident $(($choice:ident))?: $label:literal $(, $($case:ident)? [$($file:literal),*])+;
    )*) => {
        /// The text of each file of a template.
        fn files(template: Template) -> &'static [&'static str] {
            match template {
                // No browser has cooperative matrices, so the module leaves their files out.
                Template::ProductCooperative if cfg!(target_family = "wasm") => &[],
                $($(Template::$name $((ReduceStrategy::$case))? => &[$(embed!($file)),*],)+)*
            }
        }
    };
}
template_table!(define_files);

/// Appends the files of the key's template to a kernel's source.
pub(super) fn include(out: &mut String, key: &Key) {
    // In a template, `T` stands for the type of an item's first field.
    let first = key.loads.first().and_then(|load| load.expr.result_dtypes().next());
    let ty = first.map_or("u32".into(), type_name);
    let constants = [&key.constants[..], &[("BULKY", has_bulky_operator(key).into())]].concat();
    for file in files(key.template) {
        let code = instantiate(&without_dead_branches(without_stubs(file), &constants), &ty);
        *out += &match key.template {
            Template::Attention | Template::ProductVector => unrolled(&code, &constants),
            _ => code,
        };
    }
    if !cfg!(target_family = "wasm") {
        expose_subgroups(out);
    }
}

/// naga's HLSL fills in the subgroup built-ins of the struct `Thread` only if the entry point also has
/// such a built-in as a parameter of its own. This adds an unused one, without which DXC refuses the shader.
fn expose_subgroups(code: &mut String) {
    const MAIN: &str = "fn main(";
    if code.contains("@builtin(subgroup_")
        && !code.contains("@builtin(num_subgroups)")
        && let Some(at) = code.rfind(MAIN)
    {
        code.insert_str(at + MAIN.len(), "@builtin(num_subgroups) subgroup_count: u32, ");
    }
}

/// A copy of `code` without each `if` that needs a constant to have a value that it lacks.
/// Drivers would compile what such a branch calls before they see that it is dead. A branch of an
/// `if` with an `else` stays.
pub(super) fn without_dead_branches(code: &str, constants: &[(&str, u32)]) -> String {
    let (mut out, mut copied) = (String::with_capacity(code.len()), 0);
    let (mut tokens, mut previous, mut previous_end) = (tokens(code), "", 0);
    while let Some(token) = tokens.next() {
        if token.text == "if"
            && previous != "else"
            && let Some(rest) = after_dead_branch(tokens.clone(), constants)
        {
            out += &code[copied..previous_end];
            (copied, tokens) = (rest.offset(), rest);
        }
        (previous, previous_end) = (token.text, tokens.offset());
    }
    out + &code[copied..]
}

/// Given the tokens after an `if`, the tokens after its whole statement if that statement is dead.
fn after_dead_branch<'a>(mut tokens: Tokens<'a>, constants: &[(&str, u32)]) -> Option<Tokens<'a>> {
    let mut texts = tokens.by_ref().map(|token| token.text);
    let name = texts.next()?;
    let &(_, value) = constants.iter().find(|constant| constant.0 == name)?;
    let is_equation = texts.by_ref().take(2).eq(["=", "="]);
    if !is_equation || texts.next()?.strip_suffix('u')?.parse::<u32>().ok()? == value {
        return None;
    }
    match texts.next()? {
        "{" => {}
        // WGSL allows no `||` beside a `&&` without brackets, so the whole condition is false.
        "&" => _ = texts.find(|&text| text == "{")?,
        _ => return None,
    }
    tokens.skip_block();
    tokens.clone().next().is_none_or(|next| next.text != "else").then_some(tokens)
}
