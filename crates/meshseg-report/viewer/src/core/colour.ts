import { html } from "./dom";

export type Rgb = readonly [number, number, number];

/** Darker than the calm end of `HEAT`, so that a region with no error stands out from it. */
export const FADED: Rgb = [150, 156, 168];

export const css = (colour: Rgb): string => `rgb(${colour.map(Math.round).join(" ")})`;

export function mix(a: Rgb, b: Rgb, share: number): Rgb {
  const channel = (i: number): number => a[i] + (b[i] - a[i]) * share;
  return [channel(0), channel(1), channel(2)];
}

/** For all that is not chosen. */
export const faded = (colour: Rgb): Rgb => mix(colour, FADED, 0.92);

/** It darkens steadily, so it reads without colour vision too. */
export const HEAT: Rgb[] = [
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
