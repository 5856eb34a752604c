// Linear blend skinning of the vertices on the page.

import { type Matrix4, Vector3 } from "three";
import { type Frame, type Scene, readArray, referenceOf } from "../core/data";
import { readMotions } from "../core/motions";

export class Skin {
  readonly rest: Float32Array;
  readonly vertexCount: number;
  readonly motions: (frame: Frame) => Matrix4[];
  private readonly bones = new Uint16Array(readArray("bones"));
  private readonly weights = new Float32Array(readArray("weights"));
  /** The places that each vertex has in those. */
  private readonly width: number;
  private last: { frame: Frame; positions: Float32Array } | undefined;

  constructor(scene: Scene, boneCount: number) {
    this.rest = referenceOf(scene, scene.frames[0]).positions;
    this.vertexCount = this.rest.length / 3;
    this.width = this.bones.length / this.vertexCount;
    this.motions = readMotions(boneCount);
  }

  /** The strongest bone at a place that is a mix of some vertices. */
  strongest(vertices: Uint32Array, shares: number[]): number {
    const totals = new Map<number, number>();
    vertices.forEach((vertex, i) =>
      this.eachBone(vertex, (bone, weight) =>
        totals.set(bone, (totals.get(bone) ?? 0) + shares[i] * weight),
      ),
    );
    return [...totals].reduce((a, b) => (b[1] > a[1] ? b : a))[0];
  }

  /** A bone's weight on each vertex. */
  weightsOf(bone: number): Float32Array {
    const weights = new Float32Array(this.vertexCount);
    this.bones.forEach((other, at) => {
      if (other === bone) weights[Math.floor(at / this.width)] += this.weights[at];
    });
    return weights;
  }

  eachBone(vertex: number, visit: (bone: number, weight: number) => void): void {
    const first = this.width * vertex;
    for (let at = first; at < first + this.width && this.weights[at] > 0; at++)
      visit(this.bones[at], this.weights[at]);
  }

  posed(frame: Frame): Float32Array {
    if (this.last?.frame === frame) return this.last.positions;
    const [maps, positions] = [this.motions(frame), new Float32Array(this.rest.length)];
    const [sum, point] = [new Vector3(), new Vector3()];
    for (let vertex = 0; vertex < this.vertexCount; vertex++) {
      sum.setScalar(0);
      this.eachBone(vertex, (bone, weight) =>
        sum.addScaledVector(
          point.fromArray(this.rest, 3 * vertex).applyMatrix4(maps[bone]),
          weight,
        ),
      );
      sum.toArray(positions, 3 * vertex);
    }
    this.last = { frame, positions };
    return positions;
  }

  /** How far the rig puts each vertex from its real place, as a percentage of the diagonal. */
  errors(frame: Frame): Float32Array {
    const [posed, a, b] = [this.posed(frame), new Vector3(), new Vector3()];
    return new Float32Array(this.vertexCount).map(
      (_, vertex) =>
        100 * a.fromArray(posed, 3 * vertex).distanceTo(b.fromArray(frame.positions, 3 * vertex)),
    );
  }
}
