import { basename } from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server";

/** Opens a program's flame graphs of cells and steps. The page may neither run nor load anything. */
export async function showFlameGraph(server: Server, file: vscode.Uri): Promise<void> {
  const graphs = await Promise.all(
    ["cells", "steps"].map((unit) => server.execute("telomare.flameGraph", file.toString(), unit)),
  );
  const panel = vscode.window.createWebviewPanel(
    "telomare.flameGraph",
    `Flame graph of ${basename(file.fsPath)}`,
    vscode.ViewColumn.Active,
    { enableFindWidget: true, localResourceRoots: [] },
  );
  panel.webview.html = `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
    <style>
      body > svg { display: block; margin-top: 1em; width: 100%; min-width: 880px; height: auto; }
      #search { display: none; }
    </style>
  </head>
  <body>${graphs.join("")}</body>
</html>`;
}
