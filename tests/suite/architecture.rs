//! The code against docs/architecture.md.

use std::fs;
use std::path::Path;

use crate::program::files_in;

#[test]
fn each_module_imports_only_from_those_listed_above_it() {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| `src/`")).skip(2);
    let modules: Vec<&str> = table.map_while(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    for file in files_in(Path::new("src")).into_iter().filter(|file| file.components().count() > 2) {
        let own = file.components().nth(1).unwrap().as_os_str();
        let rank = modules.iter().position(|module| *module == own).expect("every folder is in the table");
        let code = fs::read_to_string(&file).unwrap();
        let later = modules[rank + 1..].iter().find(|module| code.contains(&format!("crate::{module}::")));
        assert_eq!(later, None, "{} imports from below", file.display());
    }
}
