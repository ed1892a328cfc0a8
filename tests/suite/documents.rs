//! LaTeX, Markdown and notebooks: which formulas are found, where, and what they are taken to say.

use std::fs;

use optverify::elaborate::{
    Displays, Item, Options, Theory, draft, read_file, read_file_with, read_text, read_text_with,
};

use super::reading::{errors, steps};

const NAMES: [&str; 5] = ["real a, b, c, L", "index k", "real t_k", "vector x, y, x_k", "function f: smooth(L)"];

fn latex(body: &str) -> Theory {
    read_text("t.tex", &(NAMES.map(|line| format!("% verify: {line}\n")).concat() + body))
}

fn markdown(body: &str) -> Theory {
    read_text("t.md", &(NAMES.map(|line| format!("<!-- verify: {line} -->\n")).concat() + body))
}

#[track_caller]
fn states(theory: &Theory, expected: &[&str]) {
    let text = &theory.sources.files[0].text;
    assert_eq!(errors(theory), [""; 0], "{text}");
    assert_eq!(steps(theory), expected, "{text}");
}

#[track_caller]
fn fails(theory: &Theory, expected: &str) {
    let errors = errors(theory);
    assert!(errors.len() == 1 && errors[0].contains(expected), "wanted {expected}, got {errors:?}");
}

/// Saves files in a folder whose name has a space.
fn saved(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("my notes").tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

#[test]
fn rows_become_chains() {
    let displays: &[(&str, &[&str])] = &[
        (r"a &\le b \\ &\quad + c \\ &= 2ab", &["a <= b + c", "b + c = 2 a b"]),
        (r"& a \\[2pt] \le{} & b + \\ & + c", &["a <= b + c"]),
        (r"a = \\ &= b", &["a = b"]),
        (r"a &\le b \\ -c &\le a", &["a <= b", "-c <= a"]),
        (r"a &\le b \\ &\quad - c = a", &["a <= b - c", "b - c = a"]),
        (r"a \le b \\ - c = a", &["a <= b - c ?", "b - c = a ?"]),
        (r"a &= \left( b \right. \\ &\left. + c \right) L", &["a = (b + c) L"]),
        (r"2a &= b & 2b &= c", &["2 a = b", "2 b = c"]),
        (r"a \le b \text{ and } b \le c.", &["a <= b", "b <= c"]),
        (r"a &\le b && \text{since $a \le 0$} \\ &< c \quad (3)", &["a <= b", "b < c"]),
        (r"a \le b \quad (\text{by } a \le 0)", &["a <= b"]),
        (r"a \overset{a \le 0}{\le} \underbrace{b + c}_{\le 0} \tag{$*$}", &["a <= b + c"]),
        (r"{a \le b}", &["a <= b"]),
        (r"\boxed{a \le b}", &["a <= b"]),
        (r"t_k > 0, \quad k \ge 1", &["if k >= 1 then t_k > 0"]),
        (r"t_k > 0 \quad \text{for } k = 1, 2, \dots", &["if k >= 1 then t_k > 0"]),
        (r"a \le b \quad \text{if } c > 0", &["if c > 0 then a <= b"]),
        (r"2a \le b, \quad c > 0", &["2 a <= b ?", "c > 0 ?"]),
        (r"a \le b \quad \text{for small $c$}", &["a <= b ?"]),
        (r"f(z) \ge 0 \quad \forall z \in \mathbb{R}^d", &["for all z: f(z) >= 0"]),
        (r"a > 1 \implies a > 0", &["if a > 1 then a > 0"]),
        (r"a > 1 \iff b > 1", &["if b > 1 then a > 1", "if a > 1 then b > 1"]),
        (r"t_k \le a \le \cdots \le t_0", &["t_k <= a", "a <= t_0"]),
        (r"\nabla_x f(x)(y - x) = x \cdot y", &["<grad f(x), y - x> = <x, y>"]),
        (r"\|f(x)\| \le |x|", &["abs(f(x)) <= ||x||"]),
        (r"2 < x, y > \le a", &["2 <x, y> <= a"]),
        (r"a^2b = \frac12L", &["a^2 b = 1/2 L"]),
        (r"{ab}^2 = {(ab)}^2 = c", &["(a b)^2 = (a b)^2 ?", "(a b)^2 = c"]),
        (r"a &\le b \; (3) \\ &\le c \hspace{1cm} (\ast) \\ &\le a \eqno(4)", &["a <= b", "b <= c", "c <= a"]),
        (r"a \mathop{=}\limits^{(b)} b \leq_{(1)} c", &["a = b", "b <= c"]),
        (r"t_k > 0 \quad \text{for all $k \ge 1$.}", &["if k >= 1 then t_k > 0"]),
        (r"d \stackrel{\text{def}}{=} \langle x | y \rangle \le d", &["<x, y> <= d"]),
        (r"t_k > a, \quad k \ge 1 \\ t_k > b, \quad k \ge 2", &["if k >= 1 then t_k > a", "if k >= 2 then t_k > b"]),
        (r"t_k > a \\ t_k > b, \quad k \ge 2", &["if k >= 2 then t_k > a ?", "if k >= 2 then t_k > b ?"]),
        (r"\left\{\begin{array}{l} a \le b \\ b \le c \end{array}\right.", &["a <= b", "b <= c"]),
        (
            r"\begin{cases} a \le b, \\ t_k \le c & \text{if } k \ge 1 \end{cases}",
            &["a <= b", "if k >= 1 then t_k <= c"],
        ),
        (r"(\forall k \in \mathbb N) \quad t_k > 0", &["t_k > 0"]),
        (r"t_k > 0 \quad (k = 1, 2, \dots)", &["if k >= 1 then t_k > 0"]),
        (r"t_k > 0, \quad k \in \mathbb N", &["t_k > 0"]),
        (r"t_k > 0 \quad \forall k \in \{1, \dots, 9\}", &["if 1 <= k, k <= 9 then t_k > 0"]),
        (r"\forall (u, v) \in (\mathbb R^d)^2, \quad f(u) \le f(v)", &["for all u, v: f(u) <= f(v)"]),
        (r"f(u) \ge 0 \quad \forall u \in \operatorname{dom} f", &["for all u: f(u) >= 0"]),
        (r"s^2 < s \quad \forall s \in ]0, 1[", &["for all real s: if 0 < s, s < 1 then s^2 < s"]),
        (r"a \le b \quad \text{where } c > 0", &["if c > 0 then a <= b"]),
        (r"x_{k+1} \gets x_k - y", &["x_{k+1} = x_k - y ?"]),
        (r"y = \arg\min_u f(u) = x", &["y minimizes f", "x minimizes f"]),
        (r"\arg\min_u f(u) = x", &["x minimizes f"]),
        (r"x'y = (x - y)^2", &["<x, y> = ||x - y||^2 ?"]),
        (r"{a \over 2} \mkern-3mu \le 10{,}000 - 0{,}25", &["a/2 <= 10000 - 1/4"]),
        (r"a \le 0,5", &["a <= 0 ?", "unchecked: this formula states no relation"]),
        (r"\resizebox{\linewidth}{!}{$\textcolor[rgb]{1,0,0}{a} \le b$} \quad \triangleright \text{ why}", &["a <= b"]),
        (r"a \le b {\color{red} - c + L} \cancel{- a}", &["a <= b - c + L - a"]),
        (r"\frac{a}{-b} \le \exp{-c}", &["a/(-b) <= exp(-c)"]),
        (r"a &\le b \\ \intertext{and since $b \le c$,} &\le c", &["a <= b", "b <= c"]),
        (r"a &\le b && \text{(convexity of } f) \\ &\le c && L\text{-smoothness}", &["a <= b", "b <= c"]),
        (r"(ii) \quad a \le b \quad (\text{by convexity)}", &["a <= b"]),
        (r"a \le b \quad \cdots (3)", &["a <= b"]),
        (r"a \le b \quad (\text{for large } L)", &["a <= b ?"]),
        (r"a \le b \quad (\text{if } c > 0)", &["if c > 0 then a <= b"]),
        (r"a \le b \text{ if } c > 0 \text{ and } L < 1", &["if c > 0, L < 1 then a <= b"]),
        (r"a \le b \text{ if } c > 0 \text{ and } L = 1", &["if c > 0, L = 1 then a <= b ?"]),
        (
            r"a \le b \text{ if } c > 0 \text{ and } b < a \text{ if } c < 0",
            &["if c > 0 then a <= b", "if c < 0 then b < a"],
        ),
        (r"\begin{cases} a \le b & \|x\| > 1 \\ a &= c \end{cases}", &["if ||x|| > 1 then a <= b", "a = c"]),
        (r"c > 0: \quad a \le b", &["if c > 0 then a <= b"]),
        (r"c > 0 \quad \to \quad a \le b", &["if c > 0 then a <= b"]),
        (r"a &\le b \\ &\vdots \\ &= c", &["a <= b ?", "b = c ?"]),
        (r"a &\le b \\ &\quad (1 - c) \\ &\le L", &["a <= b ?", "1 - c <= L ?"]),
        (r"a \le 0,5 b \le c", &["a <= 0 ?", "5 b <= c ?"]),
        (r"t_k > 0, \quad k = 1, 2 . . . 9", &["if k >= 1, k <= 9 then t_k > 0"]),
        (r"t_k > 0 \quad (1 \le k < 9)", &["if 1 <= k, k < 9 then t_k > 0"]),
        (r"t_k > 0 \quad \forall\, 1 \le k < 9", &["if k < 9, 1 <= k then t_k > 0"]),
        (r"t_k > 0 \quad \forall k \in \{2, 3, \ldots\}", &["if k >= 2 then t_k > 0"]),
        (r"t_k > 0 \quad \forall k \in \mathbb N^*", &["if k >= 1 then t_k > 0"]),
        (r"t_k > 0, \quad k \in \mathbb Z^+", &["if k >= 0 then t_k > 0 ?"]),
        (r"s > 0 \quad \forall u, \forall s \in \mathbb R_{++}", &["for all real s: if s > 0 then s > 0"]),
        (r"\prod_{j=1}^k (1 - t_j) a \le b", &["prod_{j=1}^{k} (1 - t_j) a <= b ?"]),
        (r"a \le 1/2\|x\|_{}^2", &["a <= 1/2 ||x||^2 ?"]),
        (r"\textbf{x} = \nabla{f(y)}", &["x = grad f(y)"]),
        (r"y = (I + a \partial f)^{-1}(x)", &["y = prox(a, f, x)"]),
        (r"a \le b + c =: d", &["a <= b + c"]),
        (r"x = \arg\min_u \|u\|^2 = \arg\min_u f(u)", &["x minimizes (u -> ||u||^2)", "x minimizes f ?"]),
        (r"a \le b, \quad b \le c \implies a \le c", &["if a <= b, b <= c then a <= c"]),
        (r"a < 0 \implies a < 1 \text{ and } a < 2", &["if a < 0 then a < 1", "if a < 0 then a < 2"]),
        (r"a < 0 \implies a < 1, \quad b < 0 \implies b < 1", &["if a < 0 then a < 1", "if b < 0 then b < 1"]),
        (r"a < b \\ b < c \\ \implies a < c", &["a < b ?", "b < c ?", "if a < b, b < c then a < c"]),
        (
            r"a < 0 \iff a < 1 \text{ and } b < 1",
            &["if a < 1 then a < 0 ?", "if a < 0 then a < 1", "if a < 0 then b < 1"],
        ),
        (r"a \le b \quad \text{in expectation}", &["a <= b ?"]),
        (r"a \le \sum_{k=0}^9 t_k + t_k", &["a <= sum_{j=0}^{9} t_j + t_k ?"]),
        (r"\lVert x \lVert^2 \le \rVert y \rVert", &["||x||^2 <= ||y||"]),
        (r"\underline{a + b} \le c", &["a + b <= c"]),
        (r"\|x\|^2 &amp;&lt; \Sigma_{j=0}^k t_j", &["||x||^2 < sum_{j=0}^{k} t_j"]),
        (r"2{a + b} = c", &["2 (a + b) = c ?"]),
        (r"d := a + b \le 2d", &["a + b <= 2 d"]),
        (r"a \le b = O(1/k)", &["a <= b", "unchecked: asymptotic notation is outside the language"]),
    ];
    for (display, expected) in displays {
        states(&latex(&format!("\\begin{{align}} {display} \\end{{align}}")), expected);
    }
}

#[test]
fn what_cannot_be_read_is_listed_with_its_reason() {
    let displays = [
        (r"a = \int_0^1 q(s)\,ds", "an integral"),
        (r"a = 1/2 L", "two readings"),
        (r"a = b^10", "two readings"),
        (r"a \le \text{const}", "stand for a term"),
        (r"a = \begin{cases} 1 & b > 0 \end{cases}", "`cases`"),
        (r"a = \unknown{b}", "--main"),
        (r"a \approx b", "outside the language"),
        (r"a + b", "no relation"),
        (r"a = 1{,}250", "thousands or decimals"),
        (r"y = x[k + 1]", "two readings"),
        (r"x \gets x - y", "outside the language"),
        (r"y = x^2 + x", "two readings"),
        (r"a = \left. f(x) \right|_{x = y}", "evaluates at a point"),
        (r"x \in \{ u | f(u) \le a \}", "given by a condition"),
        (r"a = \left\{ \begin{array}{l} 1 \\ 2 \end{array} \right.", "`cases`"),
        (r"\begin{cases} a > 0 \\ b > 0 \end{cases} \implies ab > 0", "several rows"),
    ];
    for (display, reason) in displays {
        let theory = latex(&format!("\\[ {display} \\]"));
        assert!(
            matches!(&steps(&theory)[..], [only] if only.starts_with("unchecked") && only.contains(reason)),
            "{:?}",
            steps(&theory)
        );
        assert_eq!((errors(&theory).len(), theory.displays.unwrap().not_understood), (0, 1), "{display}");
    }
}

#[test]
fn a_malformed_display_has_no_steps() {
    for (body, expected) in [
        ("\\begin{gather} a = b \\\\ x = a \\\\ b = c \\end{gather}", "6:27: the left side is a vector"),
        ("\\[ a = (b \\]", "6:8: this `(` is never closed"),
        ("\\[ a = b\n", "6:1: this formula is not closed"),
        ("\\def\\r{\\r\\r}\\[ a = \\r \\]", "limit"),
    ] {
        let theory = latex(&format!("{body}\n\\[ c = 1 \\]"));
        fails(&theory, expected);
        assert_eq!(steps(&theory), ["c = 1"]);
    }
}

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

#[test]
fn a_raised_horizon_is_an_index_where_no_vector_follows() {
    states(&latex("% verify: nat T\n\\[ f(x^T) \\le x^T y \\]"), &["f(x_T) <= <x, y>"]);
}

#[test]
fn draws_and_operators_are_read_in_their_usual_spellings() {
    let displays = [
        (r"g_i(x) \le a, \quad i = 1, \dots, n", "g_i(x) <= a"),
        (r"\mathbb E\left[\left. g_{i(k)}(x_k) \right| x_k\right] \le a", "E_k[g_{i_k}(x_k)] <= a"),
        (r"\mathbb E[f(x_{k+1}) \mid i_0, \dots, i_{k-1}] \le a", "E_k[f(x_{k+1})] <= a"),
        (r"\frac1n \sum_{j=1}^n g_j(x) \le g_i(x)", "E[g_i(x)] <= g_i(x)"),
        (r"w(k + 1) = w(k)", "w_{k+1} = w_k"),
        (r"\|Tx - Ty\| \le Tx^\top y", "||T(x) - T(y)|| <= <T(x), y>"),
    ];
    for (display, expected) in displays {
        let names = "% verify: random i, i_k\n% verify: function g_i\n% verify: operator T\n% verify: vector w_k";
        states(&latex(&format!("{names}\n\\[ {display} \\]")), &[expected]);
    }
}

#[test]
fn what_a_given_display_says_after_where_is_assumed() {
    let assumed = |display: &str| {
        let theory = latex(&format!("% verify: given\n\\[ {display} \\] \\[ a = a \\]"));
        let own = theory.assumptions(theory.entries.len() - 1).skip(1).map(|(_, formula)| formula.to_string());
        own.collect::<Vec<_>>()
    };
    assert_eq!(assumed(r"x = a y, \text{ where } a > 0"), ["x = a y", "a > 0"]);
    assert_eq!(assumed(r"t_k = a, \text{ where } k \ge 1"), ["if k >= 1 then t_k = a"]);
}

#[test]
fn a_step_is_placed_at_its_relation() {
    let theory = latex("\\def\\rel#1{\\le} \\def\\id#1{#1}\n\\[   a \\rel{1} \\id{b = c} \\]");
    let places: Vec<_> = theory.steps().map(|(id, _)| theory.sources.position(theory.entries[id].span)).collect();
    assert_eq!(places.iter().map(|place| (place.line, place.column)).collect::<Vec<_>>(), [(7, 8), (7, 22)]);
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
fn checking_all_covers_the_rest_of_a_display_that_is_partly_given() {
    let folder = saved(&[("d.tex", b"\\begin{align} a &= 1 \\\\\n b &= 2 \\end{align}")]);
    let text = "document \"d.tex\"\nreal a, b\ngiven lines 1\ncheck all";
    states(&read_text(folder.path().join("p.txt").to_str().unwrap(), text), &["b = 2"]);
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
