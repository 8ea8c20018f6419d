import type { Turn } from "./messages";

/** One chain of calls. The root is the whole turn, and has no definition. */
export interface Frame {
  readonly id: number | undefined;
  readonly parent: Frame | undefined;
  readonly children: Map<number, Frame>;
  total: number;
}

/** What one definition costs in all its frames: by itself, and with what it calls. */
export interface Tally {
  readonly id: number;
  own: number;
  total: number;
}

export function treeOf(turn: Turn): Frame {
  const root: Frame = { id: undefined, parent: undefined, children: new Map(), total: 0 };
  for (const { calls, figure } of turn.stacks) {
    let frame = root;
    root.total += figure;
    for (const id of calls) {
      const child: Frame = frame.children.get(id) ?? { id, parent: frame, children: new Map(), total: 0 };
      frame.children.set(id, child);
      child.total += figure;
      frame = child;
    }
  }
  return root;
}

/** The costliest first. */
export function talliesOf(turn: Turn): Tally[] {
  const tallies = new Map<number, Tally>();
  for (const { calls, figure } of turn.stacks) {
    for (const id of new Set(calls)) {
      const tally = tallies.get(id) ?? { id, own: 0, total: 0 };
      tally.total += figure;
      if (id === calls.at(-1)) tally.own += figure;
      tallies.set(id, tally);
    }
  }
  return [...tallies.values()].sort((a, b) => b.total - a.total);
}

/** The frames from the root down to this one. */
export function chainTo(frame: Frame): Frame[] {
  const chain: Frame[] = [];
  for (let at: Frame | undefined = frame; at; at = at.parent) chain.push(at);
  return chain.reverse();
}
