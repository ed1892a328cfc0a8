//! The integration tests, in one binary to save link time.

mod printing;
mod witnesses;
