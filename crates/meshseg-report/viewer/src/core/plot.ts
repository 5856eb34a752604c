// A small line chart that redraws itself to fit.

import { html, svg } from "./dom";
import { whole } from "./format";

export interface Line {
  colour: string;
  points: [number, number][];
}

const HEIGHT = 176;
const [TOP, RIGHT, BOTTOM] = [8, 14, 22];
const DIGIT_WIDTH = 7;

interface Axis {
  ticks: number[];
  /** From 0 at the first tick to 1 at the last. */
  share(value: number): number;
}

/** Round, whole ticks that enclose the values, with `margin` to spare. */
function axis(values: number[], margin: number): Axis {
  const low = values.reduce((a, b) => Math.min(a, b)) - margin;
  const high = values.reduce((a, b) => Math.max(a, b)) + margin;
  const rough = Math.max((high - low) / 4, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const steps = Math.max(Math.ceil(high / step) - first, 1);
  return {
    ticks: Array.from({ length: steps + 1 }, (_, i) => (first + i) * step),
    share: (value) => (value / step - first) / steps,
  };
}

function chart(lines: Line[], width: number): SVGElement {
  const all = lines.flatMap((line) => line.points);
  const across = axis(
    all.map(([x]) => x),
    0,
  );
  const up = axis(
    all.map(([, y]) => y),
    1,
  );
  const left = 10 + DIGIT_WIDTH * Math.max(...up.ticks.map((tick) => whole(tick).length));
  const x = (value: number): number => left + across.share(value) * (width - left - RIGHT);
  const y = (value: number): number => HEIGHT - BOTTOM - up.share(value) * (HEIGHT - TOP - BOTTOM);
  return svg(
    "svg",
    { width, height: HEIGHT },
    ...up.ticks.flatMap((tick) => [
      svg("line", { x1: left, x2: width - RIGHT, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, whole(tick)),
    ]),
    ...across.ticks.map((tick) =>
      svg("text", { x: x(tick), y: HEIGHT - 4, "text-anchor": "middle" }, whole(tick)),
    ),
    ...lines.flatMap(({ colour, points }, line) => [
      svg("polyline", {
        stroke: colour,
        // Where lines coincide, the first still shows around the others.
        "stroke-width": line === 0 && lines.length > 1 ? 3.5 : 1.75,
        points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" "),
      }),
      ...points
        .slice(-1)
        .map(([a, b]) => svg("circle", { cx: x(a), cy: y(b), r: 3, fill: colour })),
    ]),
  );
}

/** There must be at least one point. */
export function plot(title: string, lines: Line[]): HTMLElement {
  const area = html("div", { class: "plot" });
  area.style.height = `${HEIGHT}px`;
  new ResizeObserver(() => area.replaceChildren(chart(lines, area.clientWidth))).observe(area);
  return html("figure", {}, html("figcaption", {}, title), area);
}
