//! Makes a kernel report loops that its driver has ended early: a kernel's source in, and the same
//! source with a last test in each thread out. `shaders/overrun.wgsl` has the test.

use super::embed::{embed, without_stubs};
use super::emit::emit;
use super::syntax::{Item, items, tokens};
use crate::program::Key;

/// If the key watches its loops, moves the body of the entry point into a function, which a new entry
/// point calls ahead of the test. So the test runs once, wherever the body returns.
pub(super) fn watch(code: &mut String, key: &Key) {
    if !key.watches_loops() {
        return;
    }
    let entry = items(code).find(is_entry_point).expect("a kernel has an entry point");
    let body = entry.body();
    let header = &code[entry.keyword.at..entry.end - body.len()];
    let (mut rest, mut parameters) = (tokens(header).map(|token| token.text).skip(2), Vec::new());
    while let Some(text) = rest.next() {
        match text {
            // Only an entry point may have built-in values.
            "@" => _ = rest.find(|&text| text == ")"),
            _ => parameters.push(text),
        }
    }
    let names = parameters.windows(2).filter(|pair| pair[1] == ":").map(|pair| pair[0]);
    let call = format!("watched({});", Vec::from_iter(names).join(", "));

    let mut out = code[..entry.end - body.len()].to_string();
    emit!(out, "{{\n    {call}\n    report_overrun();\n}}");
    emit!(out, "\nfn watched{} {body}{}", parameters.join(" "), &code[entry.end..]);
    let flag: usize = key.hooks().map(|(_, hook)| hook.checks).sum();
    emit!(out, "const OVERRUN_FLAG = {flag}u;\n{}", without_stubs(embed!("overrun")));
    *code = out;
}

fn is_entry_point(item: &Item<'_>) -> bool {
    let texts = || tokens(item.text).map(|token| token.text).take_while(|&text| text != "fn");
    texts().zip(texts().skip(1)).any(|pair| pair == ("@", "compute"))
}
