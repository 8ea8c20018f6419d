import { basename } from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server";

/** Opens a program's flame graph beside it. The page may neither run nor load anything. */
export async function showFlameGraph(server: Server, file: vscode.Uri): Promise<void> {
  const svg = await server.execute("telomare.flameGraph", file);
  if (typeof svg !== "string") throw new Error("This file has no flame graph.");
  const panel = vscode.window.createWebviewPanel(
    "telomare.flameGraph",
    `Flame graph of ${basename(file.fsPath)}`,
    vscode.ViewColumn.Beside,
    { enableFindWidget: true, localResourceRoots: [] },
  );
  panel.webview.html = `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
    <style>svg { width: 100%; height: auto; }</style>
  </head>
  <body>${svg}</body>
</html>`;
}
