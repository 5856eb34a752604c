// Some bones as meshes: a ball at each joint, and spikes from there.

import {
  BufferGeometry,
  Color,
  Group,
  IcosahedronGeometry,
  InstancedMesh,
  Matrix4,
  Quaternion,
  type Raycaster,
  type ShaderMaterial,
  Vector3,
} from "three";
import type { Rgb } from "../core/colour";
import { litMaterial } from "../core/material";

/** A point of the reference, and the bone that carries it. */
export interface End {
  bone: number;
  point: Vector3;
}

export interface Joint extends End {
  /** Relative to the style's radius. */
  size: number;
  /** Where its spikes end. */
  tails: End[];
}

export interface Style {
  joint: Rgb;
  spike: Rgb;
  /** That of joints and of the thickest spikes, in diagonals. */
  radius: number;
  layer: number;
}

const UP = new Vector3(0, 1, 0);
/** More joints than this are small, and are drawn with fewer triangles. */
const MOST_ROUND_JOINTS = 500;

/** From the origin to `UP`, with a radius of 1. */
function spikeGeometry(): BufferGeometry {
  const ring = [0, 1, 2, 3, 4].map((i) =>
    new Vector3(1, 0.2).applyAxisAngle(UP, (i * Math.PI) / 2),
  );
  const corners = ring.slice(1).flatMap((b, i) => [new Vector3(), b, ring[i], UP, ring[i], b]);
  const geometry = new BufferGeometry().setFromPoints(corners);
  geometry.computeVertexNormals();
  return geometry;
}

export class Armature {
  readonly object = new Group();
  private readonly material: ShaderMaterial = litMaterial({ transparent: true });
  private readonly balls: InstancedMesh;
  private readonly spikes: InstancedMesh;
  private readonly spans: [head: End, tail: End][];

  constructor(
    private readonly joints: Joint[],
    private readonly style: Style,
  ) {
    this.spans = joints.flatMap((joint) => joint.tails.map((tail): [End, End] => [joint, tail]));
    const ball = new IcosahedronGeometry(1, joints.length > MOST_ROUND_JOINTS ? 0 : 1);
    this.balls = this.addCopies(ball, joints.length, style.joint, style.layer);
    this.spikes = this.addCopies(
      spikeGeometry(),
      this.spans.length,
      style.spike,
      style.layer + 0.5,
    );
    // So it shows through all that was drawn before.
    this.balls.onBeforeRender = (renderer) => {
      renderer.state.buffers.depth.setMask(true);
      renderer.clearDepth();
    };
  }

  setOpacity(opacity: number): void {
    this.material.uniforms.opacity.value = opacity;
  }

  pose(maps: Matrix4[]): void {
    const [head, along, scale] = [new Vector3(), new Vector3(), new Vector3()];
    const [turn, matrix] = [new Quaternion(), new Matrix4()];
    const place = ({ bone, point }: End, out: Vector3): Vector3 =>
      out.copy(point).applyMatrix4(maps[bone]);
    this.joints.forEach((joint, copy) => {
      scale.setScalar(joint.size * this.style.radius);
      this.balls.setMatrixAt(copy, matrix.compose(place(joint, head), turn, scale));
    });
    this.spans.forEach(([from, to], copy) => {
      const length = place(to, along).sub(place(from, head)).length();
      const radius = Math.min(1.2 * this.style.radius, length / 6);
      turn.setFromUnitVectors(UP, along.normalize());
      this.spikes.setMatrixAt(copy, matrix.compose(head, turn, scale.set(radius, length, radius)));
    });
    for (const mesh of [this.balls, this.spikes]) {
      mesh.instanceMatrix.needsUpdate = true;
      mesh.boundingSphere = null;
    }
  }

  boneAlong(ray: Raycaster): number | undefined {
    const hit = ray.intersectObject(this.object).at(0);
    if (hit?.instanceId === undefined) return undefined;
    return (hit.object === this.balls ? this.joints[hit.instanceId] : this.spans[hit.instanceId][0])
      .bone;
  }

  /** Takes it out of the view, and frees what it holds on the graphics card. */
  dispose(): void {
    this.object.removeFromParent();
    this.material.dispose();
    for (const mesh of [this.balls, this.spikes]) {
      mesh.geometry.dispose();
      mesh.dispose();
    }
  }

  private addCopies(shape: BufferGeometry, count: number, rgb: Rgb, layer: number): InstancedMesh {
    const mesh = new InstancedMesh(shape, this.material, count);
    const colour = new Color().fromArray([...rgb]).multiplyScalar(1 / 255);
    for (let copy = 0; copy < count; copy++) mesh.setColorAt(copy, colour);
    this.object.add(Object.assign(mesh, { renderOrder: layer, frustumCulled: false }));
    return mesh;
  }
}
