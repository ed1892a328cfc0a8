//! LaTeX from the term printer, as MathML.

use maud::{Html, html};
use pulldown_latex::{Parser, RenderConfig, Storage, push_mathml};

/// A formula that can break across lines. What cannot be typeset is shown as its source.
pub fn typeset(latex: &str) -> Html {
    let pieces: Option<Vec<String>> = breakable(latex).into_iter().map(mathml).collect();
    match pieces {
        Some(pieces) => html! { span.formula { @for piece in pieces { (Html::from_already_escaped(piece)) wbr; } } },
        None => html! { code { (latex) } },
    }
}

fn mathml(latex: &str) -> Option<String> {
    let (storage, source) = (Storage::new(), format!("\\displaystyle {{}}{latex}"));
    let events = Parser::new(&source, &storage).collect::<Result<Vec<_>, _>>().ok()?;
    let mut mathml = String::new();
    push_mathml(&mut mathml, events.into_iter().map(Ok::<_, std::fmt::Error>), RenderConfig::default()).ok()?;
    // Browsers drop the spaces at the ends of a text, slant a nabla, and do not take the micro sign for a letter.
    const MENDED: [(&str, &str); 4] = [
        ("<mtext> ", "<mtext>\u{a0}"),
        (" </mtext>", "\u{a0}</mtext>"),
        ("<mi>∇", "<mi mathvariant=\"normal\">∇"),
        ("\u{b5}", "\u{3bc}"),
    ];
    Some(MENDED.iter().fold(mathml, |mathml, (from, to)| mathml.replace(from, to)))
}

/// Browsers do not wrap MathML, so a formula is cut before each sign and word that no group encloses.
fn breakable(latex: &str) -> Vec<&str> {
    const BREAKS: [&str; 9] = [" + ", " - ", " = ", " < ", " > ", " \\le ", " \\ge ", "\\text{ then", "\\ "];
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0i32);
    for (at, _) in latex.char_indices() {
        let rest = &latex[at..];
        depth += i32::from(rest.starts_with('{') || rest.starts_with("\\left"));
        depth -= i32::from(rest.starts_with('}') || rest.starts_with("\\right"));
        if depth == 0 && at > start && BREAKS.iter().any(|sign| rest.starts_with(sign)) {
            pieces.push(&latex[start..at]);
            start = at;
        }
    }
    pieces.push(&latex[start..]);
    pieces
}
