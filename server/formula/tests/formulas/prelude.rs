//! Writes the page that lists the embedded Prelude's formulas. `UPDATE_EXPECT=1` brings it up to date.

use expect_test::expect_file;
use telomare_lower::Module;

use crate::{File, describe, modules};

const INTRODUCTION: &str = "\
# The embedded Prelude

`import Prelude` falls back on [this Prelude](../server/lower/prelude/Prelude.tel) when no `Prelude.tel` is
found. Its comments say what each function does.

The table bounds one call of each, at the least caps that suffice. [formulas.md](formulas.md) says how to
read it; `$n` marks a parameter that is taken to be a literal Church numeral. A test generates this page.

| Call | Steps | Extra cells | Least cap | Cells of the result |
| --- | --- | --- | --- | --- |
";

#[test]
fn the_page_lists_every_formula() {
    let file = File::new(&modules(Module::embedded_prelude().text()));
    let mut page = INTRODUCTION.to_owned();
    for (id, _) in file.own_definitions().filter(|(_, definition)| definition.parent.is_none()) {
        let (call, formula) = (file.heading(id), file.formulas.formula(id, None));
        assert_eq!(formula.steps.reason(), None, "{call}");
        let [steps, cells, cap] =
            [&formula.steps, &formula.cells, &formula.iterations].map(ToString::to_string);
        let cap = if cap == "0" { "none".to_owned() } else { cap };
        let cell = |text: String| text.replace('|', "\\|").replace('*', "\\*");
        page += &format!(
            "| `{call}` | {} |\n",
            [steps, cells, cap, describe(&formula.value)].map(cell).join(" | ")
        );
    }
    expect_file!["../../../../docs/prelude.md"].assert_eq(&page);
}
