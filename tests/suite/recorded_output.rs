//! The output for every file in proofs/. After a change that is meant,
//! `INSTA_UPDATE=always cargo test recorded_output` renews it.

use std::path::Path;

use rayon::prelude::*;

use crate::program::{command, finish, inputs_in};

#[test]
fn each_proof_has_its_recorded_output() {
    let files = inputs_in(Path::new("proofs"));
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
