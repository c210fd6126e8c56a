//! The manual. This module has only documentation, and no program can import it.
//!
//! | Learning | |
//! | --- | --- |
//! | [Tutorial](tutorial) | From a first array to a picture of waves |
//! | [Guide for NumPy users](guide) | What differs, and NumPy's calls beside wgarray's |
//! | [Laziness and fusion](fusion) | When work runs, and what fuses |
//! | [Troubleshooting](troubleshooting) | Causes and remedies, by symptom |
//!
//! The other pages cover one task each, or are for reference.

/// Makes a module of each page in `docs/`, whose Rust code then runs as doctests.
///
/// The pages link to each other as files, for the repository's readers. The script points those
/// links at the modules, and leaves plain text for pictures and source files, which rustdoc lacks.
macro_rules! pages {
    ($($(#[$condition:meta])? $name:ident: $file:literal,)*) => {$(
        $(#[$condition])?
        #[doc = include_str!(concat!("../docs/", $file))]
        #[doc = r#"
<script>
for (const link of document.querySelectorAll(".docblock a[href^='../']")) {
    link.replaceWith(...link.childNodes);
}
for (const link of document.querySelectorAll(".docblock a[href*='.md']:not([href*='/'])")) {
    const [page, section] = link.getAttribute("href").split(".md");
    link.href = `../${page.replaceAll("-", "_")}/index.html${section}`;
}
for (const image of document.querySelectorAll(".docblock img")) {
    image.replaceWith(`${image.alt}: see docs/${image.getAttribute("src")} in the repository.`);
}
</script>"#]
        pub mod $name {}
    )*};
}

pages! {
    applications: "applications.md",
    array_api: "array-api.md",
    backends: "backends.md",
    browser: "browser.md",
    ci: "ci.md",
    cupy: "cupy.md",
    #[cfg(any(not(doctest), all(feature = "ndarray", feature = "npy", feature = "safetensors")))]
    files: "files.md",
    fusion: "fusion.md",
    gradients: "gradients.md",
    guide: "guide.md",
    kernels: "kernels.md",
    limits: "limits.md",
    linalg: "linalg.md",
    loops: "loops.md",
    models: "models.md",
    numerics: "numerics.md",
    performance: "performance.md",
    python: "python.md",
    settings: "settings.md",
    signals: "signals.md",
    statistics: "statistics.md",
    troubleshooting: "troubleshooting.md",
    tutorial: "tutorial.md",
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
