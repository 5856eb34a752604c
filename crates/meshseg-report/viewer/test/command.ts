// Runs the meshseg command in a scratch folder.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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

/** It still writes its files. */
const MISSED_TARGET = 3;

function run(...args: string[]): { stdout: string; stderr: string } {
  const result = spawnSync(MESHSEG, args, { encoding: "utf8" });
  assert(result.status === 0 || result.status === MISSED_TARGET, result.error ?? result.stderr);
  return result;
}

export const meshseg = (...args: string[]): string => run(...args).stdout;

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
  /** What the terminal showed. */
  stderr: string;
}

export function rig(name: string, ...args: string[]): RigFiles {
  const [glb, arrays, page] = ["glb", "rig.npz", "rig.html"].map((end) =>
    join(scratch, `${name}.${end}`),
  );
  const { stdout, stderr } = run("rig", ...args, "-o", glb, "--json");
  return { glb, arrays, page, summary: JSON.parse(stdout), stderr };
}

/** Gives the path of a copy of a page, whose data `edit` has changed. */
export function edited<Data>(page: string, edit: (data: Data) => void): string {
  const rewrite = (json: string): string => {
    const data = JSON.parse(json);
    edit(data);
    return JSON.stringify(data).replaceAll("<", "\\u003c");
  };
  const file = join(mkdtempSync(join(scratch, "edited-")), "page.html");
  writeFileSync(file, readFileSync(page, "utf8").replace(/(?<=id="data">)[^<]*/, rewrite));
  return file;
}
