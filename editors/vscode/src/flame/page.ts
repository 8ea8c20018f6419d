/** The script of the flame graph's page. Names and lines reach the page only as text nodes. */

import type { FromPage, Profile, ToPage } from "./messages";
import { chainTo, type Frame, talliesOf, treeOf } from "./tree";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

/** A frame below this share of the graph's width is not drawn until a zoom widens it. */
const NARROWEST = 0.002;

const editor = acquireVsCodeApi();
const part = (id: string): HTMLElement => document.getElementById(id) ?? document.body;
const unit = part("unit") as HTMLSelectElement;
const search = part("search") as HTMLInputElement;

let profile: Profile | undefined;
/** The names that lead to the widened frame. Unlike ids, they outlast an edit. */
let zoom: string[] = [];

function draw(): void {
  if (!profile) return;
  const { definitions } = profile;
  const turn = unit.value === "steps" ? profile.steps : profile.cells;
  const root = treeOf(turn);
  const nameOf = (id: number | undefined): string => {
    const definition = id === undefined ? undefined : definitions[id];
    return definition ? `${definition.name} (${definition.module})` : "the whole turn";
  };
  const share = (figure: number): string =>
    `${figure.toLocaleString("en")} ${unit.value} (${((100 * figure) / root.total).toFixed(1)}%)`;
  const query = search.value.toLowerCase();
  const matches = (id: number | undefined): boolean =>
    query !== "" && id !== undefined && nameOf(id).toLowerCase().includes(query);

  const bar = (frame: Frame): HTMLElement => {
    const definition = frame.id === undefined ? undefined : definitions[frame.id];
    // The frame above has the rest of a local's name.
    const button = element("button", definition?.name.split(".").at(-1) ?? nameOf(frame.id));
    button.className = matches(frame.id) ? "match" : definition?.module === "Prelude" ? "prelude" : "";
    button.title = `${nameOf(frame.id)}: ${share(frame.total)}`;
    button.onfocus = button.onmouseenter = (): void => {
      part("detail").textContent = button.title;
    };
    button.onclick = (event): void => {
      if (event.ctrlKey || event.metaKey) {
        reveal(frame.id);
        return;
      }
      zoom = chainTo(frame).map(({ id }) => nameOf(id));
      draw();
    };
    return button;
  };
  let widened = root;
  for (const name of zoom.slice(1)) {
    widened = [...widened.children.values()].find(({ id }) => nameOf(id) === name) ?? widened;
  }
  const tower = (frame: Frame, whole: number): HTMLElement => {
    const children = [...frame.children.values()].filter(({ total }) => total >= NARROWEST * widened.total);
    const row = element("div", ...children.sort((a, b) => b.total - a.total).map((it) => tower(it, frame.total)));
    const box = element("section", bar(frame), row);
    box.style.width = `${String((100 * frame.total) / whole)}%`;
    return box;
  };
  part("graph").replaceChildren(...chainTo(widened).slice(0, -1).map(bar), tower(widened, widened.total));

  const matched = turn.stacks.filter(({ calls }) => calls.some(matches)).reduce((sum, it) => sum + it.figure, 0);
  part("found").textContent = query === "" ? "" : `Matches: ${share(matched)}`;
  part("session").textContent = `${root.total.toLocaleString("en")} ${unit.value} on ${turn.session}`;
  const rows = talliesOf(turn).filter(({ id }) => query === "" || matches(id));
  part("tallies").replaceChildren(
    ...rows.map(({ id, total, own }) => {
      const link = element("button", nameOf(id));
      link.onclick = (): void => {
        reveal(id);
      };
      return element("tr", element("td", link), element("td", share(total)), element("td", share(own)));
    }),
  );
}

function element(tag: string, ...children: (string | Node)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function reveal(id: number | undefined): void {
  if (id !== undefined) editor.postMessage({ reveal: id });
}

unit.onchange = search.oninput = draw;
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  part("notice").textContent = "notice" in data ? data.notice : "";
  document.body.classList.toggle("old", "notice" in data);
  if ("profile" in data) {
    profile = data.profile;
    draw();
  }
});
editor.postMessage("ready");
