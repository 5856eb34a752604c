// Small inputs whose right answers are plain to see.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Vector3 } from "three";
import { scratch } from "./command";

const FRAMES = 5;

function writeFrames(name: string, faces: number[][], pose: (frame: number) => Vector3[]): string {
  const folder = join(scratch, name);
  mkdirSync(folder);
  for (let frame = 0; frame < FRAMES; frame++) {
    const lines = [
      ...pose(frame).map((point) => `v ${point.toArray().join(" ")}`),
      ...faces.map((corners) => `f ${corners.map((corner) => corner + 1).join(" ")}`),
    ];
    writeFileSync(join(folder, `${frame}.obj`), lines.join("\n"));
  }
  return folder;
}

/** Two rigid ends, and between them two long triangles that reach from one to the other. */
export function strap(): string {
  const stations = [-2.4, -2.2, -2, 2, 2.2, 2.4];
  const faces = stations.slice(1).flatMap((_, i) => [
    [2 * i, 2 * i + 2, 2 * i + 1],
    [2 * i + 3, 2 * i + 1, 2 * i + 2],
  ]);
  const axis = new Vector3(1, 1, 0).normalize();
  return writeFrames("strap", faces, (frame) =>
    stations.flatMap((x) =>
      [-1, 1].map((y) => new Vector3(x, y, 0).applyAxisAngle(axis, x > 0 ? 0.15 * frame : 0)),
    ),
  );
}

/** A block of `side`³ tetrahedra, each of which tumbles in its own way, and their labels. */
export function debris(side: number): string[] {
  const pieces = [...Array(side ** 3).keys()];
  const corners = [
    new Vector3(),
    ...[0, 1, 2].map((axis) => new Vector3().setComponent(axis, 0.9)),
  ];
  const faces = pieces.flatMap((piece) =>
    ["021", "013", "032", "123"].map((face) => [...face].map((at) => 4 * piece + Number(at))),
  );
  const labels = join(scratch, "debris.seg");
  writeFileSync(labels, faces.map((_, face) => face >> 2).join("\n"));
  const frames = writeFrames(`debris-${side}`, faces, (frame) =>
    pieces.flatMap((piece) => {
      const home = new Vector3(piece % side, Math.floor(piece / side) % side, piece / side ** 2);
      const axis = new Vector3(Math.sin(piece), Math.cos(3 * piece), Math.sin(7 * piece + 1));
      return corners.map((corner) =>
        corner
          .clone()
          .applyAxisAngle(axis.normalize(), 0.3 * frame)
          .add(home.floor()),
      );
    }),
  );
  return [frames, "--labels", labels, "--labels-per", "face"];
}
