//! Rewriting bounds by what a case knows: `length(x) = 1 + length(x.right)` where `x` is a pair.

use super::case::Spot;
use super::reader::{Reader, gauge_on_pair, is_value, least};
use crate::algebra::{
    Algebra, Atom, AtomId, Operator, Polynomial, Rational, Subject, apply, exact_max, geometric, is_zero,
    minus, root,
};
use crate::equations::{Value, ValueId};
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Path};
use crate::stop::{Progress, Reason};

/// A constant is taken out of a difference or an exponent one at a time, at most this often.
const MAX_PEELED: usize = 4;
/// A path must keep room for the links below it.
const DEEPEST_UNFOLDED: u32 = 11;

/// An equal polynomial in which no sum or depth is of a part that is known to be a pair.
pub(super) fn unfold(reader: Reader, bound: &Polynomial) -> Progress<Polynomial> {
    let algebra = reader.algebra();
    algebra.substitute(bound, |atom| match algebra.atom(atom) {
        Atom::Reading(Subject::Parameter(index), gauge) => unfold_reading(reader, index, gauge),
        Atom::Reading(..) | Atom::Symbol(_) => Ok(None),
        Atom::Apply(operator, operands) => {
            let operands: Vec<_> =
                operands.iter().map(|operand| unfold(reader, operand)).collect::<Progress<_>>()?;
            Ok(Some(match operator {
                Operator::Max => exact_max(algebra, operands),
                Operator::Minus => peel_difference(reader, &operands[0], &operands[1])?,
                Operator::Geometric => peel_power(algebra, &operands[0], &operands[1], MAX_PEELED)?,
                _ => apply(algebra, operator, operands),
            }))
        }
    })
}

fn unfold_reading(reader: Reader, index: u32, gauge: Gauge) -> Progress<Option<Polynomial>> {
    let algebra = reader.algebra();
    if is_value(gauge)
        && let Some(value) = reader.scene.exact.assumed(algebra, index, gauge.path())
    {
        return Ok(Some(value));
    }
    match is_pair(reader, index, gauge.path()) {
        None if gauge.fold() == Fold::Zero => {
            Ok(Some(is_zero(algebra, Subject::Parameter(index), gauge.path())))
        }
        Some(is_pair) if gauge.fold() == Fold::Zero => Ok(Some(u64::from(!is_pair).into())),
        Some(false) => Ok(Some(Polynomial::ZERO)),
        Some(true) if gauge.fold() != Fold::Largest && gauge.path().len() <= DEEPEST_UNFOLDED => {
            let read = |part: Gauge| {
                let part = part.behind(gauge.path()).ok_or(Reason::TooComplex)?;
                Ok(unfold_reading(reader, index, part)?
                    .unwrap_or_else(|| algebra.reading(Subject::Parameter(index), part)))
            };
            gauge_on_pair(gauge.at(Path::EMPTY), |parts| exact_max(algebra, parts), read).map(Some)
        }
        _ => Ok(None),
    }
}

/// Whether a part of a parameter is a pair or zero, if the case knows.
pub(super) fn is_pair(reader: Reader, parameter: u32, path: Path) -> Option<bool> {
    let (case, routine) = (&reader.scene.case, reader.within.routine());
    let (spot, _) = case.known.iter().find(|(spot, _)| routine[spot.root] == Value::Parameter(parameter))?;
    case.is_pair(Spot { root: spot.root, path })
}

/// `a ∸ b = 1 + (a ∸ (b + 1))` where `a > b`, and 0 where `a ≤ b`.
fn peel_difference(reader: Reader, from: &Polynomial, amount: &Polynomial) -> Progress<Polynomial> {
    let facts = comparisons(reader)?;
    if is_shown(&facts, &(amount.clone() - from)) {
        return Ok(Polynomial::ZERO);
    }
    let exceeds = |by: &u64| is_shown(&facts, &(from.clone() - &(amount.clone() + *by)));
    let peeled = (1..=MAX_PEELED as u64).take_while(exceeds).last().unwrap_or(0);
    Ok(minus(reader.algebra(), from, &(amount.clone() + peeled)) + peeled)
}

/// `geometric(n + 1, b) = 1 + b·geometric(n, b)`.
fn peel_power(
    algebra: &Algebra,
    count: &Polynomial,
    base: &Polynomial,
    times: usize,
) -> Progress<Polynomial> {
    if times == 0 || count.constant() < Rational::ONE {
        return Ok(geometric(algebra, count, base));
    }
    Ok(algebra.times(base, &peel_power(algebra, &(count.clone() - &1.into()), base, times - 1)?)? + 1)
}

/// Whether the polynomial is at least zero by one of these facts.
pub(super) fn is_shown(facts: &[Polynomial], claim: &Polynomial) -> bool {
    facts.iter().any(|fact| (claim.clone() - fact).is_natural())
}

/// The operands of a difference, and whether it is a pair.
pub(super) type Tested = ([Polynomial; 2], bool);

/// The differences of parameters that the case has tested.
pub(super) fn tested_differences(reader: Reader) -> Vec<Tested> {
    let (algebra, case) = (reader.algebra(), &reader.scene.case);
    let operands = |&(spot, is_pair): &(Spot, bool)| {
        // Only a loop that stops on equality needs to know by how much.
        let counts = reader.within.instance.gap.is_some() && Links::LEFT.spell(spot.path);
        let spots = case.difference(spot.root).filter(|_| spot.path.is_empty() || counts)?;
        let [from, amount] = spots.map(|spot| reader.scene.exact.of(algebra, case, spot));
        let values = [from, amount + u64::from(spot.path.len())];
        values.iter().all(|value| least(algebra, value) == *value).then_some((values, is_pair))
    };
    let mut tested = Vec::from_iter(case.known.iter().filter_map(operands));
    tested.extend(Vec::from_iter(tested.iter().filter_map(|it| of_roots(algebra, it))));
    tested
}

/// If `d·d` is within a limit, then `d` is within its root.
fn of_roots(algebra: &Algebra, ([from, amount], is_above): &Tested) -> Option<Tested> {
    let (number, limit) = if *is_above { (amount, from) } else { (from, amount) };
    let is_side = |atom: &AtomId| {
        // A product may be reckoned as `d·(left d + 1)`.
        let fewer = algebra.as_reading(*atom).filter(|(_, gauge)| is_value(*gauge));
        let fewer = fewer.and_then(|(subject, gauge)| {
            Some(algebra.reading(subject, gauge.at(gauge.path().then(Path::LEFT)?)))
        });
        let side = Polynomial::from(*atom);
        std::iter::once(side.clone())
            .chain(fewer.map(|it| it + 1))
            .any(|same| (number.clone() - &(&side * &same)).is_natural())
    };
    let side = number.atoms().filter(|_| number.degree() > 1).find(is_side)?;
    Some(([side.into(), root(algebra, limit)], false))
}

/// Unfolded polynomials that are at least zero in the case: `a − b − 1` if `a ∸ b` is a pair, else `b − a`.
pub(super) fn comparisons(reader: Reader) -> Progress<Vec<Polynomial>> {
    if !reader.within.instance.compares.get() {
        return Ok(Vec::new());
    }
    let fact = |([from, amount], is_pair): Tested| {
        unfold(reader, &if is_pair { from - &(amount + 1) } else { amount - &from })
    };
    tested_differences(reader).into_iter().map(fact).collect()
}

/// The other way: `length(x.right) = length(x) − 1` where `x` is one of the known pairs, wherever that leaves
/// no coefficient negative.
pub(super) fn refold(reader: Reader, mut bound: Polynomial, known: &[(Spot, bool)]) -> Polynomial {
    let algebra = reader.algebra();
    let is_known = |subject, path| {
        known
            .iter()
            .any(|(spot, is_pair)| *is_pair && spot.path == path && subject_of(reader, spot.root) == subject)
    };
    let mut pending: Vec<_> = bound.atoms().collect();
    while let Some(atom) = pending.pop() {
        let Some((subject, gauge)) =
            algebra.as_reading(atom).filter(|(_, gauge)| gauge.fold() == Fold::Count)
        else {
            continue;
        };
        let link = gauge.links().paths().next().filter(|_| gauge.links().len() == 1);
        if let Some(path) =
            link.and_then(|link| gauge.path().strip_suffix(link)).filter(|path| is_known(subject, *path))
            && !is_other_structure(reader, subject, gauge.at(path))
        {
            let whole = algebra.reading(subject, gauge.at(path));
            let folded = bound.replacing(atom, &(whole.clone() - &1.into()));
            if folded.is_natural() && folded != bound {
                bound = folded;
                pending.extend(whole.as_atom());
            }
        }
    }
    bound
}

/// Whether a loop takes the part for something else: the value of a list's head is not one less than the list's.
fn is_other_structure(reader: Reader, subject: Subject, gauge: Gauge) -> bool {
    let Some(Ok(shape)) = (reader.within.instance.width > 0).then(|| reader.within.shape()) else {
        return false;
    };
    let state = match subject {
        Subject::Parameter(index) => shape.parameters[index as usize],
        Subject::Value(_) => shape.result,
    };
    shape
        .follow(state, gauge.path())
        .and_then(|state| shape.links[state])
        .is_some_and(|links| links != gauge.links())
}

fn subject_of(reader: Reader, value: ValueId) -> Subject {
    match reader.within.routine()[value] {
        Value::Parameter(index) => Subject::Parameter(index),
        _ => Subject::Value(value),
    }
}

/// Of these atoms, ones whose sum is at most the additive reading: its shares, with paths that are apart.
pub(super) fn shares(
    algebra: &Algebra,
    (subject, whole): (Subject, Gauge),
    atoms: impl Iterator<Item = AtomId>,
) -> Vec<AtomId> {
    let mut found: Vec<(_, Path)> = Vec::new();
    for atom in atoms {
        if let Some((owner, gauge)) = algebra.as_reading(atom)
            && owner == subject
            && gauge != whole
            && whole.has_share(gauge)
            && found.iter().all(|(_, path)| path.is_apart_from(gauge.path()))
        {
            found.push((atom, gauge.path()));
        }
    }
    found.into_iter().map(|(atom, _)| atom).collect()
}

/// A bound that is no less, with one reading of the whole in the place of several of its shares.
pub(super) fn gather(algebra: &Algebra, mut bound: Polynomial, subject: Subject, whole: Gauge) -> Polynomial {
    let linear =
        bound.terms().iter().filter(|(monomial, _)| monomial.len() == 1).map(|(monomial, _)| monomial[0]);
    let parts = shares(algebra, (subject, whole), linear);
    if parts.len() > 1 {
        let most = parts.iter().map(|atom| bound.coefficient(&[*atom])).fold(Rational::ZERO, Rational::max);
        bound = bound.filter(|monomial, _| !matches!(monomial[..], [atom] if parts.contains(&atom)));
        bound += &algebra.reading(subject, whole).scaled(most);
    }
    bound
}

/// Bounds for where the subject is a pair and where it is zero, if one of the pairs that the bound counts
/// only takes the place of the subject's own. A rotation does that, and so does a swap of a list's head.
pub(super) fn rebuilt(
    algebra: &Algebra,
    bound: &Polynomial,
    subject: Subject,
    whole: Gauge,
) -> Option<[Polynomial; 2]> {
    let is_below = |atom: &AtomId| {
        let is_deeper = |(_, part): (_, Gauge)| part.at(whole.path()) == whole;
        bound.coefficient(&[*atom]) == Rational::ONE && algebra.as_reading(*atom).is_some_and(is_deeper)
    };
    let parts = shares(algebra, (subject, whole), bound.atoms().filter(is_below));
    if whole.fold() != Fold::Count || parts.is_empty() || bound.constant() < Rational::ONE {
        return None;
    }
    let on_zero = bound.filter(|monomial, _| !matches!(monomial[..], [atom] if parts.contains(&atom)));
    Some([on_zero.clone() + &algebra.reading(subject, whole) - &1.into(), on_zero])
}
