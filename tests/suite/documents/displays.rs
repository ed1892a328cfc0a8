//! What a display is taken to say.

use super::{fails, latex, states};
use crate::reading::{errors, steps};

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
        (r"a \le b, \quad -c \le L", &["a <= b", "-c <= L"]),
        (r"a &\le b & -c &\le L", &["a <= b", "-c <= L"]),
        (r"a \le b \quad - c \le L", &["a <= b - c ?", "b - c <= L ?"]),
        (r"a \le b \text{ so } -b \le -a", &["a <= b ?", "-b <= -a ?"]),
        (r"\forall k \ge 1 \quad -t_k \le a", &["if k >= 1 then -t_k <= a"]),
        (r"a \le L \;\; \|x\|", &["a <= L ?", "unchecked: this formula states no relation"]),
        (r"a &\le L \\ & (b + c)", &["a <= L ?", "unchecked: this formula states no relation"]),
        (r"a \le L \hspace{-1mm} (b)", &["a <= L b"]),
        (r"2a \le b, \quad t_k \ge k", &["2 a <= b ?", "t_k >= k ?"]),
        (
            r"\forall k \ge 1: t_k \le a \\ \forall k \ge 2, t_k \le b",
            &["if k >= 1 then t_k <= a", "if k >= 2 then t_k <= b"],
        ),
        (r"\text{if } c > 0: a \le b \\ \text{if } c < 0: b \le a", &["if c > 0 then a <= b", "if c < 0 then b <= a"]),
        (r"a \le b \text{ and } \forall k \ge 1, \; t_k \le a", &["a <= b", "if k >= 1 then t_k <= a"]),
        (r"a > 0, \quad b > 0: \quad ab > 0", &["if a > 0, b > 0 then a b > 0"]),
        (r"f(u) \le t_k \quad \forall u, \quad k \ge 1", &["for all u: if k >= 1 then f(u) <= t_k"]),
        (r"f(u) \le t_k \\ \forall u, \quad k \ge 1", &["for all u: if k >= 1 then f(u) <= t_k"]),
        (r"ab < 1 \text{ if } 0 < a, b < 1", &["if 0 < a then a b < 1 ?", "b < 1 ?"]),
        (r"t_k > 0, \quad k = 9, \dots, 1", &["if k >= 1, k <= 9 then t_k > 0"]),
        (r"\max_{j=k,\dots,0} t_j > 0", &["max_{j=0}^{k} t_j > 0"]),
        (r"t_k \le a \quad \text{as } k \to \infty", &["t_k <= a ?"]),
        (r"t_k \le a \quad \text{eventually}", &["t_k <= a ?"]),
        (r"a \le b \quad \text{and $b \le c$}", &["a <= b", "b <= c"]),
        (r"\prod_{j=1}^k t_j (1 - t_j) a \le b", &["prod_{j=1}^{k} t_j (1 - t_j) a <= b ?"]),
        (r"\prod_{j=1}^k a t_j \le b", &["prod_{j=1}^{k} a t_j <= b"]),
        (r"a \le 2/(k + 1)(k + 2)", &["a <= 2/(k + 1) (k + 2) ?"]),
        (r"a \le 2/(k + 1)(f(x) - f(y))", &["a <= 2/(k + 1) (f(x) - f(y))"]),
        (r"a \le b^{(k)}", &["a <= b^k ?"]),
        (r"\langle x \mid y \rangle \le \underline{t_k - a}", &["<x, y> <= t_k - a"]),
        (r"t_k \le b \; k \ge 1", &["if k >= 1 then t_k <= b"]),
        (r"a \ge b \, k \ge 1", &["a >= b k", "b k >= 1"]),
        (r"t_k \le b \quad \forall k \in \mathbb N_{\ge 2}", &["if k >= 2 then t_k <= b"]),
        (r"t_k \le b \text{ for all } k \ge 1 \text{ large enough}", &["if k >= 1 then t_k <= b ?"]),
        (r"t_k \le b \quad \forall k : t_k > 0", &["t_k <= b ?", "t_k > 0 ?"]),
        (r"\text{Suppose } a \le b", &["a <= b ?"]),
        (r"a \le L / \sum_{j=0}^k t_j b", &["a <= L/(sum_{j=0}^{k} t_j b) ?"]),
        (r"ab > 0 \quad \text{where } a > 0, b > 0", &["if a > 0, b > 0 then a b > 0"]),
        (r"ab > 0 \quad \text{where } c = a, \quad t_k \le a", &["if c = a then a b > 0 ?", "t_k <= a ?"]),
        (r"t_k \le a \\ \text{for } k \ge 1, \quad aL \le 1", &["t_k <= a ?", "if k >= 1 then a L <= 1 ?"]),
        (r"\sum_{j=0}^{k}-2t_j \le \log k / \sqrt{k}", &["sum_{j=0}^{k} (-2 t_j) <= log(k)/sqrt(k) ?"]),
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
        (r"t_k > 0 \quad \forall k \in \{0, 2\}", "anything but vectors"),
        (r"y = \overline{x_k - y}", "more than a name"),
        (r"t_k = a \; k \ge 0", "a factor, or the start of a condition"),
        (r"a = \sqrt 10", "two readings"),
        (r"a = \frac 1 10", "two readings"),
        (r"a = \log 1/b", "two readings"),
        (r"y = \operatorname{proj}_C^L(x)", "Euclidean"),
        (r"a > 0 \implies \forall k \ge 1: t_k > 0", "right after an arrow"),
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
        (r"g_i(x) \le a \quad \forall 1 \le i \le n", "g_i(x) <= a"),
        (r"g_i(x) \le a \quad \forall i \in [n]", "g_i(x) <= a"),
        (r"g_i(x) \le a, \quad i \sim D", "g_i(x) <= a"),
        (r"g_i(x) \le a \quad \forall i \ne i_k", "unchecked: `i` is a draw, but a number or a vector belongs here"),
        (r"g_i(x) \le a, \quad i = 2, \dots, n", "unchecked: `i` is a draw, but a number or a vector belongs here"),
        (r"\mathbb E \frac1n \sum_{i=1}^n g_i(x_k) \le a", "E[g_i(x_k)] <= a"),
        (r"\max_{j=0}^k \frac1n \sum_{i=1}^n g_i(x_j) \le a", "max_{j=0}^{k} E_i[g_i(x_j)] <= a"),
        (r"L \frac1n \sum_{i=1}^n g_i(x) \le a", "L E[g_i(x)] <= a"),
        (r"\mathbb E{\|x_k\|}^2 \le a", "E[||x_k||^2] <= a"),
        (r"\mathbb E{\left[\|x_k\|\right]}^2 \le a", "E[||x_k||]^2 <= a"),
        (r"\mathbb E{[\|x_k\|]} t_k \le a", "E[||x_k||] t_k <= a"),
        (r"\mathbb E{\|x_k\|} \cdot \|x_k\| \le a", "E[||x_k|| ||x_k||] <= a ?"),
        (r"g_i(z) \le a \quad \forall z, i \in [1, n]", "for all z: g_i(z) <= a"),
        (r"\log 2 \cdot \frac1n \sum_{i=1}^n g_i(x) \le a", "log(2) E[g_i(x)] <= a"),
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
    assert_eq!(assumed(r"t_k = a, \text{ where } k \ge 1, a > 0"), ["if k >= 1 then t_k = a", "a > 0"]);
}

#[test]
fn a_quantifier_over_a_name_that_others_depend_on_refutes_nothing() {
    for tie in ["define z = 2x", "assume y = 2x\n% verify: define z = y"] {
        states(&latex(&format!("% verify: {tie}\n\\[ z = 2x \\quad \\forall x \\]")), &["for all x: z = 2 x ?"]);
    }
    states(&latex(r"\[ y = 2x \quad \forall x \]"), &["for all x: y = 2 x"]);
}

#[test]
fn a_list_of_indexes_may_count_from_a_name_and_in_either_direction() {
    for (list, expected) in [
        (r"K, K + 1, K + 2, \dots", &["if k >= K then t_k > 0"][..]),
        (r"K + 1, K + 2, \dots, 2K", &["if k >= K + 1, k <= 2 K then t_k > 0"]),
        (r"K - 1, K - 2, \dots, 0", &["if k >= 0, k <= K - 1 then t_k > 0"]),
    ] {
        states(&latex(&format!("% verify: nat K\n\\[ t_k > 0, \\quad k = {list} \\]")), expected);
    }
    for list in [r"1, 2, 4, \dots", r"K, K + 2, \dots", r"3, 2, \dots"] {
        let theory = latex(&format!("% verify: nat K\n\\[ t_k > 0, \\quad k = {list} \\]"));
        assert_eq!(steps(&theory)[0], "t_k > 0 ?", "{list}");
    }
}

#[test]
fn a_given_display_that_may_have_a_condition_is_not_assumed_without_it() {
    for display in [
        r"t_k \le 0 \\ \text{for } k \ge 1, \quad aL > 0",
        r"f(x) \le 1 \quad \forall x : \|x\| \le a",
        r"t_k \le 0 \quad \text{for large } k",
        r"t_k \le 0 \quad (aL > 0)",
        r"t_k = a \; k \ge 0",
    ] {
        let theory = latex(&format!("% verify: given\n\\begin{{gather}} {display} \\end{{gather}} \\[ a = a \\]"));
        let mut assumed = theory.assumptions(theory.entries.len() - 1).map(|(_, formula)| formula.to_string());
        assert!(errors(&theory)[0].contains("two readings"), "{display}");
        assert!(!assumed.any(|fact| fact.contains("t_k") || fact.contains("f(x)")), "{display}");
    }
}

#[test]
fn an_assumption_with_two_readings_gets_a_warning() {
    let theory = latex("% verify: given\n\\[ a \\le 2{b + c} \\] \\[ a = a \\]");
    assert!(matches!(&theory.diagnostics[..], [only] if only.message.contains("two readings")));
}
