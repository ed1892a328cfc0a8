//! The output for every file in proofs/. After a change that is meant, `INSTA_UPDATE=always cargo test` rewrites it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::program::{command, finish};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] });
    let is_input = |path: &PathBuf| ["txt", "tex", "md"].iter().any(|ending| path.extension() == Some(ending.as_ref()));
    files.filter(|path| is_input(path) && !path.ends_with("README.md")).collect()
}

#[test]
fn each_proof_has_its_recorded_output() {
    let files = files_in(Path::new("proofs"));
    assert!(!files.is_empty());
    for file in files {
        let path = file.to_str().unwrap().replace('\\', "/");
        let ended = finish(&mut command(Path::new("."), &[&path]));
        assert_eq!(ended.code, i32::from(path.contains("/flawed/")), "{}", ended.out);
        // The counts of instances change with any tuning of the runs; a violated proof fails the exit code above.
        let verdicts: String = ended.out.split_inclusive('\n').filter(|line| !line.starts_with("ran ")).collect();
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(path.trim_start_matches("proofs/").replace(['/', '.'], "_"), verdicts);
        });
    }
}
