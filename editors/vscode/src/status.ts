import * as vscode from "vscode";

/** The server's `telomare/status` notification. */
export interface Status {
  readonly uri: string;
  readonly state: "analyzing" | "ready" | "failed";
  readonly text: string;
}

const ICONS: Record<Status["state"], string> = {
  analyzing: "$(sync~spin)",
  ready: "$(check)",
  failed: "$(error)",
};

/** Shows the active program's bound in the status bar, or that its analysis is under way. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  private readonly byUri = new Map<string, Status>();
  private readonly listeners = [
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.draw();
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.byUri.delete(uri.toString())),
  ];

  update(status: Status): void {
    this.byUri.set(vscode.Uri.parse(status.uri).toString(), status);
    this.draw();
  }

  clear(): void {
    this.byUri.clear();
    this.draw();
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private draw(): void {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const status = uri && this.byUri.get(uri.toString());
    if (!status) {
      this.item.hide();
      return;
    }
    const failed = status.state === "failed";
    this.item.name = "Telomare Bound";
    this.item.text = `${ICONS[status.state]} ${status.text}`;
    this.item.tooltip = failed ? "Show the problems" : "Show the flame graph";
    this.item.command = failed ? "workbench.actions.view.problems" : "telomare.showFlameGraph";
    this.item.show();
  }
}
