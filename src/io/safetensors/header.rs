//! The start of a file: the length of a JSON table, and then that table of the tensors.

use std::io::{self, ErrorKind, Read};

use safetensors::tensor::{Dtype, Metadata};

use crate::dtype::DType;
use crate::io::failure::{Attempt, excerpt, refusal};

/// The format's own limit on the table.
const MAX_TABLE_BYTES: u64 = 100_000_000;
const LENGTH_BYTES: u64 = 8;

/// Each dtype that both the library and the format have.
pub(super) const DTYPES: [(DType, Dtype); 14] = [
    (DType::Bool, Dtype::BOOL),
    (DType::I8, Dtype::I8),
    (DType::I16, Dtype::I16),
    (DType::I32, Dtype::I32),
    (DType::I64, Dtype::I64),
    (DType::U8, Dtype::U8),
    (DType::U16, Dtype::U16),
    (DType::U32, Dtype::U32),
    (DType::U64, Dtype::U64),
    (DType::F16, Dtype::F16),
    (DType::BF16, Dtype::BF16),
    (DType::F32, Dtype::F32),
    (DType::F64, Dtype::F64),
    (DType::C64, Dtype::C64),
];

/// The table of a file of `size` bytes, and where the elements start.
pub(super) fn read(source: &mut impl Read, size: u64) -> Attempt<(Metadata, u64)> {
    const POINTER: &[u8] = b"version ";
    if size < LENGTH_BYTES {
        return Err(refusal(format!("it has only {size} bytes, and so no header")));
    }
    let mut length = [0; LENGTH_BYTES as usize];
    source.read_exact(&mut length)?;
    let (claimed, present) = (u64::from_le_bytes(length), size - LENGTH_BYTES);
    if length == POINTER {
        return Err(refusal("it is a Git LFS pointer; run `git lfs pull` to get the file"));
    } else if claimed > MAX_TABLE_BYTES {
        let start = length.escape_ascii();
        return Err(refusal(format!("it is not a .safetensors file: it starts with \"{start}\"")));
    } else if claimed > present {
        let cause =
            format!("it is truncated: its header needs {claimed} bytes, but it has {present}");
        return Err(refusal(cause));
    }
    let mut text = vec![0; claimed as usize];
    source.read_exact(&mut text)?;
    let table: Metadata = serde_json::from_slice(&text).map_err(|error| {
        refusal(format!("its header is damaged: {}", excerpt(&error.to_string())))
    })?;

    let (needed, present) = (table.data_len() as u64, present - claimed);
    if needed != present {
        let fault = if needed > present { "is truncated" } else { "has bytes to spare" };
        return Err(refusal(format!(
            "it {fault}: its tensors take {needed} bytes, but it has {present}"
        )));
    }
    Ok((table, LENGTH_BYTES + claimed))
}

/// The header for a table. Spaces pad it, so that readers can map the elements.
pub(super) fn encode(table: &Metadata) -> Attempt<Vec<u8>> {
    let mut text = serde_json::to_vec(table).map_err(io::Error::other)?;
    text.resize(text.len().next_multiple_of(8), b' ');
    if text.len() as u64 > MAX_TABLE_BYTES {
        let cause =
            format!("the header needs {} bytes, but the limit is {MAX_TABLE_BYTES}", text.len());
        return Err(io::Error::new(ErrorKind::InvalidInput, cause).into());
    }
    Ok([&(text.len() as u64).to_le_bytes(), &text[..]].concat())
}
