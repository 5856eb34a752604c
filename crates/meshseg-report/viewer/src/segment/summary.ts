// The fields of summary.json that the page shows.

import type { Rgb } from "../core/colour";

export interface Part {
  part: number;
  size: number;
  error: number;
  neighbours: number[];
  mirror: number | null;
  colour: Rgb;
}

export interface TracePoint {
  sweep: number;
  log_likelihood: number;
  parts: number;
}

export interface Chain {
  parts: number;
  agreement: number;
  trace: TracePoint[];
}

export interface Summary {
  meshseg_version: string;
  interrupted: boolean;
  parts: number;
  faces: number;
  poses: number;
  subjects: number;
  log_likelihood: number;
  mean_error: number;
  agreement: { adjusted_rand: number } | null;
  seconds: { solve: number };
  command: string | null;
  settings: Record<string, unknown>;
  labels_given: boolean;
  warnings: string[];
  part_details: Part[];
  chains: Chain[];
  subject_names: string[];
  frame_names: string[];
  frame_numbers: (number | null)[];
}
