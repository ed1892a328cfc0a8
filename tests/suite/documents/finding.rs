//! Which formulas and comments are found, and where.

use optverify::elaborate::{Displays, Options, read_file, read_file_with, read_text, read_text_with};

use super::{fails, latex, markdown, saved, states};
use crate::reading::steps;

#[test]
fn a_step_is_placed_at_its_relation() {
    let theory = latex("\\def\\rel#1{\\le} \\def\\id#1{#1}\n\\[   a \\rel{1} \\id{b = c} \\]");
    let places: Vec<_> = theory.steps().map(|(id, _)| theory.sources.position(theory.entries[id].span)).collect();
    assert_eq!(places.iter().map(|place| (place.line, place.column)).collect::<Vec<_>>(), [(7, 8), (7, 22)]);
}

#[test]
fn a_column_counts_characters_in_a_line_of_any_length() {
    let theory = latex(&format!("{}\\[a = b\\]", "é€ ".repeat(1000)));
    assert_eq!(theory.sources.place(theory.entries.last().unwrap().span), "t.tex:6:3005");
}

#[test]
fn only_printed_displays_are_read() {
    let hidden = "% \\[ a = 1 \\]\n\\iffalse \\[ a = 2 \\] \\fi \\verb|$$| \\begin{verbatim} \\[ a = 3 \\] \\end{verbatim}\n\
                  \\\\[2pt] \\$ $a$$b$ 5\\% \\[ a = 4 \\] \\end{document} \\[ a = 5 \\]";
    states(&latex(hidden), &["a = 4"]);
    states(&markdown("```sh\necho $$\n```\n`$$` <!-- $$a = 1$$ --> costs $5 \\[1\\]\n$$a = 2$$"), &["a = 2"]);
}

#[test]
fn a_slip_in_the_prose_hides_nothing() {
    states(&latex("costs 5$ \\[ a = 1 \\] or $ \\begin{align} a = 2 \\end{align}"), &["a = 1", "a = 2"]);
    fails(&latex("\\newcommand{\\m}{oops\n\\[ a = 1 \\]"), "6:1: what starts here never ends");
    for comment in ["verfy: real d", "verify real d", "Verify : real d"] {
        states(&latex(&format!("% {comment}\n% verify that this is right\n\\[ d = 1 \\]")), &["d = 1"]);
    }
}

#[test]
fn too_much_mathematics_is_refused() {
    for read in [latex, markdown] {
        fails(&read(&"$a$ ".repeat(100_001)), "limit of 100000");
        fails(&read(&format!("$${}$$", "a".repeat(99_990)).repeat(22)), "2 MiB");
    }
    fails(&latex(&format!("$${}$$", "a".repeat(200_000))), "limit of 100000 bytes");
    fails(&latex(&format!("$${0} ⇒ {0}$$", ["a = b"; 200].join(", "))), "limit of 200");
}

#[test]
fn no_markdown_display_is_lost() {
    let forms = [
        "$$\na\n=\nb\n+ c\n$$",
        "> $$\n> a = b\n> + c\n> $$",
        "1. Item\n\n       $$a = b + c$$",
        "$$\n\na = b + c\n\n$$ {#eq-sum}",
        "```{math}\n:label: sum\na = b + c\n```",
        "````{prf:lemma}\n```math\na = b + c\n```\n````",
        "\\begin{align}\na &= b + c\n\\end{align}",
        "\\\\[ a = b + c \\\\]",
        "With $a$ we get $$a = b + c$$ at once.",
    ];
    for form in forms {
        states(&markdown(&format!("{form}\n\n$$c = 1$$")), &["a = b + c", "c = 1"]);
    }
    states(&markdown("> $$\r> a = b\r> + c\r> $$\r\r```\r$$\r```\r"), &["a = b + c"]);
    for form in [":::{math}\n:label: one\na = b\n:::", "{% math %}\na = b\n{% endmath %}"] {
        states(&markdown(form), &["a = b"]);
    }
    let rows = markdown("$$a = b$$\n\n$$\\le c$$\n\nAnd so\n\n$$\\le L$$");
    states(&rows, &["a = b", "b <= c", "unchecked: this relation has no left side in its display"]);
    let unclosed = markdown("$$a = b\n\nSome words of prose.\n\n$$c = 1$$");
    fails(&unclosed, "6:1: this `$$` is never closed");
    assert_eq!(steps(&unclosed), ["c = 1"]);
    assert_eq!(markdown("Let $$a = 1$$ hold.").displays.unwrap().skipped, 1);
}

#[test]
fn a_notebook_is_placed_in_its_own_text() {
    let notebook = r#"{"cells": [{"cell_type": "code", "source": "$$a = 0$$"},
{"cell_type": "markdown", "source": ["<!-- verify: real \u03b7 -->\n",
"$$\\eta^2 \\ge 0$$"]}]}"#;
    let theory = read_text("t.ipynb", notebook);
    states(&theory, &["eta^2 >= 0"]);
    assert_eq!(theory.sources.text(theory.entries.last().unwrap().span), r"\\ge");
    fails(&read_text("t.ipynb", "{"), "not a notebook");
}

#[test]
fn comments_cover_one_display() {
    let body = "% verify: given\n\\[ a > 0 \\]\n% verify: if b > 0\n\\[ ab > 0 \\]\n% verify: skip\n\\[ ( \\] \\[ c > 0 \\]\n\
                $b > 1$\n% verify: inline\n$x$ $b > 2$";
    let theory = latex(body);
    states(&theory, &["if b > 0 then a b > 0", "c > 0", "b > 2"]);
    assert_eq!(theory.displays, Some(Displays { checked: 2, given: 1, skipped: 1, not_understood: 0 }));
    fails(&latex("% verify: given"), "no formula follows");
    let lost = latex("% verify: given\n\\[ a = \\int b \\] \\[ a > 0 \\]");
    fails(&lost, "an integral");
    assert_eq!(steps(&lost), ["a > 0 ?"]);
    let inline = Options { inline: true, ..Options::default() };
    states(&read_text_with("t.tex", "% verify: real a\n$a$ and $a > 1$", &inline), &["a > 1 ?"]);
}

#[test]
fn other_files_are_followed() {
    let folder = saved(&[
        ("main.tex", br"\usepackage{own}\input{more}\include{chapter}\def\one{2}"),
        ("own.sty", br"\def\one{1}"),
        ("more.tex", br"\def\rel{\le}"),
        ("chapter.tex", b"% verify: real a\n\\[ a \\rel \\one \\]"),
        ("rooted.tex", b"% !TEX root = more.tex\n% verify: real a\n\\[ a \\rel 1 \\]"),
        ("cycle.tex", br"\input{cycle}"),
    ]);
    let path = |name| folder.path().join(name);
    states(&read_file(&path("main.tex")), &["a <= 1"]);
    states(&read_file(&path("rooted.tex")), &["a <= 1"]);
    states(
        &read_file_with(&path("chapter.tex"), &Options { main: Some(path("main.tex")), inline: false }),
        &["a <= 1"],
    );
    fails(&read_file(&path("cycle.tex")), "includes itself");
}

#[test]
fn any_way_of_saving_reads_the_same() {
    let text = "% verify: real \\eta\nÜber\n\\[\n\\eta^2 \\ge 0, % why\n\\]\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect();
    let variants: [Vec<u8>; 7] = [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{FEFF}{text}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        text.replace(' ', "\u{A0}").replace(',', "，").replace(':', "：").into(),
        text.chars().map(|character| character as u8).collect(),
    ];
    for bytes in variants {
        let theory = read_file(&saved(&[("t.tex", &bytes)]).path().join("t.tex"));
        states(&theory, &["eta^2 >= 0"]);
        assert_eq!(theory.sources.position(theory.entries[1].span).line, 4);
    }
}

#[test]
fn a_given_system_with_numbered_rows_is_the_display_that_is_assumed() {
    states(&latex("% verify: given\n\\begin{numcases}{} a = 1 \\\\ b = 2 \\end{numcases} \\[ c = 3 \\]"), &["c = 3"]);
}

#[test]
fn no_part_of_a_comment_is_lost() {
    states(&markdown("<!--- verify: real d --->\n$$d = 1$$"), &["d = 1"]);
    fails(&latex("% verify: assume a = b\n%   + c\n\\[ a = b \\]"), "7:1: this comment seems to continue");
    states(&latex("% verify: assume a = b\n% - to be discussed\n% =====\n\\[ a = b \\]"), &["a = b"]);
    for end in ["ned", "end of it"] {
        let theory = latex(&format!("% verify: section\n% verify: assume a > 0\n% verify: {end}\n\\[ a > 0 \\]"));
        fails(&theory, "8:11");
        assert_eq!(theory.assumptions(theory.entries.len() - 1).count(), 1, "only the class of `f` is left");
    }
}
