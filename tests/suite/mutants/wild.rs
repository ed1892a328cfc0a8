//! Seeded steps between random terms: high powers, nested roots, sums and expectations that nobody would write.

use fastrand::Rng;

const NAMES: &str = "index k, j, m\nnat N\nreal a, b, c, L, eta, t_k\nvector u, v, x^*, x_k\nrandom i, i_k\nset C
function h: convex\noperator A: monotone\nfunction g_i: convex, smooth(L)";
const CLASSES: [&str; 3] = ["convex, smooth(L)", "smooth(L)", "strongly_convex(a), smooth(L)"];
const FACTS: [&str; 9] =
    ["a > 0", "b > 0", "0 < c < 1", "0 < eta <= 1/L", "N >= 1", "t_k > 0", "x^* minimizes f", "t_0 = 1", "u in C"];
const UPDATES: [[&str; 4]; 2] = [
    [
        "x_{k+1} = x_k - eta grad f(x_k)",
        "x_{k+1} = x_k - t_k grad g_{i_k}(x_k)",
        "x_{k+1} = prox(eta, h, x_k - eta grad f(x_k))",
        "x_{k+1} = proj(C, x_k - eta A(x_k))",
    ],
    [
        "t_{k+1} = (1 + sqrt(1 + 4 t_k^2))/2",
        "t_{k+1} <= t_k - c t_k^2",
        "t_{k+1} = t_k^2 + a",
        "t_{k+1} = a t_k/(b + t_k)",
    ],
];
/// Most hold wherever they are defined, so that a counterexample does not cut the prover short.
const CLAIMS: [&str; 7] = [
    "X <= Y",
    "2 X Y <= X^2 + Y^2",
    "X/(1 + Y^2) <= abs(X)",
    "X <= X + 1000 + abs(Y)",
    "X/Y + Y/X >= 2",
    "X^2 + Y^2 > 0",
    "X <= 1000000 + X^2 + Y^4",
];

// In these shapes, `#` stands for a number, `@` for a vector, `$` for a subscript and `%` for a sum's own index.
const CONSTANTS: &[&str] = &["a", "b", "c", "L", "eta", "1", "2", "17", "1/3", "k"];
const SEQUENCES: &[&str] = &["t_{$}", "t_{$}", "t_{$}", "t_{$}", "$", "$"];
#[rustfmt::skip]
const ARITHMETIC: &[&str] = &[
    "# + #", "# + #", "# + #", "# + #", "# + #", "# + #", "# + #", "# + #", "# - #", "# - #", "# - #",
    "# #", "# #", "# #", "# #", "#/#", "#/#", "#/#", "#/#", "#^2", "#^2", "#^3", "#^7", "#^{12}", "#^{-2}", "#^k",
    "#^{3/2}", "#^{1/3}", "sqrt#", "sqrt#", "abs#", "exp#", "log#", "min(#, #)", "max(#, #)",
];
const FOLDS: &[&str] = &[
    "sum_{%=0}^{$} #",
    "sum_{%=0}^{$} #",
    "sum_{%=1}^{$} #",
    "prod_{%=0}^{$} #",
    "min_{%=0}^{$} #",
    "max_{%=0}^{$} #",
];
const MEASURES: &[&str] = &["||@||^2", "||@||", "<@, @>", "f(@)", "h(@)", "E[#]", "E_k[#]"];
const POINTS: &[&str] = &["u", "v", "x^*", "x_{$}", "x_{$}"];
#[rustfmt::skip]
const MAPS: &[&str] = &[
    "@ + @", "@ + @", "@ + @", "@ - @", "@ - @", "@ - @", "# @", "# @", "# @", "grad f(@)", "grad f(@)", "grad f(@)",
    "prox(eta, h, @)", "proj(C, @)", "A(@)", "grad g_{i_k}(@)",
];
const SUBSCRIPTS: [&str; 7] = ["k", "k + 1", "0", "1", "N", "3", "8"];
const SUM_INDEXES: [&str; 2] = ["j", "m"];

struct Writer<'a> {
    rng: &'a mut Rng,
    has_sequences: bool,
    has_vectors: bool,
}

impl Writer<'_> {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    /// `sums` counts the sums and products around the term.
    fn number(&mut self, depth: u8, sums: usize) -> String {
        let shapes = match self.rng.u8(..20) {
            0..8 if depth == 0 && self.has_sequences => SEQUENCES,
            _ if depth == 0 => CONSTANTS,
            0..9 if self.has_vectors => MEASURES,
            9..12 if self.has_sequences && sums < SUM_INDEXES.len() => FOLDS,
            _ => ARITHMETIC,
        };
        self.filled(shapes, depth, sums)
    }

    fn filled(&mut self, shapes: &[&'static str], depth: u8, sums: usize) -> String {
        let shape = self.pick(shapes);
        let inner_sums = sums + usize::from(shape.contains('%'));
        let parts = shape.chars().map(|letter| {
            let below = if self.rng.u8(..8) == 0 { 0 } else { depth.saturating_sub(1) };
            match letter {
                '#' => self.number(below, inner_sums),
                '@' => self.filled(if below == 0 { POINTS } else { MAPS }, below, sums),
                '$' if sums > 0 && self.rng.bool() => self.pick(&SUM_INDEXES[..sums]).into(),
                '$' => self.pick(&SUBSCRIPTS).into(),
                '%' => SUM_INDEXES[sums].into(),
                _ => letter.into(),
            }
        });
        format!("({})", parts.collect::<String>())
    }
}

/// A file with one step.
pub fn invent(rng: &mut Rng) -> String {
    let (has_sequences, has_vectors) = [(false, false), (true, false), (true, true)][rng.usize(..3)];
    let mut writer = Writer { rng, has_sequences, has_vectors };
    let mut facts: Vec<&str> = FACTS.into_iter().filter(|_| writer.rng.u8(..7) > 0).collect();
    for updates in UPDATES {
        facts.extend((has_sequences && writer.rng.u8(..3) > 0).then(|| writer.pick(&updates)));
    }
    let depth = writer.rng.u8(2..=5);
    let (x, y) = (writer.number(depth, 0), writer.number(depth, 0));
    let (classes, claim) = (writer.pick(&CLASSES), writer.pick(&CLAIMS).replace('X', &x).replace('Y', &y));
    format!("{NAMES}\nfunction f: {classes}\nassume {}\nlemma: {claim}\n", facts.join(", "))
}
