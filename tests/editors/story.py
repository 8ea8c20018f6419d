"""What every editor must show. The expected figures come from `check --json` on the same text."""

import json
import re
from typing import Any, NamedTuple, Protocol

from sandbox import Sandbox, wait_for

Json = dict[str, Any]

COLUMNS = 100
# The whole program fits, so a hint far from the cursor has no scrolling to refresh it.
ROWS = 150

# `n` ends a line while `next` and `not` are on offer, and Enter must take neither.
TYPED = """\
typed = \\n ->
  let next = n
      both =
        (next, n)
      pick = \\item ->
        if item then both else n
  in pick n"""


class Position(NamedTuple):
    """A line and a column, from 1."""

    line: int
    column: int


class Editor(Protocol):
    def screen(self) -> str: ...
    def go_to(self, position: Position) -> None: ...
    def hover(self) -> None: ...
    def close_hover(self) -> None: ...
    def delete(self, count: int) -> None: ...
    def insert(self, text: str) -> None: ...
    def show_problems(self) -> None: ...
    def append(self, lines: list[str]) -> None:
        """Types lines without their indentation at the end of the file, and saves it."""


def play(editor: Editor, box: Sandbox) -> None:
    source = box.program.read_text(encoding="utf-8")
    hints_appear(editor, box, source)
    hover_shows_the_bound(editor, box, source)
    diagnostic_follows_the_refinement(editor, box, source)
    edit_changes_a_distant_hint(editor, box, source)


def hints_appear(editor: Editor, box: Sandbox, source: str) -> None:
    wait_for_hint(editor, "hasWon = ", f"{bound(box, source, 'hasWon', 'cells')} cells")
    wait_for_hint(editor, "updateAt = ", f"cap {cap(box, source, 'updateAt')}")


def hover_shows_the_bound(editor: Editor, box: Sandbox, source: str) -> None:
    # Hints round the steps, so only the hover has them exactly.
    steps = re.compile(f"{bound(box, source, 'hasWon', 'steps')} steps")
    wait_for("a screen without the hover", editor.screen, lambda text: not steps.search(text))
    editor.go_to(find(source, "hasWon player board"))
    editor.hover()
    wait_for(f"{steps.pattern} in the hover", editor.screen, steps.search)
    editor.close_hover()


def diagnostic_follows_the_refinement(editor: Editor, box: Sandbox, source: str) -> None:
    refinement = ": oneKey "
    diagnostics = check(box, source.replace(refinement, ""))["diagnostics"]
    message = next(each["message"] for each in diagnostics if each["code"] == "unbounded-input")
    # Editors wrap or cut a long message.
    opening = message[:24]
    editor.go_to(find(source, refinement))
    editor.delete(len(refinement))
    editor.show_problems()
    wait_for(f"the diagnostic {opening!r}", editor.screen, lambda text: opening in text)
    editor.go_to(find(source, refinement))
    editor.insert(refinement)
    wait_for("the diagnostic go", editor.screen, lambda text: opening not in text)
    hints_appear(editor, box, source)


def edit_changes_a_distant_hint(editor: Editor, box: Sandbox, source: str) -> None:
    after = cap(box, source.replace("127", "99"), "updateAt")
    assert after != cap(box, source, "updateAt")
    editor.go_to(find(source, "127"))
    editor.delete(len("127"))
    editor.insert("99")
    wait_for_hint(editor, "updateAt = ", f"cap {after}")


def typing_gives_the_layout(editor: Editor, box: Sandbox, expected: str = TYPED) -> None:
    """Types a definition without its indentation, and reads the saved file."""
    editor.append(expected.splitlines())
    wait_for(
        "the typed definition in its columns",
        lambda: box.program.read_text(encoding="utf-8")[-2 * len(expected) :],
        lambda text: text.rstrip().endswith(f"\n{expected}"),
    )


def wait_for_hint(editor: Editor, line_start: str, hint: str) -> None:
    """Waits for a match of the pattern `hint` on the line that holds `line_start`."""
    pattern = re.compile(rf"{re.escape(line_start)}.*(?<![\d,]){hint}\b")
    wait_for(f"{hint!r} beside {line_start!r}", editor.screen, pattern.search)


def bound(box: Sandbox, source: str, name: str, unit: str) -> str:
    """A pattern for a function's bound. The thorough tier may tighten it at any moment."""
    reports = check(box, source), check(box, source, "--thorough")
    figures = (called(report, name)[unit]["max"][0]["constant"] for report in reports)
    return "({:,}|{:,})".format(*figures)


def cap(box: Sandbox, source: str, name: str) -> int:
    return int(called(check(box, source), name)["iterations"])


def called(report: Json, name: str) -> Json:
    bounds: Json = next(each["called"] for each in report["functions"] if each["name"] == name)
    return bounds


def check(box: Sandbox, source: str, *options: str) -> Json:
    file = box.write(f"expected/{box.program.name}", source)
    output = box.run("telomare-analyzer", "check", "--json", *options, file, check=False)
    report: Json = json.loads(output)
    return report


def find(source: str, text: str) -> Position:
    lines = source[: source.index(text)].split("\n")
    return Position(len(lines), len(lines[-1]) + 1)
