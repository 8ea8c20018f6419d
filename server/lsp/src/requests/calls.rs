//! The call hierarchy. An item remembers the document that it was asked for in, whose program gives the costs.

use serde::{Deserialize, Serialize};
use telomare_base::{ModuleId, TextSize};
use telomare_ide::navigation::{self, Callable, Calls};
use telomare_lower::Modules;
use tower_lsp::lsp_types::*;

use crate::convert::ClientFile;
use crate::revision::Revision;

/// What an item carries from one request to the next.
#[derive(Serialize, Deserialize)]
pub struct Bookmark {
    pub origin: Url,
    identity: String,
    offset: u32,
}

impl Bookmark {
    pub fn of(item: &CallHierarchyItem) -> Option<Self> {
        Self::deserialize(item.data.as_ref()?).ok()
    }

    /// A program that holds the item's module, with the module's place in it, and the item's definition.
    fn find<'a>(
        &self,
        origin: &'a Revision,
        workspace: &'a [Modules],
    ) -> Option<(&'a Modules, ModuleId, Callable)> {
        let (program, module) = [origin.modules()].into_iter().chain(workspace).find_map(|program| {
            Some((program, program.iter().find(|(_, module)| **module.identity() == *self.identity)?.0))
        })?;
        let alone = program.load_among(program[module].clone());
        Some((program, module, navigation::callable_at(&alone, TextSize::new(self.offset))?))
    }
}

pub fn prepare(revision: &Revision, at: Position) -> Option<Vec<CallHierarchyItem>> {
    let callable = navigation::callable_at(revision.modules(), revision.lines.offset(at))?;
    Some(vec![item(revision, &callable, None)?.0])
}

pub fn incoming(
    origin: &Revision,
    bookmark: &Bookmark,
    workspace: &[Modules],
) -> Option<Vec<CallHierarchyIncomingCall>> {
    let (program, _, callee) = bookmark.find(origin, workspace)?;
    let programs: Vec<Modules> = workspace.iter().chain([program]).cloned().collect();
    let alone = program.load_among(callee.module.clone());
    let convert = |Calls { other, places }| {
        let (from, file) = item(origin, &other, Some((&other, &callee)))?;
        Some(CallHierarchyIncomingCall {
            from,
            from_ranges: places.into_iter().map(|it| file.lines.range(it)).collect(),
        })
    };
    Some(
        navigation::callers(&alone, callee.name_range.start(), &programs)
            .into_iter()
            .filter_map(convert)
            .collect(),
    )
}

pub fn outgoing(
    origin: &Revision,
    bookmark: &Bookmark,
    workspace: &[Modules],
) -> Option<Vec<CallHierarchyOutgoingCall>> {
    let (program, module, caller) = bookmark.find(origin, workspace)?;
    let file = ClientFile::of(&caller.module, origin.abilities.encoding)?;
    let convert = |Calls { other, places }| {
        let (to, _) = item(origin, &other, Some((&caller, &other)))?;
        Some(CallHierarchyOutgoingCall {
            to,
            from_ranges: places.into_iter().map(|it| file.lines.range(it)).collect(),
        })
    };
    Some(
        navigation::callees(program, module, caller.name_range.start())
            .into_iter()
            .filter_map(convert)
            .collect(),
    )
}

/// `call` is the caller and the callee that lead to the item.
fn item(
    origin: &Revision,
    callable: &Callable,
    call: Option<(&Callable, &Callable)>,
) -> Option<(CallHierarchyItem, ClientFile)> {
    let file = ClientFile::of(&callable.module, origin.abilities.encoding)?;
    let costs = origin.finished().next().map(|view| {
        let share = call.and_then(|(caller, callee)| view.call_share(caller, callee));
        share.into_iter().chain(view.call_bounds(callable)).collect::<Vec<_>>().join("; ")
    });
    let bookmark = Bookmark {
        origin: origin.uri.clone(),
        identity: callable.module.identity().to_string(),
        offset: callable.name_range.start().into(),
    };
    let item = CallHierarchyItem {
        name: callable.name.clone(),
        kind: SymbolKind::FUNCTION,
        tags: None,
        detail: costs.filter(|costs| !costs.is_empty()),
        uri: file.uri.clone(),
        range: file.lines.range(callable.extent),
        selection_range: file.lines.range(callable.name_range),
        data: serde_json::to_value(bookmark).ok(),
    };
    Some((item, file))
}
