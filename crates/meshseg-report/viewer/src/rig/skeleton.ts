// The skeleton, seen through the surface, with the chosen bone in front of the others.

import { Group, type Matrix4, type Raycaster, Vector3 } from "three";
import { readArray } from "../core/data";
import { LAYERS } from "../core/material";
import { Armature, type End, type Joint, type Style } from "./armature";
import { childLists } from "./details";
import type { Region } from "./regions";

const PLAIN: Style = {
  joint: [255, 255, 255],
  spike: [88, 98, 122],
  radius: 0.0075,
  layer: LAYERS.skeleton,
};
const CHOSEN: Style = {
  joint: [40, 150, 255],
  spike: [40, 150, 255],
  radius: 0.012,
  layer: LAYERS.chosenBone,
};
/** That of the other bones while one is chosen. */
const FAINT = 0.25;
const ROOT_SIZE = 1.6;

function jointsOf(parents: number[], regions: (Region | undefined)[]): Joint[] {
  const coordinates = new Float32Array(readArray("pivots"));
  const pivots = parents.map((_, bone): End => ({
    bone,
    point: new Vector3().fromArray(coordinates, 3 * bone),
  }));
  return childLists(parents).map((children, bone) => {
    const [{ point }, region] = [pivots[bone], regions[bone]];
    const isRoot = parents[bone] < 0;
    if (children.length > 0) {
      const tails = children.map((child) => pivots[child]);
      return { bone, point, size: isRoot ? ROOT_SIZE : 1, tails };
    }
    // A bone that turns about the middle of its region points nowhere.
    const points = region && region.middle.distanceTo(point) > 0.3 * region.reach;
    const tails = points ? [{ bone, point: point.clone().lerp(region.middle, 1.4) }] : [];
    return { bone, point, size: 1, tails };
  });
}

/** Small enough that many bones do not hide what they move. */
function radiusFor(regions: (Region | undefined)[]): number {
  const reaches = regions.flatMap((region) => region?.reach ?? []).sort((a, b) => a - b);
  return Math.min(PLAIN.radius, 0.2 * (reaches[reaches.length >> 1] || Infinity));
}

export class Skeleton {
  readonly object = new Group();
  private readonly joints: Joint[];
  private readonly all: Armature;
  private chosen: Armature | undefined;
  private maps: Matrix4[] = [];

  constructor(parents: number[], regions: (Region | undefined)[]) {
    this.joints = jointsOf(parents, regions);
    this.all = new Armature(this.joints, { ...PLAIN, radius: radiusFor(regions) });
    this.object.add(this.all.object);
  }

  /** The chosen bone is drawn in any case. */
  get shown(): boolean {
    return this.all.object.visible;
  }

  set shown(shown: boolean) {
    this.all.object.visible = shown;
  }

  pose(maps: Matrix4[]): void {
    this.maps = maps;
    this.all.pose(maps);
    this.chosen?.pose(maps);
  }

  highlight(bone: number | undefined): void {
    this.chosen?.dispose();
    this.chosen = bone === undefined ? undefined : new Armature([this.joints[bone]], CHOSEN);
    this.all.setOpacity(this.chosen ? FAINT : 1);
    if (!this.chosen) return;
    this.chosen.pose(this.maps);
    this.object.add(this.chosen.object);
  }

  boneAlong(ray: Raycaster): number | undefined {
    return this.chosen?.boneAlong(ray) ?? (this.shown ? this.all.boneAlong(ray) : undefined);
  }
}
