//! Church numerals, and the closed forms of counting up and down. Unary arithmetic is most of what a
//! program does, and without these a walk would take as long as its numbers are large.

use telomare_term::Step;
use telomare_term::core::SiteId;
use telomare_term::costs::{REPEAT_STEPS, ROUND_STEPS};

use super::calls::Narrowed;
use super::{Frame, Walker};
use crate::code::{Form, LAST, STEP, TEST, Variable};
use crate::cost::{Cost, Kept, Outcome, Work, count};
use crate::shapes::{Callee, Level, Operator, Range, Shape, Slots};

/// The cells that a numeral holds in its first round and in each later one, and those that it makes
/// at the end of each.
const FIRST_ROUND_CELLS: u64 = 6;
const LATER_ROUND_CELLS: u64 = 9;
const NEXT_ROUND_CELLS: u64 = 4;
/// What each level of a countdown holds while the one below runs: three environments and an application.
const COUNTDOWN_LEVEL_CELLS: u64 = 4;

/// A call of `{\n -> n, \recur n -> f (recur (left n)), \n -> start}`, where `f` is `succ` or `left`.
pub(super) struct Countdown<'a> {
    site: SiteId,
    level: Level,
    parts: &'a Slots,
    operator: Operator,
    counter: Shape,
    times: Range,
    start: Shape,
    start_place: Variable,
}

impl Walker<'_> {
    /// `$rounds function value`.
    pub(super) fn repeat(&mut self, rounds: u32, function: Shape, mut value: Shape) -> Outcome {
        let mut cost = Cost::steps(REPEAT_STEPS + ROUND_STEPS * u64::from(rounds));
        cost.peak = count(FIRST_ROUND_CELLS + 1);
        let operator = self.operator(function).filter(|_| rounds > 2 && !self.shapes.has_closure(value));
        for round in 0..rounds {
            let body = self.call(function, value);
            if body.is_never() {
                return body;
            }
            if let Some(operator) = operator.filter(|_| round == 0) {
                // Every round costs the same, and the last holds the most.
                let kept = growth(operator, rounds);
                cost.work = cost.work + body.cost.work.times(rounds);
                cost.peak = count(LATER_ROUND_CELLS + NEXT_ROUND_CELLS) + kept.all;
                return Outcome::new(
                    self.shapes.power(operator, rounds, value),
                    Cost { kept, ..cost },
                    &self.shapes,
                );
            }
            let held = cost.kept.all + count(if round == 0 { FIRST_ROUND_CELLS } else { LATER_ROUND_CELLS });
            cost.work = cost.work + body.cost.work;
            cost.peak =
                cost.peak.max(held + body.cost.peak.max(body.cost.kept.all + count(NEXT_ROUND_CELLS)));
            let kept = body.cost.kept.on_top_of(cost.kept.all + count(1), cost.kept.data);
            (value, cost.kept) = (body.shape, kept.by(body.shape, &self.shapes));
        }
        Outcome::new(value, cost, &self.shapes)
    }

    pub(super) fn narrow_repeat(
        &mut self,
        rounds: u32,
        mut function: Shape,
        value: Shape,
        mut wanted: Shape,
    ) -> Narrowed {
        if let Some(operator) = self.operator(function).filter(|_| !self.shapes.has_closure(value)) {
            wanted = self.shapes.before_power(operator, rounds, wanted);
        } else {
            self.note_length_test(rounds, function, value, wanted);
            let whole = function;
            let mut values = vec![value];
            for round in 1..rounds as usize {
                values.push(self.call(whole, values[round - 1]).shape);
            }
            for &value in values[..rounds as usize].iter().rev() {
                let (closure, argument) = self.narrow_call(whole, value, wanted);
                (function, wanted) = (self.shapes.meet(function, closure), argument);
            }
        }
        let value = self.shapes.meet(value, wanted);
        (function != Shape::EMPTY && value != Shape::EMPTY).then(|| (Slots::from_slice(&[function]), value))
    }

    pub(super) fn form(&self, function: Shape) -> Option<(Form, &Slots)> {
        let closure = &self.shapes.closures[self.shapes.only_closure(function)?];
        let Callee::Lambda(lambda) = closure.callee else { return None };
        Some((self.code[lambda].form, &closure.slots))
    }

    fn operator(&self, function: Shape) -> Option<Operator> {
        match self.form(function)?.0 {
            Form::Successor => Some(Operator::Successor),
            Form::Part(Step::Left) => Some(Operator::Predecessor),
            _ => None,
        }
    }

    /// None unless the recursion has that form, and runs a few levels that are all within its cap.
    pub(super) fn countdown<'p>(
        &self,
        site: SiteId,
        level: Level,
        parts: &'p Slots,
        counter: Shape,
    ) -> Option<Countdown<'p>> {
        let (Form::CountDown(operator), step_slots) = self.form(parts[STEP])? else { return None };
        let (Form::Constant(start_place), last_slots) = self.form(parts[LAST])? else { return None };
        let operator = self.operator(self.read(operator, &Frame::new(step_slots, &[])))?;
        let start = self.read(start_place, &Frame::new(last_slots, &[]));
        let times = self.shapes.range(counter).filter(|times| times.most > 1)?;
        let applies = self.form(parts[TEST])?.0 == Form::Identity
            && !self.shapes.has_closure(start)
            && (self.shapes.has_places()
                || !times.is_endless() && self.towers.fits(site, level.below(times.most)));
        applies.then_some(Countdown { site, level, parts, operator, counter, times, start, start_place })
    }

    pub(super) fn count_down(&mut self, countdown: Countdown) -> Outcome {
        let Countdown { site, level, parts, operator, counter, times, start, .. } = countdown;
        if self.shapes.has_places() {
            return Outcome {
                shape: self.count_roughly(site, operator, counter, times, start),
                cost: Cost::default(),
            };
        }
        // The code has no branch but the test, so counting from 0 and from 1 shows what any count costs.
        let last = self.shapes.only_closure(parts[LAST]).map(|last| &self.shapes.closures[last]);
        let key = (site, parts[TEST], parts[STEP], last.map(|last| (last.callee, last.marks)));
        let [none, one] = self.memo.countdowns.get(&key).copied().unwrap_or_else(|| {
            let costs = [0, 1].map(|number| {
                let number = self.shapes.number(number);
                self.test_and_step(site, level, parts, number).cost
            });
            *self.memo.countdowns.entry(key).or_insert(costs)
        });
        self.reach(site, level.below(times.most));
        let more = count(u64::from(times.most - 1));
        let cost = Cost {
            work: Work { steps: one.work.steps + (one.work.steps - none.work.steps) * more, ..one.work },
            peak: one.peak + count(COUNTDOWN_LEVEL_CELLS) * more,
            kept: growth(operator, times.most),
        };
        Outcome { shape: self.shapes.powers(operator, times, start), cost }
    }

    /// Works on values alone: the result is `start + times`, or `start - times` stopping at 0.
    pub(super) fn narrow_countdown(&mut self, countdown: Countdown, wanted: Shape) -> Narrowed {
        let Countdown { site, level, parts, operator, counter, times, start, start_place } = countdown;
        let unchanged = Some((parts.clone(), counter));
        if self.shapes.has_places() {
            return unchanged;
        }
        self.reach(site, level.below(times.most));
        let (Some(result), Some(from)) = (self.shapes.range(wanted), self.shapes.range(start)) else {
            return unchanged;
        };
        // That one character is above another says next to nothing of either, and would make a new
        // shape at each comparison of a sort.
        let is_wide = |range: Range| range.width() > 12;
        if is_wide(times) && is_wide(from) && times.most.abs_diff(from.most) <= 1 {
            return unchanged;
        }
        let (times, from) = match operator {
            Operator::Successor => (result.minus(from), result.minus(times)),
            Operator::Predecessor if result.least > 0 => (from.minus(result), result.plus(times)),
            Operator::Predecessor => {
                (Range { most: u32::MAX, ..from.minus(result) }, Range { least: 0, ..result.plus(times) })
            }
        };
        let (counter, start) = (self.shapes.within(counter, times), self.shapes.within(start, from));
        if counter == Shape::EMPTY || start == Shape::EMPTY {
            return None;
        }
        let mut parts = parts.clone();
        if let (Variable::Captured(slot), Some(last)) = (start_place, self.shapes.only_closure(parts[LAST])) {
            let mut last = self.shapes.closures[last].clone();
            last.slots[slot as usize] = start;
            let last = self.shapes.intern_closure(last);
            parts[LAST] = self.shapes.closures.shape(last);
        }
        Some((parts, counter))
    }
}

/// Each `succ` builds a pair and a zero.
fn growth(operator: Operator, times: u32) -> Kept {
    Kept::data(count(if operator == Operator::Successor { 2 * u64::from(times) } else { 0 }))
}
