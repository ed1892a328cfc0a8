//! Macros, and how long their definitions last.

use super::{latex, states};

#[test]
fn macros_expand_as_text() {
    let macros = [
        (r"\newcommand{\m}[2][2]{#1#2 - b}", r"\m{a} \le \m[3]c", "2 a - b <= 3 c - b"),
        (r"\def\m(#1,#2){\langle #1,#2\rangle}", r"\m(x,y) = 0", "<x, y> = 0"),
        (r"\let\old\le \renewcommand{\le}{\old 2}", r"a \le b", "a <= 2 b"),
        (r"\def\m{a} \providecommand{\m}{b}", r"\m b = c", "a b = c"),
        (r"\DeclarePairedDelimiter\m\|\|", r"\m*{x} = \m[\big]{y}", "||x|| = ||y||"),
        (r"\DeclarePairedDelimiterX\m[2]{\langle}{\rangle}{#1,#2}", r"\m xy = 0", "<x, y> = 0"),
        (r"\NewDocumentCommand\m{s O{k} m}{\IfBooleanTF{#1}{#3}{#3_{#2}}}", r"\m*x = \m x + \m[0]x", "x = x_k + x_0"),
        (r"\DeclareMathOperator{\m}{exp}", r"\m(a) > 0", "exp(a) > 0"),
        (r"\usepackage{physics}", r"\norm{\grad f(\vb x)} = \ip{x}{y}", "||grad f(x)|| = <x, y>"),
    ];
    for (definition, display, expected) in macros {
        states(&latex(&format!("{definition}\n\\[ {display} \\]")), &[expected]);
    }
    let wrappers = r"\newcommand{\eq}[1]{\begin{align}#1\end{align}} \def\be{\begin{equation}} \def\ee{\end{equation}}
                     \newenvironment{step}{\[}{\]} \eq{a = 1} \be a = 2 \ee \begin{step} a = 3 \end{step}";
    states(&latex(wrappers), &["a = 1", "a = 2", "a = 3"]);
}

#[test]
fn a_definition_ends_with_its_group() {
    let definitions = [
        (r"{\def\m{2}}", 1),
        (r"\begin{proof}\renewcommand\m{2}\end{proof}", 1),
        (r"\begingroup\def\m{2}{\def\m{3}}\endgroup", 1),
        (r"$\def\m{2}$", 1),
        (r"\begin{proof}{\def\m{3}}\def\m{2}", 2),
        (r"{\gdef\m{2}}", 2),
        (r"{\def\m{3}\global\let\n\m\global\def\m{2}}", 2),
        (r"\AtBeginDocument{\def\m{2}}", 2),
        (r"\ifthenelse{x}{}{\def\m{2}}", 2),
        (r"{\def\le{\ge}}", 1),
    ];
    for (definition, value) in definitions {
        states(&latex(&format!("\\def\\m{{1}}\n{definition}\n\\[ a \\le \\m \\]")), &[&format!("a <= {value}")]);
    }
}

#[test]
fn macros_may_test_their_arguments_and_spell_their_names() {
    let definitions = [
        r"\newcommand\m[1][]{\ifthenelse{\equal{#1}{}}{x}{x_{#1}}}",
        r"\newcommand\m[1][]{\ifstrempty{#1}{x}{x_{#1}}}",
        r"\newcommand\m[1][]{\ifx\relax#1\relax x\else x_{#1}\fi}",
        r"\newcommand\m[1][]{\ifmmode x_{#1}\else y\fi}",
        r"\def\one#1{\expandafter\def\csname v#1\endcsname{\mathbf{#1}}}
          \def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi} \each wxy\each \newcommand\m[1][]{\vx_{#1}}",
    ];
    for definition in definitions {
        states(&latex(&format!("{definition}\n\\[ \\m = \\m[k] \\]")), &["x = x_k"]);
    }
    states(&latex(r"\NewDocumentCommand\m{e{_}}{x\IfValueT{#1}{_{#1}}} \[ \m = \m_k \]"), &["x = x_k"]);
    let undecided = latex(r"\def\m{\ifx\one\other x\else y\fi} \[ x = \m \]");
    assert_eq!(undecided.steps().count(), 0);
}
