//! The integration tests, in one binary to save link time.

mod architecture;
mod certificates;
mod command_line;
mod documents;
mod driver;
mod explanations;
mod fuzz;
mod holes;
mod kernel;
mod language_server;
mod manual;
mod mutants;
mod printing;
mod program;
mod provable;
mod reading;
mod real_documents;
mod recorded_output;
mod repairs;
mod running;
mod witnesses;
