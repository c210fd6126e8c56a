//! Embeds the files of `shaders/`: a path in, the file's text out, for the library and the templates.
//! The browser's build drops comments and stubs at compile time, to stay small.

/// In a template's file, this comment ends the stubs that document its hooks.
pub(super) const MARKER: &str = "// ---- Generated code replaces everything above this line. ----";

/// The part of a template's file that goes into a shader.
pub(super) fn without_stubs(file: &str) -> &str {
    file.split_once(MARKER).expect("every template has the marker").1
}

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
        const ROOMY: ([u8; FILE.len()], usize) = $crate::wgsl::embed::stripped(FILE);
        // A copy of the right length, or the spare room would be embedded too.
        const BYTES: [u8; ROOMY.1] = *ROOMY.0.first_chunk().unwrap();
        const TEXT: &str = match str::from_utf8(&BYTES) {
            Ok(text) => text,
            Err(_) => panic!("text without its comments is still text"),
        };
        TEXT
    }};
}
pub(super) use embed;

/// A file from its marker on, if it has one, and with no other comment: the bytes and their number.
#[cfg(any(test, target_family = "wasm"))]
pub(super) const fn stripped<const ROOM: usize>(file: &str) -> ([u8; ROOM], usize) {
    let (mut kept, mut len) = ([0; ROOM], 0);
    let mut rest = file.as_bytes();
    while let [byte, after_byte @ ..] = rest {
        let comment;
        (comment, rest) = rest.split_at(super::syntax::comment_len(rest).expect("a comment ends"));
        match comment {
            [] => (kept[len], len, rest) = (*byte, len + 1, after_byte),
            // A block comment may be all that separates two tokens.
            [_, b'*', ..] => (kept[len], len) = (b' ', len + 1),
            _ if comment.trim_ascii_end().eq_ignore_ascii_case(MARKER.as_bytes()) => {
                len = MARKER.len();
                kept.split_at_mut(len).0.copy_from_slice(MARKER.as_bytes());
            }
            // The line break after a line comment stands for the blanks before it.
            _ => len = kept.split_at(len).0.trim_ascii_end().len(),
        }
    }
    (kept, len)
}
