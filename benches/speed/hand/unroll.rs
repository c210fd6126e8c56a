//! Writes out a kernel's short loops. wgpu bounds every loop of an application's shader, and drivers
//! then keep the arrays that such a loop indexes in memory, which would make the kernel no ceiling.

/// `source` with a copy of the body for each step of every `for (var k = 0u; k < END; k++)` whose
/// `END` is listed with its value.
pub fn unrolled(source: &str, ends: &[(&str, usize)]) -> String {
    let Some((before, rest)) = source.split_once("for (var ") else { return source.into() };
    let (header, rest) = rest.split_once('{').expect("a loop has a body");
    let name = header.split(' ').next().unwrap_or_default();
    let is_end =
        |end: &&(&str, _)| header == format!("{name} = 0u; {name} < {}; {name}++) ", end.0);
    let Some(&(_, steps)) = ends.iter().find(is_end) else {
        return format!("{before}for (var {header}{{{}", unrolled(rest, ends));
    };
    let mut depth = 1;
    let closes = |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    };
    let (body, after) = rest.split_once(closes).expect("braces match");
    let body = unrolled(body, ends);
    let copies: String = (0..steps).map(|k| format!("{{ let {name} = {k}u;{body}}}\n")).collect();
    format!("{before}{copies}{}", unrolled(after, ends))
}
