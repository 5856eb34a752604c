// The mesh as three.js draws it.

import { BufferAttribute, BufferGeometry, LineBasicMaterial, LineSegments, Mesh } from "three";
import type { Rgb } from "./colour";
import { type Corners, borders, emptyCorners } from "./corners";
import type { Scene } from "./data";
import { LAYERS, litMaterial } from "./material";

const BEHIND_LINES = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
const GHOST_OPACITY = 0.55;

export class Surface {
  readonly mesh: Mesh;
  private readonly corners: Corners;
  private readonly colours: Uint8Array;
  /** The triangles that show through the others. */
  private readonly region = new BufferGeometry();
  private readonly regionCorners: BufferAttribute;

  constructor(triangles: Uint32Array) {
    this.corners = emptyCorners(triangles);
    this.colours = new Uint8Array(3 * triangles.length);
    const geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(this.corners.positions, 3))
      .setAttribute("normal", new BufferAttribute(this.corners.normals, 3))
      .setAttribute("paint", new BufferAttribute(this.colours, 3, true));
    this.mesh = new Mesh(geometry, litMaterial(BEHIND_LINES));
    this.mesh.frustumCulled = false;

    this.regionCorners = new BufferAttribute(new Uint32Array(triangles.length), 1);
    this.region.attributes = geometry.attributes;
    this.region.setIndex(this.regionCorners).setDrawRange(0, 0);
    const ghost = litMaterial({ transparent: true, depthTest: false }, GHOST_OPACITY);
    this.addLayer(new Mesh(this.region, ghost), LAYERS.ghost);
    // Where it is in plain sight, this covers the ghost of its own far side.
    const solid = litMaterial({ transparent: true, ...BEHIND_LINES });
    this.addLayer(new Mesh(this.region, solid), LAYERS.chosenRegion);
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
    this.addLayer(lines, LAYERS.borders);
  }

  reshape(fill: (corners: Corners) => void): void {
    fill(this.corners);
    const { geometry } = this.mesh;
    geometry.attributes.position.needsUpdate = geometry.attributes.normal.needsUpdate = true;
    geometry.boundingSphere = null;
  }

  paint(colourOf: (triangle: number, corner: number) => Rgb): void {
    for (let corner = 0; 3 * corner < this.colours.length; corner++) {
      const colour = colourOf(Math.floor(corner / 3), corner);
      for (let i = 0; i < 3; i++) this.colours[3 * corner + i] = colour[i];
    }
    this.mesh.geometry.attributes.paint.needsUpdate = true;
  }

  /** Lets some triangles show through whatever hides them. */
  showThrough(shows: (triangle: number) => boolean): void {
    let count = 0;
    for (let corner = 0; corner < this.regionCorners.count; corner++) {
      if (shows(Math.floor(corner / 3))) this.regionCorners.setX(count++, corner);
    }
    this.regionCorners.needsUpdate = true;
    this.region.setDrawRange(0, count);
  }

  private addLayer(object: Mesh | LineSegments, renderOrder: number): void {
    this.mesh.add(Object.assign(object, { renderOrder, frustumCulled: false }));
  }
}
