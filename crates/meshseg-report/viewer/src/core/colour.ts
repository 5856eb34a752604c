import { html } from "./dom";
import { significant } from "./format";

export type Rgb = readonly [number, number, number];

export const FADED: Rgb = [186, 191, 200];

export const css = (colour: Rgb): string => `rgb(${colour.map(Math.round).join(" ")})`;

export function mix(a: Rgb, b: Rgb, share: number): Rgb {
  const channel = (i: number): number => a[i] + (b[i] - a[i]) * share;
  return [channel(0), channel(1), channel(2)];
}

/** It darkens steadily, so it reads without colour vision too. */
const HEAT: Rgb[] = [
  [222, 228, 232],
  [250, 214, 120],
  [244, 140, 62],
  [212, 58, 78],
  [122, 30, 120],
];

/** From calm at 0 to hot at 1. */
export function heat(level: number): Rgb {
  const place = Math.min(Math.max(level || 0, 0), 1) * (HEAT.length - 1);
  const below = Math.min(Math.floor(place), HEAT.length - 2);
  return mix(HEAT[below], HEAT[below + 1], place - below);
}

export function swatch(colour: Rgb): HTMLElement {
  const element = html("span", { class: "swatch" });
  element.style.background = css(colour);
  return element;
}

/** The legend of `heat`, with evenly spaced ticks. */
export function heatLegend(title: string, ticks: string[]): HTMLElement {
  const ramp = html("div", { class: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${HEAT.map(css).join()})`;
  return html(
    "div",
    {},
    title,
    ramp,
    html("div", { class: "ticks" }, ...ticks.map((tick) => html("span", {}, tick))),
  );
}

export const heatLegendTo = (title: string, top: number): HTMLElement =>
  heatLegend(title, ["0", significant(top / 2), `≥ ${significant(top)}`]);

export const swatchLegend = (title: string, colours: Rgb[]): HTMLElement =>
  html("div", {}, title, html("div", { class: "swatches" }, ...colours.slice(0, 20).map(swatch)));
