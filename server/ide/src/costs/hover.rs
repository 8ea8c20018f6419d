//! Hovers. The first line has the key figures, since some editors show no more, and the rest is a
//! list of labelled facts. There are no tables, since some editors show Markdown as plain text.

use telomare_base::{ModuleId, Span, TextRange, TextSize, exact_figure};
use telomare_report::wording::{site_cap, site_use};
use telomare_report::{Function, Report, Site};
use telomare_syntax::SyntaxKind::{Colon, OpenBrace};

use super::history::Standing;
use super::layout::OLD;
use super::lookup::CostLookup;
use super::view::formula;
use super::wording::Coverage;
use super::{Costs, Markup, formulas, program, sites};
use crate::navigation::{Meaning, NameKind, name_at};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: TextRange,
    pub text: Markup,
}

impl Costs<'_> {
    /// Describes the name, the recursion's `{` or the refinement's `:` at an offset.
    pub fn hover(self, offset: TextSize) -> Option<Hover> {
        let lookup = self.lookup();
        let mut text = Markup::default();
        let root = self.modules.entry().parse().syntax();
        let token = root.text_range().contains(offset).then(|| root.token_at_offset(offset).right_biased());
        let range = match token.flatten().filter(|token| matches!(token.kind(), Colon | OpenBrace)) {
            Some(token) => {
                self.describe_place(&mut text, lookup.as_ref()?, token.text_range().start());
                token.text_range()
            }
            None => {
                let name = name_at(self.modules, ModuleId::ENTRY, offset)?;
                self.describe_name(&mut text, lookup.as_ref(), &name.meaning, name.range);
                name.range
            }
        };
        (!text.is_empty()).then_some(Hover { range, text })
    }

    fn describe_name(self, text: &mut Markup, lookup: Option<&CostLookup>, meaning: &Meaning, at: TextRange) {
        let function = lookup.and_then(|lookup| lookup.function(meaning));
        let parameters = function.iter().flat_map(|it| &it.signature.parameters).map(|it| &*it.name);
        let parameters: Vec<&str> = match function.and_then(formula) {
            // The formula speaks of these names.
            Some(_) => parameters.collect(),
            None => meaning.parameters.iter().map(String::as_str).collect(),
        };
        let call = parameters.iter().fold(meaning.name.to_string(), |call, name| format!("{call} {name}"));
        let standing = lookup.zip(function).map(|(lookup, function)| lookup.standing(function));
        let key_figures = match &standing {
            Some((Standing::Current(bounds) | Standing::Old(bounds), is_old)) => {
                format!(": {}{}", if *is_old { OLD } else { "" }, formulas::whole(bounds))
            }
            Some((Standing::Unknown(reason), _)) => format!(" has no bound: {reason}"),
            None if meaning.binder.is_none() => " is built in".to_owned(),
            None if meaning.kind == NameKind::Parameter => " is a parameter".to_owned(),
            None if self.current.is_none() => " is being analyzed".to_owned(),
            None => String::new(),
        };
        text.paragraph(format!("`{call}`{key_figures}"));

        let documentation = meaning.documentation.iter().flat_map(|it| it.split("\n\n"));
        documentation.for_each(|paragraph| text.paragraph(paragraph));
        let Some(lookup) = lookup else { return };
        self.describe_place(text, lookup, at.start());
        if let Some((function, (standing, is_old))) = function.zip(standing) {
            self.describe_costs(text, lookup, function, &standing, is_old);
        }
    }

    fn describe_costs(
        self,
        text: &mut Markup,
        lookup: &CostLookup,
        own: &Function,
        standing: &Standing,
        is_old: bool,
    ) {
        let view = lookup.view;
        let is_here = own.definition.span.module == ModuleId::ENTRY;
        let in_program = match is_here {
            true => view.function(&own.definition.name),
            false => view
                .called_import(view.own().modules[own.definition.span.module].name(), &own.definition.name),
        };
        let function = in_program.unwrap_or(own);
        let (report, here) = if in_program.is_some() {
            (view.program(), view.module())
        } else {
            (view.own(), ModuleId::ENTRY)
        };
        let scope = match standing {
            Standing::Current(bounds) | Standing::Old(bounds) => Some(bounds.scope),
            Standing::Unknown(_) => None,
        };
        if is_old {
            let cause = if self.current.is_none() {
                "the present one is still being analyzed"
            } else {
                "a fault leaves the present one without any"
            };
            text.fact("Old", format!("these bounds are of an earlier text; {cause}"));
        }
        match scope {
            Some(Coverage::Turn) => program::describe(text, report),
            Some(Coverage::Called) => {
                let program = if here == ModuleId::ENTRY { "main" } else { report.modules.entry().name() };
                text.fact(
                    "Covers",
                    format!("every call under `{program}`; the cells add to those already live"),
                );
            }
            Some(Coverage::General) | None => {}
        }
        if let Some(general) = &function.general {
            formulas::describe(text, general, scope, function.signature.parameters.is_empty());
        }
        if !view.has_failed() {
            let module = if is_here { here } else { function.definition.span.module };
            let extent = Span::new(module, own.definition.extent);
            let is_inside = |site: &Site| extent.contains(site.origin.place());
            let inside = sites::places(report, is_inside);
            text.list("Recursions", "", inside.iter().map(|site| sites::list_item(report, site, here)));
            let uses = sites::places(report, |site| extent.contains(site.origin.triple) && !is_inside(site));
            text.list(
                "Uses",
                "each has its own cap",
                uses.iter().map(|site| sites::list_item(report, site, here)),
            );
        }
    }

    /// Describes the sites and the refinement at a place of the present text.
    fn describe_place(self, text: &mut Markup, lookup: &CostLookup, offset: TextSize) {
        let Some((_, offset)) = lookup.follow(ModuleId::ENTRY, offset) else { return };
        let (report, here) = (lookup.view.program(), lookup.view.module());
        let old = if self.current.is_none() { OLD } else { "" };
        let starts_here = |span: Span| span.module == here && span.range.start() == offset;
        if !lookup.view.has_failed() {
            for site in &sites::places(report, |site| starts_here(site.origin.place())) {
                describe_site(text, report, site, here, old);
            }
            let uses = sites::places(report, |site| {
                starts_here(site.origin.triple) && site.origin.mention.is_some()
            });
            text.list(
                "Uses",
                format!("{old}each has its own cap"),
                uses.iter().map(|site| sites::list_item(report, site, here)),
            );
        }
        let around =
            report.refinements.iter().filter(|it| it.span.module == here && it.span.range.contains(offset));
        if let Some(refinement) = around.min_by_key(|refinement| refinement.span.range.len()) {
            text.paragraph(format!("{old}{}", sentence(&refinement.learned)));
        }
    }
}

fn describe_site(text: &mut Markup, report: &Report, site: &Site, here: ModuleId, old: &str) {
    if site.cap.is_none() && site.reached == Some(0) {
        return text.fact("Recursion here", format!("{old}never runs, so it has no cap"));
    }
    let reach = sites::reach_text(site).unwrap_or_default();
    let needed = site_use(site).filter(|_| site.overflows);
    let needed = needed.map(|needed| format!("; a session needs {}", exact_figure(needed.into())));
    text.fact("Recursion here", format!("{old}{}{reach}{}", site_cap(site), needed.unwrap_or_default()));
    let mut callers: Vec<String> =
        site.cap_set_by.iter().map(|&call| sites::line_text(report, call, here)).collect();
    callers.dedup();
    if !callers.is_empty() {
        text.fact("Cap set by", format!("the calls at {}", callers.join(" → ")));
    }
    if !reach.is_empty() {
        let (cells, steps) = (exact_figure(site.unused.cells), exact_figure(site.unused.steps));
        text.fact("Unused levels", format!("{cells} cells and {steps} steps at each use"));
    }
}

fn sentence(clause: &str) -> String {
    let mut characters = clause.trim_end_matches('.').chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).chain(['.']).collect()
}
