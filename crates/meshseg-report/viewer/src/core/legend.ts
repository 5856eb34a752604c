// What the colours in the 3D view mean.

import { HEAT, type Rgb, css, swatch } from "./colour";
import { html } from "./dom";
import { significant } from "./format";

export interface Legend {
  title: string;
  colours: Rgb[];
  /** Evenly spaced. With them the colours are a ramp, and without them a row of samples. */
  ticks?: string[];
}

const MOST_SAMPLES = 20;

export const heatLegend = (title: string, ticks: string[]): Legend => ({
  title,
  colours: HEAT,
  ticks,
});

export const heatLegendTo = (title: string, top: number): Legend =>
  heatLegend(title, ["0", significant(top / 2), `≥ ${significant(top)}`]);

export const swatchLegend = (title: string, colours: Rgb[]): Legend => ({
  title,
  colours: colours.slice(0, MOST_SAMPLES),
});

export function legendElements({ title, colours, ticks }: Legend): HTMLElement[] {
  const heading = html("div", {}, title);
  if (!ticks) return [heading, html("div", { class: "swatches" }, ...colours.map(swatch))];
  const ramp = html("div", { class: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${colours.map(css).join()})`;
  const labels = ticks.map((tick) => html("span", {}, tick));
  return [heading, ramp, html("div", { class: "ticks" }, ...labels)];
}
