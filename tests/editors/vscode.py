"""The packaged extension in code-server, shown by Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Page, expect, sync_playwright

import story
from sandbox import EDITORS, PATIENCE_SECONDS, Sandbox, wait_for
from story import Position

# None of these changes what a key does.
SETTINGS: dict[str, object] = {
    "chat.disableAIFeatures": True,
    "editor.accessibilitySupport": "off",
    "editor.minimap.enabled": False,
    "editor.scrollBeyondLastLine": False,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "terminal.integrated.gpuAcceleration": "off",
    "workbench.activityBar.location": "hidden",
    "workbench.editor.useModal": "off",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# Room for the story's columns at the default font size, with the line numbers and the scroll bar.
WIDTH = 930
OTHER = "fortune.tel"
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-lcd-text", "--disable-quic"]


def test(box: Sandbox) -> None:
    # Drawing dominates the time, so the text is small. The problems take a third of the window.
    pixels = 8
    fortune = '-- A fortune.\n\nmain = \\input -> ("Good luck", 0)\n'
    box.program.with_name(OTHER).write_text(fortune, encoding="utf-8")
    small_text = {"editor.fontSize": pixels, "editor.lineHeight": pixels}
    with opened(box, SETTINGS | small_text, height=story.ROWS * pixels * 3 // 2) as editor:
        story.play(editor, box)
        story.typing_gives_the_layout(editor, box)
        status_shows_the_bound(editor)
        program_runs(editor)
        program_builds_and_is_tried(editor)
        another_program_runs(editor, box)
        settings_reach_the_server(editor)
        flame_graph_works(editor, box)
        missing_binary_is_explained(editor)


def screenshot(box: Sandbox, file: Path, light: bool) -> None:
    theme = "Light Modern" if light else "Dark Modern"
    source = box.program.read_text(encoding="utf-8")
    look = {
        "breadcrumbs.enabled": False,
        "editor.guides.indentation": False,
        "editor.lightbulb.enabled": "off",
        "editor.stickyScroll.enabled": False,
        "workbench.colorTheme": theme,
    }
    with opened(box, SETTINGS | look, height=700) as editor:
        story.wait_for_hint(editor, "itemAt = ", "cells")
        editor.go_to(story.find(source, "dropPiece = "))
        editor.hover()
        wait_for("the hover", lambda: editor.text_of(".monaco-hover"), lambda text: "steps" in text)
        status_shows_the_bound(editor)
        # The title bar holds only the browser's own controls.
        tabs = editor.page.locator(".part.editor").bounding_box()
        assert tabs
        editor.page.screenshot(path=file, clip={**tabs, "x": 0, "width": WIDTH, "height": 700})


class VsCode:
    def __init__(self, page: Page) -> None:
        self.page = page

    def screen(self) -> str:
        return self.text_of("body")

    def text_of(self, selector: str) -> str:
        text = "\n".join(self.page.locator(selector).all_inner_texts())
        return text.replace("\N{NO-BREAK SPACE}", " ")

    def go_to(self, position: Position) -> None:
        self.pick(f":{position.line}:{position.column}", f"line {position.line}")
        place = f"Ln {position.line}, Col {position.column}"
        wait_for(place, self.screen, lambda text: place in text)

    def hover(self) -> None:
        self.command("Show or Focus Hover")

    def close_hover(self) -> None:
        self.page.keyboard.press("Escape")

    def delete(self, count: int) -> None:
        for _ in range(count):
            self.page.keyboard.press("Delete")

    def insert(self, text: str) -> None:
        self.page.keyboard.type(text)

    def append(self, lines: list[str]) -> None:
        self.page.keyboard.press("Control+End")
        for line in lines:
            self.page.keyboard.press("Enter")
            # VS Code drops the server's answer if a key comes first.
            keyword = "in " if line.lstrip().startswith("in ") else ""
            self.insert(keyword)
            rest = line.lstrip().removeprefix(keyword)
            self.wait_for_column(len(line) - len(rest) + 1)
            self.insert(rest)
            if rest.endswith("= n"):
                # The completions open by themselves too, unless the machine is too busy.
                self.page.keyboard.press("Control+Space")
                self.page.locator(".suggest-widget.visible .monaco-list-row").first.wait_for()
        self.page.keyboard.press("Control+S")

    def wait_for_column(self, column: int) -> None:
        place = re.compile(rf", Col {column}\b")
        wait_for(f"the cursor in column {column}", self.screen, place.search)

    def show_problems(self) -> None:
        self.command("View: Focus Problems")

    def configure(self, settings: dict[str, object]) -> None:
        self.command("Preferences: Open Workspace Settings (JSON)")
        file = self.page.locator(".monaco-editor[data-uri$='settings.json']")
        file.click()
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(json.dumps(settings))
        self.page.keyboard.press("Control+S")
        self.page.locator(".tab.active:not(.dirty)", has_text="settings.json").wait_for()
        self.command("View: Close Editor")

    def open(self, name: str) -> None:
        self.pick(name, name)
        self.page.locator(".tab.active", has_text=name).wait_for()

    def command(self, title: str) -> None:
        self.pick(f">{title}", title)

    def pick(self, query: str, entry: str) -> None:
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(query)
        self.page.locator(".quick-input-list .monaco-list-row", has_text=entry).first.click()


def status_shows_the_bound(editor: VsCode) -> None:
    bound = re.compile(r"≤ .* cells")
    wait_for("the bound in the status bar", lambda: editor.text_of(".statusbar"), bound.search)


def program_builds_and_is_tried(editor: VsCode) -> None:
    editor.command("Telomare: Evaluate Expression")
    wait_for("the question", editor.screen, lambda text: "An expression, with" in text)
    editor.page.locator(".quick-input-box input").fill("dPlus 2 3")
    editor.page.keyboard.press("Enter")
    wait_for("the value", editor.screen, lambda text: "Result: 5" in text)
    editor.command("Notifications: Clear All Notifications")
    editor.command("Telomare: Build Program")
    wait_for("the artifact", lambda: editor.text_of(".xterm"), lambda text: "wrote " in text)
    editor.command("Telomare: Test Examples")
    wait_for("the count", lambda: editor.text_of(".xterm"), lambda text: "No examples" in text)


def program_runs(editor: VsCode) -> None:
    editor.command("Telomare: Run Program")
    wait_for("the first prompt", lambda: editor.text_of(".xterm"), lambda text: "X to move" in text)
    editor.page.locator(".xterm:visible").click()
    editor.page.keyboard.type("2\n")
    wait_for("the move", lambda: editor.text_of(".xterm"), lambda text: ". X . ." in text)


def another_program_runs(editor: VsCode, box: Sandbox) -> None:
    """The game still waits at its prompt, and has an edit that running the other must not save."""
    saved = box.program.read_text(encoding="utf-8")
    editor.go_to(Position(1, 1))
    editor.insert("-- Unsaved. ")
    editor.open(OTHER)
    editor.command("Telomare: Run Program")
    wait_for("the fortune", lambda: editor.text_of(".xterm"), lambda text: "Good luck" in text)
    assert box.program.read_text(encoding="utf-8") == saved
    # VS Code asks for lenses only while the text has the focus.
    editor.go_to(Position(3, 1))
    editor.page.locator(".codelens-decoration a:visible").first.click()
    wait_for("the meter", lambda: editor.text_of(".xterm"), lambda text: "heap peak" in text)
    editor.command("View: Toggle Panel Visibility")
    editor.open(box.program.name)
    editor.command("File: Revert File")


def settings_reach_the_server(editor: VsCode) -> None:
    editor.configure({"telomare.hints.steps": False})
    wait_for(
        "hints without steps",
        lambda: editor.text_of(".view-line"),
        lambda text: "cells" in text and "steps" not in text,
    )


def flame_graph_works(editor: VsCode, box: Sandbox) -> None:
    editor.command("Telomare: Show Flame Graph")
    page = editor.page.frame_locator("iframe.webview").frame_locator("#active-frame")
    page.locator("#unit").select_option("steps")
    frame = page.locator("#graph button", has_text="hasWon").first
    frame.dispatch_event("click")
    expect(page.locator("#graph > section > button")).to_have_text("hasWon")
    page.locator("#search").fill("haswon")
    expect(page.locator("#found")).to_contain_text("steps")

    frame.click(modifiers=["Control"])
    line = story.find(box.program.read_text(encoding="utf-8"), "hasWon = ").line
    wait_for("the definition", editor.screen, lambda text: f"Ln {line}, Col 1" in text)
    before = page.locator("#session").inner_text()
    editor.go_to(story.find(box.program.read_text(encoding="utf-8"), "99"))
    editor.delete(len("99"))
    editor.insert("127")
    expect(page.locator("#session")).not_to_have_text(before)
    editor.command("Telomare: Show Flame Graph")
    expect(editor.page.locator(".tab", has_text="Flame graph")).to_have_count(1)


def missing_binary_is_explained(editor: VsCode) -> None:
    editor.configure({"telomare.server.path": "no-such-server"})
    message = 'Cannot find the Telomare server "no-such-server"'
    wait_for(message, editor.screen, lambda text: message in text)


@contextmanager
def opened(box: Sandbox, settings: dict[str, object], height: int) -> Iterator[VsCode]:
    box.write(".local/share/code-server/User/settings.json", json.dumps(settings))
    with code_server(box) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": height})
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)
        elsewhere = re.compile(f"^(?!{re.escape(address)})https?:")
        page.context.route(elsewhere, lambda route: route.abort())
        page.goto(f"{address}?folder={quote(str(box.program.parent))}")
        page.get_by_role("treeitem", name=box.program.name).click()
        page.locator(".view-line").first.wait_for()
        editor = VsCode(page)
        editor.command("View: Close Primary Side Bar")
        yield editor


@contextmanager
def code_server(box: Sandbox) -> Iterator[str]:
    # The package's launcher splits its arguments at spaces and takes any Node from the PATH.
    prefix = Path(os.environ["TELOMARE_EDITOR_CACHE"]) / "code-server"
    command = [str(prefix / "bin/node"), str(prefix / "share/code-server/out/node/entry.js")]
    box.environment["EXTENSIONS_GALLERY"] = "{}"
    box.run(*command, "--install-extension", EDITORS / "vscode/telomare-analyzer.vsix")
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none"]
    command += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
    command += ["--disable-workspace-trust"]
    log = box.write("code-server.log", "")
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=box.environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        address = re.compile(r"http://127\.0\.0\.1:\d+/")
        wait_for("code-server listen", log.read_text, address.search)
        yield address.findall(log.read_text())[0]
    finally:
        # The extension host and the language server outlive the page.
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
