//! The states that sessions can reach, from the opening turn to a fixed point.

use telomare_term::core::SiteId;
use telomare_term::turn::{LINE, STATE};
use telomare_term::{Data, Step};

use crate::cost::{Cost, count};
use crate::findings::{Usage, known, least, suspects};
use crate::fuel::Stop;
use crate::shapes::{Shape, Shapes};
use crate::walker::{Inputs, Precision, Walker};

/// The most items of the largest line or state that is written out.
const MOST_ITEMS: usize = 100_000;
const MOST_EXCESSES: usize = 32;
const QUICK_FUEL: u64 = 300_000;
const CLOSE_FUEL: u64 = 750_000;
const FINER: [Precision; 3] = [Precision::SMALL_NUMBERS, Precision::ARITHMETIC, Precision::CHARACTERS];
/// What each of those may take.
const FINER_FUEL: u64 = 400_000;
/// The turns that each larger guess at the states is given to settle.
const TURNS_PER_GUESS: u32 = 4;

/// What holds for every turn of every session: the opening turn, and then any typed lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Session {
    /// A turn with its state, and without its line. None if the state has no known bound.
    pub turn: Option<Usage>,
    /// The same for a turn that passes every check.
    pub valid_turn: Option<Usage>,
    /// The most cells of a state.
    pub state_cells: Option<u64>,
    /// The most cells of a line that passes the checks.
    pub valid_line_cells: Option<u64>,
    /// Whether it is proved that no state fails a refinement.
    pub is_accepted: bool,
    /// The sites whose overflow may be part of a result. None if no fixed point was found.
    pub suspects: Option<Vec<SiteId>>,
    /// Where a state may be more than the refinements allow.
    pub excesses: Vec<Excess>,
    /// A state with each part as large as it can get.
    pub largest_state: Option<Data>,
    /// The largest line that the refinements allow, with zero for what they leave open.
    pub largest_line: Option<Data>,
}

/// A number or a list in the state that may pass its limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excess {
    /// From the root of the state.
    pub path: Vec<Step>,
    /// Left for a number's value, and right for a list's length.
    pub along: Step,
    pub most: u64,
}

impl Session {
    /// Takes what another walk under the same caps has found, where that says more.
    pub fn tightened_by(self, other: &Self) -> Self {
        let either = |a: Option<Usage>, b: Option<Usage>| a.into_iter().chain(b).reduce(Usage::min);
        let common = |mut mine: Vec<SiteId>, theirs: Vec<SiteId>| {
            mine.retain(|site| theirs.contains(site));
            mine
        };
        let smaller = std::cmp::min_by_key(other, &self, |it| {
            (it.state_cells.unwrap_or(u64::MAX), it.suspects.is_none())
        });
        Self {
            turn: either(self.turn, other.turn),
            valid_turn: either(self.valid_turn, other.valid_turn),
            valid_line_cells: least(self.valid_line_cells, other.valid_line_cells),
            largest_line: other.largest_line.clone().or_else(|| self.largest_line.clone()),
            is_accepted: self.is_accepted || other.is_accepted,
            suspects: self.suspects.clone().into_iter().chain(other.suspects.clone()).reduce(common),
            ..smaller.clone()
        }
    }
}

/// How hard the sessions are worked at. They get fuel of their own.
#[derive(Clone, Copy)]
pub(crate) enum Depth {
    Quick,
    /// Finer walks then try to shrink the states, while anything is not proved.
    Close,
}

/// Running out of fuel here leaves the session unknown, and the walk's other findings as they are.
pub(crate) fn find(
    walker: &mut Walker,
    valid_input: Shape,
    on_any_input: Cost,
    depth: Depth,
) -> Result<Session, Stop> {
    let spent = walker.shapes.fuel.spent;
    let (allowance, finer) = match depth {
        // Sharing out totals again, beside each new state, is left to the close walk.
        Depth::Quick if walker.shapes.keeps_totals && spent > 2 * QUICK_FUEL => (QUICK_FUEL / 10, &[][..]),
        Depth::Quick => (QUICK_FUEL.min(walker.shapes.fuel.limit), &[][..]),
        // A state that keeps text makes each call new, at least once. A finer walk would run out of fuel.
        Depth::Close if spent > FINER_FUEL => (2 * spent, &[][..]),
        Depth::Close => (CLOSE_FUEL, &FINER[..]),
    };
    // A recursion on the whole of a tree may have a bound only where the tree is text.
    let is_bounded = known(on_any_input.work.steps).and(known(on_any_input.peak)).is_some();
    let first_line = if is_bounded { Shape::ANY } else { Shape::ANY_STRING };
    let mut session = Session::default();
    let mut fill = || {
        walker.shapes.fuel.allow(allowance);
        let [line, state] = [LINE, STATE].map(|step| walker.shapes.part(valid_input, step));
        let valid = Valid { line, text: walker.shapes.meet(Shape::ANY_STRING, line), state };
        walker.finish(())?;
        session.largest_line = walker.shapes.largest(valid.text, MOST_ITEMS);
        session.valid_line_cells = known(walker.shapes.size(valid.text));
        let Some(mut reach) = Reach::find(walker, first_line, valid.state, QUICK_FUEL.min(allowance / 4))?
        else {
            return Ok(());
        };
        session = describe(walker, &reach, &valid, &session)?;
        for &precision in finer {
            if session.is_accepted && session.suspects.as_ref().is_some_and(Vec::is_empty) {
                break;
            }
            walker.set_precision(precision);
            walker.shapes.fuel.allow(FINER_FUEL);
            reach.shrink(walker)?;
            session = session.clone().tightened_by(&describe(walker, &reach, &valid, &session)?);
        }
        Ok(())
    };
    match fill() {
        Err(Stop::Cancelled) => Err(Stop::Cancelled),
        _ => Ok(session),
    }
}

/// What may pass the checks.
struct Valid {
    line: Shape,
    /// The lines among those that can be typed.
    text: Shape,
    state: Shape,
}

/// `of_line` has what is known of the line.
fn describe(
    walker: &mut Walker,
    &Reach { line, states }: &Reach,
    valid: &Valid,
    of_line: &Session,
) -> Result<Session, Stop> {
    let (largest_line, valid_line_cells) = (of_line.largest_line.clone(), of_line.valid_line_cells);
    let mut session = Session { largest_line, valid_line_cells, ..Session::default() };
    let state_cells = if states == Shape::EMPTY { count(0) } else { walker.shapes.size(states) };
    let later = walker.shapes.input(line, states);
    let turn = |walker: &mut Walker, inputs| {
        let (opening, mut later) =
            (walker.turn(Shape::INPUT_ZERO, inputs)?.outcome, walker.turn(later, inputs)?.outcome);
        // The input is a pair of the line and the state, and each copy of it holds them again.
        let Cost { work, peak, .. } = &mut later.cost;
        let beside_line = state_cells + count(1);
        work.steps += beside_line;
        *peak += beside_line * count(1 + u64::from(work.input_copies.0));
        let both = opening.or(later, &mut walker.shapes);
        walker.finish(both)
    };
    let any = turn(walker, Inputs::Any)?;
    session.suspects = Some(suspects(walker, any.shape));
    session.state_cells = known(state_cells);
    if session.state_cells.is_some() {
        session.turn = Some(any.cost.into());
        session.largest_state = walker.shapes.largest(states, MOST_ITEMS);
        let passing = turn(walker, Inputs::Valid)?;
        session.valid_turn = (!passing.is_never()).then(|| passing.cost.into());
    }

    // With a line that passes, a check that fails can only be the state's fault.
    let passing = walker.shapes.input(if line == Shape::ANY { valid.line } else { valid.text }, states);
    session.is_accepted =
        states == Shape::EMPTY || (passing != Shape::EMPTY && !walker.turn(passing, Inputs::Any)?.may_refuse);
    if !session.is_accepted {
        find_excesses(&mut walker.shapes, states, valid.state, &mut Vec::new(), &mut session.excesses);
    }
    walker.finish(session)
}

/// The states that sessions of these lines reach.
struct Reach {
    line: Shape,
    states: Shape,
}

impl Reach {
    /// Any set that holds the opening turn's states, and the next states of all that it holds, will
    /// do. So when finding them turn by turn takes more than `patience`, it guesses those that the
    /// refinements allow.
    fn find(walker: &mut Walker, line: Shape, valid: Shape, patience: u64) -> Result<Option<Self>, Stop> {
        let deadline = walker.shapes.fuel.spent + patience;
        let mut reach = Self { line, states: next_states(walker, Shape::INPUT_ZERO)? };
        while walker.shapes.fuel.spent < deadline {
            if reach.settles(walker)? {
                return Ok(Some(reach));
            }
        }
        for guess in [walker.shapes.finite(valid), valid] {
            reach.states = walker.shapes.join(reach.states, guess);
            for _ in 0..TURNS_PER_GUESS {
                if reach.settles(walker)? {
                    return Ok(Some(reach));
                }
            }
        }
        Ok(None)
    }

    /// Each state that is reached is an opening one, or the next of one that is reached. So one more
    /// turn gives a set that will do too, and a finer walk gives a smaller one.
    fn shrink(&mut self, walker: &mut Walker) -> Result<(), Stop> {
        let input = walker.shapes.input(self.line, self.states);
        let (opening, later) = (next_states(walker, Shape::INPUT_ZERO)?, next_states(walker, input)?);
        let next = walker.shapes.join(opening, later);
        self.states = walker.shapes.meet(self.states, next);
        walker.finish(())
    }

    /// Adds the states of one more turn, and says whether they were all there.
    fn settles(&mut self, walker: &mut Walker) -> Result<bool, Stop> {
        let input = walker.shapes.input(self.line, self.states);
        let next = next_states(walker, input)?;
        // The calls on any line are known by now. That a line is text matters only once the state keeps some of it.
        if self.line == Shape::ANY && walker.shapes.has_endless_part(next) {
            self.line = Shape::ANY_STRING;
            return Ok(false);
        }
        let more = walker.shapes.join(self.states, next);
        walker.finish(std::mem::replace(&mut self.states, more) == more)
    }
}

/// A session goes on only after a result that is data, with a state that is not zero.
pub(crate) fn next_states(walker: &mut Walker, input: Shape) -> Result<Shape, Stop> {
    let result = walker.turn(input, Inputs::Any)?.outcome.shape;
    let data = walker.shapes.as_input(result);
    let (_, state) = walker.shapes.halves(data);
    let state = walker.shapes.meet(state, Shape::TRUE);
    walker.finish(state)
}

fn find_excesses(
    shapes: &mut Shapes,
    states: Shape,
    valid: Shape,
    path: &mut Vec<Step>,
    found: &mut Vec<Excess>,
) {
    let is_done = found.len() == MOST_EXCESSES || !shapes.fuel.spend();
    if is_done || valid == Shape::EMPTY || shapes.meet(states, valid) == states {
        return;
    }
    if let Some(limit) = shapes.as_numbers(valid).filter(|limit| limit.most > 0) {
        return found.push(Excess { path: path.clone(), along: Step::Left, most: limit.most.into() });
    }
    let (valid_left, valid_right) = shapes.halves(valid);
    if valid_left == Shape::EMPTY {
        let along = path.last().copied().unwrap_or(Step::Left);
        let streak = path.iter().rev().take_while(|&&step| step == along).count();
        return found.push(Excess { path: path[..path.len() - streak].to_vec(), along, most: streak as u64 });
    }
    let (left, right) = shapes.halves(states);
    for (step, states, valid) in [(Step::Left, left, valid_left), (Step::Right, right, valid_right)] {
        path.push(step);
        telomare_base::with_stack(|| find_excesses(shapes, states, valid, path, found));
        path.pop();
    }
}
