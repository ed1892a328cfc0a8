//! Drafts a proof file for a document: its names, its update rules and the assumptions that its prose names.

use std::path::Path;

use super::inference::{Guess, Inventory, Key};
use super::notation;
use super::script::Writer;
use super::{Math, Options, Part, Scanner, Setting};
use crate::source::Sources;
use crate::syntax::{Chain, Factor, Formula, Sign, Sum};
use crate::term::{Relation, Set};

/// A formula of the document that was read.
struct Found<'a> {
    math: &'a Math,
    formula: Formula,
}

/// The lines, but for its last `check all`, of a proof file that belongs beside the document in `file`.
pub fn draft(file: usize, options: &Options, sources: &mut Sources) -> Result<Vec<String>, String> {
    let mut diagnostics = Vec::new();
    let parts = Scanner::new(sources, &mut diagnostics).scan(file, options.main.as_deref());
    let maths: Vec<&Math> = parts.iter().filter_map(Part::math).collect();
    if !maths.iter().any(|math| math.setting == Setting::Display) {
        return Err(diagnostics
            .pop()
            .map_or_else(|| "this document has no displayed formula".to_owned(), |cause| cause.message));
    }
    let notations = notation::suggested(maths.iter().filter_map(|math| math.text.as_ref().ok()));
    let mut writer = Writer::default();
    notations.iter().for_each(|notation| writer.infer(notation, Default::default()));
    let read = |math| {
        writer
            .context
            .read(math, true)
            .unwrap_or_default()
            .into_iter()
            .filter_map(move |stated| Some(Found { math, formula: stated.formula.ok()? }))
    };
    let found: Vec<Found> = maths.iter().copied().flat_map(read).collect();
    let bare =
        Inventory::of(found.iter().filter(|found| found.math.setting == Setting::Display).map(|found| &found.formula));
    let mut drafter = Drafter {
        sources,
        file,
        maths: &maths,
        found: &found,
        inventory: bare,
        constants: Vec::new(),
        signed: Set::default(),
        lines: Vec::new(),
    };
    drafter.header(options);
    drafter.lines.extend(notations);
    drafter.names();
    drafter.bounds();
    drafter.rules();
    drafter.lines.push(String::new());
    drafter.matrices();

    Ok(drafter.lines)
}

struct Drafter<'a> {
    sources: &'a Sources,
    file: usize,
    maths: &'a [&'a Math],
    found: &'a [Found<'a>],
    inventory: Inventory,
    /// The constants of the classes, which may appear in no display.
    constants: Vec<String>,
    /// The numbers that an assumption compares with 0.
    signed: Set<Key>,
    lines: Vec<String>,
}

/// The classes that the prose mentions, by their constants.
struct Classes {
    convex: bool,
    smooth: Option<String>,
    strong: Option<String>,
    lipschitz: Option<String>,
}

impl Classes {
    /// What follows a function's name in its declaration.
    fn listed(&self, has_gradient: bool, is_main: bool) -> String {
        let smooth = self.smooth.as_ref().map_or("differentiable".to_owned(), |constant| format!("smooth({constant})"));
        let lipschitz = self.lipschitz.as_ref().filter(|_| is_main).map(|constant| format!("lipschitz({constant})"));
        let classes = [self.convex.then(|| "convex".to_owned()), has_gradient.then_some(smooth), lipschitz];
        let classes: Vec<String> = classes.into_iter().flatten().collect();
        if classes.is_empty() { String::new() } else { format!(": {}", classes.join(", ")) }
    }
}

impl Drafter<'_> {
    fn header(&mut self, options: &Options) {
        let path = Path::new(&self.sources.files[self.file].path);
        let folder = path.parent().unwrap_or(Path::new(""));
        let main = options.main.as_ref().map(|main| {
            main.strip_prefix(folder).map_or_else(|_| std::path::absolute(main).unwrap_or(main.clone()), Path::to_owned)
        });
        let main = main.map(|main| format!(" main \"{}\"", main.display())).unwrap_or_default();
        self.lines.push(
            "# A draft, guessed from the formulas and the prose. Compare each line with the document:".to_owned(),
        );
        self.lines.push("# a verdict holds only under the assumptions that stand here.".to_owned());
        self.lines
            .extend([format!("document \"{}\"{main}", path.file_name().unwrap_or_default().display()), String::new()]);
    }

    fn mentions(&self, words: &[&str]) -> bool {
        let text = self.sources.files[self.file].text.to_lowercase();
        words.iter().any(|word| text.contains(word))
    }

    /// The name in the first inline formula that one of these words follows, as in "$L$-smooth".
    fn constant(&self, words: &[&str]) -> Option<String> {
        self.maths.iter().filter(|math| math.setting != Setting::Display).find_map(|math| {
            let text = &self.sources.files[math.span.file].text[math.span.end..];
            let after = text[..text.floor_char_boundary(60)]
                .trim_start_matches(['-', ' ', '~'])
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            words.iter().find(|word| after.to_lowercase().starts_with(**word))?;
            let found = self.found.iter().find(|found| found.math.span == math.span)?;
            Some(found.formula.facts[0].factor()?.bare_name()?.to_owned())
        })
    }

    fn spelled(&self, guess: Guess) -> Vec<String> {
        self.inventory.of_sort(guess).map(|(key, _)| self.inventory.spelled(key)).collect()
    }

    fn has_gradients(&self) -> bool {
        self.inventory.of_sort(Guess::Function).any(|(_, evidence)| evidence.has_gradient)
    }

    fn classes(&self) -> Classes {
        let numbers = self.spelled(Guess::Number);
        let usual = |name: &str, words: &[&str]| {
            Some(name.to_owned()).filter(|name| numbers.contains(name) && self.mentions(words))
        };
        let lipschitz = self.constant(&["lipschitz"]);
        let smooth = self
            .constant(&["smooth", "光滑"])
            .or(lipschitz.clone().filter(|_| self.has_gradients()))
            .or(usual("L", &["smooth", "lipschitz", "光滑"]));
        Classes {
            convex: self.mentions(&[" convex", "凸"])
                && !self.mentions(&["nonconvex", "non-convex", "not convex", "非凸"]),
            strong: self.constant(&["strongly", "强凸"]).or(usual("mu", &["strongly", "strong conv", "强凸"])),
            lipschitz: lipschitz.filter(|name| Some(name) != smooth.as_ref()),
            smooth,
        }
    }

    fn names(&mut self) {
        let classes = self.classes();
        self.constants =
            [&classes.smooth, &classes.strong, &classes.lipschitz].into_iter().flatten().cloned().collect();
        let [mut numbers, mut vectors, sets, functions, operators] =
            [Guess::Number, Guess::Vector, Guess::Set, Guess::Function, Guess::Operator]
                .map(|guess| self.spelled(guess));
        for constant in &self.constants {
            numbers.extend((!numbers.contains(constant)).then(|| constant.clone()));
        }
        let optimum = vectors.iter().find(|name| name.ends_with("^*")).cloned();
        let is_least_value =
            |name: &str| name.strip_suffix("^*").is_some_and(|name| functions.iter().any(|function| function == name));
        numbers.retain(|name| optimum.is_none() || !is_least_value(name));
        let is_noise = |name: &mut String| {
            self.inventory.has_draws() && ["g_", "v_", "xi_"].iter().any(|start| name.starts_with(start))
        };
        let noise = vectors.extract_if(.., is_noise).collect();
        let domain = sets.iter().find(|set| !set.contains('_')).map(|set| format!(" over {set}")).unwrap_or_default();

        self.lines.extend(self.inventory.counters().into_iter().map(|(line, _)| line));
        for (keyword, names) in
            [("real", numbers), ("vector", vectors), ("random vector", noise), ("set", sets), ("operator", operators)]
        {
            self.lines.extend((!names.is_empty()).then(|| format!("{keyword} {}", names.join(", "))));
        }
        if let Some((objective, point)) = self.functions(&functions, &classes).zip(optimum) {
            self.lines.push(format!("assume {point} minimizes {objective}{domain}"));
        }
    }

    /// Declares or defines each function, and returns the one that is minimized.
    fn functions(&mut self, functions: &[String], classes: &Classes) -> Option<String> {
        let inventory = &self.inventory;
        let family =
            functions.iter().find(|name| inventory.has_draws() && name.ends_with(&format!("_{}", inventory.draw)));
        let plain = inventory.of_sort(Guess::Function).filter(|((_, count), _)| *count == 0);
        let main =
            plain.max_by_key(|(_, evidence)| (evidence.has_gradient, evidence.calls())).map(|((name, _), _)| name);
        let total = ["F", "P", "Phi"].into_iter().find_map(|name| {
            functions.iter().find(|function| *function == name && main.is_some_and(|main| main != name))
        });
        let other = functions.iter().find(|other| ![main, total, family].contains(&Some(other)));
        let mut defined = Vec::new();
        for (name, (_, evidence)) in functions.iter().zip(inventory.of_sort(Guess::Function)) {
            if let Some(family) = family.filter(|_| Some(name) == main) {
                defined.insert(0, format!("define {name}(u) = E[{family}(u)]"));
            } else if let Some((main, other)) = main.zip(other).filter(|_| Some(name) == total) {
                defined.push(format!("define {name}(u) = {main}(u) + {other}(u)"));
            } else {
                let has_gradient = evidence.has_gradient || Some(name) == family && self.has_gradients();
                self.lines.push(format!("function {name}{}", classes.listed(has_gradient, Some(name) == main)));
            }
        }
        self.lines.extend(defined);
        let strong = main.zip(classes.strong.as_ref());
        self.lines.extend(strong.map(|(main, constant)| format!("assume {main} is strongly_convex({constant})")));
        total.or(main).cloned()
    }

    /// Whether each name in the chain is one that the draft declares, of one of these sorts.
    fn only_has(&self, chain: &Chain, sorts: &[Guess]) -> bool {
        let mut is_other = |factor: &Factor| {
            let evidence = self
                .inventory
                .key(factor)
                .filter(|(name, count)| {
                    !self.constants.contains(name) && (*count > 0 || !self.inventory.is_index(name))
                })
                .map(|key| self.inventory.names.get(&key));
            factor.name().is_some_and(crate::syntax::is_foreign)
                || evidence.is_some_and(|evidence| !evidence.is_some_and(|evidence| sorts.contains(&evidence.guess())))
        };
        chain.sides().all(|side| side.find(&mut is_other).is_none())
    }

    fn source(&self, chain: &Chain) -> String {
        self.sources.text(chain.span()).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The sign and the first other bound that the prose puts on each number; later ones are often special cases.
    fn bounds(&mut self) {
        let mut bounded = Set::default();
        for found in self.found.iter().filter(|found| found.math.setting != Setting::Display) {
            let [chain] = &found.formula.facts[..] else { continue };
            let is_own = |factor: &&Factor| {
                self.inventory
                    .key(factor)
                    .is_some_and(|key| self.inventory.of_sort(Guess::Number).any(|(other, _)| *other == key))
            };
            let name = chain
                .sides()
                .take(2)
                .find_map(|side| side.factor().filter(is_own))
                .and_then(|name| self.inventory.key(name));
            let compares = chain.links.iter().all(|link| {
                matches!(link.sign, Sign::Compare(_))
                    || link.sign == Sign::In && link.right.factor().is_some_and(|set| set.name().is_none())
            });
            if let Some(name) =
                name.filter(|_| compares && !chain.links.is_empty() && self.only_has(chain, &[Guess::Number]))
            {
                let line = self.sources.position(found.math.span).line;
                let text = format!("assume {}", spaced(&self.source(chain)));
                // In `\eta = 1/\sqrt t`, the index stands for a fixed horizon.
                let mut is_index =
                    |factor: &Factor| factor.bare_name().is_some_and(|name| self.inventory.is_index(name));
                let is_fixed = name.1 > 0 || chain.sides().all(|side| side.find(&mut is_index).is_none());
                let is_equation = chain.links.iter().all(|link| link.sign == Sign::Compare(Relation::Equal));
                // `L = 1` belongs to an example, unlike `t_0 = 1`.
                let is_example = is_equation
                    && name.1 == 0
                    && chain.links[0].right.find(&mut |factor| factor.name().is_some()).is_none();
                let has_zero = chain.sides().any(|side| side.is_number("0"));
                let is_sign = has_zero && !is_equation && chain.links.len() == 1;
                let is_taken =
                    is_fixed && !is_example && !bounded.contains(&name) && !(is_sign && self.signed.contains(&name));
                if is_taken {
                    self.signed.extend(has_zero.then(|| name.clone()));
                    bounded.extend((!is_sign).then_some(name));
                }
                if !self.lines.iter().any(|earlier| earlier.contains(&text)) {
                    self.lines.push(format!("{}{text}    # line {line}", if is_taken { "" } else { "# " }));
                }
            }
        }
    }

    /// The first equation for each sequence of vectors, such as `x_{k+1} = …`.
    fn rules(&mut self) {
        let mut ruled = Set::default();
        let file = self.file;
        for found in self.found.iter().filter(|found| found.math.span.file == file) {
            let [chain] = &found.formula.facts[..] else { continue };
            let [link] = &chain.links[..] else { continue };
            let is_subgradient = link.sign == Sign::In && link.right.terms[0].factors[0].name() == Some("subgrad");
            let is_equation = is_subgradient || matches!(link.sign, Sign::Defines | Sign::Compare(Relation::Equal));
            let Some(name) =
                chain.first.factor().filter(|name| is_equation && self.inventory.sort(name) == Some(Guess::Vector))
            else {
                continue;
            };
            let has_index = name
                .subscript()
                .or(name.superscript())
                .is_some_and(|script| script.find(&mut |part| part.name().is_some()).is_some());
            let is_next = name.marked_name().is_some_and(|name| name.ends_with("^+"));
            if !(has_index || is_next)
                || !self.only_has(chain, &[Guess::Number, Guess::Vector, Guess::Function, Guess::Set, Guess::Operator])
            {
                continue;
            }
            if ruled.insert(self.inventory.key(name)) {
                let (line, text) = (self.sources.position(chain.first.span).line, self.source(chain));
                self.lines.push(match found.math.setting {
                    Setting::Display => format!("given lines {line}    # {}", &text[..text.floor_char_boundary(80)]),
                    _ => format!("assume {}    # line {line}", spaced(&text)),
                });
                self.step_size(&link.right);
            }
        }
    }

    /// The number in `x - \eta g` is positive, which authors seldom say.
    fn step_size(&mut self, update: &Sum) {
        let Some([size, _, ..]) = update.terms.get(1).filter(|step| step.negative).map(|step| &step.factors[..]) else {
            return;
        };
        let key = self.inventory.key(size).filter(|_| self.inventory.sort(size) == Some(Guess::Number));
        if let Some(key) = key.filter(|key| self.signed.insert(key.clone())) {
            self.lines.push(format!("assume {} > 0    # a step size", self.inventory.spelled(&key)));
        }
    }

    /// Lists as not checked the displays with a name that the draft cannot declare.
    fn matrices(&mut self) {
        let mut is_matrix = |factor: &Factor| {
            self.inventory
                .key(factor)
                .and_then(|key| self.inventory.names.get(&key))
                .is_some_and(|evidence| evidence.guess() == Guess::Matrix)
        };
        let displays = self
            .found
            .iter()
            .filter(|found| found.math.setting == Setting::Display && found.math.span.file == self.file);
        let marked = displays.filter(|found| {
            found.formula.chains().flat_map(Chain::sides).any(|side| side.find(&mut is_matrix).is_some())
        });
        let mut lines: Vec<String> =
            marked.map(|found| self.sources.position(found.math.span).line.to_string()).collect();
        lines.dedup();
        if !lines.is_empty() {
            self.lines
                .push(format!("skip lines {} \"it may have a matrix, or a function of numbers\"", lines.join(", ")));
        }
    }
}

/// A document's formula as a proof file must have it, where a run of letters is one name.
fn spaced(latex: &str) -> String {
    let (mut text, mut in_command) = (String::new(), false);
    for character in latex.chars() {
        let follows_letter = text.ends_with(|last: char| last.is_ascii_alphabetic());
        if character.is_ascii_alphanumeric() && follows_letter && !in_command {
            text.push(' ');
        }
        in_command = character == '\\' || in_command && character.is_ascii_alphabetic();
        text.push(character);
    }
    text.replace(":=", "=")
}
