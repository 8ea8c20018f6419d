//! The values of the trial run.

use telomare_base::id;
use telomare_term::indexed::TermId;

id! { pub CallableId }
id! { pub PairId }
id! { pub FrameId }

#[derive(Clone, Copy)]
pub struct Blamed {
    pub sort: Sort,
    /// The expression of the entry file to blame if the value is misused.
    pub maker: Option<TermId>,
}

#[derive(Clone, Copy)]
pub enum Sort {
    /// It may be anything, so no use of it is wrong.
    Unknown,
    /// The result of an abort or of a recursive call. The other arm says what the value is.
    Never,
    /// A tree with no function in it.
    Data {
        is_zero: Option<bool>,
    },
    Pair(PairId),
    Function(CallableId),
}

#[derive(Clone, Copy)]
pub enum Callable {
    /// A lambda's body, and the frame around it.
    Closure(TermId, Option<FrameId>),
    Either([Blamed; 2]),
    /// A numeral, and the function that it repeats once it has that.
    Church(u32, Option<Blamed>),
    /// A triple before it is given its site.
    Triple([Blamed; 3]),
    Recursion([Blamed; 3]),
}

pub struct Pair {
    pub halves: [Blamed; 2],
    content: Content,
}

/// The least harmless thing that a value holds.
#[derive(Clone, Copy)]
pub enum Content {
    Data,
    Unknown,
    /// With its maker.
    Function(CallableId, Option<TermId>),
}

#[derive(Default)]
pub struct Arena {
    functions: Vec<Callable>,
    pairs: Vec<Pair>,
    frames: Vec<(Blamed, Option<FrameId>)>,
}

impl Sort {
    pub const DATA: Self = Self::Data { is_zero: None };
}

impl Blamed {
    pub const UNKNOWN: Self = Self { sort: Sort::Unknown, maker: None };
    pub const NEVER: Self = Self { sort: Sort::Never, maker: None };

    pub fn or_made_by(self, maker: Option<TermId>) -> Self {
        Self { maker: self.maker.or(maker), ..self }
    }

    pub fn is_function(self) -> bool {
        matches!(self.sort, Sort::Function(_))
    }

    pub fn is_data(self) -> bool {
        matches!(self.sort, Sort::Data { .. } | Sort::Pair(_))
    }
}

impl From<Sort> for Blamed {
    fn from(sort: Sort) -> Self {
        Self { sort, maker: None }
    }
}

impl Arena {
    pub fn function(&mut self, function: Callable) -> Sort {
        self.functions.push(function);
        Sort::Function(CallableId::new(self.functions.len() - 1))
    }

    pub fn next_function(&self) -> CallableId {
        CallableId::new(self.functions.len())
    }

    pub fn pair(&mut self, left: Blamed, right: Blamed) -> Sort {
        let content = match (self.content(left), self.content(right)) {
            (content @ Content::Function(..), _) | (content, Content::Data) | (_, content) => content,
        };
        self.pairs.push(Pair { halves: [left, right], content });
        Sort::Pair(PairId::new(self.pairs.len() - 1))
    }

    pub fn frame(&mut self, value: Blamed, outer: Option<FrameId>) -> Option<FrameId> {
        self.frames.push((value, outer));
        Some(FrameId::new(self.frames.len() - 1))
    }

    pub fn look_up(&self, frame: Option<FrameId>, index: u32) -> Blamed {
        let mut frames = std::iter::successors(frame, |frame| self.frames[frame.index()].1);
        frames.nth(index as usize).map_or(Blamed::UNKNOWN, |frame| self.frames[frame.index()].0)
    }

    pub fn content(&self, value: Blamed) -> Content {
        match value.sort {
            Sort::Unknown => Content::Unknown,
            Sort::Never | Sort::Data { .. } => Content::Data,
            Sort::Pair(pair) => self[pair].content,
            Sort::Function(function) => Content::Function(function, value.maker),
        }
    }

    /// The value of one of two arms. If only one holds a function, the run follows that arm.
    pub fn join(&mut self, arms: [Blamed; 2]) -> Blamed {
        match (arms.map(|arm| arm.sort), arms.map(|arm| self.content(arm))) {
            ([_, Sort::Never], _) => arms[0],
            ([Sort::Never, _], _) => arms[1],
            ([Sort::Function(_), Sort::Function(_)], _) => self.function(Callable::Either(arms)).into(),
            (_, [Content::Function(..), _]) => arms[0],
            (_, [_, Content::Function(..)]) => arms[1],
            (_, [Content::Data, Content::Data]) => Sort::DATA.into(),
            _ => Blamed::UNKNOWN,
        }
    }

    /// What is still known of a value after any number of rounds of a loop.
    pub fn blur(&self, value: Blamed) -> Blamed {
        let sort = match (value.sort, self.content(value)) {
            (Sort::Function(_) | Sort::Never, _) => value.sort,
            (_, Content::Data) => Sort::DATA,
            _ => Sort::Unknown,
        };
        Blamed { sort, ..value }
    }
}

impl std::ops::Index<CallableId> for Arena {
    type Output = Callable;

    fn index(&self, id: CallableId) -> &Callable {
        &self.functions[id.index()]
    }
}

impl std::ops::Index<PairId> for Arena {
    type Output = Pair;

    fn index(&self, id: PairId) -> &Pair {
        &self.pairs[id.index()]
    }
}
