//! Linear programs. They are solved in floating point, and an answer is believed only once it has been
//! checked in exact arithmetic.

use microlp::{ComparisonOp, OptimizationDirection, Problem};
use smallvec::SmallVec;

use crate::algebra::Rational;

/// Minimise the weighted sum of some unknowns that are at least zero, subject to the rows.
#[derive(Default)]
pub(super) struct Program {
    weights: Vec<f64>,
    rows: Vec<Row>,
}

/// `Σ coefficient·unknown ≥ least`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Row {
    entries: SmallVec<[(usize, Rational); 4]>,
    pub(super) least: Rational,
}

impl Default for Row {
    fn default() -> Self {
        Self { entries: SmallVec::new(), least: Rational::ZERO }
    }
}

impl Row {
    pub(super) fn add(&mut self, column: usize, coefficient: Rational) {
        match self.entries.iter_mut().find(|(known, _)| *known == column) {
            Some((_, known)) => *known = *known + coefficient,
            None => self.entries.push((column, coefficient)),
        }
    }

    /// Whether some choice of the unknowns breaks it.
    pub(super) fn may_be_short(&self) -> bool {
        self.least.is_positive() || self.entries.iter().any(|(_, it)| it.is_negative() || it.overflowed())
    }

    fn holds(&self, unknowns: &[Rational]) -> bool {
        let slack = self.entries.iter().fold(-self.least, |sum, (column, it)| sum + *it * unknowns[*column]);
        !slack.is_negative() && !slack.overflowed()
    }
}

impl Program {
    pub(super) fn add_column(&mut self, weight: f64) -> usize {
        self.weights.push(weight);
        self.weights.len() - 1
    }

    pub(super) fn add_row(&mut self, mut row: Row) {
        row.entries.retain(|(_, coefficient)| *coefficient != Rational::ZERO);
        self.rows.extend(row.may_be_short().then_some(row));
    }

    /// Makes an unknown zero.
    pub(super) fn forbid(&mut self, column: usize) {
        let mut row = Row::default();
        row.add(column, -Rational::ONE);
        self.rows.push(row);
    }

    pub(super) fn entries(&self) -> u64 {
        self.rows.iter().map(|row| row.entries.len() as u64).sum()
    }

    pub(super) fn solve(mut self) -> Option<Vec<Rational>> {
        let live = self.prune()?;
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let add = |(weight, is_live): (&f64, &bool)| {
            is_live.then(|| problem.add_var(*weight, (0.0, f64::INFINITY)))
        };
        let unknowns: Vec<_> = self.weights.iter().zip(&live).map(add).collect();
        for row in &self.rows {
            let entries =
                row.entries.iter().filter_map(|(column, it)| Some((unknowns[*column]?, it.as_f64())));
            problem.add_constraint(entries, ComparisonOp::Ge, row.least.as_f64());
        }
        let solution = problem.solve().ok()?.into_solution().ok()?;
        let value =
            |unknown: &Option<_>| unknown.map_or(Rational::ZERO, |it| Rational::near(solution.var_value(it)));
        let found: Vec<Rational> = unknowns.iter().map(value).collect();
        self.rows.iter().all(|row| row.holds(&found)).then_some(found)
    }

    /// Makes zero every unknown that cannot help, or that a row forbids, and drops the rows that then always
    /// hold. Gives by column whether it is left, or none if some row cannot hold.
    fn prune(&mut self) -> Option<Vec<bool>> {
        let mut live = vec![true; self.weights.len()];
        loop {
            // An unknown helps if it adds to a row that needs something, or that a helping one takes from.
            let mut helps = vec![false; live.len()];
            let mut needy = vec![false; self.rows.len()];
            let is_needy = |row: &Row, helps: &[bool]| {
                row.least.is_positive()
                    || row
                        .entries
                        .iter()
                        .any(|(column, it)| helps[*column] && !it.is_positive() || it.overflowed())
            };
            let mut grew = true;
            while std::mem::take(&mut grew) {
                for (row, needy) in self.rows.iter().zip(&mut needy).filter(|(_, needy)| !**needy) {
                    if is_needy(row, &helps) {
                        (*needy, grew) = (true, true);
                        row.entries
                            .iter()
                            .filter(|(_, it)| it.is_positive())
                            .for_each(|(column, _)| helps[*column] |= live[*column]);
                    }
                }
            }
            let mut needy = needy.into_iter();
            self.rows.retain(|_| needy.next() == Some(true));
            live = helps;
            let mut changed = false;
            for row in &mut self.rows {
                row.entries.retain(|(column, _)| live[*column]);
                if row.least.is_negative() || row.entries.iter().any(|(_, it)| it.is_positive()) {
                    continue;
                } else if row.least.is_positive() {
                    return None;
                }
                changed = true;
                row.entries.iter().for_each(|(column, _)| live[*column] = false);
            }
            if !changed {
                self.rows.sort_unstable();
                self.rows.dedup();
                return Some(live);
            }
        }
    }
}
