//! Seeded fuzzing of indices written as text.

use fastrand::Rng;

use crate::calls::{Reply, Value, call};
use crate::device::Device;
use crate::error::Result;
use crate::ops::DynArray;

const SHAPE: [i128; 3] = [4, 1, 7];

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

fn random_index(rng: &mut Rng) -> String {
    let bound = |rng: &mut Rng| match rng.u8(..12) {
        0 => pick(rng, &["9223372036854775807", "-9223372036854775808", "4294967296"]).into(),
        1..6 => pick(rng, &["", "", " ", "None"]).into(),
        _ => format!("{}{}", pick(rng, &["", " "]), rng.i8(-8..9)),
    };
    let parts = (0..rng.usize(1..5)).map(|_| match rng.u8(..8) {
        0 => pick(rng, &["...", "None", "newaxis"]).into(),
        1 => rng.i8(-4..4).to_string(),
        _ => (0..rng.usize(2..4)).map(|_| bound(rng)).collect::<Vec<_>>().join(":"),
    });
    parts.collect::<Vec<String>>().join(", ") + pick(rng, &["", "", ",", ", "])
}

fn mutated(text: &str, rng: &mut Rng) -> String {
    const PIECES: [&str; 13] =
        ["", ":", ",", ".", "...", "-", "+", " ", "0", "None", "é", "\0", "99999999999999999999"];
    let start = rng.usize(..=text.len());
    let end = (start + rng.usize(..3)).min(text.len());
    [&text[..start], pick(rng, &PIECES), &text[end..]].concat()
}

/// The positions that `start:stop:step` selects, by Python's rules.
fn naive_range(text: &str, len: i128) -> Option<Vec<i128>> {
    let mut bounds = [None; 3];
    for (k, bound) in text.split(':').map(str::trim).enumerate() {
        let is_given = !["", "None"].contains(&bound);
        *bounds.get_mut(k)? = if is_given { Some(bound.parse::<i64>().ok()?.into()) } else { None };
    }
    let step: i128 = Some(bounds[2].unwrap_or(1)).filter(|&step| step != 0)?;
    let (low, high) = if step > 0 { (0, len) } else { (-1, len - 1) };
    let inside = |at: i128| (if at < 0 { at + len } else { at }).clamp(low, high);
    let start = bounds[0].map_or(if step > 0 { low } else { high }, inside);
    let stop = bounds[1].map_or(if step > 0 { high } else { low }, inside);
    Some((0..).map(|k| start + k * step).take_while(|at| (stop - at) * step.signum() > 0).collect())
}

/// The shape and the row-major positions of what an index selects.
fn naive_index(text: &str) -> Option<(Vec<usize>, Vec<i128>)> {
    let mut parts: Vec<_> = text.split(',').map(str::trim).collect();
    if parts.len() > 1 && parts.last() == Some(&"") {
        parts.pop();
    }
    let used = parts.iter().filter(|part| !["...", "None", "newaxis"].contains(part)).count();
    let gap = parts.iter().position(|&part| part == "...");
    let gap = gap.map_or(parts.len()..parts.len(), |at| at..at + 1);
    parts.splice(gap, vec![":"; SHAPE.len().checked_sub(used)?]);

    let (mut lengths, mut shape, mut places) = (SHAPE.into_iter(), Vec::new(), vec![0]);
    for part in parts {
        if ["None", "newaxis"].contains(&part) {
            shape.push(1);
            continue;
        }
        let len = lengths.next()?;
        let along = match part.contains(':') {
            true => naive_range(part, len).inspect(|along| shape.push(along.len()))?,
            false => vec![part.parse().ok().filter(|at| (-len..len).contains(at))?.rem_euclid(len)],
        };
        places = places.iter().flat_map(|at| along.iter().map(move |i| at * len + i)).collect();
    }
    Some((shape, places))
}

#[test]
fn slice_strings_select_what_python_does() -> Result<()> {
    let (gpu, mut rng) = (Device::new()?, Rng::with_seed(1));
    let x = DynArray::from(gpu.arange(0, 28, 1).reshape([4, 1, 7]).eval()?);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let good = random_index(&mut rng);
        for text in [mutated(&good, &mut rng), good] {
            let arguments = vec![Value::Array(x.clone()), Value::Text(text.clone())];
            let got = match call(&gpu, "slice", arguments, Vec::new()) {
                Ok(Reply::Now(mut arrays)) => arrays.pop(),
                _ => None,
            };
            let (shape, places) = naive_index(&text).unzip();
            assert_eq!(got.as_ref().map(DynArray::shape), shape.as_deref(), "{text:?}");
            let Some((got, places)) = got.zip(places) else { continue };
            accepted += 1;
            // A read waits for the device, so only some are read.
            if accepted % 10 == 0 {
                let bytes: Vec<_> =
                    places.iter().flat_map(|&at| (at as i32).to_le_bytes()).collect();
                assert_eq!(got.to_bytes()?, bytes, "{text:?}");
            }
        }
    }
    assert!((10_000..35_000).contains(&accepted), "{accepted} accepted");
    Ok(())
}
