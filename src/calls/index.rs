//! Parses an index written as between Python's square brackets, such as `"1:-1, ::2, ..., None"`,
//! into the library's [`Index`] parts, for `convert`.

use crate::layout::Slice;
use crate::ops::Index;

/// The parts of the index `text`, or `None` if `text` is no index.
pub(super) fn parse(text: &str) -> Option<Vec<Index>> {
    let text = text.trim();
    text.strip_suffix(',')
        .unwrap_or(text)
        .split(',')
        .map(|text| part(text.trim()).map(Index::from))
        .collect()
}

fn part(text: &str) -> Option<Slice> {
    let bound = |text: &str| match text.trim() {
        "" | "None" => Some(None),
        digits => digits.parse().ok().map(Some),
    };
    let range = |start, stop, step| {
        let step = bound(step)?.unwrap_or(1);
        Some(Slice::Range { start: bound(start)?, stop: bound(stop)?, step })
    };
    match text.splitn(4, ':').collect::<Vec<_>>()[..] {
        ["..."] => Some(Slice::Ellipsis),
        ["None" | "newaxis"] => Some(Slice::NewAxis),
        [position] => position.parse().ok().map(Slice::At),
        [start, stop] => range(start, stop, ""),
        [start, stop, step] => range(start, stop, step),
        _ => None,
    }
}
