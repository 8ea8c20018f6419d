import { basename } from "node:path";
import * as vscode from "vscode";
import { findBinary } from "./binary";

/** Runs a program in a terminal. A task keeps the last output on screen and involves no shell. */
export async function runProgram(file: vscode.Uri): Promise<void> {
  const binary = await findBinary();
  if (binary === undefined) return;
  if (file.scheme !== "file") throw new Error("Save the program before running it.");
  // The program and its imports are read from the disk.
  for (const document of vscode.workspace.textDocuments) {
    if (document.languageId === "telomare" && !document.isUntitled) await document.save();
  }

  const folder = vscode.workspace.getWorkspaceFolder(file);
  const configured = vscode.workspace.getConfiguration("telomare").get<string[]>("libraries", []);
  const libraries = folder ? [folder.uri.fsPath, ...configured] : configured;
  const args = ["run", file.fsPath, ...libraries.flatMap((library) => ["--lib", library])];
  const task = new vscode.Task(
    { type: "telomare" },
    folder ?? vscode.TaskScope.Workspace,
    `Run ${basename(file.fsPath)}`,
    "telomare",
    new vscode.ProcessExecution(binary, args),
  );
  task.presentationOptions = { focus: true, clear: true, echo: false };
  await vscode.tasks.executeTask(task);
}
