//! Folds the compiler's term back into a core term, in one pass and without recursion.
//!
//! The machine runs a gate only as an `if`, and an abort only as a check or an overflow. The compiler
//! writes no others, so any other is damage.

use telomare_term::core::{Core, Node, NodeId, SiteId};

use crate::fields::Reader;
use crate::forms::{AFTER_TOWER, APP, CHECK, D, E, IF, L, OVERFLOW, P, R, S, Z};
use crate::{Error, MOST_NODES};

/// A node that still lacks operands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Left,
    Right,
    Call,
    Code,
    Pair,
    App,
    Check,
    If,
}

/// Gives the term, and by site the calls in its tower.
pub fn read(input: &mut Reader, site_count: usize) -> Result<(Core, Vec<u32>), Error> {
    let mut folder = Folder {
        input: *input,
        core: Core { site_count, ..Core::default() },
        towers: vec![0; site_count],
        open: Vec::new(),
        operands: Vec::new(),
    };
    while !folder.open.is_empty() || folder.operands.is_empty() {
        folder.step()?;
    }
    *input = folder.input;
    match folder.towers.iter().position(|&calls| calls == 0) {
        Some(site) => Err(input.damaged(format!("site {site} is not in the term"))),
        None => Ok((folder.core, folder.towers)),
    }
}

struct Folder<'a> {
    input: Reader<'a>,
    core: Core,
    towers: Vec<u32>,
    /// Each with the number of operands that were waiting when it was opened.
    open: Vec<(Form, u32)>,
    operands: Vec<NodeId>,
}

impl Folder<'_> {
    /// Reads one form, or one run of equal tags.
    fn step(&mut self) -> Result<(), Error> {
        let input = &mut self.input;
        for (runs, form) in [(&[APP][..], Form::App), (&CHECK, Form::Check), (&[IF], Form::If)] {
            if eat(input, runs)? {
                return self.open(form, 1);
            }
        }
        if let Some(site) = overflow(input)? {
            return self.overflow(site);
        }
        match input.byte()? {
            Z => self.leaf(Node::Number(0)),
            E => self.leaf(Node::Env),
            D => input.int().and_then(|_| self.open(Form::Code, 1)),
            R => self.open(Form::Right, 1),
            L => match run(input.rest(), R) {
                rights if input.rest().get(rights) == Some(&E) => {
                    input.take(rights + 1)?;
                    self.leaf(Node::Var(rights as u32))
                }
                _ => self.open(Form::Left, 1),
            },
            P => {
                let pairs = 1 + input.take(run(input.rest(), P))?.len();
                let zeros = input.rest().iter().take(pairs + 1).take_while(|&&tag| tag == Z).count();
                input.take(zeros)?;
                let Some(number) = zeros.checked_sub(1) else { return self.open(Form::Pair, pairs) };
                self.open(Form::Pair, pairs - number)?;
                self.leaf(Node::Number(number as u32))
            }
            S => match 1 + run(input.rest(), S) {
                calls if input.rest().get(calls - 1) == Some(&E) => {
                    input.take(calls)?;
                    self.tower(calls as u32)
                }
                // The last two may start a form.
                calls => {
                    let plain = calls.saturating_sub(2).max(1);
                    input.take(plain - 1)?;
                    self.open(Form::Call, plain)
                }
            },
            tag => Err(input.damaged(format!("the compiler writes no node {tag} here"))),
        }
    }

    /// A Church numeral, or the cap of the site whose overflow comes next.
    fn tower(&mut self, calls: u32) -> Result<(), Error> {
        let mut ahead = self.input;
        // The term may end within this look ahead.
        let site = if eat(&mut ahead, &[AFTER_TOWER]) == Ok(true) { overflow(&mut ahead)? } else { None };
        let Some(site) = site else { return self.leaf(Node::Iterate(calls)) };
        match self.towers.get_mut(site as usize) {
            Some(tower @ 0) => *tower = calls,
            _ => return Err(ahead.damaged(format!("site {site} is not listed, or is there twice"))),
        }
        self.leaf(Node::Unsized(SiteId(site)))
    }

    fn overflow(&mut self, site: u32) -> Result<(), Error> {
        if self.towers.get(site as usize).is_none_or(|&calls| calls == 0) {
            return Err(self.input.damaged(format!("site {site} has no cap")));
        }
        let [abort, zero, number] =
            [Node::Abort, Node::Number(0), Node::Number(site)].map(|it| self.core.push(it));
        let payload = self.core.push(Node::Pair(zero, number));
        let call = self.core.push(Node::Pair(abort, payload));
        self.leaf(Node::Call(call))
    }

    fn open(&mut self, form: Form, count: usize) -> Result<(), Error> {
        if self.core.nodes.len() + self.open.len() + count > MOST_NODES {
            return Err(Error::TooLarge);
        }
        self.open.extend(std::iter::repeat_n((form, self.operands.len() as u32), count));
        Ok(())
    }

    /// Adds a whole node, and then each open one that it completes.
    fn leaf(&mut self, mut node: Node) -> Result<(), Error> {
        loop {
            self.operands.push(self.core.push(node));
            let Some(&(form, waiting)) = self.open.last() else { return Ok(()) };
            node = match (form, &self.operands[waiting as usize..]) {
                (Form::Left, &[inner]) => Node::Left(inner),
                (Form::Right, &[inner]) => Node::Right(inner),
                (Form::Call, &[inner]) => Node::Call(inner),
                (Form::Code, &[body]) => Node::Code(body),
                (Form::Pair, &[left, right]) => Node::Pair(left, right),
                (Form::App, &[argument, function]) => Node::App { function, argument },
                (Form::Check, &[validator, value]) => Node::Check { validator, value },
                (Form::If, &[condition, otherwise, then]) => Node::If { condition, then, otherwise },
                (Form::If, [_]) if self.input.byte()? != P => {
                    return Err(self.input.damaged("an `if` has no branches"));
                }
                _ => return Ok(()),
            };
            self.open.pop();
            self.operands.truncate(waiting as usize);
        }
    }
}

/// Passes over these runs of tags if they come next, whatever their function indexes.
fn eat(input: &mut Reader, runs: &[&[u8]]) -> Result<bool, Error> {
    let mut ahead = *input;
    for &tag in runs.iter().copied().flatten() {
        if ahead.byte()? != tag {
            return Ok(false);
        }
        if tag == D {
            ahead.int()?;
        }
    }
    *input = ahead;
    Ok(true)
}

/// Passes over a site's overflow if that comes next, and gives the site.
fn overflow(input: &mut Reader) -> Result<Option<u32>, Error> {
    if !eat(input, &[OVERFLOW])? {
        return Ok(None);
    }
    let site = input.take(run(input.rest(), P))?.len();
    if input.take(site + 1)?.iter().any(|&tag| tag != Z) {
        return Err(input.damaged("an overflow names no site"));
    }
    Ok(Some(site as u32))
}

fn run(bytes: &[u8], tag: u8) -> usize {
    bytes.iter().take_while(|&&byte| byte == tag).count()
}
