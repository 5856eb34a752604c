// The ways to colour a rig's surface.

import { FADED, type Rgb, heat, heatLegend, heatLegendTo, mix, swatchLegend } from "../core/colour";
import type { Frame } from "../core/data";
import type { Skin } from "./skin";

export interface Colouring {
  /** For each vertex. */
  colours: Rgb[];
  legend: HTMLElement;
}

/** Positions on the page are rounded, and that must not look like misfit. */
const LEAST_TOP = 0.05;

const perVertex = (skin: Skin, colour: (vertex: number) => Rgb): Rgb[] =>
  Array.from({ length: skin.vertexCount }, (_, vertex) => colour(vertex));

export function byAllBones(skin: Skin, colours: Rgb[]): Colouring {
  const blend = (vertex: number): Rgb => {
    let [colour, total] = [FADED, 0];
    skin.eachBone(vertex, (bone, weight) => {
      total += weight;
      colour = mix(colour, colours[bone], weight / total);
    });
    return colour;
  };
  return {
    colours: perVertex(skin, blend),
    legend: swatchLegend("Bones, blended by weight", colours),
  };
}

export function byOneBone(skin: Skin, chosen: number): Colouring {
  const colour = (vertex: number): Rgb => {
    let own = 0;
    skin.eachBone(vertex, (bone, weight) => (own += bone === chosen ? weight : 0));
    return heat(own);
  };
  return {
    colours: perVertex(skin, colour),
    legend: heatLegend(`Weight of bone ${chosen}`, ["0", "0.5", "1"]),
  };
}

/** All frames have the same scale, so that they can be compared. */
export function byError(skin: Skin, frame: Frame, rmsError: number): Colouring {
  const top = Number(Math.max(4 * rmsError, LEAST_TOP).toPrecision(2));
  const errors = skin.errors(frame);
  return {
    colours: perVertex(skin, (vertex) => heat(errors[vertex] / top)),
    legend: heatLegendTo("Error, % of the diagonal", top),
  };
}
