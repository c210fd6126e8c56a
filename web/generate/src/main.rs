//! Writes the generated part of the npm package: `wgarray-generate MODULE.wasm FOLDER`.
//! Then `wgarray-generate --arrange MODULE.wasm` prepares the optimised module for gzip.

mod declarations;
mod frame;
mod imports;
mod order;
mod panics;
mod types;

use std::path::Path;

use wasm_bindgen_cli_support::Bindgen;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [flag, module] if flag == "--arrange" => arrange(module),
        [module, folder] => generate(module, Path::new(folder)),
        _ => Err("usage: wgarray-generate MODULE.wasm FOLDER | --arrange MODULE.wasm".into()),
    }
}

fn arrange(path: &str) -> Outcome {
    let mut module = walrus::Module::from_file(path)?;
    frame::pin(&mut module);
    // Read again, so that the functions know their places among these bytes.
    let wasm = module.emit_wasm();
    let mut module = walrus::Module::from_buffer(&wasm)?;
    order::number(&mut module, &wasm);
    Ok(module.emit_wasm_file(path)?)
}

fn generate(module: &str, folder: &Path) -> Outcome {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("core").web(true)?.typescript(true);
    let mut output = bindgen.omit_default_module_path(false).generate_output()?;
    panics::strip(output.wasm_mut());
    let glue = output.js().to_string();
    let glue = imports::shorten(output.wasm_mut(), &glue);
    output.emit(folder)?;

    std::fs::write(folder.join("core.js"), glue)?;
    std::fs::write(folder.join("operations.ts"), declarations::write())?;
    let draw = include_str!("../../../shaders/draw.wgsl");
    std::fs::write(folder.join("shaders.ts"), format!("export const DRAW: string = {draw:?};\n"))?;
    Ok(())
}
