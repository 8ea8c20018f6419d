//! Finds missing and extra arguments by a trial run that tells only functions from data.
//!
//! The compiler's type check never compares an argument with its parameter, and has no places for
//! its errors. This run inlines every call, takes both arms of an `if` and one layer of a recursion,
//! and remembers which of the user's expressions made each value. In doubt it says nothing.

use telomare_base::{ModuleId, Span, with_stack};
use telomare_lower::Indexing;
use telomare_term::indexed::{Indexed, Term, TermId};
use telomare_term::{Definition, DefinitionId};

use super::value::{Arena, Blamed, Callable, CallableId, Content, FrameId, Sort};

#[derive(Default)]
pub struct TrialRun {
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

pub fn trial(indexing: &Indexing, definitions: &[Definition]) -> TrialRun {
    let indexed = &indexing.indexed;
    let mut trial = Trial {
        indexed,
        definitions,
        main: indexing.main,
        arena: Arena::default(),
        own: Vec::new(),
        entered: vec![false; indexed.terms.len()],
        steps: 0,
        is_counting: false,
        run: TrialRun::default(),
    };
    trial.evaluate(indexed.root(), None);
    // Users come after what they use, so this order tries most functions through their real callers.
    for value in std::mem::take(&mut trial.own).into_iter().rev() {
        if let Sort::Function(function) = value.sort
            && !matches!(trial.arena[function], Callable::Closure(body, _) if trial.entered[body.index()])
        {
            trial.saturate(value);
        }
    }
    trial.run
}

struct Trial<'a> {
    indexed: &'a Indexed,
    definitions: &'a [Definition],
    main: Option<TermId>,
    arena: Arena,
    /// The values of the entry file's top-level definitions.
    own: Vec<Blamed>,
    /// By term, for a lambda's body: whether it has run.
    entered: Vec<bool>,
    steps: usize,
    /// Whether the run is only counting the arguments that a function lacks.
    is_counting: bool,
    run: TrialRun,
}

impl Trial<'_> {
    fn evaluate(&mut self, id: TermId, frame: Option<FrameId>) -> Blamed {
        self.step(|trial| trial.term(id, frame))
    }

    fn step(&mut self, work: impl FnOnce(&mut Self) -> Blamed) -> Blamed {
        self.steps += 1;
        if self.steps > MOST_STEPS { Blamed::UNKNOWN } else { with_stack(|| work(self)) }
    }

    fn term(&mut self, id: TermId, frame: Option<FrameId>) -> Blamed {
        let here = self.own_term(id);
        let sort = match self.indexed[id] {
            Term::Number(number) => Sort::Data { is_zero: Some(number == 0) },
            Term::Hash(_) => Sort::DATA,
            Term::Site(_) | Term::Error => Sort::Unknown,
            Term::Church(count) => self.arena.function(Callable::Church(count, None)),
            Term::Lambda { body, .. } => self.arena.function(Callable::Closure(body, frame)),
            Term::Triple { test, step, last } => {
                let parts = [test, step, last].map(|part| self.evaluate(part, frame));
                self.arena.function(Callable::Triple(parts))
            }
            Term::Pair(left, right) => {
                let (left, right) = (self.evaluate(left, frame), self.evaluate(right, frame));
                self.arena.pair(left, right)
            }
            Term::Var(index) => return self.variable(index, frame, here),
            Term::App { function, argument } => return self.application(id, function, argument, frame),
            Term::Left(pair) => return self.half(pair, 0, frame, here),
            Term::Right(pair) => return self.half(pair, 1, frame, here),
            Term::Trace(value) => return self.evaluate(value, frame),
            Term::Let { definition, value, body, .. } => {
                let value = self.evaluate(value, frame);
                let value = definition.map_or(value, |definition| self.define(id, definition, value));
                let frame = self.arena.frame(value, frame);
                return self.evaluate(body, frame);
            }
            Term::If { condition, then, otherwise } => {
                return self.branch(condition, [then, otherwise], frame, here);
            }
            Term::Check { validator, value } => {
                let (validator, value) = (self.evaluate(validator, frame), self.evaluate(value, frame));
                let objection = self.apply(validator, value);
                return if self.is_zero(objection) == Some(false) { Blamed::NEVER } else { value };
            }
        };
        Blamed { sort, maker: here }
    }

    fn define(&mut self, id: TermId, definition: DefinitionId, value: Blamed) -> Blamed {
        let Definition { span, parent, .. } = self.definitions[definition.index()];
        if self.main == Some(id) {
            self.run_turn(value, span);
        } else if parent.is_none() && span.module == ModuleId::ENTRY {
            self.own.push(value);
        }
        // A misuse of a named function is the fault of its user, but one of a local call is the call's.
        let is_lambda = value.maker.is_some_and(|maker| matches!(self.indexed[maker], Term::Lambda { .. }));
        if value.is_function() && (parent.is_none() || is_lambda) {
            Blamed { maker: None, ..value }
        } else {
            value
        }
    }

    fn run_turn(&mut self, main: Blamed, name: Span) {
        if main.is_data() {
            return self.report(name, MistakeKind::MainIsData);
        }
        let result = self.apply(main, Sort::DATA.into());
        if let Content::Function(function, maker) = self.arena.content(result) {
            self.used_as_data(function, maker);
        }
    }

    fn branch(
        &mut self,
        condition: TermId,
        arms: [TermId; 2],
        frame: Option<FrameId>,
        here: Option<TermId>,
    ) -> Blamed {
        let condition = self.evaluate(condition, frame);
        let result = match self.is_zero(condition) {
            Some(is_zero) => self.evaluate(arms[usize::from(is_zero)], frame),
            None => {
                let arms = arms.map(|arm| self.evaluate(arm, frame));
                self.arena.join(arms).or_made_by(here)
            }
        };
        if result.is_function() {
            self.run.choice_of_functions = self.run.choice_of_functions.or(self.span(here));
        }
        result
    }

    fn variable(&mut self, index: u32, frame: Option<FrameId>, here: Option<TermId>) -> Blamed {
        self.steps += index as usize / 32;
        self.arena.look_up(frame, index).or_made_by(here)
    }

    fn application(
        &mut self,
        id: TermId,
        function: TermId,
        argument: TermId,
        frame: Option<FrameId>,
    ) -> Blamed {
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
            return Blamed::UNKNOWN;
        }
        let first_new = self.arena.next_function();
        let result = self.apply(callee, given);
        let result =
            if result.is_function() && here.is_none() { result.or_made_by(callee.maker) } else { result };
        // A function that a call only hands on keeps its maker.
        let is_handed_on = matches!(result.sort, Sort::Function(function) if function < first_new);
        let is_part_of_case = matches!(self.indexed[function], Term::Lambda { .. });
        if is_handed_on || is_part_of_case {
            result.or_made_by(here)
        } else {
            Blamed { maker: here.or(result.maker), ..result }
        }
    }

    /// Whether a term is an application in the source, and not one of a site.
    fn is_written_call(&self, id: TermId) -> bool {
        let Term::App { function, .. } = self.indexed[id] else { return false };
        self.span(Some(function)) != self.span(Some(id))
    }

    fn apply(&mut self, callee: Blamed, given: Blamed) -> Blamed {
        let function = match callee.sort {
            Sort::Function(function) => self.arena[function],
            Sort::Unknown | Sort::Never => return callee,
            Sort::Data { .. } | Sort::Pair(_) => {
                if let Some(span) = self.span(callee.maker) {
                    self.report(span, MistakeKind::DataCalled { as_numeral: given.is_function() });
                }
                return Blamed::UNKNOWN;
            }
        };
        self.step(|trial| match function {
            Callable::Closure(body, frame) => {
                trial.entered[body.index()] = true;
                let frame = trial.arena.frame(given, frame);
                trial.evaluate(body, frame)
            }
            Callable::Either(functions) => {
                let results = functions.map(|function| trial.apply(function, given));
                trial.arena.join(results)
            }
            Callable::Church(count, None) => {
                trial.arena.function(Callable::Church(count, Some(given))).into()
            }
            Callable::Church(count, Some(function)) => trial.iterate(count, function, given),
            Callable::Triple(parts) => trial.arena.function(Callable::Recursion(parts)).into(),
            Callable::Recursion(parts) => trial.recurse(parts, given),
        })
    }

    fn iterate(&mut self, count: u32, function: Blamed, start: Blamed) -> Blamed {
        const UNROLLED: u32 = 2;
        let result = (0..count.min(UNROLLED)).fold(start, |value, _| self.apply(function, value));
        if count <= UNROLLED || start.is_function() && result.is_function() {
            result
        } else {
            self.arena.blur(result)
        }
    }

    fn recurse(&mut self, [test, step, last]: [Blamed; 3], given: Blamed) -> Blamed {
        let goes_on = self.apply(test, given);
        let stops = self.is_zero(goes_on);
        if stops == Some(true) {
            return self.apply(last, given);
        }
        let step = self.apply(step, Blamed::NEVER);
        let deeper = self.apply(step, given);
        let innermost = self.apply(last, self.arena.blur(given));
        self.arena.join([deeper, self.arena.blur(innermost)])
    }

    fn half(&mut self, pair: TermId, side: usize, frame: Option<FrameId>, here: Option<TermId>) -> Blamed {
        let whole = self.evaluate(pair, frame);
        let sort = match whole.sort {
            Sort::Pair(pair) => return self.arena[pair].halves[side].or_made_by(here),
            Sort::Data { is_zero } => Sort::Data { is_zero: is_zero.filter(|&is_zero| is_zero) },
            Sort::Function(function) => {
                self.used_as_data(function, whole.maker);
                Sort::Unknown
            }
            sort @ (Sort::Unknown | Sort::Never) => sort,
        };
        Blamed { sort, maker: here.or(whole.maker) }
    }

    /// Tests a value as `if` does. Gives none when it may be either.
    fn is_zero(&mut self, value: Blamed) -> Option<bool> {
        match value.sort {
            Sort::Data { is_zero } => is_zero,
            Sort::Pair(_) => Some(false),
            Sort::Unknown | Sort::Never => None,
            Sort::Function(function) => {
                self.used_as_data(function, value.maker);
                None
            }
        }
    }

    fn used_as_data(&mut self, function: CallableId, maker: Option<TermId>) {
        if let Some(span) = self.span(maker).filter(|_| !self.is_counting) {
            self.is_counting = true;
            let missing = self.saturate(Blamed { sort: Sort::Function(function), maker });
            self.is_counting = false;
            if missing < MOST_ARGUMENTS && self.steps <= MOST_STEPS {
                self.report(span, MistakeKind::MissingArguments(missing));
            }
        }
    }

    /// Gives a function unknown arguments until its result is no function, and counts them.
    fn saturate(&mut self, mut value: Blamed) -> usize {
        let mut count = 0;
        while count < MOST_ARGUMENTS && value.is_function() {
            value = self.apply(value, Blamed::UNKNOWN);
            count += 1;
        }
        count
    }

    fn report(&mut self, span: Span, kind: MistakeKind) {
        if !self.is_counting {
            self.run.mistakes.push(Mistake { span, kind });
        }
    }

    fn own_term(&self, id: TermId) -> Option<TermId> {
        self.span(Some(id)).filter(|span| span.module == ModuleId::ENTRY).map(|_| id)
    }

    fn span(&self, term: Option<TermId>) -> Option<Span> {
        self.indexed.spans[term?.index()]
    }
}
