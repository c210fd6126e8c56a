//! Lays out every file of `shaders/` in other ways, and checks that each pass gives the same tokens.

use std::path::{Path, PathBuf};

use crate::program::Dialect;
use crate::wgsl::embed::{MARKER, stripped, without_stubs};
use crate::wgsl::placeholder::instantiate;
use crate::wgsl::soft::lower;
use crate::wgsl::syntax::{Cursor, items, tokens};
use crate::wgsl::template::without_dead_branches;

/// What each layout puts between tokens. With nothing, a file is one line.
const GAPS: [&str; 5] =
    ["", "\n", "\r\n\t  ", " // } fn f64_T() { /* if\r\n", "/* } /* { ; */\n// const f64 = */"];

/// The path and the text of each file under a folder.
fn files(folder: &Path) -> Vec<(PathBuf, String)> {
    let read = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => vec![(path.clone(), std::fs::read_to_string(path).unwrap())],
    };
    folder.read_dir().unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

fn shaders() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders")
}

/// The names, numbers and whole operators of `code`.
fn words(code: &str) -> Vec<&str> {
    let mut cursor = Cursor::new(code);
    std::iter::from_fn(|| Some(cursor.next_operator()).filter(|word| !word.is_empty())).collect()
}

/// `code` with `gap` before each word, and a space too where two words would run together.
fn laid_out(code: &str, gap: &str) -> String {
    let (mut out, mut previous) = (String::new(), ";");
    for word in words(code) {
        let stay_apart = words(&[previous, gap, word].concat()) == [previous, word];
        out.extend([if stay_apart { "" } else { " " }, gap, word]);
        previous = word;
    }
    out
}

/// A file in each layout. A template keeps its marker.
fn layouts(file: &str) -> [String; GAPS.len()] {
    GAPS.map(|gap| {
        let parts: Vec<_> = file.split(MARKER).map(|part| laid_out(part, gap)).collect();
        parts.join(&format!("  {MARKER} \r\n"))
    })
}

#[test]
fn library_items_are_found_and_emulated_alike_in_any_layout() {
    let mut emulated = 0;
    for (path, file) in files(&shaders().join("functions")) {
        // The index is made of items, so whatever belongs to none would be lost.
        let covered: Vec<_> = items(&file).flat_map(|item| words(item.text)).collect();
        assert_eq!(covered, words(&file), "{path:?}");
        for other in layouts(&file) {
            assert_eq!(items(&other).count(), items(&file).count(), "{path:?}");
            for (item, usual) in items(&other).zip(items(&file)) {
                assert_eq!((item.name, item.header()), (usual.name, usual.header()));
                let ty = match item.name.rsplit('_').next() {
                    Some("T") => "i64",
                    Some("C") => "c128",
                    _ => "f64",
                };
                let [text, usual] = [item, usual].map(|item| instantiate(item.text, ty));
                for soft_integers in [false, true] {
                    let dialect =
                        Dialect { soft_floats: true, soft_integers, ..Dialect::default() };
                    let lowered = lower(&text, dialect);
                    assert_eq!(words(&lowered), words(&lower(&usual, dialect)), "{text}");
                    emulated += usize::from(words(&lowered) != words(&text));
                }
            }
        }
    }
    assert!(emulated > 1000, "{emulated}");
}

#[test]
fn templates_are_specialised_alike_in_any_layout() {
    let mut pruned = 0;
    for (path, file) in files(&shaders()).iter().filter(|file| file.1.contains(MARKER)) {
        let zeros: Vec<_> = items(file).map(|item| (item.name, 0)).collect();
        let specialised = |file: &str, constants: &[(&str, u32)]| {
            instantiate(&without_dead_branches(without_stubs(file), constants), "c64")
        };
        let usual = specialised(file, &zeros);
        pruned += usize::from(usual != specialised(file, &[]));
        for other in layouts(file) {
            assert_eq!(words(&specialised(&other, &zeros)), words(&usual), "{path:?}");
        }
    }
    assert!(pruned >= 5, "{pruned}");
}

#[test]
fn the_browser_gets_the_same_tokens_without_comments() {
    for (path, file) in files(&shaders()) {
        let usual = words(file.rsplit(MARKER).next().unwrap());
        for other in layouts(&file).iter().chain([&file]) {
            let (bytes, len) = stripped::<{ 1 << 16 }>(other);
            let text = str::from_utf8(&bytes[..len]).unwrap();
            let text =
                if file.contains(MARKER) { text.strip_prefix(MARKER).unwrap() } else { text };
            assert_eq!(words(text), usual, "{path:?}");
            let in_tokens: usize = tokens(text).map(|token| token.text.len()).sum();
            assert_eq!(in_tokens, text.split_whitespace().map(str::len).sum::<usize>(), "{path:?}");
        }
    }
}
