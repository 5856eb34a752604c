// The ways to colour a segmentation.

import { type Rgb, heat } from "../core/colour";
import { type Scene, readArray } from "../core/data";
import { counted } from "../core/format";
import { type Legend, heatLegend, heatLegendTo, swatchLegend } from "../core/legend";
import type { Summary } from "./summary";

export interface Colouring {
  colourOf(triangle: number): Rgb;
  legend: Legend;
}

function byPart(scene: Scene, parts: Summary["part_details"]): Colouring {
  return {
    colourOf: (triangle) => parts[scene.parts[triangle]].colour,
    legend: swatchLegend(
      `${counted(parts.length, "part")}, coloured as in the table`,
      parts.map((part) => part.colour),
    ),
  };
}

function byError(): Colouring {
  const errors = new Float32Array(readArray("error"));
  // A few outliers must not wash out the rest, nor rounding look like misfit.
  const high = errors.toSorted().at(Math.floor(0.99 * errors.length)) ?? 0;
  const top = Number(Math.max(high, 0.001).toPrecision(2));
  return {
    colourOf: (triangle) => heat(errors[triangle] / top),
    legend: heatLegendTo("Mean error, % of the diagonal", top),
  };
}

function byConfidence(): Colouring {
  const confidence = new Float32Array(readArray("confidence"));
  return {
    colourOf: (triangle) => heat(1 - confidence[triangle]),
    legend: heatLegend("Confidence in a face’s part", ["100%", "50%", "0%"]),
  };
}

export const colourings = (scene: Scene, summary: Summary) => ({
  parts: byPart(scene, summary.part_details),
  error: byError(),
  confidence: byConfidence(),
});
