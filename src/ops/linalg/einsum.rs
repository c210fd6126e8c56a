//! Einstein's notation, as a series of products of two operands.

use super::path::Network;
use crate::error::{Error, Result, within_limit};
use crate::layout::{Axis, Layout, Shape};
use crate::ops::elementwise::promote;
use crate::ops::{DynArray, common_device};

const OP: &str = "einsum";
/// The most operands. The search for an order of them takes cubic time.
const MAX_OPERANDS: u64 = 64;

/// A letter's byte, or for an axis of the ellipsis how far it is from the end of the ellipsis.
/// Such distances are below any letter.
type Label = usize;

impl DynArray {
    /// Sums products as `subscripts` such as `"ij,jk->ik"` say, with NumPy's meaning.
    ///
    /// Operands are multiplied two at a time, in the order that takes the fewest operations and stores
    /// the least. With more than seven, the cheapest pair goes first.
    pub fn einsum(subscripts: &str, operands: &[impl AsRef<DynArray>]) -> Result<DynArray> {
        einsum(subscripts, &operands.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }
}

fn einsum(subscripts: &str, operands: &[&DynArray]) -> Result<DynArray> {
    let device = common_device(OP, operands.iter().copied())?;
    within_limit(OP, operands.len() as u64, "operands", MAX_OPERANDS)?;
    let dtype = promote(OP, &operands.iter().map(|&x| x.into()).collect::<Vec<_>>())?;
    let (inputs, output) = parse(subscripts, operands)?;
    let mut lengths = [1; 128];
    let mut terms = Vec::new();
    for (labels, x) in inputs.iter().zip(operands) {
        for (&label, &len) in labels.iter().zip(x.shape()) {
            if ![1, len].contains(&lengths[label]) && len != 1 {
                let reason =
                    format!("{} has the lengths {} and {len}", name(label), lengths[label]);
                return Err(Error::invalid(OP, reason));
            }
            lengths[label] = if len == 1 { lengths[label] } else { len };
        }
        terms.push(Term::diagonal(&x.cast(dtype).cast(dtype.in_registers()), labels)?);
    }

    // The labels of these terms that the output or another term has.
    let needed = |terms: &[Term], these: [usize; 2]| -> Shape {
        let elsewhere = |label| {
            (0..terms.len()).any(|n| !these.contains(&n) && terms[n].labels.contains(label))
        };
        let all =
            output.iter().filter(|label| these.iter().any(|&n| terms[n].labels.contains(label)));
        distinct(
            all.chain(
                these.iter().flat_map(|&n| &terms[n].labels).filter(|label| elsewhere(label)),
            ),
        )
    };
    for n in 0..terms.len() {
        terms[n] = terms[n].summed(needed(&terms, [n, n]))?;
    }
    while terms.len() > 1 {
        let set = |labels: &Shape| labels.iter().fold(0, |set, label| set | 1 << label);
        let [a, b] = Network {
            terms: terms.iter().map(|term| set(&term.labels)).collect(),
            output: set(&output),
            lengths: &lengths,
            profile: device.capabilities().profile(),
        }
        .first_pair();
        terms[a] = terms[a].times(&terms[b], needed(&terms, [a, b]))?;
        terms.remove(b);
    }
    Ok(terms[0].aligned(&output).cast(dtype))
}

/// An array with a different label for each axis.
struct Term {
    array: DynArray,
    labels: Shape,
}

impl Term {
    /// The term of `x`, in which axes with the same label become one.
    fn diagonal(x: &DynArray, all: &[Label]) -> Result<Term> {
        let labels = distinct(all);
        let array = x.restrided(|Layout { offset, axes }| {
            let merged = |label: &Label| {
                let mut same =
                    axes.iter().zip(all).filter(|axis| axis.1 == label).map(|axis| *axis.0);
                let first = same.next().expect("the label is of an axis");
                same.try_fold(first, |sum, axis| match axis.size == sum.size {
                    true => Ok(Axis::new(sum.size, sum.stride + axis.stride)),
                    false => Err(Error::invalid(
                        OP,
                        format!("{} has the lengths {} and {}", name(*label), sum.size, axis.size),
                    )),
                })
            };
            Ok(Layout { offset, axes: labels.iter().map(merged).collect::<Result<_>>()? })
        })?;
        Ok(Term { array, labels })
    }

    /// The view with these axes, of length 1 where it has no such label.
    fn aligned(&self, labels: &[Label]) -> DynArray {
        let mut view = self.array.node.view();
        let axis = |label| {
            self.labels
                .iter()
                .position(|own| own == label)
                .map_or(Axis::UNIT, |k| view.layout.axes[k])
        };
        view.layout.axes = labels.iter().map(axis).collect();
        DynArray::of_view(self.array.device(), view)
    }

    fn summed(&self, labels: Shape) -> Result<Term> {
        let all = distinct(labels.iter().chain(&self.labels));
        let (array, axes) = (self.aligned(&all), Shape::from_iter(labels.len()..all.len()));
        Ok(Term {
            array: if axes.is_empty() { array } else { array.sum_as(&axes[..], array.dtype())? },
            labels,
        })
    }

    fn times(&self, other: &Term, labels: Shape) -> Result<Term> {
        let all = distinct(labels.iter().chain(&self.labels).chain(&other.labels));
        let array =
            self.aligned(&all).contract(OP, &other.aligned(&all), all.len() - labels.len())?;
        Ok(Term { array, labels })
    }
}

fn distinct<'a>(labels: impl IntoIterator<Item = &'a Label>) -> Shape {
    let mut list = Shape::new();
    for label in labels {
        if !list.contains(label) {
            list.push(*label);
        }
    }
    list
}

fn name(label: Label) -> String {
    let letter = char::from(label as u8);
    if letter.is_ascii_alphabetic() {
        format!("the axis `{letter}`")
    } else {
        "an axis of the ellipsis".into()
    }
}

/// The labels of each operand's axes, and of the result's.
fn parse(subscripts: &str, operands: &[&DynArray]) -> Result<(Vec<Shape>, Shape)> {
    let refuse = |why: String| Error::invalid(OP, format!("in \"{subscripts}\", {why}"));
    let text = subscripts.replace(' ', "");
    let (left, right) =
        text.split_once("->").map_or((&text[..], None), |(left, right)| (left, Some(right)));
    // The letters before and after an ellipsis, with `spare` axes for that.
    let labels = |term: &str, spare: &dyn Fn(usize) -> usize| {
        let (before, after) =
            term.split_once("...").map_or((term, None), |(before, after)| (before, Some(after)));
        let letters = || before.chars().chain(after.unwrap_or("").chars());
        if let Some(stray) = letters().find(|c| !c.is_ascii_alphabetic()) {
            return Err(refuse(format!("`{stray}` is neither a letter nor part of one ellipsis")));
        }
        let mut labels: Shape = letters().map(|letter| letter as usize).collect();
        labels.insert_many(before.len(), (0..after.map_or(0, |_| spare(labels.len()))).rev());
        Ok(labels)
    };

    let terms: Vec<_> = left.split(',').collect();
    if terms.len() != operands.len() {
        return Err(refuse(format!(
            "there are {} terms for {} operands",
            terms.len(),
            operands.len()
        )));
    }
    let mut inputs = Vec::new();
    for (term, x) in terms.into_iter().zip(operands) {
        let labels = labels(term, &|letters| x.ndim().saturating_sub(letters))?;
        if labels.len() != x.ndim() {
            return Err(refuse(format!("`{term}` does not fit shape {:?}", x.shape())));
        }
        inputs.push(labels);
    }

    let uses = |label: Label| inputs.iter().flatten().filter(|&&used| used == label).count();
    let spare = (0..usize::from(b'A')).take_while(|&label| uses(label) > 0).count();
    let Some(right) = right else {
        let once = (b'A'..=b'z').map(usize::from).filter(|&label| uses(label) == 1);
        let output = (0..spare).rev().chain(once).collect();
        return Ok((inputs, output));
    };
    let output = labels(right, &|_| spare)?;
    let fault = |(n, &label): (usize, &Label)| match (uses(label), output[..n].contains(&label)) {
        (0, _) => Some(format!("no operand has {}", name(label))),
        (_, true) => Some(format!("the result has {} twice", name(label))),
        _ => None,
    };
    let lacks = (spare > 0 && !output.contains(&0)).then(|| "the result lacks the ellipsis".into());
    match output.iter().enumerate().find_map(fault).or(lacks) {
        Some(why) => Err(refuse(why)),
        None => Ok((inputs, output)),
    }
}
