//! The rules of docs/architecture.md.

use std::path::Path;

const ORDER: [&str; 18] = [
    "dtype", "error", "layout", "expr", "program", "wgsl", "kernels", "gpu", "graph", "schedule",
    "eval", "device", "ops", "custom", "interop", "array", "io", "calls",
];

/// Each line of code in the library's modules but for their folders of tests, with its module and its place.
fn lines() -> Vec<(usize, String, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut lines = Vec::new();
    for top in src
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("lib.rs"))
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
                paths.extend(entries.filter(|path| !path.ends_with("tests")));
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
