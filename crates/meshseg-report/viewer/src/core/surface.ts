// The mesh as three.js draws it.

import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  ShaderMaterial,
} from "three";
import type { Rgb } from "./colour";
import { type Corners, borders, emptyCorners } from "./corners";
import type { Scene } from "./data";

const vertexShader = `
  attribute vec3 paint;
  varying vec3 facing, colour;
  void main() {
    facing = normalMatrix * normal;
    colour = paint;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

// The lights move with the camera, and light whichever side is seen. parts.png is lit alike.
const fragmentShader = `
  varying vec3 facing, colour;
  void main() {
    vec3 n = normalize(gl_FrontFacing ? facing : -facing);
    vec3 key = vec3(-0.42, 0.57, 0.706);
    float light = 0.36 + 0.08 * n.y + 0.24 * max(n.z, 0.0) + 0.5 * max(dot(n, key), 0.0);
    float sheen = 0.07 * pow(max(dot(n, normalize(key + vec3(0, 0, 1))), 0.0), 28.0);
    gl_FragColor = vec4(colour * light + sheen, 1.0);
  }`;

export class Surface {
  readonly mesh: Mesh;
  private readonly corners: Corners;
  private readonly colours: Uint8Array;

  constructor(triangles: Uint32Array) {
    this.corners = emptyCorners(triangles);
    this.colours = new Uint8Array(3 * triangles.length);
    const geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(this.corners.positions, 3))
      .setAttribute("normal", new BufferAttribute(this.corners.normals, 3))
      .setAttribute("paint", new BufferAttribute(this.colours, 3, true));
    const behindLines = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
    this.mesh = new Mesh(
      geometry,
      new ShaderMaterial({ vertexShader, fragmentShader, side: DoubleSide, ...behindLines }),
    );
    this.mesh.frustumCulled = false;
  }

  drawBorders({ triangles, parts, frames }: Scene): void {
    const { position } = this.mesh.geometry.attributes;
    const sides = borders(triangles, parts, frames[0].positions.length / 3);
    const lines = new LineSegments(
      new BufferGeometry().setAttribute("position", position).setIndex(sides),
      new LineBasicMaterial({
        color: 0x10141c,
        transparent: true,
        opacity: 0.22,
        depthWrite: false,
      }),
    );
    this.mesh.add(lines);
    lines.frustumCulled = false;
  }

  reshape(fill: (corners: Corners) => void): void {
    fill(this.corners);
    const { geometry } = this.mesh;
    geometry.attributes.position.needsUpdate = geometry.attributes.normal.needsUpdate = true;
    geometry.boundingSphere = null;
  }

  paint(colourOf: (triangle: number, corner: number) => Rgb): void {
    for (let corner = 0; 3 * corner < this.colours.length; corner++) {
      this.colours.set(colourOf(Math.floor(corner / 3), corner), 3 * corner);
    }
    this.mesh.geometry.attributes.paint.needsUpdate = true;
  }
}
