// Runs the meshseg command in a scratch folder.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import type { RigSummary } from "../src/rig/details";

const ROOT = resolve(import.meta.dirname, "../../../..");
const MESHSEG = process.env.MESHSEG ?? join(ROOT, "target/debug/meshseg");
export const DOG = join(ROOT, "fixtures/dog");
export const HOSTILE = `</script><!--<script><img src=x onerror="console.log('ran')">`;
export const scratch = mkdtempSync(join(tmpdir(), "meshseg-viewer-"));
after(() => rmSync(scratch, { recursive: true }));

export const pose = (number: number): string => join(DOG, `pose${number}.obj`);

export const meshseg = (...args: string[]): string =>
  execFileSync(MESHSEG, args, { stdio: "pipe", encoding: "utf8" });

/** Runs `meshseg segment`, and gives the path of its report. */
export function segment(name: string, ...args: string[]): string {
  meshseg("segment", ...args, "-o", join(scratch, name));
  return join(scratch, name, "report.html");
}

export interface RigFiles {
  glb: string;
  arrays: string;
  page: string;
  summary: RigSummary;
}

export function rig(name: string, ...args: string[]): RigFiles {
  const [glb, arrays, page] = ["glb", "rig.npz", "rig.html"].map((end) =>
    join(scratch, `${name}.${end}`),
  );
  return { glb, arrays, page, summary: JSON.parse(meshseg("rig", ...args, "-o", glb, "--json")) };
}
