//! The integration tests, in one binary to save link time.

mod command_line;
mod driver;
mod language_server;
mod printing;
mod program;
mod witnesses;
