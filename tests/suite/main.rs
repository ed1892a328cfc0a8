//! The integration tests, in one binary to save link time.

mod printing;
mod witnesses;
mod command_line;
mod driver;
mod language_server;
mod program;
