//! Finds missing and extra arguments by a trial run that tells only functions from data.
//!
//! The reference's type check never compares an argument with its parameter, and has no places for
//! its errors. This run inlines every call, takes both arms of an `if` and one layer of a recursion,
//! and remembers which of the user's expressions made each value. In doubt it says nothing.

use telomare_base::{ModuleId, Span, with_stack};
use telomare_lower::Indexing;
use telomare_term::indexed::{Indexed, Term, TermId};
use telomare_term::{Definition, DefinitionId};

use super::value::{Content, FrameId, Function, FunctionId, Heap, Shape, Value};

#[derive(Default)]
pub struct Outcome {
    pub mistakes: Vec<Mistake>,
    /// The entry file's first `if` that gives a function. The type check often trips over those.
    pub choice_of_functions: Option<Span>,
}

/// A mistake at one of the entry file's expressions.
#[derive(Clone, Copy, Debug)]
pub struct Mistake {
    pub span: Span,
    pub kind: MistakeKind,
}

#[derive(Clone, Copy, Debug)]
pub enum MistakeKind {
    /// A function is used as data. It lacks this many arguments.
    MissingArguments(usize),
    /// The call at `complete` gives data, and the span is one more argument.
    ExtraArgument {
        complete: Span,
    },
    /// Data is called. With a function as its argument, it was probably meant as a Church numeral.
    DataCalled {
        as_numeral: bool,
    },
    MainIsData,
}

/// The steps of one run. It stops there without a word.
const MOST_STEPS: usize = 200_000;
/// Nobody writes a function of more parameters, so counting stops here.
const MOST_ARGUMENTS: usize = 12;

pub fn trial(indexing: &Indexing, definitions: &[Definition]) -> Outcome {
    let indexed = &indexing.indexed;
    let mut trial = Trial {
        indexed,
        definitions,
        main: indexing.main,
        heap: Heap::default(),
        own: Vec::new(),
        entered: vec![false; indexed.terms.len()],
        steps: 0,
        is_counting: false,
        outcome: Outcome::default(),
    };
    trial.evaluate(indexed.root(), None);
    // Users come after what they use, so this order tries most functions through their real callers.
    for value in std::mem::take(&mut trial.own).into_iter().rev() {
        if let Shape::Function(function) = value.shape
            && !matches!(trial.heap[function], Function::Closure(body, _) if trial.entered[body.index()])
        {
            trial.saturate(value);
        }
    }
    trial.outcome
}

struct Trial<'a> {
    indexed: &'a Indexed,
    definitions: &'a [Definition],
    main: Option<TermId>,
    heap: Heap,
    /// The values of the entry file's top-level definitions.
    own: Vec<Value>,
    /// By term, for a lambda's body: whether it has run.
    entered: Vec<bool>,
    steps: usize,
    /// Whether the run is only counting the arguments that a function lacks.
    is_counting: bool,
    outcome: Outcome,
}

impl Trial<'_> {
    fn evaluate(&mut self, id: TermId, frame: Option<FrameId>) -> Value {
        self.step(|trial| trial.term(id, frame))
    }

    fn step(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        self.steps += 1;
        if self.steps > MOST_STEPS { Value::UNKNOWN } else { with_stack(|| work(self)) }
    }

    fn term(&mut self, id: TermId, frame: Option<FrameId>) -> Value {
        let here = self.own_term(id);
        let shape = match self.indexed[id] {
            Term::Number(number) => Shape::Data { is_zero: Some(number == 0) },
            Term::Hash(_) => Shape::DATA,
            Term::Site(_) | Term::Error => Shape::Unknown,
            Term::Church(count) => self.heap.function(Function::Church(count, None)),
            Term::Lambda { body, .. } => self.heap.function(Function::Closure(body, frame)),
            Term::Triple { test, step, last } => {
                let parts = [test, step, last].map(|part| self.evaluate(part, frame));
                self.heap.function(Function::Triple(parts))
            }
            Term::Pair(left, right) => {
                let (left, right) = (self.evaluate(left, frame), self.evaluate(right, frame));
                self.heap.pair(left, right)
            }
            Term::Var(index) => return self.variable(index, frame, here),
            Term::App { function, argument } => return self.application(id, function, argument, frame),
            Term::Left(pair) => return self.half(pair, 0, frame, here),
            Term::Right(pair) => return self.half(pair, 1, frame, here),
            Term::Trace(value) => return self.evaluate(value, frame),
            Term::Let { definition, value, body, .. } => {
                let value = self.evaluate(value, frame);
                let value = definition.map_or(value, |definition| self.define(id, definition, value));
                let frame = self.heap.frame(value, frame);
                return self.evaluate(body, frame);
            }
            Term::If { condition, then, otherwise } => {
                return self.branch(condition, [then, otherwise], frame, here);
            }
            Term::Check { validator, value } => {
                let (validator, value) = (self.evaluate(validator, frame), self.evaluate(value, frame));
                let objection = self.apply(validator, value);
                return if self.is_zero(objection) == Some(false) { Value::NEVER } else { value };
            }
        };
        Value { shape, maker: here }
    }

    fn define(&mut self, id: TermId, definition: DefinitionId, value: Value) -> Value {
        let Definition { span, parent, .. } = self.definitions[definition.index()];
        if self.main == Some(id) {
            self.run_turn(value, span);
        } else if parent.is_none() && span.module == ModuleId::ENTRY {
            self.own.push(value);
        }
        // A misuse of a named function is the fault of its user, but one of a local call is the call's.
        let is_lambda = value.maker.is_some_and(|maker| matches!(self.indexed[maker], Term::Lambda { .. }));
        if value.is_function() && (parent.is_none() || is_lambda) {
            Value { maker: None, ..value }
        } else {
            value
        }
    }

    fn run_turn(&mut self, main: Value, name: Span) {
        if main.is_data() {
            return self.report(name, MistakeKind::MainIsData);
        }
        let result = self.apply(main, Shape::DATA.into());
        if let Content::Function(function, maker) = self.heap.content(result) {
            self.used_as_data(function, maker);
        }
    }

    fn branch(
        &mut self,
        condition: TermId,
        arms: [TermId; 2],
        frame: Option<FrameId>,
        here: Option<TermId>,
    ) -> Value {
        let condition = self.evaluate(condition, frame);
        let result = match self.is_zero(condition) {
            Some(is_zero) => self.evaluate(arms[usize::from(is_zero)], frame),
            None => {
                let arms = arms.map(|arm| self.evaluate(arm, frame));
                self.heap.join(arms).or_made_by(here)
            }
        };
        if result.is_function() {
            self.outcome.choice_of_functions = self.outcome.choice_of_functions.or(self.span(here));
        }
        result
    }

    fn variable(&mut self, index: u32, frame: Option<FrameId>, here: Option<TermId>) -> Value {
        self.steps += index as usize / 32;
        self.heap.look_up(frame, index).or_made_by(here)
    }

    fn application(
        &mut self,
        id: TermId,
        function: TermId,
        argument: TermId,
        frame: Option<FrameId>,
    ) -> Value {
        let (callee, given) = (self.evaluate(function, frame), self.evaluate(argument, frame));
        let here = self.own_term(id);
        if callee.is_data()
            && here.is_some()
            && self.is_written_call(function)
            && !given.is_function()
            && let (Some(complete), Some(span)) =
                (self.indexed.spans[function.index()], self.indexed.spans[argument.index()])
        {
            self.report(span, MistakeKind::ExtraArgument { complete });
            return Value::UNKNOWN;
        }
        let first_new = self.heap.next_function();
        let result = self.apply(callee, given);
        let result =
            if result.is_function() && here.is_none() { result.or_made_by(callee.maker) } else { result };
        // A function that a call only hands on keeps its maker.
        let is_handed_on = matches!(result.shape, Shape::Function(function) if function < first_new);
        let is_part_of_case = matches!(self.indexed[function], Term::Lambda { .. });
        if is_handed_on || is_part_of_case {
            result.or_made_by(here)
        } else {
            Value { maker: here.or(result.maker), ..result }
        }
    }

    /// Whether a term is an application in the source, and not one of a site.
    fn is_written_call(&self, id: TermId) -> bool {
        let Term::App { function, .. } = self.indexed[id] else { return false };
        self.span(Some(function)) != self.span(Some(id))
    }

    fn apply(&mut self, callee: Value, given: Value) -> Value {
        let function = match callee.shape {
            Shape::Function(function) => self.heap[function],
            Shape::Unknown | Shape::Never => return callee,
            Shape::Data { .. } | Shape::Pair(_) => {
                if let Some(span) = self.span(callee.maker) {
                    self.report(span, MistakeKind::DataCalled { as_numeral: given.is_function() });
                }
                return Value::UNKNOWN;
            }
        };
        self.step(|trial| match function {
            Function::Closure(body, frame) => {
                trial.entered[body.index()] = true;
                let frame = trial.heap.frame(given, frame);
                trial.evaluate(body, frame)
            }
            Function::Either(functions) => {
                let results = functions.map(|function| trial.apply(function, given));
                trial.heap.join(results)
            }
            Function::Church(count, None) => trial.heap.function(Function::Church(count, Some(given))).into(),
            Function::Church(count, Some(function)) => trial.iterate(count, function, given),
            Function::Triple(parts) => trial.heap.function(Function::Recursion(parts)).into(),
            Function::Recursion(parts) => trial.recurse(parts, given),
        })
    }

    fn iterate(&mut self, count: u32, function: Value, start: Value) -> Value {
        const UNROLLED: u32 = 2;
        let result = (0..count.min(UNROLLED)).fold(start, |value, _| self.apply(function, value));
        if count <= UNROLLED || start.is_function() && result.is_function() {
            result
        } else {
            self.heap.blur(result)
        }
    }

    fn recurse(&mut self, [test, step, last]: [Value; 3], given: Value) -> Value {
        let goes_on = self.apply(test, given);
        let stops = self.is_zero(goes_on);
        if stops == Some(true) {
            return self.apply(last, given);
        }
        let step = self.apply(step, Value::NEVER);
        let deeper = self.apply(step, given);
        let innermost = self.apply(last, self.heap.blur(given));
        self.heap.join([deeper, self.heap.blur(innermost)])
    }

    fn half(&mut self, pair: TermId, side: usize, frame: Option<FrameId>, here: Option<TermId>) -> Value {
        let whole = self.evaluate(pair, frame);
        let shape = match whole.shape {
            Shape::Pair(pair) => return self.heap[pair].halves[side].or_made_by(here),
            Shape::Data { is_zero } => Shape::Data { is_zero: is_zero.filter(|&is_zero| is_zero) },
            Shape::Function(function) => {
                self.used_as_data(function, whole.maker);
                Shape::Unknown
            }
            shape @ (Shape::Unknown | Shape::Never) => shape,
        };
        Value { shape, maker: here.or(whole.maker) }
    }

    /// Tests a value as `if` does. Gives none when it may be either.
    fn is_zero(&mut self, value: Value) -> Option<bool> {
        match value.shape {
            Shape::Data { is_zero } => is_zero,
            Shape::Pair(_) => Some(false),
            Shape::Unknown | Shape::Never => None,
            Shape::Function(function) => {
                self.used_as_data(function, value.maker);
                None
            }
        }
    }

    fn used_as_data(&mut self, function: FunctionId, maker: Option<TermId>) {
        if let Some(span) = self.span(maker).filter(|_| !self.is_counting) {
            self.is_counting = true;
            let missing = self.saturate(Value { shape: Shape::Function(function), maker });
            self.is_counting = false;
            if missing < MOST_ARGUMENTS && self.steps <= MOST_STEPS {
                self.report(span, MistakeKind::MissingArguments(missing));
            }
        }
    }

    /// Gives a function unknown arguments until its result is no function, and counts them.
    fn saturate(&mut self, mut value: Value) -> usize {
        let mut count = 0;
        while count < MOST_ARGUMENTS && value.is_function() {
            value = self.apply(value, Value::UNKNOWN);
            count += 1;
        }
        count
    }

    fn report(&mut self, span: Span, kind: MistakeKind) {
        if !self.is_counting {
            self.outcome.mistakes.push(Mistake { span, kind });
        }
    }

    fn own_term(&self, id: TermId) -> Option<TermId> {
        self.span(Some(id)).filter(|span| span.module == ModuleId::ENTRY).map(|_| id)
    }

    fn span(&self, term: Option<TermId>) -> Option<Span> {
        self.indexed.spans[term?.index()]
    }
}
