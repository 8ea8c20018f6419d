import * as vscode from "vscode";
import { ExecuteCommandRequest, type ExecuteCommandSignature, LanguageClient } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { inTerminal } from "./run";
import type { Status, StatusItem } from "./status";

/** The server process and the client that talks to it. */
export class Server {
  private client: LanguageClient | undefined;
  private lastRestart = Promise.resolve();

  constructor(
    private readonly status: StatusItem,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Starts the server afresh. Restarts take turns, so that two servers never run at once. */
  restart(): Promise<void> {
    this.lastRestart = this.lastRestart
      .then(() => this.stop())
      .then(() => this.start())
      .catch((error: unknown) => {
        this.log.error("The server did not restart.", error);
      });
    return this.lastRestart;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.status.clear();
    if (client?.isRunning()) await client.dispose();
  }

  /** Runs one of the server's own commands. */
  async execute(command: string, ...args: unknown[]): Promise<unknown> {
    if (!this.client) throw new Error("The Telomare server is not running.");
    return this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
  }

  private async start(): Promise<void> {
    const command = await findBinary();
    if (command === undefined) return;
    this.client = new LanguageClient(
      "telomare",
      "Telomare",
      { command, args: ["--stdio"] },
      {
        documentSelector: [
          { language: "telomare", scheme: "file" },
          { language: "telomare", scheme: "untitled" },
        ],
        initializationOptions: { status: true, terminal: true },
        middleware: { executeCommand: executeCommand.bind(undefined, this) },
        outputChannel: this.log,
      },
    );
    this.client.onNotification("telomare/status", (status: Status) => {
      this.status.update(status);
    });
    await this.client.start();
  }
}

/** Replays sessions in a terminal, where the server could only say what to type. */
async function executeCommand(
  server: Server,
  command: string,
  args: unknown[],
  next: ExecuteCommandSignature,
): Promise<unknown> {
  const isReplay = command === "telomare.replay";
  const result: unknown = isReplay ? args[1] : await next(command, args);
  if ((isReplay || command === "telomare.runWorstCase") && Array.isArray(result)) {
    await inTerminal(server, "Run", vscode.Uri.parse(String(args[0])), result.map(String));
  }
  return result;
}
