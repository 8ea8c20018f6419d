import * as vscode from "vscode";
import type { Server } from "./server";

/** Evaluates the selection, or else an expression that the user types. The server shows the result. */
export async function evaluateExpression(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const { document, selection } = editor;
  const text = selection.isEmpty
    ? await vscode.window.showInputBox({ prompt: "An expression, with this file's names in scope" })
    : document.getText(selection);
  if (!text) return;
  // No local is in scope at the start of the file.
  const { line, character } = selection.isEmpty ? new vscode.Position(0, 0) : selection.start;
  const start = { line, character };
  await server.execute("telomare.partialEval", document.uri.toString(), { start, end: start }, text);
}
