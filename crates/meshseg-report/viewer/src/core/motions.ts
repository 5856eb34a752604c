import { Matrix4 } from "three";
import { type Frame, readArray } from "./data";

/** Gives, for a frame, the map that takes each of `count` parts or bones there from the reference. */
export function readMotions(count: number): (frame: Frame) => Matrix4[] {
  const rows = new Float32Array(readArray("motions"));
  return (frame) =>
    Array.from({ length: count }, (_, part) => {
      const at = 12 * (frame.index * count + part);
      return new Matrix4().fromArray([...rows.subarray(at, at + 12), 0, 0, 0, 1]).transpose();
    });
}
