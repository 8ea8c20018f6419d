import * as vscode from "vscode";
import { evaluateExpression } from "./evaluate";
import { FlamePanel } from "./flame/panel";
import { inTerminal } from "./run";
import { Server } from "./server";
import { StatusItem } from "./status";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const status = new StatusItem();
  const log = vscode.window.createOutputChannel("Telomare", { log: true });
  const current = new Server(status, log);
  server = current;
  const flame = new FlamePanel(current, context.extensionUri);
  context.subscriptions.push(
    status,
    log,
    flame,
    fileCommand("telomare.runProgram", (file) => inTerminal(current, "Run", file)),
    fileCommand("telomare.buildProgram", (file) => inTerminal(current, "Build", file)),
    fileCommand("telomare.testExamples", (file) => inTerminal(current, "Test", file)),
    vscode.commands.registerCommand("telomare.evaluateExpression", () => evaluateExpression(current)),
    fileCommand("telomare.showFlameGraph", (file) => flame.show(file)),
    vscode.commands.registerCommand("telomare.restartServer", () => current.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("telomare.server.path")) await current.restart();
    }),
  );
  await current.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

/** Registers a command on the file whose button was pressed, or else on the active one. */
function fileCommand(name: string, action: (file: vscode.Uri) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (pressed?: vscode.Uri) => {
    const file = pressed ?? vscode.window.activeTextEditor?.document.uri;
    if (file) await action(file);
  });
}
