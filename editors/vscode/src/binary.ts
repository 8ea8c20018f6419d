import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import * as vscode from "vscode";
import which from "which";

const SETTING = "telomare.server.path";

/**
 * The path of the server, or nothing, after telling the user how to get one.
 *
 * The manifest restricts the setting, so VS Code hides an untrusted workspace's value of it.
 */
export async function findBinary(): Promise<string | undefined> {
  const name = vscode.workspace.getConfiguration().get(SETTING, "telomare-analyzer");
  // An editor started from the desktop often lacks the shell's PATH.
  const path = [process.env.PATH, join(homedir(), ".cargo", "bin")].join(delimiter);
  const found = await which(name.replace(/^~(?=[\\/])/, homedir), { path, nothrow: true });
  if (found === null) void explainMissing(name);
  return found ?? undefined;
}

async function explainMissing(name: string): Promise<void> {
  const [retry, setPath] = ["Try Again", "Set Path"];
  const choice = await vscode.window.showErrorMessage(
    `Cannot find the Telomare server "${name}". ` +
      `Run "cargo install --locked --path ." in the telomare-analyzer checkout, or set ${SETTING}.`,
    retry,
    setPath,
  );
  if (choice === retry) await vscode.commands.executeCommand("telomare.restartServer");
  if (choice === setPath) {
    await vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
  }
}
