//! Reference-counted cells. Values are immutable and acyclic, so the counts give the exact live heap.

use telomare_base::id;

use crate::machine::calls::Progress;
use crate::store::guard::Guard;

id! {
    /// A cell of the heap.
    pub(crate) Ref
}

/// Fills a field that points nowhere.
pub(crate) const NONE: Ref = Ref(0);
/// A zero of the input. It weighs nothing, since the input's cells are counted apart.
pub(crate) const INPUT_ZERO: Ref = Ref(1);
/// What an operation that cannot be carried out gives. It travels like an aborted value.
pub(crate) const STUCK: Ref = Ref(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum CellKind {
    /// `a` and `b` are its parts.
    Pair,
    /// The number `a`, above zero, with the weight of all its cells. It turns into a pair when it
    /// is projected, so that text costs one cell a character here and not two for each code point.
    Numeral,
    /// `b` levels of a site's tower on top of the level `a`, with the weight of all their cells. It
    /// turns into a pair when it is looked into.
    Tower,
    /// `a` and `b` are zeros that it stands for and keeps alive, or nothing.
    Zero,
    /// `a` is where its body starts, and `b` the level of a site that it is.
    Code,
    /// The code `a`, whose next application is a stage of the call `b`.
    Tracked,
    Aborted,
    /// The part `a` of the unknown input.
    Input,
    /// One of the alternatives in list `a`. `b` is the guard that names its being a pair, if any.
    Choice,
    /// Weight that cells share because no input builds more than one of them. Or a link, which
    /// keeps the two hosts `a` and `b` alive.
    Slot,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub kind: CellKind,
    pub count: u32,
    pub weight: u32,
    pub a: u32,
    pub b: u32,
    /// The cell that carries this one's weight, which it keeps alive.
    pub host: Ref,
    /// The heap's epoch when it was allocated.
    pub birth: u32,
    /// Scratch space for whoever walks the heap.
    pub mark: u32,
}

/// A value, and a guard that holds for at least the inputs on which it is the one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alternative {
    pub guard: Guard,
    pub value: Ref,
}

#[derive(Clone)]
pub(crate) struct Heap {
    cells: Vec<Cell>,
    /// The first free cell; each names the next in `a`.
    free: Ref,
    dying: Vec<Ref>,
    pub lists: Slab<Vec<Alternative>>,
    pub calls: Slab<Progress>,
    /// How many alternatives the lists have room for.
    list_room: usize,
    /// The summed weight of the counted cells, plus those that the machine has reserved.
    pub live: u64,
    pub peak: u64,
    /// Stamped on new cells. A walk counts forks in it; a profile keeps the running call there.
    pub epoch: u32,
    /// A census is taken the first time that this many cells are live.
    pub census_at: u64,
    /// The weight of each epoch at that moment.
    pub census: Vec<u64>,
}

impl Heap {
    pub fn new() -> Self {
        let mut heap = Self {
            cells: Vec::new(),
            free: NONE,
            dying: Vec::new(),
            lists: Slab::default(),
            calls: Slab::default(),
            list_room: 0,
            live: 0,
            peak: 0,
            epoch: 0,
            census_at: u64::MAX,
            census: Vec::new(),
        };
        for kind in [CellKind::Slot, CellKind::Zero, CellKind::Aborted] {
            heap.insert(kind, 0, 0, 0);
        }
        heap
    }

    /// A cell that the program allocates. It takes over the caller's counts on its parts.
    #[inline(always)]
    pub fn allocate(&mut self, kind: CellKind, a: u32, b: u32) -> Ref {
        let cell = self.insert(kind, 1, a, b);
        self.sample(0);
        cell
    }

    #[inline(always)]
    pub fn pair(&mut self, left: Ref, right: Ref) -> Ref {
        self.allocate(CellKind::Pair, left.0, right.0)
    }

    #[inline(always)]
    pub fn number(&mut self, number: u32) -> Ref {
        let value = self.insert_number(number, 2 * number + 1);
        self.sample(0);
        value
    }

    #[inline(always)]
    fn insert_number(&mut self, number: u32, weight: u32) -> Ref {
        self.insert(if number == 0 { CellKind::Zero } else { CellKind::Numeral }, weight, number, 0)
    }

    /// Makes a numeral the pair that it stands for. Its parts are as old as it is, and divide its
    /// weight; whatever a host carries for it, that host carries for each of them.
    pub fn unfold(&mut self, numeral: Ref) {
        let Cell { a: number, weight, host, birth, .. } = self[numeral];
        let (own, zero_weight) = (weight.min(1), weight.saturating_sub(1).min(1));
        let parts =
            [self.insert_number(number - 1, weight - own - zero_weight), self.insert_number(0, zero_weight)];
        for part in parts {
            self[part].birth = birth;
            if host != NONE {
                self[part].host = self.retain(host);
            }
        }
        self.live -= u64::from(weight - own);
        let cell = &mut self[numeral];
        (cell.kind, cell.weight, cell.a, cell.b) = (CellKind::Pair, own, parts[0].0, parts[1].0);
    }

    /// Moves some of a cell's weight to a slot, which it then keeps alive.
    pub fn lodge(&mut self, tenant: Ref, weight: u32, slot: Ref) {
        self.retain(slot);
        let host = self[tenant].host;
        let host = if host == NONE { slot } else { self.insert(CellKind::Slot, 0, host.0, slot.0) };
        self[tenant].host = host;
        self[tenant].weight -= weight;
        self.live -= u64::from(weight);
    }

    /// A cell with a count of one. The peak is not sampled.
    #[inline(always)]
    pub fn insert(&mut self, kind: CellKind, weight: u32, a: u32, b: u32) -> Ref {
        let cell = Cell { kind, count: 1, weight, a, b, host: NONE, birth: self.epoch, mark: 0 };
        self.live += u64::from(weight);
        let place = self.free;
        if place == NONE {
            self.cells.push(cell);
            return Ref::new(self.cells.len() - 1);
        }
        self.free = Ref(std::mem::replace(&mut self[place], cell).a);
        place
    }

    /// A choice that takes over the counts on its alternatives.
    pub fn choice(&mut self, alternatives: &[Alternative]) -> Ref {
        let index = self.lists.claim();
        let list = &mut self.lists[index];
        let room = list.capacity();
        list.clear();
        list.extend_from_slice(alternatives);
        self.list_room += list.capacity() - room;
        self.insert(CellKind::Choice, 0, index, Guard::NEVER.0)
    }

    /// Samples the peak with `passing` more cells, which the compiler allocates and drops at once.
    #[inline(always)]
    pub fn sample(&mut self, passing: u64) {
        let live = self.live + passing;
        self.peak = self.peak.max(live);
        if live == self.census_at {
            self.take_census();
        }
    }

    #[inline(always)]
    pub fn retain(&mut self, value: Ref) -> Ref {
        self[value].count += 1;
        value
    }

    #[inline(always)]
    pub fn release(&mut self, value: Ref) {
        let cell = &mut self[value];
        cell.count -= 1;
        if cell.count == 0 {
            self.reclaim(value);
        }
    }

    /// What it takes in memory, in units of one cell.
    pub fn footprint(&self) -> usize {
        self.cells.len() + self.list_room / 4
    }

    fn reclaim(&mut self, mut dead: Ref) {
        loop {
            let free = std::mem::replace(&mut self.free, dead);
            let cell = &mut self[dead];
            let Cell { kind, weight, a, b, host, .. } = *cell;
            cell.a = free.0;
            self.live -= u64::from(weight);
            match kind {
                CellKind::Pair => {
                    self.drop_part(Ref(a));
                    self.drop_part(Ref(b));
                }
                CellKind::Tower => self.drop_part(Ref(a)),
                CellKind::Numeral | CellKind::Code | CellKind::Aborted | CellKind::Input => {}
                CellKind::Zero | CellKind::Slot if Ref(a) == NONE => {}
                CellKind::Zero | CellKind::Slot | CellKind::Tracked | CellKind::Choice => {
                    self.drop_contents(kind, a, b)
                }
            }
            if host != NONE {
                self.drop_part(host);
            }
            let Some(next) = self.dying.pop() else { return };
            dead = next;
        }
    }

    fn drop_contents(&mut self, kind: CellKind, a: u32, b: u32) {
        match kind {
            CellKind::Tracked => {
                self.drop_part(Ref(a));
                self.calls.free(b);
            }
            CellKind::Choice => {
                for index in 0..self.lists[a].len() {
                    self.drop_part(self.lists[a][index].value);
                }
                self.lists.free(a);
            }
            _ => {
                self.drop_part(Ref(a));
                self.drop_part(Ref(b));
            }
        }
    }

    #[inline(always)]
    fn drop_part(&mut self, part: Ref) {
        let cell = &mut self[part];
        cell.count -= 1;
        if cell.count == 0 {
            self.dying.push(part);
        }
    }

    /// Adds to `into` every cell that `value` keeps alive directly.
    pub fn push_held(&self, value: Ref, into: &mut Vec<Ref>) {
        let Cell { kind, a, b, host, .. } = self[value];
        match kind {
            CellKind::Pair | CellKind::Zero | CellKind::Slot if Ref(a) != NONE => {
                into.extend([Ref(b), Ref(a)])
            }
            CellKind::Tracked | CellKind::Tower => into.push(Ref(a)),
            CellKind::Choice => into.extend(self.lists[a].iter().map(|alternative| alternative.value)),
            _ => {}
        }
        if host != NONE {
            into.push(host);
        }
    }

    #[cold]
    fn take_census(&mut self) {
        let counted = || self.cells.iter().filter(|cell| cell.count > 0);
        let epochs = counted().map(|cell| cell.birth).fold(self.epoch, u32::max) as usize + 1;
        let mut census = vec![0; epochs];
        for cell in counted() {
            census[cell.birth as usize] += u64::from(cell.weight);
        }
        // Reserved and passing cells belong to the code that is running.
        census[self.epoch as usize] += self.census_at - census.iter().sum::<u64>();
        self.census = census;
        self.census_at = u64::MAX;
    }
}

impl std::ops::Index<Ref> for Heap {
    type Output = Cell;

    #[inline(always)]
    fn index(&self, value: Ref) -> &Cell {
        &self.cells[value.index()]
    }
}

impl std::ops::IndexMut<Ref> for Heap {
    #[inline(always)]
    fn index_mut(&mut self, value: Ref) -> &mut Cell {
        &mut self.cells[value.index()]
    }
}

/// A table whose freed entries are handed out again as they were left, so that they keep their buffers.
#[derive(Clone, Default)]
pub(crate) struct Slab<T> {
    entries: Vec<T>,
    unused: Vec<u32>,
}

impl<T: Default> Slab<T> {
    pub fn claim(&mut self) -> u32 {
        self.unused.pop().unwrap_or_else(|| {
            self.entries.push(T::default());
            self.entries.len() as u32 - 1
        })
    }

    fn free(&mut self, index: u32) {
        self.unused.push(index);
    }
}

impl<T> std::ops::Index<u32> for Slab<T> {
    type Output = T;

    fn index(&self, index: u32) -> &T {
        &self.entries[index as usize]
    }
}

impl<T> std::ops::IndexMut<u32> for Slab<T> {
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.entries[index as usize]
    }
}
