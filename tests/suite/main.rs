//! The integration tests, in one binary to save link time.

mod command_line;
mod documents;
mod driver;
mod holes;
mod language_server;
mod printing;
mod program;
mod reading;
mod real_documents;
mod recorded_output;
mod repairs;
mod witnesses;
