//! The JSON form: `{"text", "max": [{"constant", "terms"}]}`, or `{"unknown": "why"}`.

use serde::ser::{Serialize, SerializeMap, SerializeStruct, Serializer};

use crate::estimate::TOO_LARGE;
use crate::{Bound, Coefficient, Each, Estimate, Factor, Measure, Operation, PathStep, Quantity, Sum, Term};

/// Serialises the given fields as one object.
macro_rules! object {
    ($serializer:expr, $($key:literal: $value:expr),+) => {{
        let mut object = $serializer.serialize_struct("", [$($key),+].len())?;
        $(object.serialize_field($key, $value)?;)+
        object.end()
    }};
}

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Known(bound) => bound.serialize(serializer),
            Self::Unknown(reason) => object!(serializer, "unknown": reason),
        }
    }
}

impl Serialize for Bound {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.overflowed() {
            return Estimate::unknown(TOO_LARGE).serialize(serializer);
        }
        object!(serializer, "text": &self.to_string(), "max": self.sums())
    }
}

impl Serialize for Sum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, "constant": &self.constant, "terms": self.terms())
    }
}

impl Serialize for Term {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, "coefficient": &self.coefficient, "factors": &self.factors[..])
    }
}

/// A whole coefficient is written as an integer, and any other as a decimal.
impl Serialize for Coefficient {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.as_whole() {
            Some(whole) => whole.serialize(serializer),
            None => self.as_f64().serialize(serializer),
        }
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Measured(factor) if factor.measure.counts_zeros() => {
                as_difference(factor).serialize(serializer)
            }
            Self::Measured(factor) => factor.serialize(serializer),
            // The format has no minimum, which is the first less what that has over the second.
            Self::Computed(Operation::Min, operands) => {
                let over = Sum::atom(Self::Computed(Operation::Minus, operands.clone()));
                Self::Computed(Operation::Minus, [operands[0].clone(), over].into()).serialize(serializer)
            }
            // Nor has it a root, which has half as many bits. This is at most twice as much.
            Self::Computed(Operation::Root, operands) => {
                let bits =
                    Sum::atom(Self::Computed(Operation::Digits, [operands[0].clone(), 4.into()].into()));
                Self::Computed(Operation::Geometric, [bits, 2.into()].into()).serialize(serializer)
            }
            Self::Computed(operation, operands) => {
                object!(serializer, "function": operation, "arguments": &operands[..])
            }
        }
    }
}

/// The format has no measure of zeros, so they are written as all the places less those that hold a pair.
fn as_difference(factor: &Factor) -> Quantity {
    fn with(measure: &Measure, test: &dyn Fn(&[PathStep]) -> Each) -> Measure {
        let Measure::Total(follows, each) = measure else { return measure.clone() };
        let each = match &each.measure {
            Measure::Zero => test(&each.path),
            inner => Each { path: each.path.clone(), measure: with(inner, test) },
        };
        Measure::Total(follows.clone(), each.into())
    }
    let is_pair = |path: &[PathStep]| Each { path: path.to_vec(), measure: Measure::Nodes([].into()) };
    let atom = |measure| Sum::atom(Factor { measure, ..factor.clone() });
    let operands = match &factor.measure {
        Measure::Zero => [Sum::from(1), atom(Measure::Value)],
        total => [atom(with(total, &|_| is_pair(&[]))), atom(with(total, &is_pair))],
    };
    Quantity::Computed(Operation::Minus, operands.into())
}

impl Serialize for Factor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        measured(serializer, &self.measure, Some(&self.of), &self.path)
    }
}

impl Serialize for Each {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        measured(serializer, &self.measure, None, &self.path)
    }
}

fn measured<S: Serializer>(
    serializer: S,
    measure: &Measure,
    of: Option<&str>,
    path: &[PathStep],
) -> Result<S::Ok, S::Error> {
    let mut object = serializer.serialize_map(None)?;
    object.serialize_entry("measure", measure.name())?;
    if let Some(of) = of {
        object.serialize_entry("of", of)?;
    }
    object.serialize_entry("path", &letters(path))?;
    if let Some(follows) = measure.follows() {
        object.serialize_entry("follows", &Vec::from_iter(follows.iter().map(|path| letters(path))))?;
    }
    if let Some(each) = measure.each() {
        object.serialize_entry("each", each)?;
    }
    object.end()
}

fn letters(path: &[PathStep]) -> String {
    let letter = |step: &PathStep| match step {
        PathStep::Left => 'l',
        PathStep::Right => 'r',
        PathStep::Element => '*',
    };
    path.iter().map(letter).collect()
}
