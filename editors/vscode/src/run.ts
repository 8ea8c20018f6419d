import { basename } from "node:path";
import * as vscode from "vscode";
import { findBinary } from "./binary";

export const runProgram = (file: vscode.Uri): Promise<void> => inTerminal("Run", file);
export const buildProgram = (file: vscode.Uri): Promise<void> => inTerminal("Build", file);
export const testExamples = (file: vscode.Uri): Promise<void> => inTerminal("Test", file);
/** `options` are those that the server gives for `run`. */
export const replaySession = (file: vscode.Uri, options: string[]): Promise<void> => inTerminal("Run", file, options);

/** Runs a command on a file in a terminal. A task keeps the last output on screen and involves no shell. */
async function inTerminal(verb: "Run" | "Build" | "Test", file: vscode.Uri, options: string[] = []): Promise<void> {
  const binary = await findBinary();
  if (binary === undefined) return;
  if (file.scheme !== "file") throw new Error("Save the file first.");
  // The program and its imports are read from the disk.
  for (const document of vscode.workspace.textDocuments) {
    if (document.languageId === "telomare" && !document.isUntitled) await document.save();
  }

  const folder = vscode.workspace.getWorkspaceFolder(file);
  const libraries = vscode.workspace.getConfiguration("telomare").get<string[]>("libraries", []);
  const args = [verb.toLowerCase(), file.fsPath, ...libraries.flatMap((library) => ["--lib", library])];
  const task = new vscode.Task(
    // VS Code tells tasks apart by this, and would not build while the program runs.
    { type: "telomare", args },
    folder ?? vscode.TaskScope.Workspace,
    `${verb} ${basename(file.fsPath)}`,
    "telomare",
    new vscode.ProcessExecution(binary, [...args, ...options]),
  );
  task.presentationOptions = { focus: verb === "Run", clear: true, echo: false };
  await vscode.tasks.executeTask(task);
}
