// The reference, with each part moved by its own affine map.

import { Matrix3, Vector3 } from "three";
import { type Corners, emptyCorners, spread } from "../core/corners";
import { type Frame, type Scene, referenceOf } from "../core/data";
import { readMotions } from "../core/motions";
import type { Shape } from "../core/viewer";

export function predictedShape(scene: Scene, partCount: number): Shape {
  const motions = readMotions(partCount);
  let rest: { frame: Frame; corners: Corners } | undefined;

  return (frame, out) => {
    const reference = referenceOf(scene, frame);
    if (rest?.frame !== reference) {
      rest = {
        frame: reference,
        corners: spread(scene.triangles, reference.positions, emptyCorners(scene.triangles)),
      };
    }
    const maps = motions(frame);
    const turns = maps.map((map) => new Matrix3().getNormalMatrix(map));
    const vector = new Vector3();
    for (let at = 0; at < out.positions.length; at += 3) {
      const part = scene.parts[Math.floor(at / 9)];
      vector
        .fromArray(rest.corners.positions, at)
        .applyMatrix4(maps[part])
        .toArray(out.positions, at);
      vector
        .fromArray(rest.corners.normals, at)
        .applyNormalMatrix(turns[part])
        .toArray(out.normals, at);
    }
  };
}
