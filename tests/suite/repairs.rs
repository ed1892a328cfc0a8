//! Repairs, as `verify` and `verify fix` offer and apply them.

use serde_json::Value;

use crate::program::Folder;

const DESCENT: &str = "real L, eta\nfunction f: smooth(L)\nassume 0 < eta <= 1/L\nindex k, j\nvector x_k, u, v\n\
                       assume x_{k+1} = x_k - eta grad f(x_k)\n";
const LONGEST_STEP: &str = "lemma: f(x_{k+1}) <= f(x_k) - 1/(2 L) ||grad f(x_k)||^2\n";

fn repairs(text: &str) -> Vec<Value> {
    let ended = Folder::with(&[("a.txt", text)]).verify(&["fix", "--json", "a.txt"]);
    serde_json::from_str::<Value>(&ended.out).unwrap()["repairs"].as_array().unwrap().clone()
}

/// The file after `verify fix --all`, which must leave every step proved.
fn fixed(name: &str, text: &str) -> String {
    let folder = Folder::with(&[(name, text)]);
    let ended = folder.verify(&["fix", "--all", name]);
    assert_eq!(ended.code, 0, "{ended:?}");
    assert_eq!(folder.verify(&["--no-run", name]).code, 0);
    assert_eq!(folder.names(), [name]);
    folder.read(name)
}

#[test]
fn only_a_step_of_moderate_length_is_repaired() {
    let step = |terms: usize| format!("real a\nlemma: {}0 > 0\n", "a^2 + ".repeat(terms));
    assert_eq!(repairs(&step(3))[0]["title"], "holds with `>=` for `>`");
    assert_eq!(repairs(&step(2000)), [] as [Value; 0]);
}

#[test]
fn each_kind_of_slip_gets_its_smallest_repair() {
    let family = "random i\nvector g_i, w\ndefine m = E[g_i]\n";
    let cases = [
        (DESCENT, LONGEST_STEP, "lemma: if eta = 1/L then f(x_{k+1}) <= f(x_k) - 1/(2 L) ||grad f(x_k)||^2\n"),
        (
            DESCENT,
            "lemma: f(u) >= f(v) + <grad f(v), u - v>\n",
            "assume f is convex\nlemma: f(u) >= f(v) + <grad f(v), u - v>\n",
        ),
        (DESCENT, "lemma: 2 <u, v> = ||u||^2 + ||v||^2\n", "lemma: 2 <u, v> <= ||u||^2 + ||v||^2\n"),
        (DESCENT, "lemma: ‖u − v‖² = ‖u‖² + 2⟨u, v⟩ + ‖v‖²\n", "lemma: ‖u − v‖² = ‖u‖² - 2⟨u, v⟩ + ‖v‖²\n"),
        (
            DESCENT,
            "lemma: sum_{j=0}^k (f(x_j) - f(x_{j+1})) = f(x_0) - f(x_k)\n",
            "lemma: sum_{j=0}^k (f(x_j) - f(x_{j+1})) = f(x_0) - f(x_{k+1})\n",
        ),
        (DESCENT, "lemma: ||u + v||^2 <= 2 ||u||^2 + ||v||^2\n", "lemma: ||u + v||^2 <= 2 ||u||^2 + 2 ||v||^2\n"),
        (DESCENT, "lemma: 1/(k + 1) <= 1/k\n", "lemma: if k >= 1 then 1/(k + 1) <= 1/k\n"),
        (DESCENT, "lemma: k f(u) - f(v) = k f(u) - k f(v)\n", "lemma: k (f(u) - f(v)) = k f(u) - k f(v)\n"),
        (
            DESCENT,
            "lemma: 0 <= ||u||^2 = (||u||^2 - ||v||^2) - ||v||^2\n",
            "lemma: 0 <= ||u||^2 = (||u||^2 - ||v||^2) + ||v||^2\n",
        ),
        (family, "lemma: <g_i, w> = <m, w>\n", "lemma: E[<g_i, w>] = <m, w>\n"),
    ];
    for (setting, wrong, right) in cases {
        assert_eq!(fixed("a.txt", &format!("{setting}{wrong}")), format!("{setting}{right}"));
    }
}

fn titles(text: &str) -> Vec<String> {
    repairs(text).iter().map(|repair| repair["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_best_constant_stands_beside_a_condition() {
    let found = titles(&format!("{DESCENT}{LONGEST_STEP}"));
    assert_eq!(found, ["holds if eta = 1/L", "holds with `eta (2 - L eta)/2` for `1/(2 L)`"]);
}

#[test]
fn a_sign_is_flipped_only_where_its_term_is_needed() {
    let upper_bound = "lemma: f(u) <= f(v) + <grad f(v), u - v> - L/2 ||u - v||^2\n";
    assert_eq!(titles(&format!("{DESCENT}{upper_bound}")), ["holds with the sign of `L/2 ||u - v||^2` flipped"]);
    let found = repairs("vector u, v, w\nlemma: 2 <u, v> <= ||u||^2 + ||v||^2 - ||w||^2\n");
    assert_eq!((found.len(), &found[0]["proved"]), (1, &"2 <u, v> <= ||u||^2 + ||v||^2".into()));
}

#[test]
fn no_repair_cancels_a_part_of_the_step() {
    assert_eq!(titles("vector u, v, w\nlemma: ||u - v||^2 + 1 <= ||w||^2 + 1\n"), [""; 0]);
    let found = titles("real t\nassume 0 <= t <= 1\nvector u\nlemma: 2 t (1 - t) ||u||^2 <= t (1 - t) ||u||^2\n");
    assert!(!found.is_empty() && !found.contains(&"holds if t = 1".to_owned()), "{found:?}");
}

#[test]
fn an_edit_leaves_latex_that_compiles() {
    let paper = |setting: &str, display: &str| {
        format!("% verify: {}\n\\[ {display} \\]\n", setting.replace('\n', "\n% verify: "))
    };
    let cases = [
        ("real a, b", r"2ab=a^2+b^2", r"2ab\le a^2+b^2"),
        (
            "random i\nvector g_i, w\ndefine m = E[g_i]",
            r"\left\langle g_i, w \right\rangle = \langle m, w \rangle",
            r"\mathbb{E}[\left\langle g_i, w \right\rangle] = \langle m, w \rangle",
        ),
        (
            "index \\tau, t\nreal a_t",
            r"a_{\tau} - a_0 = \sum\limits_{t=0}^{\tau} (a_{t+1} - a_t)",
            r"a_{\tau} - a_0 = \sum\limits_{t=0}^{\tau-1} (a_{t+1} - a_t)",
        ),
    ];
    for (setting, wrong, right) in cases {
        assert_eq!(fixed("a.tex", &paper(setting, wrong)), paper(setting, right));
    }
}

#[test]
fn a_root_cause_counts_the_findings_that_it_clears() {
    let text = format!("{DESCENT}{LONGEST_STEP}lemma: 2 L (f(x_k) - f(x_{{k+1}})) >= ||grad f(x_k)||^2\n");
    let found = repairs(&text);
    assert!(found.iter().all(|repair| repair["step"]["line"] == 7), "{found:?}");
    let first = &found[0];
    assert_eq!((&first["title"], &first["clears"][0]["line"]), (&"holds if eta = 1/L".into(), &8.into()));
    assert_eq!(fixed("a.txt", &text).matches("eta = 1/L").count(), 1);
}

#[test]
fn no_repair_is_contradictory_or_trivial() {
    let short = DESCENT.replace("eta <= 1/L", "eta < 1/L") + LONGEST_STEP;
    assert!(repairs(&short).iter().all(|repair| repair["title"] != "holds if eta = 1/L"));
    assert_eq!(repairs("index k\nreal a_k\nlemma: a_{k+1} <= a_k\n"), Vec::<Value>::new());
    assert_eq!(repairs("vector u, v\nlemma: ||u||^2 + 1 <= ||v||^4\n"), Vec::<Value>::new());
}

#[test]
fn no_best_constant_makes_the_sides_the_same() {
    let found = repairs("index k\nreal t_k\nassume t_k >= 0\nlemma: t_k >= (k + 2)/2\n");
    assert!(found.iter().all(|repair| repair["proved"].as_str().unwrap().matches("t_k").count() < 2), "{found:?}");
}

#[test]
fn no_repair_makes_a_side_vanish() {
    let text = "function f: convex, smooth(1)\nvector x, x^*\nassume x^* minimizes f\n\
                lemma: f(x) - f(x^*) <= ||x - x^*||^2/1000";
    let titles: Vec<Value> = repairs(text).iter().map(|repair| repair["title"].clone()).collect();
    assert!(!titles.is_empty() && !titles.contains(&"holds with `x^*` for `x`".into()), "{titles:?}");
}

#[test]
fn a_condition_is_taken_from_a_later_assumption() {
    let text = "real a, b\nassume a > 0\nlemma: a < b\nassume b >= 7 a + 1\nlemma: b > 1";
    assert_eq!(repairs(text)[0]["title"], "holds if b >= 7 a + 1");
}

#[test]
fn an_assumption_is_not_added_where_it_contradicts_a_later_one() {
    let later = "lemma: 2 L (f(x_k) - f(x_{k+1})) >= ||grad f(x_k)||^2\nassume eta = 1/(2 L)\nlemma: 2 eta L = 1\n";
    assert!(!fixed("a.txt", &format!("{DESCENT}{LONGEST_STEP}{later}")).contains("assume eta = 1/L"));
}

#[test]
fn documents_keep_their_spelling_and_line_endings() {
    let paper = "\u{feff}% verify: index k\r\n\\[\r\n \\frac{1}{k+1} \\le \\frac{1}{k}\r\n\\]\r\n";
    let repaired = fixed("a.tex", paper);
    assert!(repaired.contains("index k\r\n% verify: if k \\ge"), "{repaired}");
    assert_eq!(repaired.split_inclusive('\n').filter(|line| !line.contains("verify: if")).collect::<String>(), paper);
    let notes = "<!-- verify: vector u, v -->\n\n$$ \\|u - v\\|^2 = \\|u\\|^2 + 2 u^\\top v + \\|v\\|^2 $$\n";
    assert_eq!(fixed("a.md", notes), notes.replace("+ 2", "- 2"));
}

#[test]
fn nothing_is_written_unless_it_is_asked_for_and_possible() {
    let (text, notes) = (format!("{DESCENT}{LONGEST_STEP}"), "$$ 2 a b = a^2 + b^2 $$\n");
    let pointer = "document \"notes.md\"\nreal a, b\ncheck lines 1\n";
    let folder = Folder::with(&[("a.txt", &text), ("notes.md", notes), ("notes.txt", pointer)]);
    let checked = folder.verify(&["--no-run", "a.txt"]).out;
    assert!(checked.find("1 refuted").unwrap() < checked.find("holds if eta = 1/L").unwrap(), "{checked}");
    assert_eq!(folder.verify(&["fix", "a.txt"]).code, 1);
    for wrong in [
        &["fix", "a.txt", "--apply", "1,99"][..],
        &["fix", "a.txt:2"],
        &["fix", "missing.txt"],
        &["fix", "notes.txt", "--apply", "1"],
    ] {
        assert_eq!(folder.verify(wrong).code, 2, "{wrong:?}");
    }
    assert!(folder.verify(&["fix", "notes.txt"]).out.contains("+ $$ 2 a b \\le"));
    assert_eq!((folder.read("a.txt"), folder.read("notes.md")), (text, notes.to_owned()));
    assert_eq!(folder.verify(&["fix", "a.txt:7", "--apply", "1"]).code, 0);
}
