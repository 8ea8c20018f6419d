//! Bounds as a baseline stores them, and how far one is from another.

use serde::{Deserialize, Serialize};

/// Formulas are compared with every size in them set to this.
const TYPICAL_SIZE: f64 = 100.0;

/// A bound; an unknown one has only its reason.
#[derive(Deserialize)]
#[serde(try_from = "Stored")]
pub enum Figure {
    Known { text: String, max: Vec<Sum> },
    Unknown(String),
}

#[derive(Deserialize)]
struct Stored {
    text: Option<String>,
    max: Option<Vec<Sum>>,
    unknown: Option<String>,
}

#[derive(Deserialize)]
pub struct Sum {
    constant: f64,
    terms: Vec<Term>,
}

#[derive(Deserialize)]
struct Term {
    coefficient: f64,
    factors: Vec<Factor>,
}

/// A size, or else a function of sums.
#[derive(Deserialize)]
struct Factor {
    measure: Option<String>,
    #[serde(default)]
    path: String,
    follows: Option<Vec<String>>,
    /// What a total or a largest reads at each node.
    each: Option<Box<Factor>>,
    function: Option<String>,
    #[serde(default)]
    arguments: Vec<Sum>,
}

/// One bound, before and after. A text is none where the bound is unknown.
#[derive(Serialize)]
pub struct Move {
    pub old: Option<String>,
    pub new: Option<String>,
    /// None for a bound that was lost or found.
    pub percent: Option<f64>,
}

impl Move {
    /// None if it has not moved. A formula is compared at a typical size. The bound of a program is mostly
    /// its constant, so it is compared at size 0 too, and the worse of the two counts.
    pub fn between(old: &Figure, new: Option<&Figure>, is_formula: bool) -> Option<Self> {
        let text = |figure: &Figure| match figure {
            Figure::Known { text, .. } => {
                Some(if is_formula { text.clone() } else { text.replace("|input.left|", "|line|") })
            }
            Figure::Unknown(_) => None,
        };
        let percent_at = |size| {
            let (old, new) = (old.at(size)?, new?.at(size)?);
            Some(100.0 * (new - old) / old.max(1.0))
        };
        let sizes = if is_formula { &[TYPICAL_SIZE][..] } else { &[0.0, TYPICAL_SIZE] };
        let percents = sizes.iter().filter_map(|&size| percent_at(size));
        let percent = percents.reduce(|a, b| if a > 0.0 || b > 0.0 { a.max(b) } else { a.min(b) });
        let moved = Self { old: text(old), new: new.and_then(text), percent };
        (moved.old != moved.new && percent != Some(0.0)).then_some(moved)
    }

    pub fn is_lost(&self) -> bool {
        self.new.is_none()
    }

    pub fn grows(&self) -> bool {
        self.is_lost() || self.percent.is_some_and(|percent| percent > 0.0)
    }

    pub fn exceeds(&self, tolerance: f64) -> bool {
        self.is_lost() || self.percent.is_some_and(|percent| percent > tolerance)
    }

    /// For sorting. A bound that is found counts as one that has fallen to nothing.
    pub fn size(&self) -> f64 {
        self.percent.map_or(if self.is_lost() { f64::INFINITY } else { 100.0 }, f64::abs)
    }

    /// `+12.5%`, `lost` or `found`.
    pub fn label(&self) -> String {
        match self.percent {
            Some(percent) if percent >= 1e6 => "over +999,999%".to_owned(),
            Some(percent) if percent.abs() < 0.1 => format!("{percent:+.3}%"),
            Some(percent) => format!("{percent:+.1}%"),
            None => if self.is_lost() { "lost" } else { "found" }.to_owned(),
        }
    }
}

impl Figure {
    fn at(&self, size: f64) -> Option<f64> {
        match self {
            Self::Known { max, .. } => Some(max.iter().map(|sum| sum.at(size)).fold(0.0, f64::max)),
            Self::Unknown(_) => None,
        }
    }
}

impl Sum {
    /// It stays far enough below infinity for a percentage of it to be a number.
    fn at(&self, size: f64) -> f64 {
        let term =
            |term: &Term| term.factors.iter().fold(term.coefficient, |product, it| product * it.at(size));
        (self.constant + self.terms.iter().map(term).sum::<f64>()).min(1e300)
    }
}

impl Factor {
    /// Whether it counts each node of a structure once, as the first half of a count of zeros does.
    fn counts_places(&self) -> bool {
        self.follows.as_ref().is_some_and(Vec::is_empty)
            || self.each.as_deref().is_some_and(Self::counts_places)
    }

    fn at(&self, size: f64) -> f64 {
        let [first, second] = &self.arguments[..] else {
            let is_total = |factor: &Self| factor.measure.as_deref() == Some("total");
            // A sum by position adds up the totals of a list's tails, which are half as long as it.
            let nodes = match &self.each {
                Some(each) if is_total(self) && is_total(each) && each.path == "r" => size / 2.0,
                _ if is_total(self) => size,
                _ => 1.0,
            };
            return self.each.as_ref().map_or(size, |each| nodes * each.at(size));
        };
        let counts_zeros = (first.terms.is_empty() && first.constant == 1.0)
            || first.terms.iter().flat_map(|term| &term.factors).any(Self::counts_places);
        let (first, second) = (first.at(size), second.at(size));
        match self.function.as_deref() {
            // Nothing of a typical size is zero.
            Some("minus") if counts_zeros => 0.0,
            // Two equal sizes would cancel, and hide whatever multiplies their difference.
            Some("minus") => first,
            Some("digits") => (first + 1.0).log(second.max(2.0)).ceil(),
            Some("geometric") if second > 1.0 => (second.powf(first) - 1.0) / (second - 1.0),
            _ => first.max(second),
        }
    }
}

impl TryFrom<Stored> for Figure {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        match stored {
            Stored { text: Some(text), max: Some(max), .. } => Ok(Self::Known { text, max }),
            Stored { unknown: Some(reason), .. } => Ok(Self::Unknown(reason)),
            _ => Err("a bound has neither `text` and `max`, nor `unknown`"),
        }
    }
}
