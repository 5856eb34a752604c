// The body of a table that may have thousands of rows. Only those near the view are in the page.

import { html, isSelectKey } from "./dom";

/** In pixels. */
const ROW_HEIGHT = 29;
/** Rows are made a block at a time: the one at the top of the view, and one on either side. */
const BLOCK = 100;

interface Source {
  cells(item: number): HTMLElement[];
  onPress(item: number): void;
}

/** The table is one stop for the Tab key, with a cursor, so no focus is lost when rows go. */
export class Rows {
  readonly element: HTMLElement;
  private readonly table: HTMLElement;
  private readonly body = html("tbody");
  private order: number[] = [];
  /** The place in `order` of the first row in the page. */
  private first = 0;
  private cursor = 0;
  private chosen: number | undefined;

  constructor(
    label: string,
    private readonly head: HTMLElement,
    private readonly source: Source,
  ) {
    this.table = html("table", { role: "grid", tabindex: 0, "aria-label": label }, head, this.body);
    this.table.style.setProperty("--row", `${ROW_HEIGHT}px`);
    this.table.addEventListener("keydown", (event) => this.steer(event));
    this.element = html("div", { class: "scroller" }, this.table);
    this.element.addEventListener("scroll", () => this.keepUp());
  }

  /** Lists the items in this order, from the top. */
  list(order: number[]): void {
    this.order = order;
    this.table.ariaRowCount = String(1 + order.length);
    this.element.scrollTop = this.cursor = this.first = 0;
    this.fill();
  }

  choose(item: number | undefined): void {
    this.chosen = item;
    // A row that was just pressed is in view, and must stay under the finger.
    if (item !== undefined) this.moveCursor(this.order.indexOf(item), ROW_HEIGHT - 1);
    this.mark();
  }

  private steer(event: KeyboardEvent): void {
    if (event.target !== this.table || event.ctrlKey || event.metaKey || event.altKey) return;
    const page = Math.floor(this.room / ROW_HEIGHT);
    const steps: Partial<Record<string, number>> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key];
    if (step !== undefined) this.moveCursor(this.cursor + step, 0);
    else if (isSelectKey(event)) this.source.onPress(this.order[this.cursor]);
    else return;
    event.preventDefault();
  }

  private get room(): number {
    return this.element.clientHeight - this.head.offsetHeight;
  }

  /**
   * Scrolls to the row if more than `slack` pixels of it are hidden. `scrollIntoView` would also
   * scroll the mesh out of a narrow window.
   */
  private moveCursor(place: number, slack: number): void {
    this.cursor = Math.min(Math.max(place, 0), this.order.length - 1);
    const top = this.cursor * ROW_HEIGHT - this.element.scrollTop;
    const below = top + ROW_HEIGHT - this.room;
    if (top < -slack) this.element.scrollTop += top;
    else if (below > slack) this.element.scrollTop += below;
    this.keepUp();
    this.mark();
  }

  private keepUp(): void {
    const block = Math.floor(this.element.scrollTop / ROW_HEIGHT / BLOCK);
    const first = Math.max(Math.min((block - 1) * BLOCK, this.order.length - 3 * BLOCK), 0);
    if (first === this.first) return;
    this.first = first;
    this.fill();
  }

  private fill(): void {
    const { first, order, body } = this;
    const rows = order.slice(first, first + 3 * BLOCK).map((item, offset) => {
      const attributes = { id: `row-${first + offset}`, "aria-rowindex": 2 + first + offset };
      const row = html("tr", attributes, ...this.source.cells(item));
      row.addEventListener("click", () => this.source.onPress(item));
      return row;
    });
    body.style.setProperty("--above", `${first * ROW_HEIGHT}px`);
    body.style.setProperty("--below", `${(order.length - first - rows.length) * ROW_HEIGHT}px`);
    body.replaceChildren(...rows);
    this.mark();
  }

  private mark(): void {
    [...this.body.rows].forEach((row, offset) => {
      row.ariaCurrent = String(this.order[this.first + offset] === this.chosen);
      row.classList.toggle("at-cursor", this.first + offset === this.cursor);
    });
    this.table.setAttribute("aria-activedescendant", `row-${this.cursor}`);
  }
}
