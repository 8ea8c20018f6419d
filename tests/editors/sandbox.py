"""A throwaway home and project for one run of one editor, and the way to wait for its screen."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EDITORS = ROOT / "editors"
PATIENCE_SECONDS = 60


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.home = folder
        # Each editor spells a space, brackets and an accent differently in a URI.
        self.program = folder / "my [gäme]" / "connect_three.tel"
        self.program.parent.mkdir()
        shutil.copy(ROOT / "corpus" / self.program.name, self.program)
        # The server stands where `cargo install` puts it.
        binaries = folder / ".cargo/bin"
        binaries.mkdir(parents=True)
        (binaries / "telomare-analyzer").symlink_to(
            Path(os.environ["TELOMARE_ANALYZER"]).resolve(strict=True)
        )
        self.environment = {
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "PATH": f"{binaries}:{os.environ['PATH']}",
        }

    def write(self, path: str, text: str) -> Path:
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def run(self, *command: str | Path, cwd: Path | None = None, check: bool = True) -> str:
        done = subprocess.run(
            command,
            cwd=cwd or self.home,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )
        if check and done.returncode != 0:
            raise ScreenError(f"{command} failed:\n{done.stdout}{done.stderr}")
        return done.stdout


@contextmanager
def sandbox() -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="telomare-", ignore_cleanup_errors=True) as folder:
        yield Sandbox(Path(folder))


class ScreenError(Exception):
    """An editor or a command did not show what it should."""


def wait_for(what: str, screen: Callable[[], str], shows: Callable[[str], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not shows(text := screen()):
        if time.monotonic() > deadline:
            raise ScreenError(f"never saw {what}. The screen was:\n{text.rstrip()}")
        time.sleep(0.1)
