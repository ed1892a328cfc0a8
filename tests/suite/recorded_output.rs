//! The output for every file in proofs/, and for the example in the README. After a change that is meant,
//! `INSTA_UPDATE=always cargo test recorded_output` rewrites both.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::program::{Folder, command, finish};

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
    let paths = files.par_iter().map(|file| file.to_str().unwrap().replace('\\', "/"));
    let results: Vec<_> = paths.map(|path| (finish(&mut command(Path::new("."), &[&path])), path)).collect();
    for (ended, path) in &results {
        // The counts of instances change with any tuning of the runs; a violated proof shows in the exit code.
        let verdicts: String = ended.out.split_inclusive('\n').filter(|line| !line.starts_with("ran ")).collect();
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(path.trim_start_matches("proofs/").replace(['/', '.'], "_"), verdicts);
        });
    }
    let wrong = results.iter().filter(|(ended, path)| ended.code != i32::from(path.contains("/flawed/")));
    let wrong: Vec<_> = wrong.map(|(ended, path)| (path, ended.code)).collect();
    assert!(wrong.is_empty(), "sound proofs must exit with 0, and flawed ones with 1: {wrong:?}");
}

#[test]
fn the_readme_shows_what_the_program_prints() {
    let readme = fs::read_to_string("README.md").unwrap();
    let blocks: Vec<&str> = readme.split("```").collect();
    let session = blocks.iter().position(|block| block.starts_with("console\n")).unwrap();
    let (command, shown) = blocks[session].strip_prefix("console\n$ verify ").unwrap().split_once('\n').unwrap();
    let folder = Folder::with(&[("descent.txt", blocks[session - 2].trim_start())]);
    let printed = folder.verify(&command.split(' ').collect::<Vec<_>>()).out;
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write("README.md", readme.replace(shown, &printed)).unwrap();
    } else {
        assert_eq!(printed, shown);
    }
}
