//! Files as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::limits::FILE_BYTES;

/// The text of a file: UTF-8, or what its byte-order mark says. Stray bytes become U+FFFD.
pub fn load(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len())?;
    let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
    check(&text).map(|()| text)
}

/// Refuses what is too long, or is no text at all.
pub fn check(text: &str) -> io::Result<()> {
    check_size(text.len())?;
    if text.bytes().filter(|byte| *byte == 0).count() * 100 > text.len() {
        return Err(io::Error::other("it is binary, or UTF-16 without a byte-order mark; save it as UTF-8"));
    }
    Ok(())
}

fn check_size(bytes: usize) -> io::Result<()> {
    if bytes > FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", FILE_BYTES >> 20)));
    }
    Ok(())
}
