import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Matrix4, type SkinnedMesh, Triangle, Vector3 } from "three";
import { dogWithClips } from "./clips";
import { DOG, HOSTILE, pose, rig, scratch } from "./command";
import { type Played, play } from "./playback";

const STILL_ROOT = 1;

const rigAndPlay = (name: string, input: string[], ...options: string[]): Promise<Played> =>
  play(rig(name, ...input, "--no-report", ...options), input);

/** Writes three frames as OBJ files, and gives their folder. */
function sequence(name: string, obj: (frame: number) => string): string[] {
  mkdirSync(join(scratch, name));
  for (const frame of [0, 1, 2]) writeFileSync(join(scratch, name, `${frame}.obj`), obj(frame));
  return [join(scratch, name)];
}

/** Vertices that bend further with each frame. */
const bending = (points: number[][], frame: number): string =>
  points.map(([x, y, z]) => `v ${x} ${y} ${z + 0.1 * frame * x * x}\n`).join("");

/** An attribute at each corner of each triangle. */
function atCorners({ geometry }: SkinnedMesh, name: string): number[][] {
  const { array, itemSize } = geometry.toNonIndexed().attributes[name];
  return Array.from({ length: array.length / itemSize }, (_, corner) => [
    ...array.subarray(corner * itemSize, (corner + 1) * itemSize),
  ]);
}

test("the fixture plays, with a key for each pose and no extra vertices", async () => {
  const files = rig("dog", DOG);
  const { mesh, clips } = await play(files, [DOG]);
  assert.equal(mesh.geometry.attributes.position.count, files.summary.vertices);
  assert.deepEqual(
    clips[0].tracks[0].times,
    new Float32Array(9).map((_, key) => key / 24),
  );
});

test("with --rotation-only, only the root has a translation", async () => {
  const { clips } = await rigAndPlay("turning", [DOG], "--rotation-only");
  assert.equal(clips[0].tracks.filter((track) => track.name.endsWith(".position")).length, 1);
});

test("bones that stretch play, each on the still root", async () => {
  const { mesh, clips } = await rigAndPlay("stretch", [DOG], "--bones", "9", "--stretch");
  assert.equal(clips[0].tracks.filter((track) => track.name.endsWith(".scale")).length, 9);
  assert(mesh.skeleton.bones.slice(0, 9).every((bone) => bone.parent?.name === "root"));
});

test("--up and --scale move the whole animation", () =>
  play(
    rig("upright", DOG, "--bones", "6", "--up", "z", "--scale", "0.01"),
    [DOG],
    new Matrix4().makeRotationX(-Math.PI / 2).scale(new Vector3().setScalar(0.01)),
  ).then(({ mesh }) => assert.equal(mesh.skeleton.bones.length, 6 + STILL_ROOT)));

test("one bone spins twice round without a flip", async () => {
  const folder = join(scratch, "spin");
  mkdirSync(folder);
  for (let frame = 0; frame < 8; frame++) {
    const turn = (_: string, numbers: string): string => {
      const point = new Vector3().fromArray(numbers.split(" ").map(Number));
      return `v ${point
        .applyAxisAngle(new Vector3(0, 1, 0), 1.8 * frame)
        .toArray()
        .join(" ")}`;
    };
    writeFileSync(
      join(folder, `${frame}.obj`),
      readFileSync(pose(0), "utf8").replace(/^v (.*)/gm, turn),
    );
  }
  const { mesh } = await rigAndPlay("spin", [folder], "--bones", "1");
  assert.equal(mesh.skeleton.bones.length, 1 + STILL_ROOT);
});

test("UV seams and hard edges are kept, with copies only there", async () => {
  const points = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
    [1, 1, 0],
    [2, 0, 0],
    [2, 1, 1],
  ];
  const rest = `vt 0 0\nvt 1 0\nvt 0 1\nvt 0.5 0.25\nvn 0 0 1\nvn 1 0 0
f 1/1/1 2/2/1 3/3/1\nf 2/2/1 4/1/1 3/4/1\nf 2/2/2 5/1/2 6/3/2\n`;
  const input = sequence("seams", (frame) => bending(points, frame) + rest);
  const { mesh } = await rigAndPlay("seams", input, "--bones", "2");
  assert.equal(mesh.geometry.attributes.position.count, points.length + 2);
  assert.deepEqual(atCorners(mesh, "uv").slice(2, 6), [
    [0, 0],
    [1, 1],
    [0, 1],
    [0.5, 0.75],
  ]);
  assert.deepEqual(
    atCorners(mesh, "normal").map(([x]) => x),
    [0, 0, 0, 0, 0, 0, 1, 1, 1],
  );
});

test("a concave polygon, unused vertices and degenerate faces", async () => {
  const outline = [
    [2, 1, 0],
    [1, 1, 0],
    [1, 2, 0],
    [0, 2, 0],
    [0, 0, 0],
    [2, 0, 0],
  ];
  const points = [...outline, [9, 9, 9], [3, 0, 0], [4, 0, 0]];
  const faces = "f 1 2 3 4 5 6\nf 6 8 1\nf 6 8 9\nf 1 1 2\nf 9 9 9 9\n";
  const input = sequence("odd", (frame) => bending(points, frame) + faces);
  const { mesh } = await rigAndPlay("odd", input, "--bones", "2");
  const corners = atCorners(mesh, "position").map((corner) => new Vector3().fromArray(corner));
  let area = 0;
  for (let at = 0; at < corners.length; at += 3)
    area += new Triangle(corners[at], corners[at + 1], corners[at + 2]).getArea();
  assert.equal(area, 3.5);
});

test("a triangle soup is shaded smoothly", async () => {
  const soup = (frame: number): string => {
    const obj = readFileSync(pose(frame), "utf8");
    const vertices = obj.match(/^v .*/gm) ?? [];
    const apart = (face: string): string =>
      `${face
        .split(" ")
        .slice(1)
        .map((corner) => vertices[Number(corner) - 1])
        .join("\n")}\nf -3 -2 -1\n`;
    return (obj.match(/^f .*/gm) ?? []).map(apart).join("");
  };
  const apart = await rigAndPlay("soup", sequence("soup", soup), "--bones", "4");
  const joined = await rigAndPlay("joined", [0, 1, 2].map(pose), "--bones", "4");
  const [a, b] = [apart, joined].map(({ mesh }) => atCorners(mesh, "normal"));
  const same = a.filter((normal, corner) =>
    normal.every((x, i) => Math.abs(x - b[corner][i]) < 1e-5),
  );
  assert(same.length > 0.8 * a.length, `${same.length} of ${a.length}`);
});

test("clips keep their times and their names, whatever those are", async () => {
  const names = [HOSTILE, 'a\\"b\n\u0000 🐕', "twice", "twice"];
  const { clips } = await rigAndPlay("clips", [dogWithClips(names), "--fps", "12"], "--bones", "6");
  assert.deepEqual(
    clips.map((clip) => clip.name),
    names,
  );
  assert.deepEqual(
    clips[3].tracks[0].times,
    new Float32Array(5).map((_, key) => key / 12),
  );
});
