//! Answers the requests of the NumPy conformance suite; the suite's README has the protocol.

mod card;
mod compile;
mod devices;
#[path = "../../../src/wgsl/duplicates.rs"]
mod duplicates;
mod files;
#[path = "../../../src/wgsl/fxc.rs"]
mod fxc;
mod reply;
mod steps;
mod transforms;
mod translate;

use std::cell::LazyCell;
use std::io::{BufRead, Write};

use card::Card;
use devices::Target;
use serde_json::{Value as Json, json};
use wgarray::internal::{calls, templates};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: numpy-runner --list | --describe | --compile | --hlsl
       numpy-runner --like DESCRIPTION
       numpy-runner [--downlevel | --metal | --dx12 | --without-barriers] [--dry [SUBGROUP_SIZE]]";

fn main() -> Outcome<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let args: Vec<_> = args.iter().map(String::as_str).collect();
    let (target, rest) = match args[..] {
        ["--list"] => {
            let operations = Vec::from_iter(calls::operations().map(|operation| operation.name));
            let templates = Vec::from_iter(templates());
            println!("{}", json!({ "operations": operations, "templates": templates }));
            return Ok(());
        }
        ["--describe"] => {
            println!("{}", Card::describe(&devices::adapter()?));
            return Ok(());
        }
        ["--compile"] => {
            let device = compile::open(&devices::adapter()?)?;
            return serve(|request| Ok(compile::pipeline(&device, request)));
        }
        ["--hlsl"] => return serve(|request| Ok(compile::hlsl(request))),
        ["--like", card] => {
            (Target::Like(Card::from_description(&serde_json::from_str(card)?)), &[][..])
        }
        ["--downlevel", ..] => (Target::Downlevel, &args[1..]),
        ["--metal", ..] => (Target::Metal, &args[1..]),
        ["--dx12", ..] => (Target::Dx12, &args[1..]),
        ["--without-barriers", ..] => (Target::WithoutBarriers, &args[1..]),
        _ => (Target::Adapter, &args[..]),
    };
    let simulated = match (target, rest) {
        (Target::Like(card), _) => Some(target.simulate(card)?),
        (_, []) => None,
        (_, ["--dry"]) => Some(target.simulate(Card::typical(32))?),
        (_, ["--dry", size]) => Some(target.simulate(Card::typical(size.parse()?))?),
        _ => {
            eprintln!("{USAGE}");
            std::process::exit(2);
        }
    };
    // A dry run opens the adapter only for a program whose shapes depend on its elements.
    let real = LazyCell::new(|| target.open().map_err(|error| error.to_string()));
    if simulated.is_none() {
        let gpu = real.as_ref().map_err(String::clone)?;
        eprintln!("{gpu}, {:?} tuning", gpu.tuning());
    }

    serve(|request| match simulated.as_ref().and_then(|gpu| reply::answer(gpu, true, request)) {
        Some(reply) => Ok(reply),
        None => Ok(reply::answer(real.as_ref().map_err(String::clone)?, false, request)
            .expect("a real device computes elements")),
    })
}

/// Answers each line of the standard input with a line of the standard output.
fn serve(answer: impl Fn(&Json) -> Outcome<Json>) -> Outcome<()> {
    let mut out = std::io::stdout().lock();
    for line in std::io::stdin().lock().lines() {
        writeln!(out, "{}", answer(&serde_json::from_str(&line?)?)?)?;
        out.flush()?;
    }
    Ok(())
}

fn list(json: &Json) -> &[Json] {
    json.as_array().expect("a list")
}

fn text(json: &Json) -> &str {
    json.as_str().expect("a string")
}
