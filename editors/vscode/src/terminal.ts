import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import * as vscode from "vscode";

/**
 * A terminal that runs one process and then keeps its output on screen. A plain terminal would close,
 * and before a task VS Code saves every open file.
 */
export class ProcessTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  private readonly keys = new PassThrough();
  private child: ChildProcessWithoutNullStreams | undefined;

  constructor(
    private readonly binary: string,
    private readonly args: string[],
    private readonly cwd: string,
  ) {}

  open(): void {
    const options = { cwd: this.cwd, env: { CLICOLOR_FORCE: "1", ...process.env } };
    // One pipe keeps a replayed line before its answer. The shell's script is fixed, so it expands no argument.
    const child =
      process.platform === "win32"
        ? spawn(this.binary, this.args, options)
        : spawn("/bin/sh", ["-c", 'exec "$0" "$@" 2>&1', this.binary, ...this.args], options);
    this.child = child;
    const echo = new PassThrough();
    const print = (text: string): void => {
      this.written.fire(text.replace(/\r?\n/g, "\r\n"));
    };
    for (const stream of [child.stdout, child.stderr, echo]) stream.setEncoding("utf8").on("data", print);

    const lines = createInterface({ input: this.keys, output: echo, terminal: true, prompt: "" });
    lines.on("line", (line) => child.stdin.write(`${line}\n`));
    lines.on("SIGINT", () => child.kill());
    lines.on("close", () => child.stdin.end());
    // A line may be typed just as the program ends.
    child.stdin.on("error", () => undefined);
    child.on("error", (error) => {
      print(`${error.message}\n`);
    });
    child.on("close", (status) => {
      lines.close();
      print(status === null ? "\n[Stopped]\n" : `\n[Ended with status ${String(status)}]\n`);
    });
  }

  handleInput(keys: string): void {
    this.keys.write(keys);
  }

  close(): void {
    this.child?.kill();
  }
}
