// What crates/meshseg/src/rigging/report.rs hands to the page.

import type { Rgb } from "../core/colour";
import type { Names } from "../core/player";

/** Distances are percentages of the diagonal, and the normals' angle is in degrees. */
export interface Errors {
  rms_error: number;
  max_error: number;
  normal_error: number;
}

/** The fields of `rig --json` that the page shows. */
export interface RigSummary extends Errors {
  bones: number;
  vertices: number;
  frames: number;
  subject: number;
  rms_distance: number;
  max_distance: number;
  meets_target: boolean | null;
  /** Those of the rig that was given with `--skeleton`. */
  before?: Errors | null;
  worst_frame: { frame: number | null; name: string; rms_error: number };
  frame_errors: number[];
  parents: number[];
  names: string[];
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
  /** For each bone, the number of vertices on which it is the strongest, and has any weight. */
  led: number[];
  weighted: number[];
  /** The `Frame.number` for each of `frame_errors`, and that of the worst. */
  frames: number[];
  worst: number;
  names: Names;
}

export function childLists(parents: number[]): number[][] {
  const children = parents.map((): number[] => []);
  parents.forEach((parent, bone) => parent >= 0 && children[parent].push(bone));
  return children;
}
