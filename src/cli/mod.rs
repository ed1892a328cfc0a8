//! The command line. Each command has its arguments and its work in a file of its own.

mod advise;
mod certificates;
mod check;
mod explain;
mod files;
mod fix;
mod init;
mod inputs;
mod instances;
mod new;
mod output;
mod progress;
mod repairs;
mod report;
mod run;
mod settings;
mod show;
mod sweep;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::check::{Status, on_workers, panic_is_caught};
use output::{Failure, Outcome};

/// Checks convergence proofs of optimization algorithms, step by step.
#[derive(Parser)]
#[command(name = "verify", version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(arg_required_else_help = true, after_help = EXIT_STATUS)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Arguments,
    /// Save the proofs and counterexamples of one file, for `verify recheck`
    #[arg(long, value_name = "OUT")]
    certificates: Option<PathBuf>,
}

const EXIT_STATUS: &str = "Exit status: 0 every step is proved, 1 a step is refuted, 2 bad input, 3 steps are unknown.";

#[derive(Subcommand)]
enum Command {
    /// Run the declared algorithm against each step, without the prover
    Run(run::Arguments),
    /// List proved repairs for refuted steps, and apply those that you choose
    Fix(fix::Arguments),
    /// Check saved certificates against their file, with the kernel alone
    Recheck(certificates::Arguments),
    /// Print the proof of a step as a paper would
    Explain(explain::Arguments),
    /// Point out unused assumptions, wrong reasons and constants that can be improved
    Advise(advise::Arguments),
    /// Write the proof, its verdicts and its plots as one web page
    Report(report::Arguments),
    /// Fill holes over a range of one parameter, as a table and a plot
    Sweep(sweep::Arguments),
    /// Check files again each time that they are saved
    Watch(check::Arguments),
    /// Start a proof from a template
    New(new::Arguments),
    /// Draft the proof file for a document
    Init(init::Arguments),
    /// Serve an editor over standard input and output
    Lsp {
        /// Accepted because some editors always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print statements as they were understood
    Show(show::Arguments),
    /// Print the script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic_is_caught() || std::env::var_os("RUST_BACKTRACE").is_some() {
            report_panic(panic);
        }
    }));
    let outcome = match arguments.command {
        None => on_workers(|| arguments.check.execute(arguments.certificates.as_deref())),
        Some(command) => on_workers(|| command.execute()),
    };
    ExitCode::from(outcome.map_or_else(Failure::report, Status::exit_code))
}

impl Command {
    fn execute(self) -> Outcome {
        match self {
            Command::Run(command) => command.execute(),
            Command::Fix(command) => command.execute(),
            Command::Recheck(command) => command.execute(),
            Command::Explain(command) => command.execute(),
            Command::Advise(command) => command.execute(),
            Command::Report(command) => command.execute(),
            Command::Sweep(command) => command.execute(),
            Command::Watch(arguments) => watch::execute(&arguments),
            Command::New(command) => command.execute(),
            Command::Init(command) => command.execute(),
            Command::Lsp { .. } => Ok(crate::lsp::serve()?),
            Command::Show(command) => command.execute(),
            Command::Completions { shell } => completions(shell),
        }
    }
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "verify", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Passed)
}
