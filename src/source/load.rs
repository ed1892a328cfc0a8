//! Files as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::limits::FILE_BYTES;

/// The text of a file: UTF-8, or what its byte-order mark says. Stray bytes become U+FFFD.
pub fn load(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", FILE_BYTES >> 20)));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
