//! Short names for the measures of some bounds, so that each is spelt out once.

use telomare_base::exact_figure;

use crate::text::{Notation, dotted};
use crate::totals::with_totals_merged;
use crate::{Bound, Factor, Measure, PathStep, rounded_figure};

/// A letter for each measure, as in `n = length(items)`. A number or a call keeps its own name.
#[derive(Clone, Debug, Default)]
pub struct Legend {
    entries: Vec<(String, Factor)>,
}

impl Legend {
    /// No letter is the name of anything that the bounds speak of.
    pub fn of<'a>(bounds: impl IntoIterator<Item = &'a Bound>) -> Self {
        let mut factors: Vec<&Factor> = bounds.into_iter().flat_map(Bound::atoms).collect();
        factors.sort_unstable();
        factors.dedup();
        let mut entries: Vec<(String, Factor)> = Vec::new();
        let is_long = |it: &&&Factor| !it.measure.is_of_call() && it.to_string().contains(['(', 'Σ']);
        for factor in factors.iter().filter(is_long) {
            let letters = match factor.measure.each().map_or(&factor.measure, |each| &each.measure) {
                _ if factor.measure.counts_zeros() => "zy",
                _ if matches!(factor.measure, Measure::Total(..)) => "stu",
                Measure::Value => "vwuz",
                Measure::Depth(_) => "dhe",
                _ => "nmkj",
            };
            let numbered = (2..).map(|number| format!("{}{number}", &letters[..1]));
            let is_free = |name: &String| {
                // A pattern is called by its text, which has the names of all its parts.
                let is_in =
                    |text: &str| text.split(|it: char| !it.is_alphanumeric()).any(|word| word == name);
                factors.iter().all(|it| it.as_named().0 != name && !is_in(&it.of))
                    && entries.iter().all(|(taken, _)| taken != name)
            };
            let name = letters.chars().map(String::from).chain(numbered).find(is_free).unwrap_or_default();
            entries.push((name, (*factor).clone()));
        }
        Self { entries }
    }

    /// Such as `n = length(items)`.
    pub fn definitions(&self) -> impl Iterator<Item = String> {
        self.entries.iter().map(|(name, factor)| format!("{name} = {factor}"))
    }

    /// For each tree that is measured: its name, and the paths from a node to the next, such as `right.left`.
    pub fn trees(&self) -> Vec<(String, Vec<String>)> {
        let tree = |(_, factor): &(String, Factor)| {
            let follows = factor.measure.follows().filter(|follows| follows[..] != [[PathStep::Right]])?;
            let paths = follows.iter().map(|path| dotted(path)[1..].to_owned());
            let (name, path) = factor.as_named();
            Some((format!("{name}{}", dotted(path)), paths.collect()))
        };
        let mut trees: Vec<_> = self.entries.iter().filter_map(tree).collect();
        trees.sort_unstable();
        trees.dedup();
        trees
    }

    /// The whole bound, in these letters.
    pub fn text(&self, bound: &Bound) -> String {
        bound.text(Notation { figure: exact_figure, name: &|factor| self.name(factor) })
    }

    /// The bound with long figures rounded up, in at most so many characters. It is cut after a whole term,
    /// and is in these letters only where its first term has no room otherwise. None if even that is too long.
    pub fn leading(&self, bound: &Bound, limit: usize) -> Option<String> {
        let names: [&dyn Fn(&Factor) -> String; 2] = [&Factor::to_string, &|factor| self.name(factor)];
        let fits = |text: &String| text.chars().count() <= limit;
        let is_whole = |start: &&str| start.matches('(').count() == start.matches(')').count();
        names.into_iter().find_map(|name| {
            let notation = Notation { figure: rounded_figure, name };
            let joined = notation.sum(&with_totals_merged(&bound.joined()));
            let starts = joined.rmatch_indices(" + ").map(|(end, _)| &joined[..end]).filter(is_whole);
            [bound.text(notation), joined.clone()]
                .into_iter()
                .chain(starts.map(|start| format!("{start} + …")))
                .find(fits)
        })
    }

    fn name(&self, factor: &Factor) -> String {
        self.entries
            .iter()
            .find(|(_, known)| known == factor)
            .map_or_else(|| factor.to_string(), |(name, _)| name.clone())
    }
}
