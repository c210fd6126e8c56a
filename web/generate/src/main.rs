//! Writes the generated part of the npm package: `wgarray-generate MODULE.wasm FOLDER`.

mod declarations;
mod imports;
mod panics;

use std::path::Path;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [module, folder] = &arguments[..] else {
        return Err("usage: wgarray-generate MODULE.wasm FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("core").web(true)?.typescript(true);
    let mut output = bindgen.omit_default_module_path(false).generate_output()?;
    panics::strip(output.wasm_mut());
    let glue = output.js().to_string();
    let glue = imports::shorten(output.wasm_mut(), &glue);
    output.emit(folder)?;

    let folder = Path::new(folder);
    std::fs::write(folder.join("core.js"), glue)?;
    std::fs::write(folder.join("operations.ts"), declarations::write())?;
    let draw = include_str!("../../../shaders/draw.wgsl");
    std::fs::write(folder.join("shaders.ts"), format!("export const DRAW: string = {draw:?};\n"))?;
    Ok(())
}
