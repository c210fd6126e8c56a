//! Writes the generated part of the npm package: `wgarray-generate MODULE.wasm FOLDER`.
//!
//! `scripts/web` passes the compiled module. The folder gets wasm-bindgen's output, the operations'
//! declarations and the shader that draws.

mod declarations;
mod types;

use std::path::Path;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [module, folder] = &arguments[..] else {
        return Err("usage: wgarray-generate MODULE.wasm FOLDER".into());
    };
    let folder = Path::new(folder);

    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("core").web(true)?.typescript(true);
    bindgen.omit_default_module_path(false).generate(folder)?;

    std::fs::write(folder.join("operations.ts"), declarations::write())?;
    let draw = include_str!("../../../shaders/draw.wgsl");
    std::fs::write(folder.join("shaders.ts"), format!("export const DRAW: string = {draw:?};\n"))?;
    Ok(())
}
