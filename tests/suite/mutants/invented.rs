//! Seeded steps that compare sums of familiar quantities.

use fastrand::Rng;

/// Declarations, the quantities that a step may compare, and their coefficients.
const SETTINGS: [(&str, &[&str], &[&str]); 12] = [
    (
        "real L, eta\nfunction f: convex, smooth(L)\nvector x^*\nassume x^* minimizes f\nassume 0 < eta <= 1/L\nindex k\nvector x_k\nassume x_{k+1} = x_k - eta grad f(x_k)",
        &[
            "(f(x_k) - f(x^*))",
            "(f(x_{k+1}) - f(x^*))",
            "eta ||grad f(x_k)||^2",
            "||grad f(x_{k+1})||^2/L",
            "L ||x_k - x^*||^2",
            "L ||x_{k+1} - x^*||^2",
            "<grad f(x_k), x_k - x^*>",
        ],
        &["", "", "2", "1/2", "L eta", "(1 - L eta/2)"],
    ),
    (
        "real L, eta\nindex k\nrandom i, i_k\nfunction f_i: convex, smooth(L)\ndefine f(u) = E[f_i(u)]\nvector x^*, x_k\nassume x^* minimizes f\nassume 0 < eta <= 1/L\nassume x_{k+1} = x_k - eta grad f_{i_k}(x_k)",
        &[
            "(f(x_k) - f(x^*))",
            "E_k[f(x_{k+1}) - f(x^*)]",
            "eta E_k[||grad f_{i_k}(x_k)||^2]",
            "eta ||grad f(x_k)||^2",
            "eta E[||grad f_i(x^*)||^2]",
            "||x_k - x^*||^2/eta",
            "E_k[||x_{k+1} - x^*||^2]/eta",
            "E[||x_k - x^*||^2]/eta",
        ],
        &["", "", "2", "4", "1/2"],
    ),
    (
        "real eta\nfunction h: convex\nset C\nvector u, v\nassume eta > 0",
        &[
            "||u - v||^2",
            "||prox(eta, h, u) - prox(eta, h, v)||^2",
            "<prox(eta, h, u) - prox(eta, h, v), u - v>",
            "||proj(C, u) - proj(C, v)||^2",
            "||u - proj(C, u)||^2",
            "||u - proj(C, v)||^2",
            "eta (h(u) - h(prox(eta, h, u)))",
            "||u - prox(eta, h, u)||^2",
        ],
        &["", "", "2", "1/2"],
    ),
    (
        "real a, b\nassume 0 < a <= 1\nassume b >= 0",
        &[
            "1",
            "a",
            "b",
            "a b",
            "b^2",
            "1/a",
            "sqrt(a)",
            "sqrt(a + b)",
            "max(a, b)",
            "abs(a - b)",
            "exp(-a)",
            "log(1 + b)",
            "a/(1 + b)",
        ],
        &["", "", "2", "1/2", "a"],
    ),
    (
        "real q\nindex k, j\nreal t_k\nassume 0 < q < 1\nassume t_k >= 0\nassume t_{k+1} <= q t_k",
        &[
            "t_k",
            "t_0",
            "t_{k+1}",
            "q^k t_0",
            "k t_k",
            "(sum_{j=0}^{k} t_j)",
            "(sum_{j=0}^{k-1} t_{j+1})",
            "t_0/(1 - q)",
            "(min_{j=0}^{k} t_j)",
        ],
        &["", "", "2", "q", "(1 - q)"],
    ),
    (
        "real L, mu, eta\nfunction f: strongly_convex(mu), smooth(L)\nvector x^*, x\nassume x^* minimizes f\nassume 0 < eta <= 2/(L + mu)\ndefine y = x - eta grad f(x)",
        &[
            "(f(x) - f(x^*))",
            "(f(y) - f(x^*))",
            "||grad f(x)||^2/L",
            "||grad f(x)||^2/mu",
            "mu ||x - x^*||^2",
            "mu ||y - x^*||^2",
            "L ||y - x^*||^2",
            "<grad f(x), x - x^*>",
        ],
        &["", "", "2", "1/2", "mu/L", "(1 - mu eta)"],
    ),
    (
        "real L\nfunction f: smooth(L)\nvector u, v",
        &[
            "(f(u) - f(v) - <grad f(v), u - v>)",
            "(f(v) - f(u) + <grad f(v), u - v>)",
            "L ||u - v||^2",
            "||grad f(u) - grad f(v)||^2/L",
            "<grad f(u) - grad f(v), u - v>",
            "(f(u) - f(u - grad f(u)/L))",
            "||grad f(u)||^2/L",
            "(f(u) + f(v) - 2 f((u + v)/2))",
        ],
        &["", "", "2", "1/2", "1/4", "3/4"],
    ),
    (
        "real L, eta\noperator A: monotone, lipschitz(L)\nvector z, x\nassume A(z) = 0\nassume 0 < eta <= 1/L\ndefine y = x - eta A(x)\ndefine w = x - eta A(y)",
        &[
            "||x - z||^2",
            "||y - z||^2",
            "||w - z||^2",
            "||x - y||^2",
            "||w - y||^2",
            "eta <A(y), y - z>",
            "eta <A(x), x - z>",
            "eta^2 ||A(y)||^2",
        ],
        &["", "", "", "2", "1/2", "(1 - eta^2 L^2)"],
    ),
    (
        "real G, eta\nfunction f: convex, lipschitz(G)\nvector x^*, x, g\nassume x^* minimizes f\nassume eta > 0\nassume g in subgrad f(x)\ndefine y = x - eta g",
        &[
            "(f(x) - f(x^*))",
            "(f(y) - f(x^*))",
            "<g, x - x^*>",
            "eta ||g||^2",
            "eta G^2",
            "||x - x^*||^2/eta",
            "||y - x^*||^2/eta",
            "G ||x - x^*||",
        ],
        &["", "", "2", "1/2", "1/4"],
    ),
    (
        "real L, eta, sigma\nindex k\nfunction f: smooth(L)\nvector x_k\nrandom vector g_k\nassume 0 < eta <= 1/L\nassume E_k[g_k] = grad f(x_k)\nassume E_k[||g_k - grad f(x_k)||^2] <= sigma^2\nassume x_{k+1} = x_k - eta g_k",
        &[
            "E_k[f(x_{k+1}) - f(x_k)]",
            "eta E_k[||g_k||^2]",
            "eta ||g_k||^2",
            "eta ||grad f(x_k)||^2",
            "eta E[||grad f(x_k)||^2]",
            "eta sigma^2",
            "L E_k[||x_{k+1} - x_k||^2]",
            "eta ||E_k[g_k]||^2",
        ],
        &["", "", "2", "1/2", "L eta"],
    ),
    (
        "vector u, v, w",
        &[
            "||u||^2",
            "||v||^2",
            "||u + v||^2",
            "||u - v||^2",
            "||u + v + w||^2",
            "||v - w||^2",
            "||u - w||^2",
            "<u, v>",
            "<u - v, w - v>",
            "||u|| ||v||",
            "||w||^2",
        ],
        &["", "", "2", "3", "1/2", "1/4", "3/2"],
    ),
    (
        "real a, b, c\nassume a > 0\nassume b > 0\nassume c >= 1",
        &[
            "1",
            "a",
            "b",
            "c",
            "a b",
            "a^2",
            "b^2",
            "a/b",
            "b/a",
            "1/c",
            "(a + b)^2",
            "a b/(a + b)",
            "c^2",
            "min(a, c)",
            "a^2/c",
            "c b^2",
        ],
        &["", "", "2", "3", "4", "1/2", "1/4"],
    ),
];

/// A file with one step.
pub fn invent(rng: &mut Rng) -> Option<String> {
    let (declarations, quantities, coefficients) = rng.choice(SETTINGS)?;
    let relation = rng.choice(["<=", "<=", "<=", "<=", "<=", "<=", "<", "="])?;
    let mut side = |most: u8| {
        let parts =
            (0..rng.u8(1..=most)).map(|_| Some(format!("{} ({})", rng.choice(coefficients)?, rng.choice(quantities)?)));
        Some(parts.collect::<Option<Vec<_>>>()?.join(" + "))
    };
    Some(format!("{declarations}\nlemma: {} {relation} {}\n", side(2)?, side(3)?))
}
