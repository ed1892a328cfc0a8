//! Writing files so that each is whole or absent, even after Ctrl-C or a full disk.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::output::Failure;
use crate::source::Sources;

/// What to do about a file that is already there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Replace,
    Keep,
}

/// While a file is being written a signal only sets a flag, so that the draft can be removed first.
struct Signals {
    idle: Arc<AtomicBool>,
    arrived: Arc<AtomicBool>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { idle: Arc::new(true.into()), arrived: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        // Without the handlers the target is still never half written; only a draft may be left.
        let _ = flag::register_conditional_default(signal, signals.idle.clone())
            .and_then(|_| flag::register(signal, signals.arrived.clone()));
    }
    signals
});

struct Interruptible<'a>(&'a File);

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if SIGNALS.arrived.load(Ordering::SeqCst) { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Notes a closed pipe, which the code that writes may pass on as a mere message.
struct Watched<'a> {
    out: &'a mut dyn Write,
    is_closed: bool,
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect_err(|error| self.is_closed |= error.kind() == ErrorKind::BrokenPipe)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().inspect_err(|error| self.is_closed |= error.kind() == ErrorKind::BrokenPipe)
    }
}

pub fn write(path: &Path, existing: Existing, text: &str) -> Result<(), Failure> {
    write_with(path, existing, |out| out.write_all(text.as_bytes()))
}

/// `-` stands for standard output.
pub fn write_with(
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let pour = |out: &mut dyn Write| {
        let mut out = BufWriter::new(Watched { out, is_closed: false });
        let poured = fill(&mut out).and_then(|()| out.flush());
        if out.get_ref().is_closed { Err(ErrorKind::BrokenPipe.into()) } else { poured }
    };
    let written = if path == Path::new("-") {
        pour(&mut io::stdout().lock())
    } else if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        // A pipe or a device cannot be replaced.
        File::create(path).and_then(|mut file| pour(&mut file))
    } else {
        SIGNALS.idle.store(false, Ordering::SeqCst);
        let written = through_draft(path, existing, pour);
        SIGNALS.idle.store(true, Ordering::SeqCst);
        written
    };
    match written {
        _ if SIGNALS.arrived.load(Ordering::SeqCst) => Err(Failure::Interrupted),
        Ok(()) => Ok(()),
        Err(error) => Err(match error.kind() {
            ErrorKind::BrokenPipe => Failure::ClosedPipe,
            ErrorKind::AlreadyExists => format!("{} already exists, and was left as it is", path.display()).into(),
            ErrorKind::NotFound => format!("cannot write {}: its folder does not exist", path.display()).into(),
            _ => format!("cannot write {}: {error}", path.display()).into(),
        }),
    }
}

fn through_draft(
    path: &Path,
    existing: Existing,
    pour: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // A link keeps pointing at the file.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().prefix(".verify-").make_in(folder, |draft| File::create_new(draft))?;
    if let Ok(before) = fs::metadata(&target) {
        draft.as_file().set_permissions(before.permissions())?;
    }
    pour(&mut Interruptible(draft.as_file()))?;
    draft.as_file().sync_all()?;
    let placed = if existing == Existing::Replace { draft.persist(target) } else { draft.persist_noclobber(target) };
    placed.map(drop).map_err(|failed| failed.error)
}

/// Refuses an output that would replace one of the files that it is made from.
pub fn spare_inputs<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Failure> {
    let Ok(target) = fs::canonicalize(output) else { return Ok(()) };
    if inputs.into_iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)) {
        return Err(format!("{} is an input, so it cannot also be the output", output.display()).into());
    }
    Ok(())
}

pub fn paths(sources: &Sources) -> impl Iterator<Item = &Path> {
    sources.files.iter().map(|file| Path::new(&file.path))
}
