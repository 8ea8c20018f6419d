import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { findBinary } from "./binary";
import type { Server } from "./server";
import { ProcessTerminal } from "./terminal";

/** The last terminal of each command on each file. A new one takes its place, and ends what still runs there. */
const terminals = new Map<string, vscode.Terminal>();

/**
 * Runs a command on a file in a terminal.
 * `options` are those that the server gives for `run`.
 */
export async function inTerminal(
  server: Server,
  verb: "Run" | "Build" | "Test",
  file: vscode.Uri,
  options: string[] = [],
): Promise<void> {
  const binary = await findBinary();
  if (binary === undefined) return;
  if (file.scheme !== "file") throw new Error("Save the file first.");
  await saveProgram(server, file);

  const folder = vscode.workspace.getWorkspaceFolder(file);
  const libraries = vscode.workspace.getConfiguration("telomare").get<string[]>("libraries", []);
  const args = [verb.toLowerCase(), file.fsPath, ...libraries.flatMap((library) => ["--lib", library])];
  const pty = new ProcessTerminal(binary, [...args, ...options], folder?.uri.fsPath ?? dirname(file.fsPath));
  const terminal = vscode.window.createTerminal({ name: `${verb} ${basename(file.fsPath)}`, pty });
  const key = `${verb} ${file.toString()}`;
  terminals.get(key)?.dispose();
  terminals.set(key, terminal);
  terminal.show(verb !== "Run");
}

/** The command reads the file and its imports from the disk. Other files stay unsaved. */
async function saveProgram(server: Server, file: vscode.Uri): Promise<void> {
  const sources = (await server.execute("telomare.sources", file.toString())) as string[];
  const wanted = new Set(sources.map((source) => vscode.Uri.parse(source).toString()));
  for (const document of vscode.workspace.textDocuments) {
    if (document.isDirty && wanted.has(document.uri.toString())) await document.save();
  }
}
