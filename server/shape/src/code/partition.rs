//! Finds two `let`s that share a list's items out between them, as a quicksort's two filters do.
//!
//! Shapes see each of them as up to the whole list. So one round of both loops is run here on symbols.
//! If both go down the same list, end in zero, and between them add at most one item whichever way
//! each condition goes, then their lengths add up to no more than the list's. An aborted value in the
//! place of a condition only ends a result early.

use std::rc::Rc;

use telomare_term::{Item, Step};

use super::{Code, Expr, ExprId, LAST, LambdaId, Partition, STEP, TEST, Variable};

/// The terms that are evaluated for one lambda. It also limits the depth of the native stack.
const FUEL: u32 = 600;

#[derive(Clone, PartialEq)]
enum Symbol {
    Zero,
    /// The value in this place of the frame.
    Slot(usize),
    /// The list's first item, and its rest.
    Item,
    Rest,
    Recur,
    /// A value that only its own text equals.
    Opaque(ExprId),
    Pair(Rc<[Symbol; 2]>),
    Part(Step, Rc<Symbol>),
    Closure(LambdaId, Rc<[Symbol]>),
    Triple(Rc<[Symbol; 3]>),
    /// A triple that has its site. Which site changes no result, short of an overflow.
    Loop(Rc<[Symbol; 3]>),
    /// An application that is not carried out.
    Call(Rc<[Symbol; 2]>),
}

enum Halt {
    /// The result depends on this condition.
    Undecided(Symbol),
    GaveUp,
}

struct Evaluator<'a> {
    code: &'a Code,
    /// By global: its right side.
    globals: &'a [ExprId],
    assumed: Vec<(Symbol, bool)>,
    fuel: u32,
}

/// Looks at the `let`s with which a lambda's body begins. Gives the later of the two.
pub(super) fn find(code: &Code, globals: &[ExprId], lambda: LambdaId) -> Option<(ExprId, Partition)> {
    let mut evaluator = Evaluator { code, globals, assumed: Vec::new(), fuel: FUEL };
    let mut frame: Vec<Symbol> = (0..=code[lambda].captures.len()).map(Symbol::Slot).collect();
    let mut id = code[lambda].body;
    while let Expr::Let(binding) = code[id] {
        let value =
            evaluator.evaluate(binding.value, &mut frame.clone()).unwrap_or(Symbol::Slot(frame.len()));
        for (earlier, other) in frame.iter().enumerate() {
            if let Some((list, path)) = evaluator.shared_list(other, &value) {
                return Some((id, Partition { earlier, list, path }));
            }
        }
        frame.push(value);
        id = binding.body;
    }
    None
}

impl Evaluator<'_> {
    /// The place in the frame, and the path from there, of a list that two values share out.
    fn shared_list(&mut self, a: &Symbol, b: &Symbol) -> Option<(usize, Vec<Step>)> {
        let loops = [as_loop(a)?, as_loop(b)?];
        let mut list = Some(&loops[0].1[0]).filter(|&list| *list == loops[1].1[0])?;
        let mut path = Vec::new();
        while let Symbol::Part(step, whole) = list {
            path.insert(0, *step);
            list = whole;
        }
        let Symbol::Slot(slot) = *list else { return None };
        let mut ends_in_zero = |(parts, arguments): &Call| {
            let end = [&[Symbol::Zero], &arguments[1..]].concat();
            let is_zero = |result| matches!(result, Ok(Symbol::Zero));
            is_zero(self.apply_all(&parts[TEST], &end[..1])) && is_zero(self.apply_all(&parts[LAST], &end))
        };
        (loops.iter().all(&mut ends_in_zero) && self.add_one_item(&loops)).then_some((slot, path))
    }

    fn add_one_item(&mut self, loops: &[Call; 2]) -> bool {
        match self.items_added(&loops[0]).and_then(|first| Ok(first + self.items_added(&loops[1])?)) {
            Ok(items) => items <= 1,
            Err(Halt::GaveUp) => false,
            Err(Halt::Undecided(condition)) => [true, false].into_iter().all(|holds| {
                self.assumed.push((condition.clone(), holds));
                let adds_one = self.add_one_item(loops);
                self.assumed.pop();
                adds_one
            }),
        }
    }

    /// What one round puts before the result for the rest of the list.
    fn items_added(&mut self, (parts, arguments): &Call) -> Result<u32, Halt> {
        let (list, carried) = (Symbol::Pair([Symbol::Item, Symbol::Rest].into()), &arguments[1..]);
        let tested = self.apply_all(&parts[TEST], std::slice::from_ref(&list))?;
        if !self.holds(tested)? {
            return Err(Halt::GaveUp);
        }
        let for_rest = self.apply_all(&Symbol::Recur, &[&[Symbol::Rest], carried].concat())?;
        match self.apply_all(&parts[STEP], &[&[Symbol::Recur, list], carried].concat())? {
            result if result == for_rest => Ok(0),
            Symbol::Pair(cell) if cell[1] == for_rest => Ok(1),
            _ => Err(Halt::GaveUp),
        }
    }

    fn evaluate(&mut self, id: ExprId, frame: &mut Vec<Symbol>) -> Result<Symbol, Halt> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Halt::GaveUp)?;
        let code = self.code;
        Ok(match code[id] {
            Expr::Literal(literal) if code.literals[literal.index()].items == [Item::Number(0)] => {
                Symbol::Zero
            }
            Expr::Literal(_) | Expr::Numeral(_) | Expr::Site(_) => Symbol::Opaque(id),
            Expr::Variable { variable, .. } => self.read(variable, frame)?,
            Expr::Pair { left, right, .. } => {
                Symbol::Pair([self.evaluate(left, frame)?, self.evaluate(right, frame)?].into())
            }
            Expr::Part(step, whole) => match self.evaluate(whole, frame)? {
                Symbol::Pair(parts) => parts[usize::from(step == Step::Right)].clone(),
                Symbol::Zero => Symbol::Zero,
                whole => Symbol::Part(step, whole.into()),
            },
            Expr::Lambda(lambda) => Symbol::Closure(
                lambda,
                code[lambda].captures.iter().map(|&it| self.read(it, frame)).collect::<Result<_, _>>()?,
            ),
            Expr::App(app) => {
                let (function, argument) =
                    (self.evaluate(app.function, frame)?, self.evaluate(app.argument, frame)?);
                self.apply_all(&function, &[argument])?
            }
            Expr::Let(binding) => {
                let value = self.evaluate(binding.value, frame)?;
                self.evaluate(binding.body, &mut [&frame[..], &[value]].concat())?
            }
            Expr::If { condition, then, otherwise, .. } => {
                let condition = self.evaluate(condition, frame)?;
                self.evaluate(if self.holds(condition)? { then } else { otherwise }, frame)?
            }
            Expr::Triple([a, b, c]) => Symbol::Triple(
                [self.evaluate(a, frame)?, self.evaluate(b, frame)?, self.evaluate(c, frame)?].into(),
            ),
            Expr::Check(_) | Expr::Define(..) => return Err(Halt::GaveUp),
        })
    }

    fn read(&mut self, variable: Variable, frame: &[Symbol]) -> Result<Symbol, Halt> {
        match variable {
            Variable::Captured(slot) => Ok(frame[slot as usize].clone()),
            Variable::Local(distance) => Ok(frame[frame.len() - 1 - distance as usize].clone()),
            Variable::Global(index) => self.evaluate(self.globals[index as usize], &mut Vec::new()),
        }
    }

    fn apply_all(&mut self, function: &Symbol, arguments: &[Symbol]) -> Result<Symbol, Halt> {
        arguments.iter().cloned().try_fold(function.clone(), |function, argument| match function {
            Symbol::Closure(lambda, slots) => {
                self.evaluate(self.code[lambda].body, &mut [&slots[..], &[argument]].concat())
            }
            Symbol::Triple(parts) => Ok(Symbol::Loop(parts)),
            function => Ok(Symbol::Call([function, argument].into())),
        })
    }

    fn holds(&self, condition: Symbol) -> Result<bool, Halt> {
        match condition {
            Symbol::Zero => Ok(false),
            Symbol::Pair(_) | Symbol::Opaque(_) => Ok(true),
            _ => self
                .assumed
                .iter()
                .find(|it| it.0 == condition)
                .map(|it| it.1)
                .ok_or(Halt::Undecided(condition)),
        }
    }
}

/// A triple's parts, and at least one argument.
type Call = (Rc<[Symbol; 3]>, Vec<Symbol>);

fn as_loop(symbol: &Symbol) -> Option<Call> {
    let Symbol::Call(call) = symbol else { return None };
    let (parts, mut arguments) = match &call[0] {
        Symbol::Loop(parts) => (parts.clone(), Vec::new()),
        function => as_loop(function)?,
    };
    arguments.push(call[1].clone());
    Some((parts, arguments))
}
