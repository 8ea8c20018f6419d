"""Tests the server in real editors. Start it with `run`, which installs them."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

import grammar
import story
import vscode
from sandbox import Sandbox, ScreenError, sandbox
from terminal import Emacs, Helix, Neovim, Terminal


def in_terminal(editor: type[Terminal]) -> Callable[[Sandbox], None]:
    def test(box: Sandbox) -> None:
        with editor(box) as window:
            story.play(window, box)
            story.typing_gives_the_layout(window, box, window.typed)
            window.own_habits()

    return test


TESTS: dict[str, Callable[[Sandbox], None]] = {
    "grammar": grammar.test,
    "neovim": in_terminal(Neovim),
    "helix": in_terminal(Helix),
    "emacs": in_terminal(Emacs),
    "vscode": vscode.test,
}


def main() -> int:
    options = parse_options()
    if options.list:
        print(*options.names)
        return 0
    if options.screenshot:
        with sandbox() as box:
            vscode.screenshot(box, options.screenshot, light=options.light)
        return 0
    results = [passes(name, options.repeat) for name in options.names]
    return 0 if all(results) else 1


def passes(name: str, repeat: int) -> bool:
    for run in range(1, repeat + 1):
        started = time.monotonic()
        try:
            with sandbox() as box:
                TESTS[name](box)
        except ScreenError as error:
            print(f"{name} {run}/{repeat}: FAILED: {error}", flush=True)
            return False
        print(f"{name} {run}/{repeat}: ok in {time.monotonic() - started:.0f} s", flush=True)
    return True


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/editors/run",
        description="Tests the server in real editors.",
        epilog="TELOMARE_ANALYZER names a server to test instead of a fresh debug build. "
        "TELOMARE_EDITOR_CACHE names the folder that the editors are installed in.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(TESTS)} (all)")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="run each N times")
    parser.add_argument("--screenshot", type=Path, metavar="PNG", help="only picture VS Code")
    parser.add_argument("--light", action="store_true", help="use a light theme for the picture")
    parser.add_argument("--list", action="store_true", help="only print what would run")
    options = parser.parse_args()
    if unknown := set(options.names) - set(TESTS):
        parser.error(f"no such test: {', '.join(unknown)}")
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    options.names = ["vscode"] if options.screenshot else options.names or list(TESTS)
    return options


if __name__ == "__main__":
    sys.exit(main())
