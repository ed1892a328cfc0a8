//! Documents without declarations: a first run, and the draft of a proof file.

use optverify::elaborate::{Options, draft, read_text};

use super::{fails, saved, states};
use crate::reading::{errors, steps};

const UNDECLARED: &str = r"Let $f$ be convex and $L$-smooth, and take $0 < \gamma \le 1/L$.
\[ w^{k+1} = w^k - \gamma \nabla f(w^k) \]
\[ \|w^k - w^*\|^2 = \|w^k\|^2 - 2\langle w^k, w^* \rangle + \|w^*\|^2 \]
\[ f(w^{k+1}) \le f(w^k) - \frac{\gamma}{2} \|\nabla f(w^k)\|^2 \]
";

#[test]
fn a_first_run_infers_names_and_refutes_nothing() {
    let theory = read_text("t.tex", UNDECLARED);
    let expected = [
        "w_{k+1} = w_k - gamma grad f(w_k) ?",
        "||w_k - w^*||^2 = ||w_k||^2 - 2 <w_k, w^*> + ||w^*||^2 ?",
        "f(w_{k+1}) <= f(w_k) - gamma/2 ||grad f(w_k)||^2 ?",
    ];
    states(&theory, &expected);
    fails(&read_text("t.tex", &format!("{UNDECLARED}\\[ f(w^k) - w^* \\le 1 \\]")), "cannot be added");
    // Each of these would be an identity if matrices were numbers and nothing were random.
    for display in [r"x^T A y = y^T A x", r"AB = BA", r"E[s^2] = E[s]^2"] {
        assert_eq!(read_text("t.tex", &format!("\\[{display}\\]")).steps().count(), 0, "{display}");
    }
    let random = read_text("t.tex", r"\[ E\|v\|^2 = \|v\|^2 \]");
    assert!(random.steps().all(|(_, step)| step.formula.fact.args()[0] != step.formula.fact.args()[1]));
}

#[test]
fn a_first_run_reads_each_formula_with_the_sorts_that_fit_it() {
    let documents: &[(&[&str], &str)] = &[
        (&[r"f(x - h \nabla f(x)) \le h", r"h^2 \le 2h", r"h(y) = \|y\|^2"], "h(y) = ||y||^2 ?"),
        (&[r"w_{k+1} = w_k - a g(w_k, \xi_k)"], "w_{k+1} = w_k - a g_{xi_k}(w_k) ?"),
        (&[r"E_\xi[\nabla f(\xi, w_k)] = \nabla F(w_k)"], "E_{xi}[grad f_{xi}(w_k)] = grad F(w_k) ?"),
        (&[r"E[\|x_{k+1}\|^2 \mid \mathcal F_k] \le \|x_k\|^2"], "E_k[||x_{k+1}||^2] <= ||x_k||^2 ?"),
        (&[r"\Delta x = -a \nabla f(x)", r"\Delta x^T y \le 1"], "<Deltax, y> <= 1 ?"),
        (&[r"e_{k+1} \le e_k"], "e_{k+1} <= e_k ?"),
    ];
    for (displays, last) in documents {
        let theory =
            read_text("t.tex", &displays.iter().map(|display| format!("\\[{display}\\]\n")).collect::<String>());
        assert_eq!(errors(&theory), [""; 0], "{last}");
        assert_eq!((steps(&theory).pop().unwrap(), theory.displays.unwrap().not_understood), (last.to_string(), 0));
    }
    // A matrix stays one in a formula that would fit numbers.
    assert_eq!(
        read_text("t.tex", r"\[ \|Ax\| + \|Ay\| \le \|Bx\| + \|By\| \] \[ (A + B)(A - B) = A^2 - B^2 \]")
            .steps()
            .count(),
        0
    );
}

#[test]
fn a_draft_has_no_error_of_its_own() {
    let text = r"Let $f$ be convex, $g_t \in \partial f(x_t)$ and $\gamma = 1/\sqrt t$.
\[ x_{t+1} = x_t - \gamma g_t \] \[ \|x_{t+1}\| \le \|g_t\| \]
\[ y_{t+1} = y_t - H \nabla f(y_t) \]";
    let folder = saved(&[("paper.tex", text.as_bytes())]);
    let text = draft(&folder.path().join("paper.tex"), &Options::default()).unwrap();
    let theory = read_text(folder.path().join("paper.txt").to_str().unwrap(), &text);
    assert_eq!(errors(&theory), [""; 0], "{text}");
    for line in ["\nassume gamma > 0", "\nassume g_t \\in \\partial f(x_t)", "\n# assume \\gamma =", "\nskip lines 3"] {
        assert!(text.contains(line), "{line} in {text}");
    }
}

#[test]
fn a_draft_withdraws_the_guesses_that_do_not_read() {
    let text = r"Let $f$ be $\mu$-strongly convex; the case $\mu = 0$ comes later. Take $\eta > 0$ with $\eta \le 1/\mu$.
\[ x_k = x_{k-1} - \eta \nabla f(x_{k-1}) \]
\[ \mu \|x_k\| \le f(x_k) + g(x_k) - g(y) \]
\[ \|g(y)\| \le \|\nabla f(y)\| \]
\[ f(y) \le (f(x_k) \]";
    let folder = saved(&[("paper.tex", text.as_bytes())]);
    let text = draft(&folder.path().join("paper.tex"), &Options::default()).unwrap();
    for line in ["\n# assume \\mu = 0", "\nassume \\eta \\le", "\ngiven lines 2 if k >= 1", "\nassume f is strongly"] {
        assert!(text.contains(line), "{line} in {text}");
    }
    fails(&read_text(folder.path().join("paper.txt").to_str().unwrap(), &text), "never closed");
}

#[test]
fn a_draft_states_what_the_prose_assumes() {
    let folder = saved(&[("paper.tex", UNDECLARED.as_bytes())]);
    let text = draft(&folder.path().join("paper.tex"), &Options::default()).unwrap();
    let theory = read_text(folder.path().join("paper.txt").to_str().unwrap(), &text);
    assert_eq!((errors(&theory).len(), theory.steps().count()), (0, 2), "{text}");
    let assumed: Vec<String> =
        theory.assumptions(theory.entries.len() - 1).map(|(_, formula)| formula.to_string()).collect();
    let expected = [
        "f is convex",
        "f is smooth(L)",
        "w^* minimizes f",
        "0 < gamma",
        "gamma <= 1/L",
        "w_{k+1} = w_k - gamma grad f(w_k)",
    ];
    assert_eq!(assumed, expected);
}
