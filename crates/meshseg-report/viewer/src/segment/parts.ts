// The table of parts, and the details of the chosen one.

import { swatch } from "../core/colour";
import { button } from "../core/controls";
import { html } from "../core/dom";
import { percent, significant, whole } from "../core/format";
import { type Fact, facts } from "../core/layout";
import type { Part } from "./summary";

const tag = ({ part, colour }: Part): HTMLElement =>
  html("span", { class: "tag" }, swatch(colour), String(part));

export class PartsPanel {
  readonly element: HTMLElement;
  private readonly rows: HTMLElement[];
  private readonly scroller: HTMLElement;
  private readonly details = html("div", { class: "details", "aria-live": "polite" });
  private chosen: number | undefined;

  constructor(
    private readonly parts: Part[],
    private readonly onChoose: (part: number | undefined) => void,
  ) {
    const worst = parts.reduce((most, part) => Math.max(most, part.error), 0.001);
    this.rows = parts.map((part) => this.row(part, worst));
    const body = html("tbody", {}, ...this.rows);
    const heading = (name: string, order: (a: Part, b: Part) => number): HTMLElement => {
      const sort = (): void =>
        body.append(...parts.toSorted(order).map(({ part }) => this.rows[part]));
      return html("th", {}, button(`Sort by ${name.toLowerCase()}`, name, sort));
    };
    const headings = html(
      "tr",
      {},
      heading("Part", (a, b) => a.part - b.part),
      heading("Faces", (a, b) => b.size - a.size),
      heading("Error", (a, b) => b.error - a.error),
    );
    this.scroller = html(
      "div",
      { class: "scroller" },
      html("table", {}, html("thead", {}, headings), body),
    );
    this.element = html("section", { class: "card parts" }, this.scroller, this.details);
  }

  /** Chooses a part, or none if it is chosen already. */
  toggle(part: number | undefined): void {
    this.choose(part === this.chosen ? undefined : part);
  }

  choose(part: number | undefined): void {
    this.chosen = part;
    this.rows.forEach((row, number) => (row.ariaCurrent = String(number === part)));
    if (part === undefined) {
      this.details.replaceChildren(
        html("p", {}, "Click a part or its row for details. Drag to orbit, scroll to zoom."),
      );
    } else {
      this.details.replaceChildren(...this.describe(this.parts[part]));
      this.reveal(this.rows[part]);
    }
    this.onChoose(part);
  }

  private row(part: Part, worst: number): HTMLElement {
    const bar = html("span");
    bar.style.width = `${(100 * part.error) / worst}%`;
    const row = html(
      "tr",
      { tabindex: 0 },
      html("td", {}, tag(part)),
      html("td", {}, whole(part.size)),
      html("td", {}, percent(part.error), html("span", { class: "bar" }, bar)),
    );
    row.addEventListener("click", () => this.toggle(part.part));
    row.addEventListener("keydown", (event) => event.key === "Enter" && this.toggle(part.part));
    return row;
  }

  private describe(part: Part): HTMLElement[] {
    const link = (other: number): HTMLElement =>
      button(`Part ${other}`, tag(this.parts[other]), () => this.choose(other));
    const faces = this.parts.reduce((sum, { size }) => sum + size, 0);
    const list: Fact[] = [
      ["Size", `${whole(part.size)} of the faces, ${significant((100 * part.size) / faces, 2)}%`],
      ["Error", `${percent(part.error)} of the diagonal`],
      [
        "Neighbours",
        part.neighbours.length > 0
          ? html("span", { class: "links" }, ...part.neighbours.map(link))
          : "none",
      ],
    ];
    if (part.mirror !== null)
      list.push(["Mirror", html("span", { class: "links" }, link(part.mirror))]);
    return [html("h2", {}, swatch(part.colour), `Part ${part.part}`), facts("pairs", list)];
  }

  /** Scrolls only the table. `scrollIntoView` would also scroll the mesh out of a narrow window. */
  private reveal(row: HTMLElement): void {
    const top = row.offsetTop - this.scroller.scrollTop;
    if (top < row.offsetHeight || top + row.offsetHeight > this.scroller.clientHeight) {
      this.scroller.scrollTop = row.offsetTop - this.scroller.clientHeight / 2;
    }
  }
}
