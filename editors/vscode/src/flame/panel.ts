import { basename } from "node:path";
import * as vscode from "vscode";
import type { Server } from "../server";
import type { FromPage, Profile, ToPage } from "./messages";

/** How long typing must pause before the graph is asked for again, in milliseconds. */
const PAUSE = 400;

/** The one tab that shows a flame graph. It follows edits to the program and to its imports. */
export class FlamePanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private file: vscode.Uri | undefined;
  private profile: Profile | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** Counts the requests, so that the answer to an older one is dropped. */
  private round = 0;
  private readonly listener = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    if (!this.panel || document.languageId !== "telomare" || contentChanges.length === 0) return;
    this.round += 1;
    this.post({ notice: "Analyzing the edit…" });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.refresh(), PAUSE);
  });

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {}

  async show(file: vscode.Uri): Promise<void> {
    this.file = file;
    const isOpen = this.panel !== undefined;
    this.panel ??= this.open();
    this.panel.title = `Flame graph of ${basename(file.fsPath)}`;
    if (!isOpen) return;
    this.panel.reveal(undefined, true);
    this.post({ notice: "Analyzing…" });
    await this.refresh();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listener.dispose();
    this.panel?.dispose();
  }

  private open(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "telomare.flameGraph",
      "Flame graph",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [this.extension] },
    );
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage((message: FromPage) =>
      message === "ready" ? this.refresh() : this.reveal(message.reveal),
    );
    panel.webview.html = page(panel.webview, this.extension);
    return panel;
  }

  private async refresh(): Promise<void> {
    const round = ++this.round;
    const message = await this.server.execute("telomare.profile", this.file?.toString()).then(
      (profile): ToPage => ({ profile: profile as Profile }),
      (error: unknown): ToPage => ({ notice: error instanceof Error ? error.message : String(error) }),
    );
    if (round !== this.round) return;
    if ("profile" in message) this.profile = message.profile;
    this.post(message);
  }

  private async reveal(id: number): Promise<void> {
    const location = this.profile?.definitions[id]?.location;
    if (!location) return;
    const { line, character } = location.range.start;
    await vscode.window.showTextDocument(vscode.Uri.parse(location.uri), {
      selection: new vscode.Range(line, character, line, character),
      viewColumn: this.panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One,
    });
  }

  private post(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }
}

/** The page holds none of the user's text, and may load nothing but the extension's own files. */
function page(webview: vscode.Webview, extension: vscode.Uri): string {
  const address = (path: string): string => webview.asWebviewUri(vscode.Uri.joinPath(extension, path)).toString();
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
    <link rel="stylesheet" href="${address("flame.css")}">
  </head>
  <body>
    <header>
      <select id="unit" aria-label="What to draw">
        <option value="cells">Cells at the highest peak</option>
        <option value="steps">Steps of the slowest turn</option>
      </select>
      <input id="search" type="search" placeholder="Search" aria-label="Search">
      <span id="found"></span>
      <span id="notice" role="status">Analyzing…</span>
    </header>
    <main>
      <p id="session"></p>
      <p id="detail">Click a frame to zoom, and one above it to go back. Ctrl-click or ⌘-click opens its definition.</p>
      <div id="graph"></div>
      <table>
        <thead><tr><th>Definition</th><th>With its calls</th><th>Itself</th></tr></thead>
        <tbody id="tallies"></tbody>
      </table>
    </main>
    <script src="${address("dist/page.js")}"></script>
  </body>
</html>`;
}
