//! The rules of docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Nothing before `gpu` can name a buffer, so the planner, from `trace` to `plan`, is pure.
const ORDER: [&str; 25] = [
    "dtype",
    "error",
    "layout",
    "expr",
    "program",
    "wgsl",
    "kernels",
    "trace",
    "ir",
    "split",
    "lower",
    "schedule",
    "plan",
    "gpu",
    "graph",
    "eval",
    "device",
    "ops",
    "selftest",
    "custom",
    "interop",
    "transform",
    "array",
    "io",
    "calls",
];

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// Each line of code in the library's modules but for their tests, with its module and its place.
fn lines() -> Vec<(usize, String, String)> {
    let mut lines = Vec::new();
    for top in src()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("lib.rs") && !path.ends_with("manual.rs"))
    {
        let name = top.file_stem().unwrap();
        let module = ORDER
            .iter()
            .position(|module| name == *module)
            .expect("every module has a place in the order");
        let mut paths = vec![top];
        while let Some(path) = paths.pop() {
            if path.is_dir() {
                let entries = path.read_dir().unwrap().map(|entry| entry.unwrap().path());
                paths.extend(entries.filter(|path| path.file_stem().unwrap() != "tests"));
                continue;
            }
            if path.extension().is_some_and(|extension| extension != "rs") {
                continue;
            }
            for (n, line) in std::fs::read_to_string(&path).unwrap().lines().enumerate() {
                if !line.trim_start().starts_with("//") && !line.contains("](crate::") {
                    lines.push((
                        module,
                        format!("{}:{}", path.display(), n + 1),
                        line.replace("$crate", ""),
                    ));
                }
            }
        }
    }
    assert!(lines.len() > 1000);
    lines
}

#[test]
fn each_module_imports_only_those_above_it() {
    for (module, place, line) in lines() {
        for path in line.split("crate::").skip(1).filter(|path| !path.starts_with("s!")) {
            let name = path.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            assert!(
                ORDER[..=module].contains(&name),
                "{place}: {} may not import {path}",
                ORDER[module]
            );
        }
        assert!(
            !line.contains("super::super"),
            "{place}: name other modules from the crate's root"
        );
    }
}

#[test]
fn only_gpu_and_the_interop_calls_name_wgpu() {
    for (module, place, line) in lines() {
        let is_interop = ORDER[module] == "interop" || place.contains("interop.rs");
        // An application hands its device, features and limits to `Device`, which passes them on.
        let opens = ORDER[module] == "device";
        assert!(
            !line.contains("wgpu::") || ORDER[module] == "gpu" || is_interop || opens,
            "{place}"
        );
    }
}

#[test]
fn every_wgpu_object_has_a_label() {
    for (_, place, line) in lines() {
        assert!(
            !line.contains("label: None") && !line.contains("(&Default::default())"),
            "{place}"
        );
    }
}

/// The code of each file in a folder and below, without comments and tests.
fn sources(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if ["tests", "lib"].iter().any(|name| path.file_stem().unwrap() == *name) {
            continue;
        }
        if path.is_dir() {
            files.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            let code = code.filter(|line| !line.starts_with("#[") && !line.contains("](crate::"));
            files.insert(path, code.collect::<Vec<_>>().join("\n"));
        }
    }
    files
}

/// Each path in some code, such as `a::b` and `a::c` for `a::{b, c}`, with the name that it binds.
fn paths(code: &str) -> Vec<(Vec<&str>, &str)> {
    let (mut found, mut braces, mut path) = (Vec::new(), Vec::new(), Vec::new());
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    for piece in code.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        path.extend((!word.is_empty()).then_some(word));
        match &piece[word.len()..] {
            ":" => continue,
            "{" if word.is_empty() => braces.push(path.clone()),
            "{" => braces.push(Vec::new()),
            _ if word.is_empty() => {}
            _ => found.push((path.clone(), word)),
        }
        braces.pop_if(|_| piece.ends_with('}'));
        path = braces.last().cloned().unwrap_or_default();
    }
    // `a::b as c` has been read as three paths.
    for at in 1..found.len().saturating_sub(1) {
        if found[at].1 == "as" {
            found[at - 1].1 = found[at + 1].1;
        }
    }
    found
}

/// The file that defines what `path` names in `module`, found through the re-exports of folders.
fn definer(files: &BTreeMap<PathBuf, String>, module: &Path, path: &[&str]) -> Option<PathBuf> {
    let file = module.with_extension("rs");
    match path {
        ["crate", rest @ ..] => definer(files, &src(), rest),
        ["super", rest @ ..] => definer(files, module.parent()?, rest),
        _ if files.contains_key(&file) => Some(file),
        [name, rest @ ..] => definer(files, &module.join(name), rest).or_else(|| {
            let exports = paths(files.get(&module.join("mod.rs"))?);
            let (from, _) = exports.iter().find(|(from, bound)| from.len() > 1 && bound == name)?;
            definer(files, module, &[from, rest].concat())
        }),
        [] => None,
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let files = sources(&src());
    let mut imports: BTreeMap<&PathBuf, BTreeSet<PathBuf>> = BTreeMap::new();
    for (file, code) in files.iter().filter(|(file, _)| !file.ends_with("mod.rs")) {
        let own = paths(code).into_iter().filter(|(path, _)| ["crate", "super"].contains(&path[0]));
        let definers = own.filter_map(|(path, _)| definer(&files, &file.with_extension(""), &path));
        imports.insert(file, definers.filter(|definer| definer != file).collect());
    }
    // This import goes through braces and a re-export, so the test is not blind to either.
    assert!(imports[&src().join("array/float.rs")].contains(&src().join("dtype/element.rs")));
    let reaches_itself = |file: &PathBuf| {
        let (mut reached, mut frontier) = (BTreeSet::new(), vec![file]);
        while let Some(next) = frontier.pop() {
            frontier.extend(imports[next].iter().filter(|&imported| reached.insert(imported)));
        }
        reached.contains(file)
    };
    let circles: Vec<_> = imports.keys().filter(|file| reaches_itself(file)).collect();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_mod_rs_only_declares_and_re_exports() {
    let declares = |statement: &str| {
        let keyword = statement.split_whitespace().find(|word| !word.starts_with("pub"));
        // A glob would hide where a name comes from.
        matches!(keyword, None | Some("mod" | "use")) && !statement.contains('*')
    };
    let mut files = sources(&src());
    files.retain(|file, code| file.ends_with("mod.rs") && !code.split(';').all(declares));
    assert!(files.is_empty(), "{:#?}", files.keys());
}

#[test]
fn the_package_for_wgpu_30_differs_in_nothing_else() {
    let shared = |manifest: &str| {
        let manifest = std::fs::read_to_string(src().join("..").join(manifest)).unwrap();
        let is_version =
            |line: &&str| ["version", "rust-version"].iter().any(|k| line.starts_with(k));
        let tables = manifest.find("[features]").unwrap()..manifest.find("[dev-dep").unwrap();
        String::from_iter(manifest.lines().filter(is_version)) + &manifest[tables]
    };
    assert_eq!(shared("wgpu30/Cargo.toml"), shared("Cargo.toml").replace("\"31\"", "\"30\""));
}
