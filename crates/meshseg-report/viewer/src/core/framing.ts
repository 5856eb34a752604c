// Where a figure goes over a run of frames, judged from a sample of its vertices.

import { Box3, Vector3 } from "three";
import type { Frame } from "./data";

const PROBES = 600;

function probes({ positions, centre }: Frame): Vector3[] {
  const count = positions.length / 3;
  const stride = Math.ceil(count / PROBES);
  const shift = new Vector3(...centre);
  const probe = (_: unknown, i: number): Vector3 =>
    new Vector3().fromArray(positions, 3 * i * stride).add(shift);
  return Array.from({ length: Math.ceil(count / stride) }, probe);
}

const mean = (points: Vector3[]): Vector3 =>
  points.reduce((sum, point) => sum.add(point), new Vector3()).divideScalar(points.length);

/** The point to follow. Unlike the middle of the box, it hardly moves when a limb swings out. */
export const anchor = (frame: Frame): Vector3 => mean(probes(frame));

/** Points that outline all the frames, as a camera sees them that does or does not follow. */
export function outline(frames: Frame[], follow: boolean): Vector3[] {
  const stride = Math.ceil(frames.length / 200);
  return frames
    .filter((_, place) => place % stride === 0)
    .flatMap((frame) => {
      const points = probes(frame);
      const origin = follow ? mean(points) : new Vector3();
      return points.map((point) => point.sub(origin));
    });
}

/** Whether a still camera would have to stand much further back than one that follows. */
export function travels(frames: Frame[]): boolean {
  const size = (follow: boolean): number =>
    new Box3().setFromPoints(outline(frames, follow)).getSize(new Vector3()).length();
  return size(false) > 1.12 * size(true);
}

/** Whether the frames are a film, and not a set of unrelated poses. */
export function isFilm(frames: Frame[]): boolean {
  const shapes = frames.slice(0, 12).map((frame) => outline([frame], true));
  const step = (shape: Vector3[], before: number): number =>
    shape.reduce((sum, point, i) => sum + point.distanceTo(shapes[before][i]), 0) / shape.length;
  const steps = shapes
    .slice(1)
    .map(step)
    .sort((a, b) => a - b);
  return frames.length > 12 && steps[steps.length >> 1] < 0.045;
}
