//! Measures the parts of a state, so that each can be driven towards its limit alone.

use std::collections::BTreeMap;

use telomare_term::{Data, Item, Step};

use crate::Limit;

/// Later fields of the state count as one, since they are probably a list.
const LAST_FIELD: u8 = 7;
const DEEPEST_NESTING: u8 = 5;

/// Places in a state that are probably alike, such as the balances of all accounts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    /// Those with the same known limit.
    Limited { along: Step, most: u64 },
    /// Those in one field of the state, inside equally many lists or records.
    Guessed { field: u8, nesting: u8, kind: Kind },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Element,
    /// The number that ends a list or a record.
    End,
    Length,
}

/// The largest figure in a part, and then their sum: what is spread out may later be gathered.
pub(crate) type Fill = (u64, u64);

pub(crate) fn fills(state: &Data, limits: &[Limit]) -> BTreeMap<Part, Fill> {
    let mut fills = BTreeMap::<Part, Fill>::new();
    let mut add = |part: Part, figure: u64| {
        let (largest, sum) = fills.entry(part).or_default();
        (*largest, *sum) = (figure.max(*largest), *sum + figure);
    };
    for Limit { path, along, most } in limits {
        add(Part::Limited { along: *along, most: *most }, extent(follow(state.items(), path), *along));
    }
    // The elements so far of each list that is being read, outermost first.
    let mut lists = vec![0u64];
    for item in state.items() {
        let Item::Number(number) = *item else {
            *lists.last_mut().expect("a list is open") += 1;
            lists.push(0);
            continue;
        };
        let field = lists[0].min(LAST_FIELD.into()) as u8;
        let length = lists.pop().expect("a list is open");
        let part =
            |kind| Part::Guessed { field, nesting: lists.len().min(DEEPEST_NESTING.into()) as u8, kind };
        add(part(if length == 0 { Kind::Element } else { Kind::End }), number);
        if length > 0 {
            add(part(Kind::Length), length + u64::from(number > 0));
        }
    }
    fills
}

/// A part of a tree: the one that these items begin with, less `lefts` if that is a number.
#[derive(Clone, Copy)]
struct Place<'a> {
    items: &'a [Item],
    lefts: u64,
}

impl Place<'_> {
    /// None for a zero.
    fn step(self, step: Step) -> Option<Self> {
        match (self.items[0], step) {
            (Item::Number(number), _) if number <= self.lefts => None,
            (Item::Number(_), Step::Left) => Some(Self { lefts: self.lefts + 1, ..self }),
            (Item::Number(number), Step::Right) => Some(Self { lefts: number, ..self }),
            (Item::Pair, Step::Left) => Some(Self { items: &self.items[1..], lefts: 0 }),
            (Item::Pair, Step::Right) => {
                Some(Self { items: &self.items[1 + first_tree(&self.items[1..]).len()..], lefts: 0 })
            }
        }
    }
}

fn first_tree(items: &[Item]) -> &[Item] {
    let mut missing = 1;
    let last = items.iter().position(|item| {
        missing += if *item == Item::Pair { 1 } else { -1 };
        missing == 0
    });
    &items[..=last.expect("the items begin with a whole tree")]
}

/// The cells that the part at `path` has beyond those of a zero.
pub(crate) fn size_at(state: &Data, path: &[Step]) -> u64 {
    follow(state.items(), path).map_or(0, |Place { items, lefts }| {
        Data::from_prefix(first_tree(items).iter().copied()).size() - 2 * lefts - 1
    })
}

fn follow<'a>(items: &'a [Item], path: &[Step]) -> Option<Place<'a>> {
    path.iter().try_fold(Place { items, lefts: 0 }, |place, &step| place.step(step))
}

/// The pairs that are met by going one way.
fn extent(place: Option<Place>, along: Step) -> u64 {
    let (mut place, mut pairs) = (place, 0);
    while let Some(Place { items, lefts }) = place {
        if let Item::Number(number) = items[0] {
            return pairs + if along == Step::Left { number - lefts } else { u64::from(number > lefts) };
        }
        (place, pairs) = (Place { items, lefts }.step(along), pairs + 1);
    }
    pairs
}

/// The path to the part in which `late` is larger than `early`, an earlier state of the same session.
pub(crate) fn growing_part(early: &Data, late: &Data) -> Vec<Step> {
    let (mut early, mut late, mut path) = (early.clone(), late.clone(), Vec::new());
    while let (Some(earlier), Some(later)) = (early.as_pair(), late.as_pair()) {
        let [left, right] = [(earlier.0, later.0), (earlier.1, later.1)];
        let [on_left, on_right] =
            [&left, &right].map(|(early, late)| late.size().saturating_sub(early.size()));
        // A number is one thing, and so is a list that gains elements at its front or its end.
        let is_one_thing = late.as_number().is_some() || is_extended(&early, &late);
        if is_one_thing || on_left.min(on_right) * 4 > on_left.max(on_right) {
            break;
        }
        path.push(if on_left > on_right { Step::Left } else { Step::Right });
        (early, late) = if on_left > on_right { left } else { right };
    }
    path
}

/// Whether `late` is `early` with more elements like its own. A record whose last field is such a list
/// also gains elements, but its first field is unlike them.
fn is_extended(early: &Data, late: &Data) -> bool {
    let (early, late) = (early.elements(), late.elements());
    let shape = |element: &Data| (element.as_number().is_some(), element.as_string().is_some());
    let is_alike = shape(&late[0]) == shape(&late[late.len() - 1]);
    late.len() > early.len() && (late.ends_with(&early) || (late.starts_with(&early) && is_alike))
}
