//! Seeded fuzzing of the texts that the library parses. `files` does the same for `.npy` headers.

use std::collections::BTreeMap;

use fastrand::Rng;
use wgarray::prelude::*;
use wgarray::{Argument, DType, DynArray, ElementwiseKernel, Error, Result};

use crate::{device, shared_device};

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

fn mutated(text: &str, pieces: &[&str], rng: &mut Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=letters.len());
        let end = (start + rng.usize(..3)).min(letters.len());
        letters.splice(start..end, pick(rng, pieces).chars());
    }
    letters.into_iter().collect()
}

/// Every index of a shape, in row-major order.
fn indices(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![vec![]], |heads, &len| {
        heads.iter().flat_map(|head| (0..len).map(move |i| [head, &[i][..]].concat())).collect()
    })
}

struct Host {
    shape: Vec<usize>,
    values: Vec<i32>,
}

/// Subscripts that are mostly valid, and operands for them.
fn random_einsum(rng: &mut Rng) -> (String, Vec<Host>) {
    let lengths: BTreeMap<_, _> =
        "ijkZ".chars().map(|letter| (letter, pick(rng, &[0, 1, 2, 2, 2, 3, 3, 3, 4]))).collect();
    let (mut terms, mut operands) = (Vec::new(), Vec::new());
    for _ in 0..rng.usize(1..4) {
        let mut term: String =
            (0..rng.usize(..4)).map(|_| pick(rng, &['i', 'j', 'k', 'Z'])).collect();
        let mut shape: Vec<usize> =
            term.chars().map(|c| if rng.u8(..10) == 0 { 1 } else { lengths[&c] }).collect();
        if rng.u8(..3) == 0 {
            let at = rng.usize(..=term.len());
            term.insert_str(at, "...");
            shape.splice(at..at, pick(rng, &[&[][..], &[2], &[1], &[3, 2], &[3, 1]]).to_vec());
        }
        let values = (0..shape.iter().product()).map(|_: usize| rng.i32(-9..10)).collect();
        terms.push(term);
        operands.push(Host { shape, values });
    }
    let mut text = terms.join(pick(rng, &[",", ", "]));
    let mut kept = vec!["i", "j", "k", "Z", "..."];
    kept.retain(|label| text.contains(label) && (label.len() > 1 || rng.bool()));
    rng.shuffle(&mut kept);
    if rng.u8(..3) > 0 {
        text = format!("{text}->{}", kept.concat());
    }
    (text, operands)
}

/// Einstein's sum by its definition. The axes of an ellipsis are labelled `9`, `8`... from its end.
fn naive_einsum(text: &str, operands: &[Host]) -> Option<Host> {
    let spelled = |term: &str, spare: usize| {
        let is_plain = term.replacen("...", "", 1).chars().all(|c| c.is_ascii_alphabetic());
        is_plain.then(|| term.replace("...", &"0123456789"[10 - spare..]))
    };
    let text = text.replace(' ', "");
    let mut sides = text.splitn(2, "->");
    let terms: Vec<_> = sides.next()?.split(',').collect();
    (terms.len() == operands.len()).then_some(())?;

    let (mut inputs, mut lengths) = (Vec::new(), BTreeMap::new());
    for (term, Host { shape, .. }) in terms.iter().zip(operands) {
        let labels = spelled(term, (shape.len() + 3).saturating_sub(term.len()))?;
        (labels.len() == shape.len()).then_some(())?;
        for (label, &len) in labels.chars().zip(shape) {
            let known = lengths.entry(label).or_insert(1);
            (shape[labels.find(label)?] == len && (len == 1 || [1, len].contains(known)))
                .then_some(())?;
            *known = if len == 1 { *known } else { len };
        }
        inputs.push(labels);
    }

    let labels: String = lengths.keys().collect();
    let spare = labels.matches(char::is_numeric).count();
    let is_free = |&c: &char| c.is_numeric() || inputs.concat().matches(c).count() == 1;
    let output = match sides.next() {
        Some(right) => spelled(right, spare).filter(|_| spare == 0 || right.contains("..."))?,
        None => labels.chars().filter(is_free).collect(),
    };
    output.chars().all(|c| labels.contains(c) && output.matches(c).count() == 1).then_some(())?;

    let shape: Vec<_> = output.chars().map(|c| lengths[&c]).collect();
    let mut values = vec![0; shape.iter().product()];
    for index in indices(&lengths.into_values().collect::<Vec<_>>()) {
        let place = |term: &str, shape: &[usize]| {
            let along = term.chars().map(|c| index[labels.find(c).unwrap()]);
            along.zip(shape).fold(0, |at, (i, len)| at * len + i % len)
        };
        let factors = inputs.iter().zip(operands).map(|(term, x)| x.values[place(term, &x.shape)]);
        values[place(&output, &shape)] += factors.product::<i32>();
    }
    Some(Host { shape, values })
}

#[test]
fn einsum_accepts_and_computes_what_its_definition_does() -> Result<()> {
    const PIECES: [&str; 14] =
        ["", "i", "j", "z", "A", ",", ".", "...", "-", ">", "->", " ", "é", "_0\0"];
    let (gpu, mut rng) = (device(), Rng::with_seed(1));
    let mut accepted = 0;
    for _ in 0..3000 {
        let (good, hosts) = random_einsum(&mut rng);
        let upload = |x: &Host| gpu.array(&x.values, &x.shape[..]).map(DynArray::from);
        let operands: Vec<_> = hosts.iter().map(upload).collect::<Result<_>>()?;
        for text in [mutated(&good, &PIECES, &mut rng), mutated(&good, &PIECES, &mut rng), good] {
            let (got, want) = (DynArray::einsum(&text, &operands), naive_einsum(&text, &hosts));
            let shapes: Vec<_> = hosts.iter().map(|x| &x.shape).collect();
            let got_shape = got.as_ref().ok().map(DynArray::shape);
            assert_eq!(got_shape, want.as_ref().map(|x| &x.shape[..]), "{text:?} of {shapes:?}");
            let Some(want) = want else { continue };
            accepted += 1;
            // Reading compiles kernels, so only some are read.
            if accepted % 40 == 0 {
                let bytes: Vec<_> = want.values.iter().flat_map(|x| x.to_le_bytes()).collect();
                assert_eq!(got?.to_bytes()?, bytes, "{text:?} of {shapes:?}");
            }
        }
    }
    assert!((2000..6000).contains(&accepted), "{accepted} accepted");
    Ok(())
}

/// A kernel whose every output is a weighted sum of its inputs, each a constant array.
struct Sum {
    signature: String,
    body: String,
    inputs: Vec<DynArray>,
    outputs: Vec<DType>,
    total: i32,
}

fn random_sum(gpu: &Device, rng: &mut Rng) -> Result<Sum> {
    const TYPES: [(&str, DType); 4] =
        [("f32", DType::F32), ("i32", DType::I32), ("u32", DType::U32), ("T", DType::I32)];
    const GAPS: [&str; 7] = ["", "", " ", "\n", "\t", "/* a: /* ] */ -> */", "// x: [\n"];
    let mut names = ["x", "y", "x1", "x_y", "naïve", "值", "indexes", "weight"];
    rng.shuffle(&mut names);
    let (mut tokens, mut terms, mut inputs, mut total) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (k, &name) in names[..rng.usize(1..5)].iter().enumerate() {
        // The first input gives `T` its dtype, and the result its shape.
        let (ty, is_table) =
            (if k == 0 { "T" } else { pick(rng, &TYPES[..2]).0 }, k > 0 && rng.bool());
        let (value, length) = (rng.i32(1..10), ["", "n1", "n2", "n3"][k]);
        tokens.push(name);
        tokens.extend(if is_table { vec!["[", length, "]"] } else { vec![] });
        tokens.extend([":", ty, ","]);
        terms.push(format!("{} * i32({name}{})", k + 1, if is_table { "[1]" } else { "" }));
        inputs.push(gpu.array(&[value; 2], 2)?.into());
        total += (k as i32 + 1) * value;
    }
    tokens.truncate(tokens.len() - rng.usize(..2));
    tokens.push("->");
    let (mut body, mut outputs) = (String::new(), Vec::new());
    for &name in &names[5..rng.usize(6..9)] {
        let (ty, dtype) = pick(rng, &TYPES);
        tokens.extend([name, ":", ty, ","]);
        body += &format!("{name} = {ty}({});", terms.join(" + "));
        outputs.push(dtype);
    }
    tokens.truncate(tokens.len() - rng.usize(..2));
    let signature = tokens.iter().flat_map(|&token| [token, pick(rng, &GAPS)]).collect();
    Ok(Sum { signature, body, inputs, outputs, total })
}

impl Sum {
    fn call(&self, signature: &str) -> Result<Vec<DynArray>> {
        let arguments: Vec<_> = self.inputs.iter().map(|x| x as &dyn Argument).collect();
        ElementwiseKernel::new("sum", signature, &self.body)?.call(&arguments)
    }
}

#[test]
fn signatures_bind_their_names_in_order() -> Result<()> {
    let (gpu, mut rng) = (shared_device(), Rng::with_seed(2));
    for n in 0..300 {
        let sum = random_sum(&gpu, &mut rng)?;
        let outputs = sum.call(&sum.signature).unwrap_or_else(|e| panic!("{}: {e}", sum.signature));
        let dtypes: Vec<_> = outputs.iter().map(DynArray::dtype).collect();
        assert_eq!(dtypes, sum.outputs, "{}", sum.signature);
        if n % 10 == 0 {
            let bytes = outputs[0].cast(DType::I32).to_bytes()?;
            assert_eq!(bytes, sum.total.to_le_bytes().repeat(2), "{}", sum.signature);
        }
    }
    Ok(())
}

#[test]
fn mutated_signatures_are_refused_at_a_place_in_them() -> Result<()> {
    const PIECES: [&str; 24] = [
        "",
        ",",
        ":",
        "-",
        ">",
        "->",
        "<",
        "[",
        "]",
        "[n, m]",
        "(",
        "}",
        "/*",
        "*/",
        "//",
        "\n",
        "é",
        "\u{2028}",
        "\0",
        "7",
        "_",
        "index",
        "vec2<f32>",
        "U",
    ];
    let (gpu, mut rng) = (device(), Rng::with_seed(3));
    let mut refused = 0;
    for _ in 0..500 {
        let sum = random_sum(&gpu, &mut rng)?;
        for _ in 0..20 {
            let text = mutated(&sum.signature, &PIECES, &mut rng);
            if let Err(Error::Kernel { part: "signature", line, column, .. }) = sum.call(&text) {
                let width = text.split('\n').nth(line - 1).map(|row| row.chars().count());
                assert!(width >= Some(column - 1), "{line}:{column} is not in {text:?}");
                refused += 1;
            }
        }
    }
    assert!((3000..9500).contains(&refused), "{refused} refused");
    Ok(())
}
