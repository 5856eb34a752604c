// Fits users' names into narrow places without losing what tells them apart.

import { html } from "./dom";

/** The characters that fit into a menu or a caption. */
const ROOM = 24;
/** The characters at the end of a name that are never cut. */
const TAIL = 7;

const WORDS = /\(?\p{L}+|\p{N}+|[^]/gu;
const FOLDERS = /[^/\\]*[/\\](?!$)/g;

/** How many of their first entries all the lists have in common. */
function sharedCount(lists: string[][]): number {
  const differs = (entry: string, place: number): boolean =>
    lists.some((list) => list[place] !== entry);
  const first = lists[0].findIndex(differs);
  return first < 0 ? lists[0].length : first;
}

/** Paths without the folders that they all share. */
export function shortPaths(paths: string[]): string[] {
  const folders = paths.map((path): string[] => path.match(FOLDERS) ?? []);
  const { length } = folders[0].slice(0, sharedCount(folders)).join("");
  return paths.map((path) => path.slice(length));
}

/** Long names without the words that they all start and end with. Short ones stay whole. */
export function shortNames(names: string[]): string[] {
  if (new Set(names).size < 2) return names;
  const words = names.map((name): string[] => name.match(WORDS) ?? []);
  // The last two that they share say what the difference is, as in "take_2".
  const start = Math.max(sharedCount(words) - 2, 0);
  const rests = words.map((list) => list.slice(start));
  const end = Math.max(sharedCount(rests.map((list) => list.toReversed())) - 2, 0);
  const shorten = (rest: string[]): string =>
    `${start ? "…" : ""}${rest.slice(0, rest.length - end).join("")}${end ? "…" : ""}`;
  return names.map((name, i) => (name.length > ROOM ? shorten(rests[i]) : name));
}

/** As `shortNames`, for a menu, which can only be given plain text. */
export function menuNames(names: string[]): string[] {
  const short = shortNames(names);
  const cut = short.map((name) => {
    const letters = [...name];
    if (letters.length <= ROOM) return name;
    return `${letters.slice(0, ROOM - TAIL - 1).join("")}…${letters.slice(-TAIL).join("")}`;
  });
  return new Set(cut).size === new Set(short).size ? cut : short;
}

/** A name that gives way in its middle when there is no room. */
export function elided(name: string): HTMLElement {
  const letters = [...name];
  const parts = [letters.slice(0, -TAIL), letters.slice(-TAIL)];
  const spans = parts.map((part) => html("span", {}, part.join("")));
  return html("span", { class: "elided", title: name }, ...spans);
}
