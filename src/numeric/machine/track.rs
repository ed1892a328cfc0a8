//! The recent elements of one sequence. Older ones are dropped, and computed again if they are needed.

use std::collections::VecDeque;

use super::Value;

/// The first elements are always kept, since rules and bounds keep coming back to them.
const HEAD: usize = 2;
const MAX_ROWS: usize = 8;

/// All subscripts but the last.
pub type Outer = [i64; 3];

#[derive(Clone, Default)]
pub struct Track(Vec<Row>);

#[derive(Clone, Default)]
struct Row {
    outer: Outer,
    head: [Option<Value>; HEAD],
    /// The position of the first element of `window`.
    first: i64,
    window: VecDeque<Option<Value>>,
}

impl Track {
    #[inline]
    fn row(&self, outer: Outer) -> Option<&Row> {
        self.0.iter().rfind(|row| row.outer == outer)
    }

    #[inline]
    pub fn get(&self, outer: Outer, position: i64) -> Option<&Value> {
        let row = self.row(outer)?;
        row.head.get(position as usize).or_else(|| row.window.get((position - row.first) as usize))?.as_ref()
    }

    /// Where to go on from, to reach `position` one element at a time.
    pub fn frontier(&self, outer: Outer, position: i64) -> i64 {
        self.row(outer).map(|row| row.first + row.window.len() as i64).filter(|end| *end <= position).unwrap_or(0)
    }

    /// The largest first index before `outer`'s that has a row.
    pub fn epoch_before(&self, outer: Outer) -> Option<i64> {
        self.0.iter().map(|row| row.outer[0]).filter(|epoch| *epoch <= outer[0]).max()
    }

    pub fn put(&mut self, outer: Outer, position: i64, value: Value, capacity: usize) {
        let at = self.0.iter().rposition(|row| row.outer == outer).unwrap_or_else(|| {
            if self.0.len() == MAX_ROWS {
                self.0.remove(0);
            }
            self.0.push(Row { outer, ..Row::default() });
            self.0.len() - 1
        });
        let row = &mut self.0[at];
        if let Some(slot) = row.head.get_mut(position as usize) {
            *slot = Some(value);
            return;
        }
        if row.window.is_empty() || position < row.first || position - row.first >= (row.window.len() + capacity) as i64
        {
            row.window.clear();
            row.first = position;
        }
        let offset = (position - row.first) as usize;
        if offset < row.window.len() {
            row.window[offset] = Some(value);
            return;
        }
        while row.window.len() < offset {
            row.window.push_back(None);
        }
        row.window.push_back(Some(value));
        while row.window.len() > capacity {
            row.window.pop_front();
            row.first += 1;
        }
    }

    /// Drops all but the first elements of a row.
    pub fn forget(&mut self, outer: Outer) {
        self.0.iter_mut().filter(|row| row.outer == outer).for_each(|row| row.window.clear());
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
