// The blocks that pages are made of.

import { button } from "./controls";
import type { Scene } from "./data";
import { type Child, html } from "./dom";
import { whole } from "./format";

export type Fact = [name: string, value: Child];

export const facts = (style: string, list: Fact[]): HTMLElement =>
  html(
    "dl",
    { class: style },
    ...list.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))),
  );

export const card = (style: string, title: string, ...content: Child[]): HTMLElement =>
  html("section", { class: `card padded ${style}` }, html("h2", {}, title), ...content);

export function masthead(kind: string, title: string, figures: Fact[]): HTMLElement {
  document.title = `${title} · meshseg`;
  const heading = html(
    "div",
    {},
    html("p", {}, html("b", {}, "meshseg"), ` ${kind}`),
    html("h1", {}, title),
  );
  return html("header", {}, heading, facts("figures", figures));
}

/** The warnings, and whatever of the input was left off the page. */
export function notices(
  { frames, triangles, simplified, input }: Scene,
  warnings: string[],
): HTMLElement {
  const share = (shown: number, all: number, noun: string): string[] =>
    shown < all ? [`${whole(shown)} of ${whole(all)} ${noun}`] : [];
  const thinned = [
    ...share(new Set(frames.map((frame) => frame.subject)).size, input.subjects, "subjects"),
    ...share(frames.length, input.frames, "frames"),
    ...(simplified ? share(triangles.length / 3, input.triangles, "triangles") : []),
  ];
  const note = `To stay small, this page shows ${new Intl.ListFormat("en").format(thinned)}. Its figures cover all the data.`;
  return html(
    "ul",
    { class: "notices" },
    ...warnings.map((warning) => html("li", { class: "warning" }, warning)),
    thinned.length > 0 && html("li", {}, note),
  );
}

export function commandLine(command: string): HTMLElement {
  const code = html("code", {}, command);
  const copy = button("Copy the command", "Copy", () => {
    // Unlike the clipboard API, this also works in a notebook's frame and over plain HTTP.
    getSelection()?.selectAllChildren(code);
    if (document.execCommand("copy")) copy.textContent = "Copied";
    setTimeout(() => (copy.textContent = "Copy"), 1500);
  });
  return html("div", { class: "command" }, code, copy);
}

/** `unset` says what it means for a setting to have no value, where that is not "none". */
export function settingFacts(
  settings: Record<string, unknown>,
  unset: Record<string, string>,
): Fact[] {
  const describe = (name: string, value: unknown): string => {
    if (value === null) return unset[name] ?? "none";
    if (typeof value === "boolean") return value ? "yes" : "no";
    return typeof value === "object" ? "given" : String(value);
  };
  return Object.entries(settings).map(([name, value]) => [
    name.replaceAll("_", " "),
    describe(name, value),
  ]);
}
