//! Spells a core term out as the compiler's, with its caps and its function indexes.

use telomare_term::core::{Core, Node, NodeId};

use crate::fields::Writer;
use crate::forms::{self, A, APP, CHECK, CHECK_INDEXES, D, E, IF, L, P, R, S, Z};
use crate::{Error, MOST_BYTES, MOST_NODES};

/// What is left to write.
enum Task {
    /// A node, and the index of the first function in it.
    Node(NodeId, i64),
    Pair,
}

/// What a node comes to, with all below it.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: u64,
    functions: i64,
}

/// The compiler numbers a function after its body, and an `if` in the order of the source.
pub fn write(out: &mut Writer, core: &Core, caps: &[Option<u32>]) -> Result<(), Error> {
    let extents = extents(core, caps)?;
    let functions = |node: NodeId| extents[node.index()].functions;
    let mut tasks = vec![Task::Node(core.root(), 0)];
    while let Some(task) = tasks.pop() {
        let Task::Node(id, index) = task else {
            out.byte(P);
            continue;
        };
        let mut then_write = |first: NodeId, second: Option<NodeId>, index: i64| {
            tasks.extend(second.map(|second| Task::Node(second, index + functions(first))));
            tasks.push(Task::Node(first, index));
        };
        match core[id] {
            Node::Number(number) => repeat(out, &[(P, number), (Z, number + 1)]),
            Node::Env => out.byte(E),
            Node::Abort => out.byte(A),
            Node::Var(rights) => repeat(out, &[(L, 1), (R, rights), (E, 1)]),
            Node::Iterate(calls) => repeat(out, &[(S, calls), (E, 1)]),
            Node::Unsized(site) => repeat(out, &[(S, tower(caps[site.index()])), (E, 1)]),
            Node::Define(_, value) => then_write(value, None, index),
            Node::Left(inner) => {
                out.byte(L);
                then_write(inner, None, index);
            }
            Node::Right(inner) => {
                out.byte(R);
                then_write(inner, None, index);
            }
            Node::Call(inner) => {
                out.byte(S);
                then_write(inner, None, index);
            }
            Node::Code(body) => {
                tags(out, &[D], index + functions(body));
                then_write(body, None, index);
            }
            Node::Pair(left, right) => {
                out.byte(P);
                then_write(left, Some(right), index);
            }
            Node::App { function, argument } => {
                tags(out, APP, index);
                then_write(argument, Some(function), index + 1);
            }
            Node::Check { validator, value } => {
                CHECK.into_iter().zip(CHECK_INDEXES).for_each(|(run, index)| tags(out, run, index));
                then_write(validator, Some(value), index);
            }
            Node::If { condition, then, otherwise } => {
                out.0.extend(IF);
                let then_index = index + functions(condition);
                tasks.extend([
                    Task::Node(then, then_index),
                    Task::Node(otherwise, then_index + functions(then)),
                    Task::Pair,
                    Task::Node(condition, index),
                ]);
            }
        }
    }
    Ok(())
}

fn tower(cap: Option<u32>) -> u32 {
    cap.unwrap_or(0).saturating_add(1)
}

fn repeat(out: &mut Writer, runs: &[(u8, u32)]) {
    for &(tag, count) in runs {
        out.0.extend(std::iter::repeat_n(tag, count as usize));
    }
}

fn tags(out: &mut Writer, tags: &[u8], index: i64) {
    for &tag in tags {
        out.byte(tag);
        if tag == D {
            out.int(index);
        }
    }
}

/// By node. A few large numbers would fill any disk, so the size is known before anything is written.
fn extents(core: &Core, caps: &[Option<u32>]) -> Result<Vec<Extent>, Error> {
    let mut extents: Vec<Extent> = Vec::with_capacity(core.nodes.len());
    for &node in &core.nodes {
        let (bytes, functions, children): (u64, i64, &[NodeId]) = match node {
            Node::Number(number) => (2 * u64::from(number) + 1, 0, &[]),
            Node::Env | Node::Abort => (1, 0, &[]),
            Node::Var(rights) => (u64::from(rights) + 2, 0, &[]),
            Node::Iterate(calls) => (u64::from(calls) + 1, 0, &[]),
            Node::Unsized(site) => (u64::from(tower(caps[site.index()])) + 1, 0, &[]),
            Node::Define(_, value) => (0, 0, &[value]),
            Node::Left(inner) | Node::Right(inner) | Node::Call(inner) => (1, 0, &[inner]),
            Node::Code(body) => (forms::length(&[D]), 1, &[body]),
            Node::Pair(left, right) => (1, 0, &[left, right]),
            Node::App { function, argument } => (forms::length(APP), 1, &[function, argument]),
            Node::Check { validator, value } => {
                (CHECK.map(forms::length).iter().sum(), 0, &[validator, value])
            }
            Node::If { condition, then, otherwise } => {
                (forms::length(IF) + 1, 0, &[condition, then, otherwise])
            }
        };
        let below = children.iter().map(|child| extents[child.index()]);
        let extent = below.fold(Extent { bytes, functions }, |sum, child| Extent {
            bytes: sum.bytes + child.bytes,
            functions: sum.functions + child.functions,
        });
        if extent.bytes > MOST_BYTES as u64 || extents.len() == MOST_NODES {
            return Err(Error::TooLarge);
        }
        extents.push(extent);
    }
    Ok(extents)
}
