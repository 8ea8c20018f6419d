//! Reads a value as a tree, without its sharing.

use rustc_hash::FxHashMap;
use telomare_term::{Data, Item};

use crate::store::Store;
use crate::store::heap::{Cell, CellKind, Heap, Ref};

/// The size of a value as a tree, with each part that is not data read as zero.
#[derive(Clone, Copy, Default)]
pub(crate) struct TreeSize {
    pub cells: u64,
    pub input_parts: u32,
}

/// A known value as data, with each part that is not data read as zero. None if it has too many items.
pub(crate) fn read(store: &mut Store, value: Ref, most_items: usize) -> Option<Data> {
    let mut unread = vec![value];
    let items = std::iter::from_fn(|| {
        let value = unread.pop()?;
        store.heap.open(value);
        let cell = store.heap[value];
        if cell.kind == CellKind::Pair {
            unread.extend([Ref(cell.b), Ref(cell.a)]);
            return Some(Item::Pair);
        }
        Some(Item::Number(if cell.kind == CellKind::Numeral { cell.a.into() } else { 0 }))
    });
    // Sharing is lost, so the data can be far larger than the value.
    let data = Data::from_prefix(items.take(most_items));
    store.work += data.items().len() as u64;
    unread.is_empty().then_some(data)
}

/// The largest over a choice's alternatives. Shared parts are measured once.
pub(crate) fn tree_size(store: &mut Store, value: Ref) -> TreeSize {
    let mut sizes = FxHashMap::<Ref, TreeSize>::default();
    let mut measured: Vec<TreeSize> = Vec::new();
    let mut tasks = vec![(value, None)];
    while let Some((value, first_part)) = tasks.pop() {
        store.work += 1;
        store.heap.open(value);
        let cell = store.heap[value];
        let is_shared = cell.count > 1;
        if let Some(first_part) = first_part {
            let size = combine(cell, measured.drain(first_part..));
            measured.push(size);
            if is_shared {
                sizes.insert(value, size);
            }
        } else if let Some(&size) = is_shared.then(|| sizes.get(&value)).flatten() {
            measured.push(size);
        } else {
            tasks.push((value, Some(measured.len())));
            tasks.extend(subtrees(&store.heap, value).map(|part| (part, None)));
        }
    }
    measured[0]
}

fn subtrees(heap: &Heap, value: Ref) -> impl Iterator<Item = Ref> {
    let cell = heap[value];
    let parts = (cell.kind == CellKind::Pair).then_some([Ref(cell.a), Ref(cell.b)]);
    let alternatives = (cell.kind == CellKind::Choice).then(|| heap.lists[cell.a].iter().map(|it| it.value));
    parts.into_iter().flatten().chain(alternatives.into_iter().flatten())
}

fn combine(cell: Cell, parts: impl Iterator<Item = TreeSize>) -> TreeSize {
    match cell.kind {
        CellKind::Numeral => TreeSize { cells: 2 * u64::from(cell.a) + 1, input_parts: 0 },
        CellKind::Input => TreeSize { cells: 0, input_parts: 1 },
        CellKind::Choice => parts.fold(TreeSize::default(), |most, part| TreeSize {
            cells: most.cells.max(part.cells),
            input_parts: most.input_parts.max(part.input_parts),
        }),
        _ => parts.fold(TreeSize { cells: 1, input_parts: 0 }, |sum, part| TreeSize {
            cells: sum.cells.saturating_add(part.cells),
            input_parts: sum.input_parts.saturating_add(part.input_parts),
        }),
    }
}
