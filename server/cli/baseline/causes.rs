//! Says why a function's bounds have moved: its own code, a cap that it shares, or the code around it.

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::{Span, cut, exact_figure};
use telomare_report::{Report, wording};

use super::code::{Uses, reachable, top_level};
use super::compare::by_name;
use super::snapshot::{Function, Snapshot};

/// How many caps, and how many functions, one reason names.
const MOST_NAMED: usize = 2;
const LONGEST_CALL: usize = 48;

/// Functions are named by their place in the report.
pub struct Causes<'a> {
    report: &'a Report,
    uses: Uses,
    /// The functions whose code is new or differs.
    edited: FxHashSet<usize>,
    /// By the function that holds the site.
    caps: FxHashMap<usize, Vec<MovedCap>>,
}

struct MovedCap {
    site: usize,
    owner: usize,
    old: u32,
    new: u32,
}

impl<'a> Causes<'a> {
    pub fn new(old: &Snapshot, new: &Snapshot, report: &'a Report) -> Self {
        let (old_functions, new_functions) = (by_name(old), by_name(new));
        let (old_sites, new_sites) = (sites_by_owner(old), sites_by_owner(new));
        let mut causes =
            Self { report, uses: Uses::of(report), edited: FxHashSet::default(), caps: FxHashMap::default() };
        for (owner, name) in top_level(report) {
            let now = new_functions.get(&name).and_then(|function| function.fingerprint.as_ref());
            if old_functions
                .get(&name)
                .is_none_or(|it| it.fingerprint.is_some() && it.fingerprint.as_ref() != now)
            {
                causes.edited.insert(owner);
            }
            // Sites have no names, so they are matched by their order in their function.
            let both =
                old_sites.get(&name).zip(new_sites.get(&name)).filter(|(old, new)| old.len() == new.len());
            for (&before, &site) in both.into_iter().flat_map(|(old, new)| old.iter().zip(new)) {
                let [old, new] = [&old.sites[before], &new.sites[site]].map(|site| site.cap.unwrap_or(0));
                if old != new {
                    causes.caps.entry(owner).or_default().push(MovedCap { site, owner, old, new });
                }
            }
        }
        causes
    }

    /// Clauses, the most direct first. A formula depends neither on callers nor on what they do to caps.
    pub fn of(&self, function: usize, grows: bool, is_formula: bool) -> Vec<String> {
        let used = reachable(&self.uses.callees, function);
        let mut reasons = Vec::new();
        if self.edited.contains(&function) {
            reasons.push("its own code changed".to_owned());
        }
        let caps = used.iter().filter_map(|owner| self.caps.get(owner)).flatten();
        let mut caps: Vec<&MovedCap> =
            caps.filter(|cap| !is_formula && (cap.new > cap.old) == grows).collect();
        caps.sort_by_key(|cap| std::cmp::Reverse(cap.old.abs_diff(cap.new)));
        reasons.extend(caps.iter().take(MOST_NAMED).map(|cap| self.moved_cap(cap)));
        reasons.extend(
            self.edited_among(&used[1..]).map(|names| format!("it uses {names}, whose code changed")),
        );
        if reasons.is_empty() && !is_formula {
            let callers = self.edited_among(&reachable(&self.uses.callers, function));
            reasons.extend(callers.map(|names| format!("it is called from {names}, whose code changed")));
        }
        if reasons.is_empty() {
            let others: Vec<usize> = top_level(self.report).map(|(index, _)| index).collect();
            reasons.extend(self.edited_among(&others).map(|names| match is_formula {
                true => format!("the definitions around it changed, such as {names}"),
                false => format!("its arguments or surroundings differ, after a change to {names}"),
            }));
        }
        reasons
    }

    fn moved_cap(&self, cap: &MovedCap) -> String {
        let site = &self.report.sites[cap.site];
        let (old, new) = (exact_figure(cap.old.into()), exact_figure(cap.new.into()));
        let moved = format!(
            "the cap of `{}` in `{}` {} from {old} to {new}",
            wording::site_name(self.report, site),
            self.name(cap.owner),
            if cap.new > cap.old { "rose" } else { "fell" }
        );
        // The call that needs the cap is the innermost in edited code, or else in the user's.
        let calls = || site.cap_set_by.iter().rev().filter_map(|&call| Some((call, self.holder(call)?)));
        let is_users = |(call, _): &(Span, usize)| self.report.modules[call.module].name() != "Prelude";
        let edited = calls().find(|(_, holder)| self.edited.contains(holder));
        let editors = || self.edited_among(&reachable(&self.uses.callers, cap.owner));
        match (edited.or_else(|| calls().find(is_users)).filter(|_| cap.new > cap.old), editors()) {
            (Some((call, holder)), _) => {
                let module = &self.report.modules[call.module];
                let text =
                    cut(self.report.modules.text(call).lines().next().unwrap_or_default(), LONGEST_CALL);
                let place = format!("{}:{}", module.name(), module.position(call.range.start()).line);
                format!(
                    "{moved}, for the call `{}` in `{}` ({place})",
                    text.replace('`', "'"),
                    self.name(holder)
                )
            }
            (None, Some(names)) => format!("{moved}, after a change to {names}"),
            (None, None) => moved,
        }
    }

    fn holder(&self, span: Span) -> Option<usize> {
        top_level(self.report).map(|(index, _)| index).find(|&index| {
            let definition = &self.report.functions[index].definition;
            Span::new(definition.span.module, definition.extent).contains(span)
        })
    }

    fn edited_among(&self, functions: &[usize]) -> Option<String> {
        let edited = functions.iter().filter(|function| self.edited.contains(function));
        let mut names: Vec<String> = edited.map(|&function| format!("`{}`", self.name(function))).collect();
        if names.len() > MOST_NAMED + 1 {
            let others = names.split_off(MOST_NAMED).len();
            names.push(format!("{others} more"));
        }
        let last = names.pop()?;
        Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
    }

    fn name(&self, function: usize) -> &str {
        &self.report.functions[function].definition.name
    }
}

/// The sites in each top-level function, in source order. A site is in the last one that starts before it.
fn sites_by_owner(snapshot: &Snapshot) -> FxHashMap<(&str, &str), Vec<usize>> {
    fn place(function: &Function) -> (&str, u32, u32) {
        (&function.module, function.line, function.column)
    }
    let named = by_name(snapshot);
    let is_local = |function: &Function| {
        function
            .name
            .rsplit_once('.')
            .is_some_and(|(parent, _)| named.contains_key(&(&*function.module, parent)))
    };
    let mut functions: Vec<&Function> = snapshot.functions.iter().filter(|it| !is_local(it)).collect();
    functions.sort_by_key(|function| place(function));

    let sites = snapshot.sites.iter().enumerate();
    let mut sites: Vec<_> = sites
        .filter_map(|(id, site)| Some(((site.module.as_deref()?, site.line?, site.column?), id)))
        .collect();
    sites.sort_unstable();
    let mut by_owner: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (at, id) in sites {
        let before = &functions[..functions.partition_point(|function| place(function) <= at)];
        if let Some(owner) = before.last().filter(|owner| owner.module == at.0) {
            by_owner.entry((&*owner.module, &*owner.name)).or_default().push(id);
        }
    }
    by_owner
}
