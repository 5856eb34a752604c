// An input with named clips, made by editing a rig of the fixture.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DOG, rig, scratch } from "./command";

/** Gives the path of a .gltf file that has the same animation under each of the names. */
export function dogWithClips(names: string[]): string {
  const glb = readFileSync(rig("unnamed", DOG, "--bones", "6").glb);
  const textEnd = 20 + glb.readUInt32LE(12);
  const document = JSON.parse(glb.toString("utf8", 20, textEnd));
  document.buffers[0].uri = `data:application/octet-stream;base64,${glb.toString("base64", textEnd + 8)}`;
  document.animations = names.map((name) => ({ ...document.animations[0], name }));
  const file = join(scratch, "clips.gltf");
  writeFileSync(file, JSON.stringify(document));
  return file;
}
