//! Tells the faults that probably only follow from another one.

use rustc_hash::FxHashSet;
use telomare_base::{ModuleId, Span, TextSize};
use telomare_lower::fault::{Fault, Stage};
use telomare_lower::{Checked, Modules, Symbol};

pub struct Echoes<'a> {
    modules: &'a Modules,
    /// Without a module, or a part of one, many good names look unknown.
    lacks_module: bool,
    /// The items that have a syntax error.
    broken: FxHashSet<ItemStart>,
    /// The names on cycles, and the items that define them.
    cyclic: FxHashSet<Symbol>,
    cyclic_items: FxHashSet<ItemStart>,
}

type ItemStart = (ModuleId, Option<TextSize>);

impl<'a> Echoes<'a> {
    pub fn new(checked: &Checked, modules: &'a Modules) -> Self {
        let (broken, cyclic, cyclic_items) = Default::default();
        let mut echoes = Self { modules, lacks_module: false, broken, cyclic, cyclic_items };
        for fault in checked.fatal.iter().chain(&checked.unused) {
            echoes.lacks_module |= matches!(
                fault.stage(),
                Stage::Load | Stage::ReadingLimit | Stage::Import | Stage::ImportLimit
            );
            match fault {
                Fault::Syntax(_, error) => _ = echoes.broken.insert(echoes.item(error.span)),
                Fault::Cycle(_, members) => {
                    for member in members {
                        echoes.cyclic.insert(member.name);
                        echoes.cyclic_items.extend(member.span.map(|span| echoes.item(span)));
                    }
                }
                _ => {}
            }
        }
        echoes
    }

    pub fn contains(&self, fault: &Fault) -> bool {
        match *fault {
            Fault::Unbound(_, name, span) => {
                let item = self.item(span);
                let is_cyclic = self.cyclic.contains(&name) && self.cyclic_items.contains(&item);
                self.lacks_module || is_cyclic || self.broken.contains(&item)
            }
            Fault::Type(..) => !self.broken.is_empty(),
            _ => false,
        }
    }

    fn item(&self, span: Span) -> ItemStart {
        let item = self.modules[span.module].item_before(span.range.start());
        (span.module, item.map(|item| item.start()))
    }
}
