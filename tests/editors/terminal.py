"""Neovim, Helix and Emacs, each set up as the docs say and typed into through tmux."""

import re
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

from sandbox import EDITORS, Sandbox, wait_for
from story import COLUMNS, ROWS, TYPED, Position


class Terminal(ABC):
    typed = TYPED

    def __init__(self, box: Sandbox) -> None:
        self.box = box

    def __enter__(self) -> Self:
        # tmux would hold an Escape back to see whether it begins an Alt key.
        self.box.write(".tmux.conf", "set -s escape-time 0\nset -g status off\n")
        size = ["-x", str(COLUMNS), "-y", str(ROWS)]
        self.tmux("new-session", "-d", *size, *self.set_up(), self.box.program)
        return self

    def __exit__(self, *_: object) -> None:
        self.tmux("kill-server")

    @abstractmethod
    def set_up(self) -> list[str]:
        """Writes the editor's configuration and gives the command that starts it."""

    @abstractmethod
    def go_to(self, position: Position) -> None: ...

    @abstractmethod
    def hover(self) -> None: ...

    @abstractmethod
    def close_hover(self) -> None: ...

    @abstractmethod
    def delete(self, count: int) -> None: ...

    @abstractmethod
    def insert(self, text: str) -> None: ...

    @abstractmethod
    def show_problems(self) -> None: ...

    @abstractmethod
    def append(self, lines: list[str]) -> None: ...

    def own_habits(self) -> None:
        """Tests what the plug-in mends in this editor alone."""
        return

    def write_small_project(self) -> None:
        """A program whose last line has no line break, and its import."""
        files = {"Words.tel": 'word = "a"\n', "small.tel": "import Words\nmain = \\i -> (word, 0)"}
        for name, text in files.items():
            self.box.program.with_name(name).write_text(text, encoding="utf-8")

    def main_hints(self) -> str:
        lines = (line for line in self.screen().splitlines() if "(word, 0)" in line)
        return next(lines, "").partition("(word, 0)")[2]

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", "--", text)

    def insert_in_mode(self, text: str, indicator: str, key: str = "i") -> None:
        """Types in a modal editor, and waits, since a key right after Escape would read as Alt."""
        self.type(key + text)
        wait_for("insert mode", self.screen, lambda screen: indicator in screen)
        self.press("Escape")
        wait_for("normal mode", self.screen, lambda screen: indicator not in screen)

    def tmux(self, *arguments: str | Path) -> str:
        return self.box.run("tmux", "-u", "-S", self.box.home / "tmux.socket", *arguments)


class Neovim(Terminal):
    def set_up(self) -> list[str]:
        self.box.run(EDITORS / "tree-sitter/install", "neovim")
        init = f"vim.opt.runtimepath:append([[{EDITORS / 'neovim'}]])\n"
        self.box.write(".config/nvim/init.lua", init)
        return ["nvim", "-n"]

    def go_to(self, position: Position) -> None:
        self.type(f"{position.line}G0{position.column - 1}l")

    def hover(self) -> None:
        self.type("K")

    def close_hover(self) -> None:
        self.type("l")

    def delete(self, count: int) -> None:
        self.type(f"{count}x")

    def insert(self, text: str) -> None:
        self.insert_in_mode(text, "-- INSERT --")

    def show_problems(self) -> None:
        self.type(":lua vim.diagnostic.config({ virtual_lines = true })\r")

    def append(self, lines: list[str]) -> None:
        self.type("G$")
        self.insert_in_mode("\r".join(["", "", *map(str.strip, lines)]), "-- INSERT --", key="a")
        self.type(":write\r")

    def own_habits(self) -> None:
        self.write_small_project()
        self.type(":edit %:h/small.tel\r")
        wait_for("the hints of main", self.main_hints, lambda hints: "steps" in hints)
        before = self.main_hints()
        self.type(":edit %:h/Words.tel\r")
        wait_for("the import's hints", self.screen, re.compile('word = "a".*steps').search)
        self.type(':%s/"a"/"abc"/\r:write\r')
        wait_for("the saved import", self.screen, re.compile('"abc"[^↑\n]*steps *\n').search)
        # The second refresh must pass while the program is hidden.
        time.sleep(1)
        self.type(":buffer #\r")
        wait_for("new hints", self.main_hints, lambda hints: "steps" in hints and hints != before)
        self.follow_the_ledgers_bank()

    def follow_the_ledgers_bank(self) -> None:
        """The ledger's bound changes while its unsaved module is edited in another window."""
        for source in (EDITORS.parent / "corpus/applications/ledger").glob("*.tel"):
            self.box.program.with_name(source.name).write_bytes(source.read_bytes())

        def bound() -> str:
            found = re.search(r"\|line\| \+ (\S+) cells", self.screen())
            return found[1] if found else ""

        self.type(":edit %:h/ledger.tel\r/^main\rzt")
        wait_for("the ledger's bound", bound, bool)
        before = bound()
        self.type(f':split %:h/Bank.tel\r:%s/"paid"/"{"paid, " * 20}"/\r')
        wait_for("the ledger's new bound", bound, lambda figure: figure not in ("", before))


class Helix(Terminal):
    # Helix moves no line while it is typed.
    typed = TYPED.replace("  in ", "      in ")

    def set_up(self) -> list[str]:
        self.box.run(EDITORS / "tree-sitter/install", "helix")
        for file in (EDITORS / "helix").glob("*.toml"):
            self.box.write(f".config/helix/{file.name}", file.read_text(encoding="utf-8"))
        return ["hx"]

    def go_to(self, position: Position) -> None:
        self.type(f"{position.line}gg{position.column}g|")

    def hover(self) -> None:
        self.type(" k")

    def close_hover(self) -> None:
        self.type("l")

    def delete(self, count: int) -> None:
        self.type(f"v{count - 1}ld")

    def insert(self, text: str) -> None:
        self.insert_in_mode(text, " INS ")

    def show_problems(self) -> None:
        self.type(":set inline-diagnostics.other-lines error\r")

    def append(self, lines: list[str]) -> None:
        self.type("ge")
        self.insert_in_mode("\r".join(["", *map(str.strip, lines)]), " INS ", key="o")
        self.type(":write\r")


class Emacs(Terminal):
    def set_up(self) -> list[str]:
        init = f"""
            (add-to-list 'load-path "{EDITORS / "emacs"}")
            (require 'telomare-mode)
            (add-hook 'telomare-mode-hook #'eglot-ensure)
        """
        self.box.write(".emacs.d/init.el", init)
        # Compiling in the background opens a window of warnings over the program.
        self.box.write(".emacs.d/early-init.el", "(setq native-comp-jit-compilation nil)")
        return ["emacs", "--no-window-system", "--no-splash"]

    def go_to(self, position: Position) -> None:
        self.press("M-g", "g", str(position.line), "Enter")
        self.press("M-g", "Tab", str(position.column - 1), "Enter")

    def hover(self) -> None:
        """Eglot shows the hover's first line wherever the cursor rests."""

    def close_hover(self) -> None:
        self.press("C-a")

    def delete(self, count: int) -> None:
        self.press("C-u", str(count), "C-d")

    def insert(self, text: str) -> None:
        self.type(text)

    def show_problems(self) -> None:
        self.press("M-:")
        # The message follows the hints, so it has to wrap.
        self.type("(setq flymake-show-diagnostics-at-end-of-line t truncate-lines nil)\r")

    def append(self, lines: list[str]) -> None:
        self.press("M->")
        self.type("\r".join(["", *map(str.strip, lines)]))
        self.press("C-x", "C-s")

    def own_habits(self) -> None:
        self.write_small_project()
        self.press("C-x", "C-f", "small.tel", "Enter")
        wait_for("the hints of main", self.main_hints, lambda hints: "steps" in hints)
        self.insert("-- A comment.\r")
        # Both refreshes must have come.
        time.sleep(2)
        wait_for("each hint once", self.main_hints, lambda hints: hints.count("cells") == 1)
        self.go_to(Position(3, 16))
        self.press("M-.")
        wait_for("the definition", self.screen, lambda screen: 'word = "a"' in screen)
