//! Embeds the files of `shaders/`, for the browser without their comments and stubs.

/// The text of a file, whose path is given in parts.
#[cfg(not(target_family = "wasm"))]
macro_rules! embed {
    ($($path:literal),*) => {
        include_str!(concat!("../../shaders/", $($path,)* ".wgsl"))
    };
}

#[cfg(target_family = "wasm")]
macro_rules! embed {
    ($($path:literal),*) => {{
        const FILE: &str = include_str!(concat!("../../shaders/", $($path,)* ".wgsl"));
        const ROOMY: ([u8; FILE.len() + 1], usize) = $crate::wgsl::embed::stripped(FILE);
        // A copy of the right length, or the spare room would be embedded too.
        const BYTES: [u8; ROOMY.1] = *ROOMY.0.first_chunk().unwrap();
        const TEXT: &str = match str::from_utf8(&BYTES) {
            Ok(text) => text,
            Err(_) => panic!("whole lines are valid text"),
        };
        TEXT
    }};
}
pub(super) use embed;

/// The lines from the marker on that are not comments, and their length in bytes.
#[cfg(target_family = "wasm")]
pub(super) const fn stripped<const ROOM: usize>(file: &str) -> ([u8; ROOM], usize) {
    // The library finds an item by the newline before it.
    let (mut kept, mut len) = ([b'\n'; ROOM], 1);
    let mut rest = file.as_bytes();
    while !rest.is_empty() {
        let mut end = 1;
        while end < rest.len() && rest[end - 1] != b'\n' {
            end += 1;
        }
        let line;
        (line, rest) = rest.split_at(end);
        if line.eq_ignore_ascii_case(super::MARKER.as_bytes()) {
            len = 0;
        } else if let [b'/', b'/', ..] = line.trim_ascii_start() {
            continue;
        }
        kept.split_at_mut(len).1.split_at_mut(end).0.copy_from_slice(line);
        len += end;
    }
    (kept, len)
}
