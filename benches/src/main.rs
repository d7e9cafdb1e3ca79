//! Times kvo against hand-written floors and other libraries.

mod cli;
mod contenders;
mod harness;
mod report;
mod targets;
mod workload;

use std::process::ExitCode;

use cli::Options;
use harness::{Entry, Timing};

fn main() -> ExitCode {
    match Options::parse(std::env::args().skip(1)).and_then(|options| run(&options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}\n\n{}", cli::USAGE);
            ExitCode::from(2)
        }
    }
}

fn run(options: &Options) -> Result<(), String> {
    if options.help {
        println!("{}", cli::USAGE);
        return Ok(());
    }

    let mut entries = options.select(contenders::all())?;
    entries.sort_by_key(|entry| (targets::position(entry.case.row), entry.case.row));

    if let Some(iters) = options.iters {
        for entry in entries {
            println!("{entry}: {:.2} ns", harness::time_alone(entry, iters));
        }
        return Ok(());
    }

    let mut timings = time_rows(&entries);
    for _ in 1..harness::PASSES {
        for (best, next) in timings.iter_mut().zip(time_rows(&entries)) {
            best.ns = best.ns.min(next.ns);
        }
    }
    print!("\n{}", report::against_targets(&timings));
    print!("\n{}", report::every_contender(&timings));
    Ok(())
}

fn time_rows(entries: &[Entry]) -> Vec<Timing> {
    let time = |row: &[Entry]| {
        eprintln!("timing {}", row[0].case.row);
        harness::time_interleaved(row)
    };
    entries.chunk_by(|a, b| a.case.row == b.case.row).flat_map(time).collect()
}
