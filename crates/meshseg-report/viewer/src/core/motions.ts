import { Matrix4 } from "three";
import { type Frame, readArray } from "./data";

/**
 * Gives, for a frame, the map that takes each of `count` parts or bones there from the reference.
 * The next call overwrites them.
 */
export function readMotions(count: number): (frame: Frame) => Matrix4[] {
  const rows = new Float32Array(readArray("motions"));
  const maps = Array.from({ length: count }, () => new Matrix4());
  return (frame) => {
    maps.forEach(({ elements }, part) => {
      const first = 12 * (frame.index * count + part);
      // three.js stores columns.
      for (let i = 0; i < 12; i++) elements[4 * (i % 4) + (i >> 2)] = rows[first + i];
    });
    return maps;
  };
}
