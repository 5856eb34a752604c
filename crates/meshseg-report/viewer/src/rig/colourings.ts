// The ways to colour a rig's surface.

import { FADED, type Rgb, faded, heat, mix } from "../core/colour";
import type { Frame } from "../core/data";
import { type Legend, heatLegend, heatLegendTo, swatchLegend } from "../core/legend";
import type { Skin } from "./skin";

export interface Colouring {
  /** For each vertex. */
  colours: Rgb[];
  legend: Legend;
}

/** The bone that the user chose. */
export interface Choice {
  name: string;
  weights: Float32Array;
  /** Whether a vertex is in the bone's region. */
  holds(vertex: number): boolean;
}

/** A bone's region is where it has this share of its largest weight. */
const REGION_SHARE = 0.3;

/** Positions on the page are rounded, and that must not look like misfit. */
const LEAST_TOP = 0.05;

export function choice(skin: Skin, bone: number, name: string): Choice {
  const weights = skin.weightsOf(bone);
  const least = REGION_SHARE * weights.reduce((a, b) => Math.max(a, b));
  return { name, weights, holds: (vertex) => weights[vertex] > least };
}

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

export function byOneBone(skin: Skin, { name, weights }: Choice): Colouring {
  return {
    colours: perVertex(skin, (vertex) => heat(weights[vertex])),
    legend: heatLegend(`Weight of ${name}`, ["0", "0.5", "1"]),
  };
}

/** All frames have the same scale, so that they can be compared. */
export function byError(skin: Skin, frame: Frame, rmsError: number, chosen?: Choice): Colouring {
  const top = Number(Math.max(4 * rmsError, LEAST_TOP).toPrecision(2));
  const errors = skin.errors(frame);
  const colour = (vertex: number): Rgb => {
    const own = heat(errors[vertex] / top);
    return !chosen || chosen.holds(vertex) ? own : faded(own);
  };
  return {
    colours: perVertex(skin, colour),
    legend: heatLegendTo("Error, % of the diagonal", top),
  };
}
