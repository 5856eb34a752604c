// The skeleton as a mesh: a ball at each joint, and a spike from there to each child's joint.

import { IcosahedronGeometry, type Matrix4, type Mesh, Vector3 } from "three";
import type { Rgb } from "../core/colour";
import { spread } from "../core/corners";
import { readArray } from "../core/data";
import { Surface } from "../core/surface";
import { childrenOf } from "./details";
import type { Skin } from "./skin";

const SPIKE: Rgb = [88, 98, 122];
const JOINT: Rgb = [255, 255, 255];
const CHOSEN: Rgb = [60, 150, 255];
/** The radius of joints and of the thickest spikes, in diagonals. */
const RADIUS = 0.0075;
const BALL = new IcosahedronGeometry(1, 1).attributes.position.array;
const SPIKE_CORNERS = 24;

/** A point of the reference, and the bone that carries it. */
interface End {
  bone: number;
  point: Vector3;
}

/** The middle of what each bone moves, by area, so that finely meshed regions do not pull it. */
function middles(skin: Skin, triangles: Uint32Array, pivots: Vector3[]): Vector3[] {
  const sums = pivots.map(() => new Vector3());
  const totals = pivots.map(() => 0);
  const [a, b, c] = [new Vector3(), new Vector3(), new Vector3()];
  for (let first = 0; first < triangles.length; first += 3) {
    [a, b, c].forEach((point, i) => point.fromArray(skin.rest, 3 * triangles[first + i]));
    const area = b.sub(a).cross(c.sub(a)).length();
    skin.eachBone(triangles[first], (bone, weight) => {
      sums[bone].addScaledVector(a, area * weight ** 2);
      totals[bone] += area * weight ** 2;
    });
  }
  return sums.map((sum, bone) =>
    totals[bone] > 0 ? sum.divideScalar(totals[bone]) : pivots[bone],
  );
}

function spike(head: Vector3, tail: Vector3, map: Matrix4, rest: Vector3): Vector3[] {
  const along = tail.clone().sub(head);
  // Taken from the reference, so that the spike turns with its bone.
  const side = Math.abs(rest.x) < Math.abs(rest.y) ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0);
  const radius = Math.min(1.2 * RADIUS, along.length() / 6);
  const u = side.transformDirection(map).cross(along).setLength(radius);
  const v = along.clone().cross(u).setLength(radius);
  const waist = head.clone().addScaledVector(along, 0.2);
  const ring = [u, v, u.clone().negate(), v.clone().negate()].map((spoke) => spoke.add(waist));
  return ring.flatMap((a, i) => [head, ring[(i + 1) % 4], a, tail, a, ring[(i + 1) % 4]]);
}

export class Skeleton {
  readonly mesh: Mesh;
  private readonly surface: Surface;
  private readonly joints: End[];
  private readonly spikes: [head: End, tail: End][];
  private readonly triangles: Uint32Array;
  /** For each triangle. */
  private readonly owners: { bone: number; colour: Rgb }[];

  constructor(
    private readonly parents: number[],
    skin: Skin,
    surfaceTriangles: Uint32Array,
  ) {
    const coordinates = new Float32Array(readArray("pivots"));
    const pivots = parents.map((_, bone) => new Vector3().fromArray(coordinates, 3 * bone));
    const centres = middles(skin, surfaceTriangles, pivots);
    this.joints = pivots.map((point, bone) => ({ bone, point }));
    this.spikes = this.joints.flatMap((joint, bone) => {
      const children = childrenOf(parents, bone).map((child) => this.joints[child]);
      const tip = { bone, point: joint.point.clone().lerp(centres[bone], 1.4) };
      return (children.length > 0 ? children : [tip]).map((tail): [End, End] => [joint, tail]);
    });
    const owned = ({ bone }: End, corners: number, colour: Rgb) =>
      Array.from({ length: corners / 3 }, () => ({ bone, colour }));
    this.owners = [
      ...this.joints.flatMap((joint) => owned(joint, BALL.length / 3, JOINT)),
      ...this.spikes.flatMap(([head]) => owned(head, SPIKE_CORNERS, SPIKE)),
    ];
    this.triangles = new Uint32Array(3 * this.owners.length).map((_, corner) => corner);
    this.surface = new Surface(this.triangles);
    this.mesh = this.surface.mesh;
  }

  boneAt(triangle: number): number {
    return this.owners[triangle].bone;
  }

  pose(maps: Matrix4[]): void {
    const place = ({ bone, point }: End): Vector3 => point.clone().applyMatrix4(maps[bone]);
    const balls = this.joints.flatMap((joint) => {
      const centre = place(joint).toArray();
      const radius = this.parents[joint.bone] < 0 ? 1.6 * RADIUS : RADIUS;
      return Array.from(BALL, (offset, i) => centre[i % 3] + radius * offset);
    });
    const spikes = this.spikes
      .flatMap(([head, tail]) =>
        spike(place(head), place(tail), maps[head.bone], tail.point.clone().sub(head.point)),
      )
      .flatMap((corner) => corner.toArray());
    this.surface.reshape((out) =>
      spread(this.triangles, new Float32Array(balls.concat(spikes)), out),
    );
  }

  highlight(chosen: number | undefined): void {
    this.surface.paint((triangle) => {
      const { bone, colour } = this.owners[triangle];
      return bone === chosen ? CHOSEN : colour;
    });
  }
}
