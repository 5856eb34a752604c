// Triangles are drawn with corners of their own, so that each can have its own colour and motion.

import { Vector3 } from "three";

export interface Corners {
  positions: Float32Array;
  normals: Float32Array;
}

/** A corner whose smooth normal is further than this cosine from its triangle's is at a hard edge. */
const CREASE = 0.6;

export function emptyCorners(triangles: Uint32Array): Corners {
  return {
    positions: new Float32Array(3 * triangles.length),
    normals: new Float32Array(3 * triangles.length),
  };
}

/** Fills `out` from the positions of shared vertices. */
export function spread(triangles: Uint32Array, vertices: Float32Array, out: Corners): Corners {
  const [a, b, c, flat, smooth] = Array.from({ length: 5 }, () => new Vector3());
  const sums = new Float32Array(vertices.length);
  for (let first = 0; first < triangles.length; first += 3) {
    a.fromArray(vertices, 3 * triangles[first]).toArray(out.positions, 3 * first);
    b.fromArray(vertices, 3 * triangles[first + 1]).toArray(out.positions, 3 * first + 3);
    c.fromArray(vertices, 3 * triangles[first + 2]).toArray(out.positions, 3 * first + 6);
    flat.crossVectors(b.sub(a), c.sub(a));
    for (let corner = first; corner < first + 3; corner++) {
      const at = 3 * triangles[corner];
      smooth.fromArray(sums, at).add(flat).toArray(sums, at);
    }
    flat.normalize().toArray(out.normals, 3 * first);
  }
  for (let first = 0; first < triangles.length; first += 3) {
    flat.fromArray(out.normals, 3 * first);
    for (let corner = first; corner < first + 3; corner++) {
      smooth.fromArray(sums, 3 * triangles[corner]).normalize();
      (smooth.dot(flat) > CREASE ? smooth : flat).toArray(out.normals, 3 * corner);
    }
  }
  return out;
}

/** The sides of triangles where two parts meet, as pairs of corners. */
export function borders(triangles: Uint32Array, parts: Uint32Array, vertexCount: number): number[] {
  const partAt = (corner: number): number => parts[Math.floor(corner / 3)];
  const next = (corner: number): number => (corner % 3 === 2 ? corner - 2 : corner + 1);
  const somePart = new Uint32Array(vertexCount);
  const onBorder = new Uint8Array(vertexCount);
  triangles.forEach((vertex, corner) => (somePart[vertex] = partAt(corner)));
  triangles.forEach(
    (vertex, corner) => (onBorder[vertex] |= Number(somePart[vertex] !== partAt(corner))),
  );

  const seen = new Map<number, number>();
  const pairs: number[] = [];
  triangles.forEach((from, corner) => {
    const to = triangles[next(corner)];
    if (!onBorder[from] || !onBorder[to]) return;
    const side = Math.min(from, to) * vertexCount + Math.max(from, to);
    const twin = seen.get(side);
    if (twin === undefined) seen.set(side, corner);
    else if (partAt(twin) !== partAt(corner)) pairs.push(corner, next(corner), twin, next(twin));
  });
  return pairs;
}
