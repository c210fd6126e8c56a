//! The start of a `.npy` file: a signature, a version, a length, and a Python dictionary. `load`
//! gets a dtype and a shape from those bytes, and `save` the reverse.

use std::io::Read;

use crate::dtype::DType;
use crate::io::failure::{Attempt, Failure, excerpt, refusal};
use crate::layout::check_shape;
use crate::ops::DynArray;

const SIGNATURE: &[u8] = b"\x93NUMPY";
/// The longest header that version 1 can hold. Only structured dtypes need more.
const MAX_TEXT: u32 = u16::MAX as u32;
/// The elements start at a multiple of this, so that readers can map them.
const ALIGNMENT: usize = 64;

pub(super) struct Header {
    pub dtype: DType,
    pub big_endian: bool,
    pub fortran_order: bool,
    pub shape: Vec<usize>,
    /// Where in the file the elements start.
    pub end: u64,
}

impl Header {
    /// Reads a header, and leaves `source` at the first element.
    pub fn read(source: &mut impl Read) -> Attempt<Header> {
        match &up_to(source, SIGNATURE.len() as u32)?[..] {
            SIGNATURE => {}
            [] => return Err(refusal("it is empty")),
            [b'P', b'K', ..] => return Err(refusal("it is a .npz archive, not a .npy file")),
            _ => return Err(refusal("it is not a .npy file: it does not start with \\x93NUMPY")),
        }
        let mut next = |count| match up_to(source, count)? {
            bytes if bytes.len() == count as usize => Ok(bytes),
            _ => Err(refusal("it is truncated within its header")),
        };
        let version = next(2)?;
        let width = match (version[0], version[1]) {
            (1, 0) => 2,
            (2 | 3, 0) => 4,
            (major, minor) => {
                return Err(refusal(format!("format version {major}.{minor} is not supported")));
            }
        };
        let length = next(width)?.iter().rev().fold(0, |n, &byte| n << 8 | u32::from(byte));
        if length > MAX_TEXT {
            return Err(refusal(format!(
                "its header claims {length} bytes, but the limit is {MAX_TEXT}"
            )));
        }
        // The versions differ in encoding, but every header that can load is ASCII.
        let end = SIGNATURE.len() as u64 + u64::from(2 + width + length);
        Header::parse(String::from_utf8_lossy(&next(length)?).trim(), end)
    }

    fn parse(text: &str, end: u64) -> Attempt<Header> {
        let malformed = || refusal(format!("its header is malformed: {}", excerpt(text)));
        let [descr, order, shape] = fields(text).ok_or_else(malformed)?;
        let (dtype, big_endian) = dtype(descr).ok_or_else(|| unsupported(descr))?;
        let fortran_order = match order {
            "True" => true,
            "False" => false,
            _ => return Err(malformed()),
        };
        let shape = lengths(shape).ok_or_else(malformed)?;
        check_shape("its header", &shape).map_err(|error| refusal(error.to_string()))?;
        Ok(Header { dtype, big_endian, fortran_order, shape, end })
    }

    /// The header for the bytes that a read of `array` gives.
    pub fn encode(array: &DynArray) -> Vec<u8> {
        let order = if array.dtype().size() == 1 { '|' } else { '<' };
        let code = code(array.dtype());
        let shape = match array.shape() {
            [only] => format!("{only},"),
            all => all.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
        };
        let text =
            format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({shape}), }}");
        let start = SIGNATURE.len() + 4;
        let length = (start + text.len() + 1).next_multiple_of(ALIGNMENT) - start;
        let text = format!("{text:0$}\n", length - 1);
        [SIGNATURE, &[1, 0], &(length as u16).to_le_bytes(), text.as_bytes()].concat()
    }
}

fn up_to(source: &mut impl Read, count: u32) -> Attempt<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(count.into()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of each of the dictionary's three values.
fn fields(text: &str) -> Option<[&str; 3]> {
    let mut values = [None; 3];
    for item in items(text.strip_prefix('{')?.strip_suffix('}')?) {
        let (key, value) = item.split_once(':')?;
        let key = unquoted(key.trim())?;
        let place = ["descr", "fortran_order", "shape"].iter().position(|&name| name == key)?;
        if values[place].replace(value.trim()).is_some() {
            return None;
        }
    }
    Some([values[0]?, values[1]?, values[2]?])
}

/// Splits at the commas outside brackets and quotes. Nesting is only counted, so it needs no stack.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote, mut escaped) = (0, None, false);
    let separates = move |c| {
        match (quote, c) {
            _ if escaped => escaped = false,
            (Some(_), '\\') => escaped = true,
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, ',') => return depth == 0,
            _ => {}
        }
        false
    };
    text.trim().split_terminator(separates).map(str::trim)
}

fn unquoted(text: &str) -> Option<&str> {
    ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

fn lengths(tuple: &str) -> Option<Vec<usize>> {
    // Python 2 ends long integers with an L.
    let length = |item: &str| item.strip_suffix('L').unwrap_or(item).parse().ok();
    items(tuple.strip_prefix('(')?.strip_suffix(')')?).map(length).collect()
}

/// NumPy's code for a dtype, such as `f4`: the first letter of its name, and its size.
fn code(dtype: DType) -> String {
    match dtype {
        // NumPy has no such dtype, and saves the `bfloat16` of `ml_dtypes` as two plain bytes.
        DType::BF16 => "V2".into(),
        _ => format!("{}{}", &dtype.name()[..1], dtype.size()),
    }
}

/// The dtype, and whether it is big-endian.
fn dtype(descr: &str) -> Option<(DType, bool)> {
    let descr = unquoted(descr)?;
    let given = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
    let dtype = DType::all().iter().copied().find(|&dtype| code(dtype) == given)?;
    Some((dtype, descr.starts_with('>')))
}

fn unsupported(descr: &str) -> Failure {
    let meaning = match descr.trim_start_matches(['\'', '"', '<', '>', '|', '=']).chars().next() {
        Some('[' | 'V') => " (structured)",
        Some('O') => " (pickled objects)",
        Some('S' | 'U') => " (strings)",
        Some('M' | 'm') => " (dates or durations)",
        _ => "",
    };
    refusal(format!("dtype {}{meaning} is not supported", excerpt(descr)))
}
