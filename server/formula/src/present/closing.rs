//! Closing: replacing what a bound speaks of by simpler things that are never less, until it can be read.

use crate::algebra::{
    Algebra, Atom, Operator, Polynomial, Subject, dominates, dropping, dropping_differences, dropping_those,
    geometric, join, max, minus,
};
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Path, Side};
use crate::stop::Progress;

/// A reader is not asked to follow more projections than this.
const LONGEST_PATH: u32 = 3;

/// Ever simpler bounds, each at least the one before. The first only tidies the paths.
pub(super) fn closings<'a>(
    algebra: &'a Algebra,
    bound: &Polynomial,
) -> impl Iterator<Item = Polynomial> + use<'a> {
    let mut stage = 0;
    let tidy = |bound| {
        algebra.raise(&bound, &mut |subject, gauge| {
            let (wider, more) = tidied_or_head(gauge);
            Ok((wider != gauge).then(|| algebra.reading(subject, wider) + more))
        })
    };
    // Coefficients are rounded up for display, which what is subtracted may not be.
    let is_unwritable = |atom| {
        let has_fraction =
            |amount: &Polynomial| amount.terms().iter().any(|(_, it)| *it != it.floor().into());
        algebra.operands(atom, Operator::Quotient).is_some()
            || algebra
                .operands(atom, Operator::Minus)
                .is_some_and(|it| has_fraction(&it[1]) || has_root(algebra, &it[0]))
    };
    let first = dropping_those(algebra, bound, &is_unwritable)
        .and_then(|it| with_exact_exponents(algebra, &it))
        .and_then(tidy)
        .and_then(|it| with_fewer_maxima(algebra, &it))
        .ok();
    let closings = std::iter::successors(first, move |bound| {
        stage += 1;
        match stage {
            1 => {
                dropping_differences(algebra, bound).and_then(|it| dropping(algebra, &it, Operator::Min)).ok()
            }
            2 => regauged(algebra, bound, |_, gauge| with_elements_or_size(gauge)).ok(),
            3 => without_maxima(algebra, bound).ok(),
            4 => without_zeros(algebra, bound).ok(),
            5 => without_totals(algebra, bound).ok(),
            6 => with_largest_numbers(algebra, bound).ok(),
            // One more subject's size takes the place of all its measures.
            _ => {
                let widest = most_measured(algebra, bound)?;
                let size = |subject, gauge| {
                    if subject == widest && Gauge::PAIRS.dominates(gauge) { Gauge::PAIRS } else { gauge }
                };
                regauged(algebra, bound, size).ok().filter(|closed| closed != bound)
            }
        }
    });
    closings.map(|bound| with_roots_squared(algebra, &bound).unwrap_or(bound))
}

fn has_root(algebra: &Algebra, bound: &Polynomial) -> bool {
    algebra.mentions(bound, &|atom| matches!(atom, Atom::Apply(Operator::Root, _)))
}

/// Uses `√a·√a ≤ a`, inside maxima too.
fn with_roots_squared(algebra: &Algebra, bound: &Polynomial) -> Progress<Polynomial> {
    if !has_root(algebra, bound) {
        return Ok(bound.clone());
    }
    let outer = algebra.substitute(bound, |atom| {
        let Some(members) = algebra.operands(atom, Operator::Max) else { return Ok(None) };
        let squared = members.iter().map(|member| with_roots_squared(algebra, member));
        Ok(Some(max(algebra, squared.collect::<Progress<Vec<_>>>()?)))
    })?;
    let mut squared = Polynomial::ZERO;
    for (monomial, coefficient) in outer.terms() {
        let mut term = Polynomial::from(*coefficient);
        for run in monomial.chunk_by(PartialEq::eq) {
            let (root, own) = (algebra.operands(run[0], Operator::Root), Polynomial::from(run[0]));
            let factors = match &root {
                Some(operands) => [vec![&operands[0]; run.len() / 2], vec![&own; run.len() % 2]].concat(),
                None => vec![&own; run.len()],
            };
            term = factors.into_iter().fold(term, |term, factor| &term * factor);
        }
        squared += &term;
    }
    Ok(squared)
}

/// Writes the value of `left n` in an exponent as `n ∸ 1`, which tidying leaves alone.
fn with_exact_exponents(algebra: &Algebra, bound: &Polynomial) -> Progress<Polynomial> {
    algebra.substitute(bound, |atom| {
        if let Some(members) = algebra.operands(atom, Operator::Max) {
            let exact = members.iter().map(|it| with_exact_exponents(algebra, it));
            return Ok(Some(max(algebra, exact.collect::<Progress<Vec<_>>>()?)));
        }
        let Some(operands) = algebra.operands(atom, Operator::Geometric) else { return Ok(None) };
        let count = algebra.raise(&operands[0], &mut |subject, gauge| {
            let whole = gauge.trimmed();
            let skipped = u64::from(gauge.path().len() - whole.path().len());
            Ok(gauge.is_chain().then(|| minus(algebra, &algebra.reading(subject, whole), &skipped.into())))
        })?;
        Ok(Some(geometric(algebra, &count, &operands[1])))
    })
}

/// A maximum gives way to another that is hardly more, and `max(n, 1)` to `n + 1`.
fn with_fewer_maxima(algebra: &Algebra, bound: &Polynomial) -> Progress<Polynomial> {
    let maxima: Vec<_> =
        bound.atoms().filter(|atom| algebra.operands(*atom, Operator::Max).is_some()).collect();
    algebra.substitute(bound, |atom| {
        let Some(members) = algebra.operands(atom, Operator::Max) else { return Ok(None) };
        let weight = |atom: &_| algebra.weight_of(&[*atom]);
        let near = maxima
            .iter()
            .filter(|other| dominates(algebra, **other, atom) && weight(other) <= 1.05 * weight(&atom));
        let widest = near.clone().find(|other| near.clone().all(|it| dominates(algebra, **other, *it)));
        Ok(match &members[..] {
            [least, other]
                if least.as_constant().is_some_and(|it| it <= 1.into()) && bound.atoms().count() > 1 =>
            {
                Some(least.clone() + other)
            }
            _ => widest.map(|widest| (*widest).into()),
        })
    })
}

fn regauged(
    algebra: &Algebra,
    bound: &Polynomial,
    wider: impl Fn(Subject, Gauge) -> Gauge,
) -> Progress<Polynomial> {
    algebra.raise(bound, &mut |subject, gauge| {
        Ok(Some(wider(subject, gauge))
            .filter(|wider| *wider != gauge)
            .map(|wider| algebra.reading(subject, wider)))
    })
}

/// The value of a distant tail of a list is one more than that of an element, which is far less than a size.
fn tidied_or_head(gauge: Gauge) -> (Gauge, u64) {
    let head = gauge.trimmed().path().then(Side::Left).filter(|_| gauge == Gauge::VALUE.at(gauge.path()));
    match tidied(gauge) {
        Gauge::PAIRS if let Some(element) = head.and_then(|path| as_element(gauge.at(path))) => (element, 1),
        wider => (wider, 0),
    }
}

/// The value of `left n` becomes that of `n`, and a long chain of projections becomes an element or a size.
fn tidied(gauge: Gauge) -> Gauge {
    let inner = gauge.inner().map(|inner| {
        let rest = inner
            .path()
            .strip_prefix(Path::LEFT)
            .filter(|_| gauge.links().paths().all(|it| it.is_apart_from(Path::LEFT)));
        rest.and_then(|rest| tidied(inner.at(rest)).behind(Path::LEFT)).unwrap_or(inner)
    });
    let whole = inner
        .and_then(|inner| inner.gathered(gauge.fold(), gauge.links()))
        .map_or(gauge, |it| it.at(gauge.path()));
    // The largest part of a tree is all of it.
    let root = whole.inner().filter(|inner| inner.path().is_empty()).map(|inner| inner.at(whole.path()));
    let whole = root.filter(|root| root.dominates(whole)).unwrap_or(whole);
    let closings = [Some(whole.trimmed()).filter(is_short), as_element(whole.trimmed()), Some(Gauge::PAIRS)];
    closings.into_iter().flatten().find(|closed| closed.dominates(gauge)).unwrap_or(gauge)
}

fn layers(gauge: Gauge) -> impl Iterator<Item = Gauge> {
    std::iter::successors(Some(gauge), |it| it.inner())
}

fn is_short(gauge: &Gauge) -> bool {
    layers(*gauge).all(|it| it.path().len() <= LONGEST_PATH)
}

/// A short gauge of the elements of a list in which this one's part can be taken to lie.
fn as_element(gauge: Gauge) -> Option<Gauge> {
    let in_list_at = |list: Path| with_elements(gauge.at(gauge.path().skip(list.len()))).behind(list);
    gauge
        .path()
        .prefixes()
        .filter_map(in_list_at)
        .filter(is_short)
        .min_by_key(|it| (layers(*it).count(), it.path().len()))
}

/// Reads the head of a list, or of any tail of it, as an element.
fn with_elements(gauge: Gauge) -> Gauge {
    let rights = gauge.path().steps().take_while(|side| *side == Side::Right).count() as u32;
    let element = || {
        let inside = gauge.path().skip(rights).strip_prefix(Path::LEFT)?;
        let inner = if inside.steps().any(|side| side == Side::Left) {
            with_elements(gauge.at(inside))
        } else {
            gauge.at(inside)
        };
        inner.behind(Path::LEFT)?.gathered(Fold::Largest, Links::RIGHT)
    };
    element().unwrap_or(gauge)
}

/// The same, or the size of the whole where that would nest too deeply.
fn with_elements_or_size(gauge: Gauge) -> Gauge {
    let is_too_deep = layers(gauge).count() == 3 && !gauge.path().is_empty() && Gauge::PAIRS.dominates(gauge);
    if is_too_deep { Gauge::PAIRS } else { with_elements(gauge) }
}

fn without_maxima(algebra: &Algebra, bound: &Polynomial) -> Progress<Polynomial> {
    algebra.substitute(bound, |atom| {
        let Some(members) = algebra.operands(atom, Operator::Max) else { return Ok(None) };
        let joined = members.iter().try_fold(Polynomial::ZERO, |all, next| {
            without_maxima(algebra, next).map(|next| join(algebra, &all, &next))
        });
        joined.map(Some)
    })
}

/// Takes every part that may be zero to be so.
fn without_zeros(algebra: &Algebra, bound: &Polynomial) -> Progress<Polynomial> {
    fn all(gauge: Gauge) -> Option<Gauge> {
        let whole = match gauge.inner()? {
            _ if gauge.counts_zeros() => Gauge::count(gauge.links()),
            inner => all(inner)?.gathered(gauge.fold(), gauge.links())?,
        };
        Some(whole.at(gauge.path()))
    }
    regauged(algebra, &dropping(algebra, bound, Operator::Minus)?, |_, gauge| all(gauge).unwrap_or(gauge))
}

/// A total is at most the count times the largest.
fn without_totals(algebra: &Algebra, bound: &Polynomial) -> Progress<Polynomial> {
    algebra.raise(bound, &mut |subject, gauge| {
        let factors = [Gauge::count(gauge.links()).at(gauge.path()), gauge.folding(Fold::Largest)];
        let atom = |gauge| Polynomial::from(algebra.id(Atom::Reading(subject, gauge)));
        Ok((gauge.fold() == Fold::Total).then(|| &atom(factors[0]) * &atom(factors[1])))
    })
}

/// The largest of a subject's numbers takes the place of each, as for the two halves of a fraction.
fn with_largest_numbers(algebra: &Algebra, bound: &Polynomial) -> Progress<Polynomial> {
    let is_number = |gauge: Gauge| gauge.inner().unwrap_or(gauge).at(Path::EMPTY) == Gauge::VALUE;
    let numbers: Vec<_> =
        algebra.readings(bound).into_iter().filter(|(_, gauge)| is_number(*gauge)).collect();
    algebra.raise(bound, &mut |subject, gauge| {
        let own = numbers.iter().filter(|(owner, _)| *owner == subject);
        Ok(is_number(gauge).then(|| max(algebra, own.map(|(_, gauge)| algebra.reading(subject, *gauge)))))
    })
}

/// The subject with the most measures in the bound, if any has several.
fn most_measured(algebra: &Algebra, bound: &Polynomial) -> Option<Subject> {
    let readings = algebra.readings(bound);
    let count = |subject: &Subject| readings.iter().filter(|(other, _)| other == subject).count();
    readings.iter().map(|(subject, _)| *subject).max_by_key(count).filter(|subject| count(subject) > 1)
}
