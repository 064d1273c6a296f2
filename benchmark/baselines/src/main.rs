//! The bare work that the benchmark compares Pulse with. It is not shipped.
//!
//! - `parse` reads and parses the files that Pulse would index in the working directory.
//! - `search` takes one query a line, as a JSON string, and answers with the seconds it took.

use std::io::{self, Write};
use std::time::Instant;
use std::{env, fs};

use pulse_base::{Environment, Error, Explain, Result};
use pulse_context::{Pulse, SearchRequest, Selection};
use pulse_index::Sources;
use rayon::prelude::*;

fn main() -> Result<()> {
    let program = env::current_exe().cannot("find this program")?;
    let environment = Environment::from_process(program.with_file_name("pulse"));
    match env::args().nth(1).as_deref() {
        Some("parse") => parse(&environment),
        Some("search") => search(&environment),
        _ => Err(Error::new("usage: pulse-baselines parse|search")),
    }
}

fn parse(environment: &Environment) -> Result<()> {
    let files = pulse_index::indexable_files(environment, &Sources::default(), environment.cwd());
    let parsed = files.par_iter().filter(|path| {
        let text = fs::read(path.as_str()).ok().and_then(|bytes| pulse_base::decode(&bytes));
        text.is_some_and(|text| pulse_syntax::parse_only(path.as_str(), &text))
    });
    writeln!(io::stdout(), "{} files read, {} parsed", files.len(), parsed.count()).cannot("answer")
}

fn search(environment: &Environment) -> Result<()> {
    let request = SearchRequest { lexical: true, ..SearchRequest::default() };
    for line in io::stdin().lines() {
        let query: String = serde_json::from_str(&line.cannot("read")?).cannot("read a query")?;
        let started = Instant::now();
        // As in the library, which must see a manifest that has changed since its last call.
        Pulse::open(environment, &Selection::default())?.search(&query, &request)?;
        writeln!(io::stdout(), "{}", started.elapsed().as_secs_f64()).cannot("answer")?;
    }
    Ok(())
}
