/** What the server's `telomare.profile` returns. */
export interface Profile {
  readonly definitions: Readonly<Record<number, Definition>>;
  readonly cells: Turn;
  readonly steps: Turn;
}

export interface Definition {
  /** A local's name follows those of the definitions around it, after a dot. */
  readonly name: string;
  readonly module: string;
  readonly location: { readonly uri: string; readonly range: { readonly start: Place } } | null;
}

interface Place {
  readonly line: number;
  readonly character: number;
}

export interface Turn {
  readonly session: string;
  /** Each chain of calls, outermost first, with what its last call spends itself. */
  readonly stacks: readonly { readonly calls: readonly number[]; readonly figure: number }[];
}

/** From the extension to the page. A notice says why the graph is old or missing. */
export type ToPage = { readonly profile: Profile } | { readonly notice: string };

/** From the page to the extension: it has loaded, or the user wants to see a definition. */
export type FromPage = "ready" | { readonly reveal: number };
