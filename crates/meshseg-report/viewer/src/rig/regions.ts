// Where on the reference each bone has its weight.

import { Vector3 } from "three";
import type { Skin } from "./skin";

export interface Region {
  middle: Vector3;
  /** The root-mean-square distance from the middle. */
  reach: number;
}

/** By area, so that fine meshing does not pull it. A bone with no weight has no region. */
export function regions(skin: Skin, triangles: Uint32Array, bones: number): (Region | undefined)[] {
  const areas = new Float64Array(skin.vertexCount);
  const [a, b, c] = [new Vector3(), new Vector3(), new Vector3()];
  for (let first = 0; first < triangles.length; first += 3) {
    [a, b, c].forEach((point, i) => point.fromArray(skin.rest, 3 * triangles[first + i]));
    const area = b.sub(a).cross(c.sub(a)).length();
    for (let corner = first; corner < first + 3; corner++) areas[triangles[corner]] += area;
  }
  const sums = Array.from({ length: bones }, () => ({ mass: 0, point: new Vector3(), square: 0 }));
  areas.forEach((area, vertex) => {
    a.fromArray(skin.rest, 3 * vertex);
    skin.eachBone(vertex, (bone, weight) => {
      const mass = area * weight ** 2;
      sums[bone].mass += mass;
      sums[bone].point.addScaledVector(a, mass);
      sums[bone].square += mass * a.lengthSq();
    });
  });
  return sums.map(({ mass, point, square }) => {
    if (mass === 0) return undefined;
    const middle = point.divideScalar(mass);
    return { middle, reach: Math.sqrt(Math.max(square / mass - middle.lengthSq(), 0)) };
  });
}
