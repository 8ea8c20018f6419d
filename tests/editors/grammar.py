"""The tree-sitter grammar: its own cases, its queries, and every program of the project."""

from sandbox import EDITORS, ROOT, Sandbox


def test(box: Sandbox) -> None:
    folder = EDITORS / "tree-sitter"
    programs = [*(ROOT / "corpus").rglob("*.tel"), ROOT / "server/lower/prelude/Prelude.tel"]
    box.run("tree-sitter", "generate", "--js-runtime", "native", cwd=folder)
    box.run("tree-sitter", "test", cwd=folder)
    # This fails on any error node or missing token.
    box.run("tree-sitter", "parse", "--quiet", *programs, cwd=folder)
    for query in (folder / "queries").iterdir():
        box.run("tree-sitter", "query", "--quiet", query, *programs, cwd=folder)
