use std::env;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let executable = env::current_exe().unwrap_or_else(|_| "pulse".into());
    ExitCode::from(pulse_cli::run(env::args_os().skip(1).collect(), executable))
}
