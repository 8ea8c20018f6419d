//! The values of the trial run.

use telomare_base::id;
use telomare_term::indexed::TermId;

id! { pub FunctionId }
id! { pub PairId }
id! { pub FrameId }

#[derive(Clone, Copy)]
pub struct Value {
    pub shape: Shape,
    /// The expression of the entry file to blame if the value is misused.
    pub maker: Option<TermId>,
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// It may be anything, so no use of it is wrong.
    Unknown,
    /// The result of an abort or of a recursive call. The other arm says what the value is.
    Never,
    /// A tree with no function in it.
    Data {
        is_zero: Option<bool>,
    },
    Pair(PairId),
    Function(FunctionId),
}

#[derive(Clone, Copy)]
pub enum Function {
    /// A lambda's body, and the frame around it.
    Closure(TermId, Option<FrameId>),
    Either([Value; 2]),
    /// A numeral, and the function that it repeats once it has that.
    Church(u32, Option<Value>),
    /// A triple before it is given its site.
    Triple([Value; 3]),
    Recursion([Value; 3]),
}

pub struct Pair {
    pub halves: [Value; 2],
    content: Content,
}

/// The least harmless thing that a value holds.
#[derive(Clone, Copy)]
pub enum Content {
    Data,
    Unknown,
    /// With its maker.
    Function(FunctionId, Option<TermId>),
}

#[derive(Default)]
pub struct Heap {
    functions: Vec<Function>,
    pairs: Vec<Pair>,
    frames: Vec<(Value, Option<FrameId>)>,
}

impl Shape {
    pub const DATA: Self = Self::Data { is_zero: None };
}

impl Value {
    pub const UNKNOWN: Self = Self { shape: Shape::Unknown, maker: None };
    pub const NEVER: Self = Self { shape: Shape::Never, maker: None };

    pub fn or_made_by(self, maker: Option<TermId>) -> Self {
        Self { maker: self.maker.or(maker), ..self }
    }

    pub fn is_function(self) -> bool {
        matches!(self.shape, Shape::Function(_))
    }

    pub fn is_data(self) -> bool {
        matches!(self.shape, Shape::Data { .. } | Shape::Pair(_))
    }
}

impl From<Shape> for Value {
    fn from(shape: Shape) -> Self {
        Self { shape, maker: None }
    }
}

impl Heap {
    pub fn function(&mut self, function: Function) -> Shape {
        self.functions.push(function);
        Shape::Function(FunctionId::new(self.functions.len() - 1))
    }

    pub fn next_function(&self) -> FunctionId {
        FunctionId::new(self.functions.len())
    }

    pub fn pair(&mut self, left: Value, right: Value) -> Shape {
        let content = match (self.content(left), self.content(right)) {
            (content @ Content::Function(..), _) | (content, Content::Data) | (_, content) => content,
        };
        self.pairs.push(Pair { halves: [left, right], content });
        Shape::Pair(PairId::new(self.pairs.len() - 1))
    }

    pub fn frame(&mut self, value: Value, outer: Option<FrameId>) -> Option<FrameId> {
        self.frames.push((value, outer));
        Some(FrameId::new(self.frames.len() - 1))
    }

    pub fn look_up(&self, frame: Option<FrameId>, index: u32) -> Value {
        let mut frames = std::iter::successors(frame, |frame| self.frames[frame.index()].1);
        frames.nth(index as usize).map_or(Value::UNKNOWN, |frame| self.frames[frame.index()].0)
    }

    pub fn content(&self, value: Value) -> Content {
        match value.shape {
            Shape::Unknown => Content::Unknown,
            Shape::Never | Shape::Data { .. } => Content::Data,
            Shape::Pair(pair) => self[pair].content,
            Shape::Function(function) => Content::Function(function, value.maker),
        }
    }

    /// The value of one of two arms. If only one holds a function, the run follows that arm.
    pub fn join(&mut self, arms: [Value; 2]) -> Value {
        match (arms.map(|arm| arm.shape), arms.map(|arm| self.content(arm))) {
            ([_, Shape::Never], _) => arms[0],
            ([Shape::Never, _], _) => arms[1],
            ([Shape::Function(_), Shape::Function(_)], _) => self.function(Function::Either(arms)).into(),
            (_, [Content::Function(..), _]) => arms[0],
            (_, [_, Content::Function(..)]) => arms[1],
            (_, [Content::Data, Content::Data]) => Shape::DATA.into(),
            _ => Value::UNKNOWN,
        }
    }

    /// What is still known of a value after any number of rounds of a loop.
    pub fn blur(&self, value: Value) -> Value {
        let shape = match (value.shape, self.content(value)) {
            (Shape::Function(_) | Shape::Never, _) => value.shape,
            (_, Content::Data) => Shape::DATA,
            _ => Shape::Unknown,
        };
        Value { shape, ..value }
    }
}

impl std::ops::Index<FunctionId> for Heap {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }
}

impl std::ops::Index<PairId> for Heap {
    type Output = Pair;

    fn index(&self, id: PairId) -> &Pair {
        &self.pairs[id.index()]
    }
}
