//! A proof file that points into a document.

use optverify::elaborate::{Item, read_text};

use super::{fails, saved, states};

#[test]
fn a_proof_file_points_into_a_document() {
    let notes = b"\\def\\step{\\eta}\n\\[ \\step > 0 \\]\n\\begin{gather} J(x; D) \\ge 0 \\label{low} \\\\\n J(2x; D) \\le 1 \\label{high} \\end{gather}\n$\\step < 1$ \\[ \\int \\]";
    let folder = saved(&[("notes.tex", notes)]);
    let read = |pointers: &str| {
        let start = "document \"notes.tex\"\nnotation J(?u; D) means f(?u)\nreal \\step\nvector x\nfunction f\n";
        read_text(folder.path().join("notes.txt").to_str().unwrap(), &format!("{start}{pointers}"))
    };
    let theory = read("given lines 2\ngiven inline lines 5\ncheck label high if eta < 2\nskip lines 5 \"a remark\"");
    states(&theory, &["if eta < 2 then f(2 x) <= 1", "unchecked: a remark"]);
    assert_eq!(theory.entries.iter().filter(|entry| matches!(entry.item, Item::Assumption(_))).count(), 2);
    states(&read("skip lines 2, 5\ncheck all"), &["f(x) >= 0", "f(2 x) <= 1"]);
    states(&read("check lines 3"), &["f(x) >= 0"]);
    fails(&read("check lines 1"), "no display on line 1");
    fails(&read("check label hihg"), "did you mean `high`?");
    fails(&read_text("t.txt", "document \"absent.tex\"\ncheck lines 1"), "cannot read");
}

#[test]
fn checking_all_covers_the_rest_of_a_display_that_is_partly_given() {
    let folder = saved(&[("d.tex", b"\\begin{align} a &= 1 \\\\\n b &= 2 \\end{align}")]);
    let text = "document \"d.tex\"\nreal a, b\ngiven lines 1\ncheck all";
    states(&read_text(folder.path().join("p.txt").to_str().unwrap(), text), &["b = 2"]);
}
