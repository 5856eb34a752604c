// What crates/meshseg/src/rigging/report.rs hands to the page.

import type { Rgb } from "../core/colour";
import type { Names } from "../core/player";

/** The fields of `rig --json` that the page shows. */
export interface RigSummary {
  bones: number;
  vertices: number;
  frames: number;
  subject: number;
  rms_error: number;
  max_error: number;
  worst_frame: { frame: number | null; name: string; rms_error: number };
  frame_errors: number[];
  parents: number[];
  clips: string[];
  seconds: { solve: number };
  command: string | null;
  settings: Record<string, unknown>;
  warnings: string[];
}

export interface RigDetails {
  summary: RigSummary;
  version: string;
  colours: Rgb[];
  /** For each bone, the number of vertices on which it is the strongest. */
  vertices: number[];
  /** The `Frame.number` for each of `frame_errors`, and that of the worst. */
  frames: number[];
  worst: number;
  names: Names;
}

export const childrenOf = (parents: number[], bone: number): number[] =>
  [...parents.keys()].filter((other) => parents[other] === bone);
