//! Indices written as text, as between Python's square brackets: `"1:-1, ::2, ..., None"`.

use wgarray::{Index, Slice};

pub fn parse(text: &str) -> Option<Vec<Index>> {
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
