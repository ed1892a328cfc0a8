//! A user's samples, from LIBSVM or CSV text.

use std::path::Path;

use super::options::MAX_DIMENSION;

/// The most numbers that the dense table of features may hold.
const MAX_ENTRIES: usize = 200_000_000;
const NO_MEMORY: &str = "there is not enough memory for the samples";

/// Samples, each a row of features with a label.
#[derive(Clone, PartialEq, Debug)]
pub struct Data {
    features: Vec<f64>,
    labels: Vec<f64>,
    dimension: usize,
}

impl Data {
    /// `features` holds one row after another.
    pub fn new(features: Vec<f64>, labels: Vec<f64>) -> Result<Data, String> {
        if labels.is_empty() {
            return Err("there are no samples".to_owned());
        }
        if features.is_empty() || !features.len().is_multiple_of(labels.len()) {
            return Err("every sample needs the same number of features, and at least one".to_owned());
        }
        if !features.iter().chain(&labels).all(|value| value.is_finite()) {
            return Err("every feature and label must be finite".to_owned());
        }
        Ok(Data { dimension: features.len() / labels.len(), features, labels })
    }

    /// Reads CSV if the name ends in `.csv` or `.tsv`, and LIBSVM otherwise. An error starts with the path.
    pub fn read(path: &Path) -> Result<Data, String> {
        let is_csv = path
            .extension()
            .is_some_and(|extension| ["csv", "tsv"].iter().any(|known| extension.eq_ignore_ascii_case(known)));
        let data = std::fs::read(path).map_err(|error| error.to_string()).and_then(|bytes| {
            let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
            if is_csv { Data::from_csv(&text) } else { Data::from_libsvm(&text) }
        });
        data.map_err(|error| format!("{}: {error}", path.display()))
    }

    /// Lines of `label index:value …`, with indexes from 1, or from 0 if that one occurs.
    pub fn from_libsvm(text: &str) -> Result<Data, String> {
        let (mut labels, mut entries) = (Vec::new(), Vec::new());
        for (line, content) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            let mut words = content.split('#').next().unwrap_or_default().split_whitespace();
            let Some(label) = words.next() else { continue };
            labels.push(number(label, line)?);
            let first = entries.len();
            entries.try_reserve(content.len() / 4 + 1).map_err(|_| format!("line {line}: {NO_MEMORY}"))?;
            for word in words.filter(|word| !word.starts_with("qid:")) {
                let pair = word.split_once(':').and_then(|(index, value)| Some((index.parse::<u32>().ok()?, value)));
                let (index, value) =
                    pair.ok_or_else(|| format!("line {line}: expected index:value, found `{word}`"))?;
                entries.push((labels.len() - 1, index as usize, number(value, line)?));
            }
            entries[first..].sort_by_key(|entry| entry.1);
            if let Some(pair) = entries[first..].windows(2).find(|pair| pair[0].1 == pair[1].1) {
                return Err(format!("line {line}: feature {} is given twice", pair[0].1));
            }
        }
        let base = usize::from(entries.iter().all(|entry| entry.1 > 0));
        let dimension = entries.iter().map(|entry| entry.1 + 1 - base).max().unwrap_or(0);
        let mut features = Vec::new();
        make_room(&mut features, labels.len(), dimension)?;
        features.resize(dimension * labels.len(), 0.0);
        for (row, index, value) in entries {
            features[row * dimension + index - base] = value;
        }
        Data::new(features, labels)
    }

    /// Rows of features with the label last. A first row is a header if it has a word in it; a column that
    /// it calls `label`, `target`, `class` or `y` is then the label, and one that it leaves unnamed is left out.
    pub fn from_csv(text: &str) -> Result<Data, String> {
        let first = text.trim_start().split(['\r', '\n']).next().unwrap_or_default();
        let unquoted: String = first.split('"').step_by(2).collect();
        let delimiter = b";\t".iter().copied().find(|mark| unquoted.trim().as_bytes().contains(mark));
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter.unwrap_or(b',')).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut reader = reader.from_reader(text.as_bytes());
        let (mut features, mut labels) = (Vec::new(), Vec::new());
        let mut layout: Option<Columns> = None;
        for record in reader.records() {
            let record = record.map_err(|error| error.to_string())?;
            let line = record.position().map_or(0, |position| position.line() as usize);
            if record.iter().all(str::is_empty) {
                continue;
            }
            let is_header = layout.is_none() && record.iter().any(|cell| !cell.is_empty() && parsed(cell).is_none());
            let columns = layout.get_or_insert_with(|| Columns::of(&record, is_header));
            if columns.features.is_empty() {
                return Err(format!(
                    "line {line}: this row has one column, but the table must start with its header or its first sample"
                ));
            }
            if record.len() != columns.count {
                return Err(format!("line {line}: {} columns, but the first row has {}", record.len(), columns.count));
            }
            if !is_header {
                let cell =
                    |at: usize| number(&record[at], line).map_err(|error| format!("{error}, in column {}", at + 1));
                labels.push(cell(columns.label)?);
                make_room(&mut features, labels.len(), columns.features.len())?;
                for column in &columns.features {
                    features.push(cell(*column)?);
                }
            }
        }
        Data::new(features, labels)
    }

    pub fn samples(&self) -> usize {
        self.labels.len()
    }

    pub fn dimension(&self) -> usize {
        self.dimension
    }

    pub fn row(&self, sample: usize) -> &[f64] {
        &self.features[sample * self.dimension..][..self.dimension]
    }

    #[inline]
    pub fn rows(&self, rows: std::ops::Range<usize>) -> &[f64] {
        &self.features[rows.start * self.dimension..rows.end * self.dimension]
    }

    pub fn labels(&self) -> &[f64] {
        &self.labels
    }

    /// The least and the greatest label.
    pub(super) fn label_range(&self) -> (f64, f64) {
        self.labels.iter().fold((f64::MAX, f64::MIN), |(least, most), label| (label.min(least), label.max(most)))
    }

    pub(super) fn is_binary(&self) -> bool {
        let (least, greatest) = self.label_range();
        least < greatest && self.labels.iter().all(|label| [least, greatest].contains(label))
    }
}

struct Columns {
    count: usize,
    label: usize,
    features: Vec<usize>,
}

impl Columns {
    fn of(first: &csv::StringRecord, is_header: bool) -> Columns {
        let named = |name: &str| first.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        let mut features: Vec<_> = (0..first.len()).filter(|at| !(is_header && first[*at].is_empty())).collect();
        let label = ["label", "target", "class", "y"].into_iter().find_map(named).or(features.last().copied());
        features.retain(|column| Some(*column) != label);
        Columns { count: first.len(), label: label.unwrap_or(0), features }
    }
}

/// Lets `features` hold a table of this size, if the limits and the memory allow it.
fn make_room(features: &mut Vec<f64>, samples: usize, dimension: usize) -> Result<(), String> {
    if dimension > MAX_DIMENSION {
        return Err(format!("{dimension} features pass the limit of {MAX_DIMENSION}"));
    }
    if dimension.saturating_mul(samples) > MAX_ENTRIES {
        return Err(format!("{samples} samples of {dimension} features pass the limit of {MAX_ENTRIES} numbers"));
    }
    features.try_reserve(dimension * samples - features.len()).map_err(|_| NO_MEMORY.to_owned())
}

fn parsed(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replace('−', "-").parse()).ok()
}

fn number(word: &str, line: usize) -> Result<f64, String> {
    match parsed(word) {
        Some(value) if value.is_finite() => Ok(value),
        None if parsed(&word.replace(',', ".")).is_some() => {
            Err(format!("line {line}: `{word}` has a comma, but a number takes only a decimal point"))
        }
        _ if word.is_empty() => Err(format!("line {line}: a value is missing")),
        _ => Err(format!("line {line}: `{word}` is not a finite number")),
    }
}
