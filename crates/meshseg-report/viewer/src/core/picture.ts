// The 3D view as a file to print.

import { css } from "./colour";
import { html } from "./dom";
import type { Legend } from "./legend";

/** The view's longer side in pixels: ten inches at 300 dpi. */
export const PRINT_SIZE = 3000;

/** The colour scale's plate, which goes below the view. Its drawing is in these units. */
const PLATE = { width: 300, height: 72, margin: 14 };
const PIXELS_PER_UNIT = 4;
const MOST_WORD_LENGTH = 40;

function drawScale(pen: CanvasRenderingContext2D, { title, colours, ticks = [] }: Legend): void {
  const { width, height, margin } = PLATE;
  const length = width - 2 * margin;
  // The plate keeps the text legible on any background.
  pen.fillStyle = "#fff";
  pen.roundRect(0, 0, width, height, 8);
  pen.fill();

  const ramp = pen.createLinearGradient(margin, 0, margin + length, 0);
  colours.forEach((colour, stop) => ramp.addColorStop(stop / (colours.length - 1), css(colour)));
  pen.fillStyle = ramp;
  pen.fillRect(margin, 30, length, 12);

  pen.fillStyle = "#1a1f29";
  pen.font = `13px ${getComputedStyle(document.body).fontFamily}`;
  pen.fillText(title, margin, 22, length);
  ticks.forEach((tick, place) => {
    const share = place / (ticks.length - 1);
    pen.fillText(tick, margin + share * (length - pen.measureText(tick).width), 59);
  });
}

/** A copy of the view, with its colour scale if it has one. */
export function withScale(view: HTMLCanvasElement, legend: Legend): HTMLCanvasElement {
  const height = view.height + (legend.ticks ? PIXELS_PER_UNIT * PLATE.height : 0);
  const picture = html("canvas", { width: view.width, height });
  const pen = picture.getContext("2d");
  pen?.drawImage(view, 0, 0);
  if (pen && legend.ticks) {
    const scale = Math.min(PIXELS_PER_UNIT, view.width / PLATE.width);
    pen.translate((view.width - scale * PLATE.width) / 2, view.height);
    pen.scale(scale, scale);
    drawScale(pen, legend);
  }
  return picture;
}

/** Saves a PNG under a name made of the words, which may be any text. */
export function download(picture: HTMLCanvasElement, words: string[]): void {
  const safe = (word: string): string =>
    (word.match(/[\p{L}\p{N}_]+/gu) ?? []).join("-").slice(-MOST_WORD_LENGTH);
  const name = `${words.map(safe).filter(Boolean).join("-")}.png`;
  picture.toBlob((png) => {
    if (!png) return;
    const href = URL.createObjectURL(png);
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
