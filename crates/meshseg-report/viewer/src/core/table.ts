// A table of parts or bones, and the details of the chosen one.

import { type Rgb, swatch } from "./colour";
import { button } from "./controls";
import { type Child, html } from "./dom";
import { type Fact, facts } from "./layout";

export interface Column {
  name: string;
  cell(item: number): Child[];
  /** Sorting puts the largest first. */
  rank(item: number): number;
}

export interface Items {
  /** What one is called, with a capital. */
  noun: string;
  colours: Rgb[];
  columns: Column[];
  /** `links` makes buttons that choose other items. */
  describe(item: number, links: (items: number[]) => Child): Fact[];
}

export function bar(share: number): HTMLElement {
  const filled = html("span");
  filled.style.width = `${100 * share}%`;
  return html("span", { class: "bar" }, filled);
}

export class ChoiceTable {
  readonly element: HTMLElement;
  private readonly rows: HTMLElement[];
  private readonly scroller: HTMLElement;
  private readonly details = html("div", { class: "details", "aria-live": "polite" });
  private chosen: number | undefined;

  constructor(
    private readonly items: Items,
    private readonly onChoose: (item: number | undefined) => void,
  ) {
    const first: Column = {
      name: items.noun,
      cell: (item) => [this.tag(item)],
      rank: (item) => -item,
    };
    const columns = [first, ...items.columns];
    const numbers = [...items.colours.keys()];
    this.rows = numbers.map((item) => this.row(item, columns));
    const body = html("tbody", {}, ...this.rows);
    const heading = ({ name, rank }: Column): HTMLElement => {
      const sort = (): void =>
        body.append(
          ...numbers.toSorted((a, b) => rank(b) - rank(a)).map((item) => this.rows[item]),
        );
      return html("th", {}, button(`Sort by ${name.toLowerCase()}`, name, sort));
    };
    const head = html("thead", {}, html("tr", {}, ...columns.map(heading)));
    this.scroller = html("div", { class: "scroller" }, html("table", {}, head, body));
    this.element = html("section", { class: "card parts" }, this.scroller, this.details);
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
    const { noun, colours, describe } = this.items;
    this.chosen = item;
    this.rows.forEach((row, number) => (row.ariaCurrent = String(number === item)));
    if (item === undefined) {
      const hint = `Click a ${noun.toLowerCase()} or its row for details. Drag to orbit, scroll to zoom.`;
      this.details.replaceChildren(html("p", {}, hint));
    } else {
      this.details.replaceChildren(
        html("h2", {}, swatch(colours[item]), `${noun} ${item}`),
        facts(
          "pairs",
          describe(item, (others) => this.links(others)),
        ),
      );
      this.reveal(this.rows[item]);
    }
    this.onChoose(item);
  }

  private tag(item: number): HTMLElement {
    return html("span", { class: "tag" }, swatch(this.items.colours[item]), String(item));
  }

  private links(others: number[]): Child {
    const link = (other: number): HTMLElement =>
      button(`${this.items.noun} ${other}`, this.tag(other), () => this.choose(other));
    return others.length > 0 ? html("span", { class: "links" }, ...others.map(link)) : "none";
  }

  private row(item: number, columns: Column[]): HTMLElement {
    const cells = columns.map((column) => html("td", {}, ...column.cell(item)));
    const row = html("tr", { tabindex: 0 }, ...cells);
    row.addEventListener("click", () => this.toggle(item));
    row.addEventListener("keydown", (event) => event.key === "Enter" && this.toggle(item));
    return row;
  }

  /** Scrolls only the table. `scrollIntoView` would also scroll the mesh out of a narrow window. */
  private reveal(row: HTMLElement): void {
    const top = row.offsetTop - this.scroller.scrollTop;
    if (top < row.offsetHeight || top + row.offsetHeight > this.scroller.clientHeight) {
      this.scroller.scrollTop = row.offsetTop - this.scroller.clientHeight / 2;
    }
  }
}
