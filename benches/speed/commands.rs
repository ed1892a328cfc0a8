//! Whole runs of the program, from its start to its exit.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::Fallible;
use crate::inputs::{self, FLAWED, SOUND, WORST_CASE};
use crate::timing::{Ms, at_both_sizes, row, time};

pub fn verify(words: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_verify"));
    command.args(words).stdout(Stdio::null());
    command
}

/// Bad input is quick, and must not pass for speed.
fn timed(command: &mut Command) -> Fallible<Duration> {
    time(|| match command.status()?.code() {
        Some(0 | 1 | 3) => Ok(()),
        code => Err(format!("{command:?} ended with {code:?}").into()),
    })
}

/// The most memory that a check holds, in MB, where the system tells. `watch` stays alive to be asked.
fn peak_memory(path: &Path) -> Fallible<Option<u64>> {
    let mut child = verify(&["watch", "--json"]).arg(path).stdout(Stdio::piped()).spawn()?;
    BufReader::new(child.stdout.as_mut().ok_or("no output")?).read_line(&mut String::new())?;
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
    child.kill()?;
    child.wait()?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
    Ok(peak.map(|kilobytes| kilobytes.div_ceil(1000)))
}

pub fn proofs(named: &[PathBuf]) -> Fallible {
    let (paths, folder) = (inputs::named_or_in(named, "proofs")?, TempDir::new()?);
    for path in &paths {
        let name = format!("{}, {} steps", path.display(), optverify::elaborate::read_file(path).steps().count());
        let sizes = [path.clone(), folder.path().join(path.file_name().ok_or("not a file")?)];
        fs::write(&sizes[1], inputs::repeated(path, 10)?)?;
        at_both_sizes(&name, |times| timed(verify(&[]).arg(&sizes[usize::from(times > 1)])))?;
        if !named.is_empty() || path == Path::new(SOUND) {
            let [usual, tenfold] = sizes
                .map(|path| peak_memory(&path).map(|peak| peak.map_or("unknown".into(), |peak| format!("{peak} MB"))));
            row(&format!("{}, peak memory", path.display()), usual?, tenfold?);
        }
    }
    row("all in one command", Ms(timed(verify(&[]).args(&paths))?), "");
    Ok(())
}

pub fn features(_: &[PathBuf]) -> Fallible {
    let folder = TempDir::new()?;
    let on_text = |name: &str, text: String, words: &str| {
        fs::write(folder.path().join(name), text)?;
        timed(verify(&words.split(' ').collect::<Vec<_>>()).current_dir(&folder))
    };
    for (source, words) in [
        (SOUND, "--no-run a.txt"),
        (SOUND, "--json a.txt"),
        (SOUND, "show a.txt"),
        (SOUND, "explain a.txt:26"),
        (SOUND, "explain --latex a.txt"),
        (SOUND, "explain --steps a.txt:26"),
        (SOUND, "advise a.txt"),
        (SOUND, "run a.txt"),
        (SOUND, "report a.txt"),
        (SOUND, "--no-run --certificates a.json a.txt"),
        (FLAWED, "--quiet a.txt"),
        (FLAWED, "a.txt"),
        (FLAWED, "fix a.txt"),
    ] {
        let name = format!("`verify {}`", words.replace("a.txt", source));
        at_both_sizes(&name, |times| on_text("a.txt", inputs::repeated(source, times)?, words))?;
    }
    at_both_sizes(&format!("`verify recheck {SOUND} a.json`"), |times| {
        fs::write(folder.path().join("a.txt"), inputs::repeated(SOUND, times)?)?;
        verify(&["--no-run", "--certificates", "a.json", "a.txt"]).current_dir(&folder).status()?;
        timed(verify(&["recheck", "a.txt", "a.json"]).current_dir(&folder))
    })?;
    at_both_sizes("`verify` on 50 lemmas in one scope", |times| on_text("a.txt", inputs::lemmas(50 * times), "a.txt"))?;
    at_both_sizes("`verify` on a paper with 20 such displays", |times| {
        on_text("a.tex", inputs::as_paper(20 * times), "a.tex")
    })?;
    at_both_sizes("`verify init` on a paper with 50 displays", |times| {
        on_text("a.tex", crate::reading::paper(50 * times, false, false), "init a.tex --print")
    })?;
    at_both_sizes("a worst case over 5 steps", |times| {
        timed(&mut verify(&[WORST_CASE, "--set", "h=1", "--set", &format!("N={}", 5 * times)]))
    })?;
    at_both_sizes("`verify sweep` over 3 step sizes", |times| {
        let over = format!("h=1/{0}..3/2:1/{0}", 2 * times);
        timed(&mut verify(&["sweep", WORST_CASE, "--set", "N=3", "--set", "L=1", "--over", &over]))
    })
}

pub fn threads(_: &[PathBuf]) -> Fallible {
    let (folder, cores) = (TempDir::new()?, std::thread::available_parallelism()?.get());
    (1..=cores).filter(|count| count.is_power_of_two() || *count == cores).try_for_each(|count| {
        at_both_sizes(&format!("{SOUND} on {count}"), |times| {
            fs::write(folder.path().join("a.txt"), inputs::repeated(SOUND, times)?)?;
            timed(verify(&["a.txt"]).current_dir(&folder).env("RAYON_NUM_THREADS", count.to_string()))
        })
    })
}
