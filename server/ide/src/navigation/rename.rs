//! Renaming. The edits are made on copies first, and refused unless the trees, and what every name in them
//! means, come out the same.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use telomare_base::{Edit, TextRange, TextSize};
use telomare_lower::{Module, Modules};
use telomare_syntax::scopes::{Binder, BinderId, Use, UseKind};
use telomare_syntax::{Parse, is_name, parse, reindent};

use super::references::{Subject, id_in, subjects};
use super::resolver::{Resolver, Target};
use super::unqualified;

/// The edits that rename the name at the cursor, with the changes of indentation that its new length needs.
pub fn rename(
    modules: &Modules,
    offset: TextSize,
    new_name: &str,
    workspace: &[Modules],
) -> Result<Vec<FileEdit>, RenameError> {
    let subject = renamable(modules, offset, workspace)?;
    let old_name = &*subject.binder().name;
    if !is_name(new_name) {
        return refuse(format!(
            "`{new_name}` is not a name: a name is a letter and then letters, digits, `_` or `.`, and no keyword"
        ));
    }
    if new_name == old_name {
        return Ok(Vec::new());
    }
    let occurrences = subject.occurrences(modules, workspace);
    let mut trials = Vec::new();
    for group in occurrences.chunk_by(|a, b| a.module.location() == b.module.location()) {
        let module = &group[0].module;
        if is_built_in(module) {
            return refuse(format!("the embedded prelude uses this `{old_name}`, and cannot be edited"));
        }
        let edit = |range| Edit { range: unqualified(module, range, old_name), text: new_name.into() };
        trials.push(EditedFile::new(module, group.iter().map(|occurrence| edit(occurrence.range)).collect()));
    }

    // A file that is open under two names has two buffers, and a program reads one or the other.
    for file in workspace.iter().map(Modules::entry) {
        let is_twin = |trial: &&EditedFile| trial.file.module.identity() == file.identity();
        if trials.iter().find(is_twin).is_some_and(|trial| trial.file.module.text() != file.text()) {
            return refuse(format!("{} is open under two names, with two texts; close one", file.name()));
        }
    }

    let renaming = Renaming { subject, old_name, new_name };
    trials.iter().try_for_each(|trial| renaming.check_file(trial))?;
    if renaming.subject.binder().scope.is_none() {
        std::iter::once(modules)
            .chain(workspace)
            .try_for_each(|program| renaming.check_program(program, &trials))?;
    }
    Ok(trials.into_iter().map(|trial| trial.file).collect())
}

/// The part of the name at the cursor that a rename would replace: all but its qualifier.
pub fn prepare_rename(
    modules: &Modules,
    offset: TextSize,
    workspace: &[Modules],
) -> Result<TextRange, RenameError> {
    let binder = renamable(modules, offset, workspace)?.binder();
    let used = modules.entry().parse().scopes().use_at(offset);
    Ok(used.map_or(binder.range, |used| unqualified(modules.entry(), used.range, &binder.name)))
}

#[derive(Clone, Debug)]
pub struct FileEdit {
    pub module: Arc<Module>,
    pub edits: Vec<Edit>,
}

/// Why a rename is refused, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RenameError(String);

impl fmt::Display for RenameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for RenameError {}

fn refuse<T>(reason: impl Into<String>) -> Result<T, RenameError> {
    Err(RenameError(reason.into()))
}

fn renamable<'a>(
    modules: &'a Modules,
    offset: TextSize,
    workspace: &'a [Modules],
) -> Result<Subject<'a>, RenameError> {
    let Some(subject) = subjects(modules, offset, workspace).next() else {
        return refuse("only a name that a definition or a pattern binds can be renamed");
    };
    let Binder { name, scope, is_duplicate, .. } = subject.binder();
    if is_built_in(subject.module) {
        refuse(format!("`{name}` is defined in the embedded prelude, which cannot be edited"))
    } else if &**name == "main" && scope.is_none() && !is_duplicate {
        refuse("a program starts at `main`, so it must keep that name")
    } else {
        Ok(subject)
    }
}

/// The embedded prelude, or the copy of it that an editor shows.
fn is_built_in(module: &Module) -> bool {
    module.identity() == Module::embedded_prelude().identity()
}

/// A file's edits, and the parse of the text that they give.
struct EditedFile {
    file: FileEdit,
    after: Parse,
}

impl EditedFile {
    fn new(module: &Arc<Module>, edits: Vec<Edit>) -> Self {
        let edits = reindent(module.parse(), module.text(), edits);
        Self {
            after: parse(&Edit::apply_all(&edits, module.text())),
            file: FileEdit { module: module.clone(), edits },
        }
    }
}

struct Renaming<'a> {
    subject: Subject<'a>,
    old_name: &'a str,
    new_name: &'a str,
}

impl Renaming<'_> {
    fn check_file(&self, EditedFile { file, after }: &EditedFile) -> Result<(), RenameError> {
        let (module, before) = (&file.module, file.module.parse());
        if after.errors().len() > before.errors().len() || !before.has_tree_of(after) {
            return refuse(format!(
                "the layout of {} cannot be kept with a name of this length",
                module.name()
            ));
        }
        for (old, new) in before.scopes().binders.iter().zip(&after.scopes().binders) {
            if old.kind != new.kind {
                return refuse("a capital first name makes a list definition a type, so its case must stay");
            }
            if new.is_duplicate && *new.name == *self.new_name && (!old.is_duplicate || old.name != new.name)
            {
                return self.clash(
                    module,
                    before.scopes().binders.iter().find(|it| it.name == new.name).unwrap_or(old),
                );
            }
        }
        if let Some((old, _)) =
            before.scopes().uses.iter().zip(&after.scopes().uses).find(|(old, new)| old.local != new.local)
        {
            return self.capture(module, old);
        }
        // A rename may well end such a capture: that is how it is mended.
        if !captors(after).is_subset(&captors(before)) {
            return refuse("a `case` pattern would capture a name in the expression that it matches");
        }
        Ok(())
    }

    /// Checks what a top-level name's change does to the names that imports bind.
    fn check_program(&self, program: &Modules, trials: &[EditedFile]) -> Result<(), RenameError> {
        let edited: Vec<_> = trials
            .iter()
            .filter_map(|trial| Some((id_in(program, &trial.file.module)?, trial.after.scopes())))
            .collect();
        if edited.is_empty() {
            return Ok(());
        }
        let mut scopes: Vec<_> = program.iter().map(|(_, module)| module.parse().scopes()).collect();
        edited.into_iter().for_each(|(id, after)| scopes[id.index()] = after);
        let (mut before, mut after) = (Resolver::new(program), Resolver::with_scopes(program, scopes));
        let home = id_in(program, self.subject.module);

        for instance in before.instances() {
            if Some(instance.module) == home
                && let Some(Target::Binder(module, id)) = before.namesake(instance, self.new_name)
            {
                return self.clash(&program[module], before.binder(module, id));
            }
            let (old, new) = (before.scopes(instance.module), after.scopes(instance.module));
            for (index, used) in old.free_uses_like(self.old_name).chain(old.free_uses_like(self.new_name)) {
                if before.resolve(instance, used) != after.resolve(instance, &new.uses[index]) {
                    return self.capture(&program[instance.module], used);
                }
            }
        }
        Ok(())
    }

    fn clash(&self, module: &Module, other: &Binder) -> Result<(), RenameError> {
        refuse(format!("`{}` is already bound at {}", self.new_name, place(module, other.range)))
    }

    fn capture(&self, module: &Module, used: &Use) -> Result<(), RenameError> {
        let (name, place) = (&used.name, place(module, used.range));
        refuse(match used.kind {
            UseKind::Written => format!("the `{name}` at {place} would no longer mean the same"),
            _ => format!(
                "the `{name}` that the compiler calls for the pattern or type at {place} would no longer mean the same"
            ),
        })
    }
}

fn place(module: &Module, range: TextRange) -> String {
    format!("line {} of {}", module.position(range.start()).line, module.name())
}

fn captors(parse: &Parse) -> FxHashSet<BinderId> {
    parse.captures().into_iter().flat_map(|capture| capture.captors).collect()
}
