//! Chooses limits for unbounded parts: the longest line that is cheap to walk, and for the state
//! whatever the program itself makes of such lines.

use telomare_base::{Cancel, Cancelled};
use telomare_term::Item;

use crate::code::Code;
use crate::findings::GaveUp;
use crate::fuel::Stop;
use crate::parts::{Dimension, InputPart, Limits, PathStep};
use crate::session::next_states;
use crate::shapes::Shape;
use crate::walker::{Inputs, OnStall, Precision, Walker};

const ASCII: u32 = 127;
/// The walks to try, with what one turn may take. Limits that need more are not analysed at typing speed.
const WALKS: [(Precision, u64); 2] = [(Precision::PLAIN, 150_000), (Precision::TOTALS, 500_000)];
/// What following sessions turn by turn may take before the rest is guessed.
const PATIENCE: u64 = 150_000;
const MOST_TURNS: usize = 1_100;
const MOST_GUESSES: usize = 12;
/// A larger number in the program's text is not taken for a limit that it keeps.
const LARGEST_OWN_LIMIT: u32 = 10_000;
/// A tower is built whole at each use, so limits that need a higher one are of no use.
const HIGHEST_CAP: u32 = 1 << 17;

#[derive(Clone, Copy)]
struct Scale {
    line: u32,
    /// The defaults for a list and a number in the state that grow for ever.
    length: u32,
    number: u32,
    /// How many times the usual fuel a turn may take.
    effort: u64,
}

impl Scale {
    const fn new(line: u32, length: u32, number: u32) -> Self {
        Self { line, length, number, effort: 1 }
    }
}

/// Each is tried if those before are too costly.
const SCALES: [Scale; 10] = [
    Scale::new(80, 64, 255),
    Scale::new(40, 32, 255),
    Scale::new(24, 24, 255),
    Scale::new(24, 8, 127),
    Scale::new(16, 8, 127),
    Scale::new(12, 8, 127),
    Scale::new(10, 8, 127),
    Scale::new(8, 4, 15),
    Scale { effort: 8, ..Scale::new(5, 4, 9) },
    Scale::new(4, 4, 9),
];

/// Limits on these parts, and on the lists that they are in, under which a turn is quick to bound.
pub fn fitting_limits(
    code: &Code,
    parts: &[InputPart],
    cancel: &Cancel,
) -> Result<Option<Limits>, Cancelled> {
    let largest_literal = largest_literal(code);
    for scale in SCALES {
        // Shapes do not show that `min 999 n` is at most 999, but such a limit is in the text.
        let scale = Scale { number: scale.number.max(largest_literal), ..scale };
        // Without totals, each half of a divided list may be as long as the whole.
        for &(precision, fuel) in &WALKS[usize::from(code.divides)..] {
            let fuel = fuel * scale.effort;
            let walker = || {
                let mut walker = Walker::uncapped(code, precision, fuel, cancel);
                walker.towers.on_stall.fill(OnStall::Note);
                walker
            };
            let mut trial = Trial { walker: walker(), scale, fuel, limits: Limits::new() };
            let fitted = trial.fit(parts).and_then(|()| {
                // What the first walker remembers would make the turn look cheaper than it is.
                trial.walker = walker();
                trial.confirm()
            });
            if GaveUp::sort_out(fitted)?.is_ok() {
                return Ok(Some(trial.limits));
            }
        }
    }
    Ok(None)
}

fn largest_literal(code: &Code) -> u32 {
    let numbers = code.literals.iter().filter_map(|literal| match literal.items[..] {
        [Item::Number(number)] => u32::try_from(number).ok(),
        _ => None,
    });
    numbers.filter(|&number| number <= LARGEST_OWN_LIMIT).max().unwrap_or(0)
}

struct Trial<'a> {
    walker: Walker<'a>,
    scale: Scale,
    /// What each turn may take.
    fuel: u64,
    limits: Limits,
}

/// What sessions have made of a part of the state.
struct Course {
    part: InputPart,
    /// Its limit if it grows for ever.
    default: u32,
    /// By turn: the most that it has been, or `u32::MAX` for no end.
    most: Vec<u32>,
}

impl Course {
    fn latest(&self) -> u32 {
        self.most.last().copied().unwrap_or(0)
    }

    /// A list that holds the line is as long as that at once, and is not growing for it.
    fn is_running_away(&self) -> bool {
        self.latest() > self.default.max(self.most.get(1).copied().unwrap_or(u32::MAX)).saturating_mul(2)
    }

    /// The limit past which it is taken to grow for ever. What one line makes of it is always allowed.
    fn ceiling(&self) -> u32 {
        let has_stopped = self.latest() == self.most[(self.most.len() - 1) / 2];
        let needed = if has_stopped { self.latest() } else { self.most[1] };
        if needed == u32::MAX { self.default } else { self.default.max(needed) }
    }
}

impl Trial<'_> {
    fn fit(&mut self, parts: &[InputPart]) -> Result<(), Stop> {
        let mut all: Vec<InputPart> = parts.iter().flat_map(InputPart::with_its_lists).collect();
        all.sort();
        all.dedup();
        let (of_line, of_state): (Vec<_>, Vec<_>) = all.into_iter().partition(InputPart::is_in_line);
        of_line.into_iter().for_each(|part| self.limit_line(part));
        let (courses, has_settled) = self.follow_sessions(of_state)?;
        self.limits.extend(courses.iter().map(|course| (course.part.clone(), course.latest().max(1))));
        if has_settled || courses.is_empty() { Ok(()) } else { self.guess_states(&courses) }
    }

    /// Walks a turn on all that the limits allow.
    fn confirm(&mut self) -> Result<(), Stop> {
        let input = self.walker.shapes.limited(Shape::ANY, &self.limits, Shape::TOP);
        self.walker.turn(input, Inputs::Valid)?;
        if self.walker.towers.reached.iter().any(|&tests| tests > HIGHEST_CAP) {
            return Err(Stop::OutOfFuel);
        }
        self.heed_refinements(input)
    }

    fn limit_line(&mut self, part: InputPart) {
        let most = if part.dimension == Dimension::Length { self.scale.line } else { ASCII };
        self.limits.insert(part, most);
    }

    /// Runs turn after turn from the opening one, and says whether the states came to a fixed point.
    fn follow_sessions(&mut self, parts: Vec<InputPart>) -> Result<(Vec<Course>, bool), Stop> {
        let opening = next_states(&mut self.walker, Shape::INPUT_ZERO)?;
        // A program whose first turn ends the session has limits for the turns that its author has in mind.
        let opening = if opening == Shape::EMPTY { Shape::INPUT_ZERO } else { opening };
        let mut courses = Vec::new();
        for part in parts {
            let first = self.most_in(opening, &part);
            let usual =
                if part.dimension == Dimension::Length { self.scale.length } else { self.scale.number };
            courses.push(Course { part, default: usual.max(first.saturating_mul(2)), most: vec![first] });
        }
        let (mut states, mut deadline) = (opening, None);
        for _ in 0..MOST_TURNS {
            let next = self.states_after(states)?;
            let more = self.walker.shapes.join(states, next);
            if std::mem::replace(&mut states, more) == more {
                return self.walker.finish((courses, true));
            }
            for course in &mut courses {
                course.most.push(self.most_in(states, &course.part));
            }
            let spent = self.walker.shapes.fuel.spent;
            let is_late = spent > *deadline.get_or_insert(spent + PATIENCE);
            if is_late || courses.is_empty() || courses.iter().any(Course::is_running_away) {
                break;
            }
        }
        self.walker.finish((courses, false))
    }

    fn states_after(&mut self, states: Shape) -> Result<Shape, Stop> {
        let next = |trial: &mut Self| {
            let shapes = &mut trial.walker.shapes;
            shapes.fuel.allow(trial.fuel);
            let input = shapes.input(Shape::ANY_STRING, states);
            let input = shapes.limited(input, &trial.limits, Shape::TOP);
            next_states(&mut trial.walker, input)
        };
        let after = next(self)?;
        let characters =
            InputPart { path: vec![PathStep::Left, PathStep::Each], dimension: Dimension::Value };
        // A state that keeps some of the line has a bound only if all of the line has one.
        let keeps_line =
            self.walker.shapes.has_endless_part(after) && !self.walker.shapes.has_endless_part(states);
        if !keeps_line || self.limits.contains_key(&characters) {
            return Ok(after);
        }
        self.limits.retain(|part, _| !part.is_in_line());
        characters.with_its_lists().for_each(|part| self.limit_line(part));
        next(self)
    }

    /// Doubles the limit of each part that a turn can take past it, until none can or it is at its ceiling.
    fn guess_states(&mut self, courses: &[Course]) -> Result<(), Stop> {
        self.limits.extend(courses.iter().map(|it| (it.part.clone(), it.latest().clamp(1, it.ceiling()))));
        for _ in 0..MOST_GUESSES {
            let (before, states) = (self.limits.clone(), self.states_after(Shape::ANY)?);
            for course in courses {
                let (limit, most) = (self.limits[&course.part], self.most_in(states, &course.part));
                if most > limit {
                    self.limits.insert(course.part.clone(), most.max(limit * 2).min(course.ceiling()));
                }
            }
            if self.limits == before {
                break;
            }
        }
        Ok(())
    }

    /// Where the program's own checks allow less of the line, that is the limit that its author meant.
    fn heed_refinements(&mut self, input: Shape) -> Result<(), Stop> {
        // A walk that left out some levels would take the longer lines for refused.
        if !self.walker.towers.stalls.is_empty() {
            return Ok(());
        }
        self.walker.shapes.fuel.allow(self.fuel);
        let valid = match self.walker.valid_among(input) {
            Err(Stop::OutOfFuel) => return Ok(()),
            valid => valid?,
        };
        for (part, limit) in self.limits.iter_mut().filter(|(part, _)| part.is_in_line()) {
            *limit = self.walker.shapes.most(valid, part).filter(|&most| most > 0).unwrap_or(*limit);
        }
        Ok(())
    }

    fn most_in(&mut self, states: Shape, part: &InputPart) -> u32 {
        let input = self.walker.shapes.input(Shape::INPUT_ZERO, states);
        self.walker.shapes.most(input, part).unwrap_or(u32::MAX)
    }
}
