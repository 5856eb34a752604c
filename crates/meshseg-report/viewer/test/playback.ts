// Checks a rig's .glb with other people's code: the Khronos validator and three.js.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import { validateBytes } from "gltf-validator";
import {
  type AnimationClip,
  AnimationMixer,
  LoopOnce,
  Matrix4,
  type SkinnedMesh,
  Vector3,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { type RigFiles, meshseg } from "./command";

/** The floating-point arrays of an .npz file, flat. */
function readNpz(file: string): (name: string) => Float32Array | Float64Array {
  const entries = unzipSync(new Uint8Array(readFileSync(file)));
  return (name) => {
    const bytes = entries[`${name}.npy`];
    const start = 10 + bytes[8] + 256 * bytes[9];
    const double = new TextDecoder().decode(bytes.subarray(10, start)).includes("<f8");
    return new (double ? Float64Array : Float32Array)(bytes.slice(start).buffer);
  };
}

/** Gives where the .rig.npz puts each vertex in a frame. The input's first frame is its reference. */
function skinning({ arrays, summary }: RigFiles, input: string[]): (frame: number) => Vector3[] {
  meshseg("convert", ...input, "-o", `${arrays}.input.npz`);
  const rest = readNpz(`${arrays}.input.npz`)("vertices");
  const [weights, rows] = ["weights", "transforms"].map(readNpz(arrays));
  const { bones, vertices } = summary;
  return (frame) => {
    const maps = Array.from({ length: bones }, (_, bone) => {
      const at = 12 * (frame * bones + bone);
      return new Matrix4().fromArray([...rows.subarray(at, at + 12), 0, 0, 0, 1]).transpose();
    });
    const point = new Vector3();
    return Array.from({ length: vertices }, (_, vertex) =>
      maps.reduce(
        (sum, map, bone) =>
          sum.addScaledVector(
            point.fromArray(rest, 3 * vertex).applyMatrix4(map),
            weights[vertex * bones + bone],
          ),
        new Vector3(),
      ),
    );
  };
}

function assertNoFlips({ tracks }: AnimationClip): void {
  for (const { name, values } of tracks.filter((track) => track.name.endsWith(".quaternion"))) {
    for (let at = 4; at < values.length; at += 4) {
      const dot = [0, 1, 2, 3].reduce((sum, i) => sum + values[at + i] * values[at + i - 4], 0);
      assert(dot >= 0, `${name} flips`);
    }
  }
}

export interface Played {
  mesh: SkinnedMesh;
  clips: AnimationClip[];
}

/** Fails unless the file is valid and each key matches the .rig.npz, moved by `placement`. */
export async function play(
  files: RigFiles,
  input: string[],
  placement = new Matrix4(),
): Promise<Played> {
  const bytes = new Uint8Array(readFileSync(files.glb));
  const { messages } = (await validateBytes(bytes)).issues;
  assert.deepEqual(
    messages.filter((message) => message.severity < 2),
    [],
  );

  const { scene, animations: clips } = await new GLTFLoader().parseAsync(bytes.buffer, "");
  const mesh = scene.getObjectByProperty("isSkinnedMesh", true) as SkinnedMesh;
  const tolerance = 1e-5 * (mesh.geometry.boundingSphere?.radius ?? 0);
  const [expected, mixer] = [skinning(files, input), new AnimationMixer(scene)];
  // A reference that was put in front has no key.
  let frame = clips.reduce(
    (left, clip) => left - clip.tracks[0].times.length,
    files.summary.frames,
  );
  assert(frame === 0 || frame === 1);
  for (const clip of clips) {
    assertNoFlips(clip);
    const action = mixer.stopAllAction().clipAction(clip).setLoop(LoopOnce, 1).play();
    for (const time of clip.tracks[0].times) {
      action.time = time;
      mixer.update(0);
      scene.updateMatrixWorld(true);
      const furthest = expected(frame).reduce((most, point, vertex) => {
        const played = mesh.localToWorld(mesh.getVertexPosition(vertex, new Vector3()));
        return Math.max(most, played.distanceTo(point.applyMatrix4(placement)));
      }, 0);
      assert(furthest < tolerance, `frame ${frame} is off by ${furthest}`);
      frame++;
    }
  }
  return { mesh, clips };
}
