// A table of parts or bones, and the details of the chosen one.

import { type Rgb, swatch } from "./colour";
import { button } from "./controls";
import { type Child, html } from "./dom";
import { type Fact, facts } from "./layout";
import { elided } from "./names";
import { Rows } from "./rows";

export interface Column {
  name: string;
  /** Its class in the style sheet, which gives it a width. */
  style: "name" | "number" | "gauge";
  cell(item: number): Child[];
  /** A first click sorts names from A to Z, and numbers from the largest down. */
  key(item: number): string | number;
}

export interface Items {
  /** What one is called, with a capital. */
  noun: string;
  names: string[];
  colours: Rgb[];
  columns: Column[];
  /** `links` makes buttons that choose other items. */
  describe(item: number, links: (items: number[]) => Child): Fact[];
}

const ALPHABET = new Intl.Collator("en", { numeric: true });

const compare = (a: string | number, b: string | number): number =>
  typeof a === "number" ? a - Number(b) : ALPHABET.compare(a, String(b));

export function bar(share: number): HTMLElement {
  const filled = html("span");
  filled.style.width = `${100 * share}%`;
  return html("span", { class: "bar" }, filled);
}

export class ChoiceTable {
  readonly element: HTMLElement;
  private readonly columns: Column[];
  private readonly headings: HTMLElement[];
  private readonly rows: Rows;
  private readonly details = html("div", { class: "details", tabindex: -1, "aria-live": "polite" });
  private chosen: number | undefined;

  constructor(
    private readonly items: Items,
    private readonly onChoose: (item: number | undefined) => void,
  ) {
    const first: Column = {
      name: items.noun,
      style: "name",
      cell: (item) => [this.tag(item)],
      key: (item) => items.names[item],
    };
    this.columns = [first, ...items.columns];
    this.headings = this.columns.map(({ name, style }, column) => {
      const sorter = button(`Sort by ${name.toLowerCase()}`, name, () => this.sort(column));
      return html("th", { class: style }, sorter);
    });
    this.rows = new Rows(`${items.noun}s`, html("thead", {}, html("tr", {}, ...this.headings)), {
      cells: (item) =>
        this.columns.map(({ style, cell }) => html("td", { class: style }, ...cell(item))),
      onPress: (item) => this.toggle(item),
    });
    this.sort(0);
    this.element = html("section", { class: "card parts" }, this.rows.element, this.details);
    document.addEventListener(
      "keydown",
      (event) => event.key === "Escape" && this.choose(undefined),
    );
  }

  /** Chooses an item, or none if it is chosen already. */
  toggle(item: number | undefined): void {
    this.choose(item === this.chosen ? undefined : item);
  }

  choose(item: number | undefined): void {
    this.chosen = item;
    this.rows.choose(item);
    // A link is about to go, and would take the focus with it.
    if (this.details.contains(document.activeElement)) this.details.focus({ preventScroll: true });
    this.details.replaceChildren(...this.describe(item));
    this.onChoose(item);
  }

  private describe(item: number | undefined): HTMLElement[] {
    const { noun, names, colours, describe } = this.items;
    if (item === undefined) {
      const hint = `Click a ${noun.toLowerCase()} or its row for details. Drag to orbit, scroll to zoom.`;
      return [html("p", {}, hint)];
    }
    const list = describe(item, (others) => this.links(others));
    return [html("h2", {}, swatch(colours[item]), `${noun} ${names[item]}`), facts("pairs", list)];
  }

  /** Sorting by the same column again reverses the order. */
  private sort(column: number): void {
    const keys = this.items.names.map((_, item) => this.columns[column].key(item));
    const before = this.headings[column].ariaSort;
    const ascending = before ? before === "descending" : typeof keys[0] === "string";
    this.headings.forEach((heading) => (heading.ariaSort = null));
    this.headings[column].ariaSort = ascending ? "ascending" : "descending";
    const sign = ascending ? 1 : -1;
    this.rows.list([...keys.keys()].sort((a, b) => sign * compare(keys[a], keys[b])));
  }

  private tag(item: number): HTMLElement {
    const { colours, names } = this.items;
    return html("span", { class: "tag" }, swatch(colours[item]), elided(names[item]));
  }

  private links(others: number[]): Child {
    const { noun, names } = this.items;
    const link = (other: number): HTMLElement =>
      button(`${noun} ${names[other]}`, this.tag(other), () => this.choose(other));
    return others.length > 0 ? html("span", { class: "links" }, ...others.map(link)) : "none";
  }
}
