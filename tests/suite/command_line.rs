//! Exit codes, formats and files, through the program.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::program::{Folder, finish};

const TRUE: (&str, &str) = ("true.txt", "real a\nassume big: a >= 1\nlemma: a^2 >= a\n");
const FALSE: (&str, &str) = ("false.txt", "real a\nlemma: a^2 >= a\n");
const BAD: (&str, &str) = ("bad.txt", "real alpha\nlemma: alpah >= 0\nlemma: alpha^2 >= 0\n");
const OPEN: (&str, &str) = ("open.tex", "% verify: real a\n\\[ \\int_0^1 a \\, dt = a \\]\n");
const DESCENT: (&str, &str) = (
    "descent.txt",
    "real L, eta\nfunction f: smooth(L)\nassume 0 < eta <= 1/L\nindex k\nvector x_k\n\
     assume x_{k+1} = x_k - eta grad f(x_k)\nlemma: f(x_{k+1}) <= f(x_k) - 1/(2 L) ||grad f(x_k)||^2\n",
);

#[test]
fn the_exit_code_is_that_of_the_worst_file() {
    let folder = Folder::with(&[TRUE, FALSE, BAD, OPEN]);
    let cases: [(&[&str], i32); 6] = [
        (&["true.txt"], 0),
        (&["true.txt", "open.tex"], 3),
        (&["open.tex", "false.txt", "true.txt"], 1),
        (&["bad.txt", "false.txt"], 2),
        (&["missing.txt", "true.txt"], 2),
        (&[], 2),
    ];
    for (files, code) in cases {
        assert_eq!(folder.verify(files).code, code, "{files:?}");
    }
}

#[test]
fn json_has_one_line_for_each_file_in_order() {
    let ended = Folder::with(&[TRUE, BAD]).verify(&["--json", "true.txt", "missing.txt", "bad.txt"]);
    let files: Vec<Value> = ended.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(files.iter().map(|file| &file["path"]).collect::<Vec<_>>(), ["true.txt", "missing.txt", "bad.txt"]);
    let step = &files[0]["steps"][0];
    assert_eq!(
        json!([step["line"], step["column"], step["verdict"], step["uses"][0]["name"]]),
        json!([3, 12, "proved", "big"])
    );
    assert_eq!(step["numeric"]["violations"], 0);
    assert_eq!(json!([files[2]["diagnostics"][0]["line"], files[2]["steps"][0]["verdict"]]), json!([2, "proved"]));
}

#[test]
fn colour_is_only_for_those_who_ask() {
    let folder = Folder::with(&[FALSE]);
    assert!(!folder.verify(&["false.txt"]).out.contains('\x1b'));
    assert!(finish(folder.command(&["false.txt"]).env("CLICOLOR_FORCE", "1")).out.contains('\x1b'));
}

#[test]
fn the_output_does_not_depend_on_the_number_of_threads() {
    let lemmas: String = (0..30).map(|n| format!("lemma: a^2 + {} >= {n} a\n", n * n / 4)).collect();
    let folder = Folder::with(&[("many.txt", &format!("real a\n{lemmas}"))]);
    let with = |threads| finish(folder.command(&["--json", "many.txt"]).env("RAYON_NUM_THREADS", threads)).out;
    let alone = with("1");
    assert!(alone.contains("proved") && alone.contains("refuted"));
    assert_eq!(alone, with("7"));
}

#[test]
fn github_annotations_keep_each_message_on_one_line() {
    let ended = Folder::with(&[("a,b.txt", FALSE.1)]).verify(&["--format", "github", "a,b.txt"]);
    let lines: Vec<&str> = ended.out.lines().collect();
    assert!(
        lines[0].starts_with("::error file=a%2Cb.txt,line=2,col=12,endColumn=14,title=verify::refuted:"),
        "{ended:?}"
    );
    assert!(lines[0].contains("%0Acounterexample: a = "));
    assert_eq!(lines.len(), 2);
}

#[test]
fn findings_render_with_every_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let ended = Folder::with(&[("false.txt", &FALSE.1.replace('\n', ending))]).verify(&["false.txt"]);
        assert!(ended.out.contains("--> false.txt:2:12\n") && ended.out.contains("2 | lemma: a^2 >= a\n"), "{ended:?}");
    }
}

#[test]
fn show_prints_a_step_as_it_was_understood() {
    let folder = Folder::with(&[("a b.txt", "real L, η\nlemma: \\frac{η}{2L} ≤ η²\n")]);
    assert_eq!(folder.verify(&["show", "a b.txt:2"]).out, "a b.txt:2:21: lemma: eta/(2 L) <= eta^2\n");
    assert_eq!(folder.verify(&["show", "a b.txt:9"]).code, 2);
}

#[test]
fn a_violation_comes_with_the_command_that_repeats_it() {
    let folder = Folder::with(&[DESCENT]);
    let ended = folder.verify(&["run", "descent.txt", "--seed", "5", "--set", "L=1/3", "--instances", "20"]);
    assert_eq!(ended.code, 1, "{ended:?}");
    let note = |out: &str, word: &str| out.lines().find_map(|line| Some(line.split_once(word)?.1.to_owned())).unwrap();
    let again = folder.verify(&note(&ended.out, "repeat it: verify ").split(' ').collect::<Vec<_>>());
    assert_eq!(note(&again.out, "instance: "), note(&ended.out, "instance: "));
}

#[test]
fn run_does_not_pass_a_step_whose_assumptions_are_unknown() {
    assert_eq!(Folder::with(&[("a.tex", "\\[ a \\le b \\]")]).verify(&["run", "a.tex"]).code, 3);
}

#[test]
fn run_refuses_a_parameter_that_the_file_lacks() {
    let ended = Folder::with(&[DESCENT]).verify(&["run", "descent.txt", "--set", "mu=1"]);
    assert!(ended.code == 2 && ended.err.contains("`mu`"), "{ended:?}");
}

#[test]
fn every_template_is_proved_and_nothing_is_overwritten() {
    let folder = Folder::with(&[TRUE]);
    for file in ["gradient.txt", "stochastic.txt", "proximal.txt", "operator.txt", "latex.tex", "markdown.md"] {
        assert_eq!(folder.verify(&["new", file, "--template", file.split('.').next().unwrap()]).code, 0);
        let ended = folder.verify(&[file]);
        assert_eq!(ended.code, 0, "{}", ended.out);
    }
    assert_eq!(folder.verify(&["new", "true.txt"]).code, 2);
    assert_eq!(folder.verify(&["report", "true.txt", "-o", "./true.txt"]).code, 2);
    assert_eq!(folder.read("true.txt"), TRUE.1);
    assert_eq!(folder.names().len(), 7);
}

#[test]
fn the_report_is_self_contained_and_keeps_text_as_text() {
    let text = format!("{}lemma: L >= 0 ) # <script>alert(1)</script>\n", DESCENT.1);
    let folder = Folder::with(&[("a&b.txt", &text)]);
    assert_eq!(folder.verify(&["report", "a&b.txt", "-o", "out.html", "--no-run"]).code, 2);
    let page = folder.read("out.html");
    for wanted in ["<h1>a&amp;b.txt</h1>", "&lt;script&gt;", "<math", "<svg", "counterexample"] {
        assert!(page.contains(wanted), "no {wanted}");
    }
    for unwanted in ["<script", "src=", "href=\"http", "<merror", "<code>"] {
        assert!(!page.contains(unwanted), "has {unwanted}");
    }
}

#[cfg(unix)]
#[test]
fn control_characters_never_reach_the_terminal() {
    let name = "\x07.txt";
    let folder = Folder::with(&[(name, "real a\nreal \\bar{\\\x07}\nlemma: a >= ?\\\x07\nlemma: a = 1 \x07\n")]);
    for words in ["--verbose", "--format github", "explain", "advise", "fix", "show", "run", "report"] {
        let arguments: Vec<&str> = words.split(' ').chain([name]).collect();
        let ended = finish(folder.command(&arguments).env("CLICOLOR_FORCE", "1"));
        assert!(ended.code == 2 && !ended.out.contains('\x07') && !ended.err.contains('\x07'), "{words}: {ended:?}");
    }
}

#[test]
fn init_drafts_a_proof_file_once() {
    let folder = Folder::with(&[("my paper.tex", "\\[ (a + b)^2 = a^2 + 2ab + b^2 \\]\n")]);
    assert_eq!(folder.verify(&["init", "my paper.tex"]).code, 0);
    assert_eq!(folder.verify(&["my paper.verify.txt"]).code, 0);
    assert_eq!(folder.verify(&["init", "my paper.tex"]).code, 2);
}

#[test]
fn a_document_without_declarations_is_one_problem() {
    let ended = Folder::with(&[("a.tex", "\\[ a \\le b \\] \\[ c \\le d \\] \\[ p \\le q \\]")]).verify(&["a.tex"]);
    assert_eq!((ended.code, ended.out.matches("\nunknown: ").count()), (3, 1), "{}", ended.out);
    assert!(ended.out.contains("the same goes for 2 later steps"));
}

#[test]
fn a_folder_stands_for_its_proofs_and_annotated_documents() {
    let folder =
        Folder::with(&[TRUE, OPEN, ("README.md", "Run verify: it is quick.\n$$ 1 = 2 $$"), (".hidden.txt", "")]);
    let ended = folder.verify(&["--json", "."]);
    assert_eq!((ended.code, ended.out.lines().count()), (3, 2), "{ended:?}");
    assert_eq!(Folder::with(&[]).verify(&["."]).code, 2);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ended = finish(Folder::with(&[TRUE]).command(&["true.txt"]).stdout(writer));
    assert_eq!((ended.code, ended.err.as_str()), (141, ""));
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_old_file_and_no_draft() {
    let text = "index k\nvector x_k\nassume x_{k+1} = -x_k\nlemma: x_1 = -x_0\n";
    let folder = Folder::with(&[("flip.txt", text), ("out.csv", "old")]);
    let arguments = ["run", "flip.txt", "--trajectory", "out.csv", "--iterations", "1000000000", "--instances", "1"];
    let mut child = folder.command(&arguments).stdout(Stdio::null()).spawn().unwrap();
    while folder.names().len() == 2 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!((folder.names().len(), folder.read("out.csv").as_str()), (2, "old"));
}

#[test]
fn every_command_ends_quietly_on_a_closed_pipe() {
    let folder = Folder::with(&[TRUE, FALSE, DESCENT]);
    let commands =
        ["explain true.txt", "advise true.txt", "fix false.txt", "show true.txt", "run true.txt", "watch true.txt"];
    for words in commands.into_iter().chain([
        "report true.txt -o -",
        "new -",
        "completions bash",
        "run descent.txt --trajectory -",
    ]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = finish(folder.command(&words.split(' ').collect::<Vec<_>>()).stdout(writer));
        assert_eq!((ended.code, ended.err.as_str()), (141, ""), "{words}");
    }
}

#[test]
fn watch_checks_again_after_a_save() {
    let folder = Folder::with(&[FALSE]);
    let mut child = folder.command(&["watch", "--json", "false.txt"]).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut statuses = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()["status"].as_u64());
    let before = statuses.next();
    std::fs::write(folder.path("draft"), TRUE.1).unwrap();
    std::fs::rename(folder.path("draft"), folder.path("false.txt")).unwrap();
    let after = statuses.next();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((before, after), (Some(Some(1)), Some(Some(0))));
}

#[test]
fn watch_shows_repairs_after_the_verdicts() {
    let folder = Folder::with(&[DESCENT]);
    let mut child = folder.command(&["watch", "descent.txt"]).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let repair = lines.skip_while(|line| line != "descent.txt: 1 refuted").nth(2);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(repair.unwrap(), "repair: descent.txt:7:19 holds if eta = 1/L");
}

#[test]
fn completions_know_the_commands() {
    assert!(Folder::with(&[]).verify(&["completions", "fish"]).out.contains("-l trajectory"));
}
