// A small line chart that redraws itself to fit.

import { html, svg } from "./dom";
import { significant } from "./format";

export interface Line {
  colour: string;
  points: [number, number][];
}

export interface PlotOptions {
  height?: number;
  /** The finest step between the ticks of the values. */
  leastStep?: number;
  /** A point to single out. Without it, each line's end gets a dot. */
  marked?: [number, number];
  /** Hears where along the plot the user presses or drags. */
  onPoint?(x: number): void;
}

export interface Plot {
  element: HTMLElement;
  caption: HTMLElement;
  /** Draws an upright line at `x`, or removes it. */
  moveCursor(x: number | null): void;
}

interface Chart {
  element: SVGElement;
  /** The pixel of a value along the plot. */
  x(value: number): number;
}

const label = (tick: number): string => significant(tick, 12).replace("-", "−");

const [TOP, RIGHT, BOTTOM] = [8, 14, 22];
const DIGIT_WIDTH = 7;

interface Axis {
  ticks: number[];
  /** From 0 at the first tick to 1 at the last. */
  share(value: number): number;
}

const range = (values: number[]): [number, number] => [
  values.reduce((a, b) => Math.min(a, b)),
  values.reduce((a, b) => Math.max(a, b)),
];

/** Round ticks that enclose the values, with `margin` to spare. */
function axis(values: number[], margin: number, leastStep: number): Axis {
  const [least, most] = range(values);
  const [low, high] = [least - margin, most + margin];
  const rough = Math.max((high - low) / 4, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const steps = Math.max(Math.ceil(high / step) - first, 1);
  return {
    ticks: Array.from({ length: steps + 1 }, (_, i) => (first + i) * step),
    share: (value) => (value / step - first) / steps,
  };
}

/** An axis of whole numbers that ends where the values do. */
function trimmed(values: number[]): Axis {
  const [low, high] = range(values);
  return {
    ticks: axis(values, 0, 1).ticks.filter((tick) => low <= tick && tick <= high),
    share: (value) => (value - low) / (high - low || 1),
  };
}

function chart(
  lines: Line[],
  width: number,
  height: number,
  { leastStep, marked }: PlotOptions,
): Chart {
  const all = lines.flatMap((line) => line.points);
  const across = trimmed(all.map(([x]) => x));
  const up = axis(
    all.map(([, y]) => y),
    leastStep === undefined ? 1 : 0,
    leastStep ?? 1,
  );
  const left = 10 + DIGIT_WIDTH * Math.max(...up.ticks.map((tick) => label(tick).length));
  const x = (value: number): number => left + across.share(value) * (width - left - RIGHT);
  const y = (value: number): number => height - BOTTOM - up.share(value) * (height - TOP - BOTTOM);
  const element = svg(
    "svg",
    { width, height },
    ...up.ticks.flatMap((tick) => [
      svg("line", { x1: left, x2: width - RIGHT, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, label(tick)),
    ]),
    ...across.ticks.map((tick) =>
      svg("text", { x: x(tick), y: height - 4, "text-anchor": "middle" }, label(tick)),
    ),
    ...lines.flatMap(({ colour, points }, line) => [
      svg("polyline", {
        stroke: colour,
        // Where lines coincide, the first still shows around the others.
        "stroke-width": line === 0 && lines.length > 1 ? 3.5 : 1.75,
        points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" "),
      }),
      ...points
        .slice(marked ? points.length : -1)
        .map(([a, b]) => svg("circle", { cx: x(a), cy: y(b), r: 3, fill: colour })),
    ]),
    marked && svg("circle", { class: "marked", cx: x(marked[0]), cy: y(marked[1]), r: 4 }),
  );
  return { element, x };
}

/** There must be at least one point. */
export function plot(title: string, lines: Line[], options: PlotOptions = {}): Plot {
  const { height = 176, onPoint } = options;
  const area = html("div", { class: "plot" });
  area.style.height = `${height}px`;
  const cursor = svg("line", { class: "cursor", y1: TOP, y2: height - BOTTOM });
  let drawn: Chart | undefined;
  let cursorAt: number | null = null;
  const moveCursor = (x: number | null): void => {
    cursorAt = x;
    if (x === null) return cursor.remove();
    cursor.setAttribute("transform", `translate(${drawn?.x(x) ?? 0})`);
    drawn?.element.append(cursor);
  };
  new ResizeObserver(() => {
    drawn = chart(lines, area.clientWidth, height, options);
    area.replaceChildren(drawn.element);
    moveCursor(cursorAt);
  }).observe(area);

  const point = ({ buttons, clientX }: PointerEvent): void => {
    const pixel = clientX - area.getBoundingClientRect().left;
    if (buttons === 1 && drawn) onPoint?.((pixel - drawn.x(0)) / (drawn.x(1) - drawn.x(0)));
  };
  area.addEventListener("pointerdown", point);
  area.addEventListener("pointermove", point);
  const caption = html("figcaption", {}, title);
  return { element: html("figure", {}, caption, area), caption, moveCursor };
}
