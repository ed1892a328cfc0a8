//! How long it takes to read a paper of 60 pages with 500 displays, and one of ten times that.

use std::fmt::Write;
use std::path::PathBuf;

use optverify::elaborate::read_text;

use crate::Fallible;
use crate::timing::{at_both_sizes, time};

const MACROS: &str = r"\newcommand{\nrm}[1]{\left\lVert #1 \right\rVert}
\newcommand{\ip}[2]{\left\langle #1, #2 \right\rangle} \newcommand{\g}[1]{\nabla f(x_{#1})}";
const NAMES: [&str; 4] = [r"real L, \eta", "index k", "vector x_k, x^*", "function f: convex, smooth(L)"];
const PROSE: &str = "Since $f$ is $L$-smooth and the step satisfies $0 < \\eta \\le 1/L$, the quadratic model at $x_k$ \
                     lies above the graph. We substitute the update, collect the terms in the gradient, and drop the \
                     one whose sign is known, which leaves the following estimate for the next iterate.";

/// Each display has two links, and numbers of its own so that no term is read twice.
pub fn paper(displays: usize, markdown: bool, declared: bool) -> String {
    let (comment, math) = if markdown { (["<!--", "-->"], "$$") } else { (["%", ""], "") };
    let mut text = format!("{math}{MACROS}{math}\n");
    for name in NAMES.iter().filter(|_| declared) {
        writeln!(text, "{} verify: {name} {}", comment[0], comment[1]).unwrap();
    }
    for n in 0..displays {
        let first = format!(
            r"f(x_{{k+{n}}}) &\le f(x_k) + \ip{{\g{{k}}}}{{x_{{k+{n}}} - x_k}} + \frac{{L}}{{2}} \nrm{{x_{{k+{n}}} - x_k}}^2"
        );
        let second = format!(r"&= f(x^*) - \frac{{{n}\eta}}{{2}} \nrm{{\g{{k}}}}^2 . \label{{eq:{n}}}");
        writeln!(text, "\n{PROSE}\n\n{math}\\begin{{align}}\n{first} \\\\\n{second}\n\\end{{align}}{math}").unwrap();
    }
    text
}

pub fn papers(_: &[PathBuf]) -> Fallible {
    let kinds = [("LaTeX", "p.tex", true), ("Markdown", "p.md", true), ("LaTeX, no declarations", "p.tex", false)];
    kinds.into_iter().try_for_each(|(name, path, declared)| {
        at_both_sizes(&format!("reading 500 displays of {name}"), |times| {
            let text = paper(500 * times, path.ends_with("md"), declared);
            time(|| {
                let theory = read_text(path, &text);
                assert_eq!((theory.steps().count(), theory.diagnostics.len()), (1000 * times, 0));
                Ok(())
            })
        })
    })
}
