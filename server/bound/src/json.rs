//! The JSON form: `{"text", "max": [{"constant", "terms"}]}`, or `{"unknown": "why"}`.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::estimate::TOO_LARGE;
use crate::{Bound, Estimate, Factor, PathStep, Sum, Term};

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

impl Serialize for Factor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let letter = |step: &PathStep| match step {
            PathStep::Left => 'l',
            PathStep::Right => 'r',
            PathStep::Element => '*',
        };
        let path: String = self.path.iter().map(letter).collect();
        object!(serializer, "measure": &self.measure, "of": &self.of, "path": &path)
    }
}
