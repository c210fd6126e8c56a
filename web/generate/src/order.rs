//! Puts similar functions side by side, since gzip only finds repeats that are near each other.

use std::collections::HashMap;

use walrus::{LocalFunction, Module};

/// The length in bytes of the snippets by which functions are compared.
const SNIPPET: usize = 6;
/// How many bytes of earlier functions count as near. It is half of gzip's window.
const NEAR: usize = 16_000;

/// Names each function by its place, for `wasm-opt --reorder-functions-by-name` to move it there.
pub fn number(module: &mut Module, wasm: &[u8]) {
    let body = |function: &LocalFunction| {
        let code = function.block(function.entry_block());
        let start = code.first().map_or(code.end, |(_, at)| *at);
        &wasm[start.data() as usize..code.end.data() as usize]
    };
    let (ids, bodies): (Vec<_>, Vec<_>) =
        module.funcs.iter_local().map(|(id, function)| (id, body(function))).unzip();
    for (place, function) in by_similarity(&bodies).into_iter().enumerate() {
        module.funcs.get_mut(ids[function]).name = Some(format!("f{place:05}"));
    }
}

/// Takes next the body with the largest share of its snippets nearby. Rare ones weigh more.
fn by_similarity(bodies: &[&[u8]]) -> Vec<usize> {
    let mut holders: HashMap<&[u8], Vec<usize>> = HashMap::new();
    for (n, body) in bodies.iter().enumerate() {
        for snippet in body.windows(SNIPPET) {
            let holders = holders.entry(snippet).or_default();
            if holders.last() != Some(&n) {
                holders.push(n);
            }
        }
    }
    // Whole numbers, so that the order does not depend on that of the map.
    let weight = |holders: &[usize]| (1 << 20) / holders.len() as i64;
    let mut total = vec![1 << 20; bodies.len()];
    for holders in holders.values().filter(|holders| holders.len() > 1) {
        holders.iter().for_each(|&n| total[n] += weight(holders));
    }

    let (mut order, mut left) = (Vec::new(), Vec::from_iter(0..bodies.len()));
    let (mut shared, mut nearby) = (vec![0; bodies.len()], HashMap::<&[u8], i64>::new());
    let mut passed = Vec::new();
    while let Some(best) = (0..left.len()).max_by_key(|&n| (shared[left[n]] << 20) / total[left[n]])
    {
        let next = left.remove(best);
        order.push(next);
        for snippet in bodies[next].windows(SNIPPET) {
            passed.push(snippet);
            let leaving = passed.len().checked_sub(NEAR).map(|at| (passed[at], -1));
            for (snippet, change) in [(snippet, 1)].into_iter().chain(leaving) {
                let count = nearby.entry(snippet).or_default();
                *count += change;
                // The snippet's first copy came, or its last one went.
                if *count == change.max(0) {
                    let holders = &holders[snippet];
                    holders.iter().for_each(|&n| shared[n] += change * weight(holders));
                }
            }
        }
    }
    order
}
