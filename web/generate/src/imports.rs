//! Shortens the names of the module's imports, whose hashes do not compress.

use walrus::Module;

/// Numbers the imports, and returns the JavaScript that supplies them under those names.
pub fn shorten(module: &mut Module, glue: &str) -> String {
    let mut glue = glue.to_string();
    for (n, import) in module.imports.iter_mut().enumerate() {
        let (key, short) = (format!("{}: ", import.name), format!("_{n}"));
        assert_eq!(glue.matches(&key).count(), 1, "the glue defines {} once", import.name);
        glue = glue.replace(&key, &format!("{short}: "));
        import.name = short;
    }
    glue
}
