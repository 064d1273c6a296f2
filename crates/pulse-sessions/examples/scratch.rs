#![allow(clippy::all, clippy::print_stdout, clippy::unwrap_used)]
use pulse_sessions::{Analysis, Conversation, analysis::Weights, cost::Bill};
fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if args[0] == "cost" {
        println!("{}", serde_json::to_string(&Bill::of_files(&[args[1].clone().into()], &Default::default()).unwrap()).unwrap());
        return;
    }
    for f in args {
        let c = if f.ends_with(".json") { Conversation::from_request(&std::fs::read_to_string(&f).unwrap()) } else { Conversation::read(f.as_ref()) };
        let Ok(c) = c else { continue };
        println!("{f}\t{}", serde_json::to_string(&Analysis::of(&c, &Weights::default())).unwrap());
    }
}
