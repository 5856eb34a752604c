// The 3D view: a figure, stood upright, that the camera can follow and the user can point at.

import {
  Euler,
  Group,
  type Mesh,
  Raycaster,
  Scene,
  Vector2,
  type Vector3,
  WebGLRenderer,
} from "three";
import { OrbitCamera } from "./camera";
import type { Axis, Frame, Viewpoint } from "./data";
import { html, isSelectKey } from "./dom";
import { anchor, outline } from "./framing";

const UPRIGHT: Record<Axis, Euler> = {
  x: new Euler(0, 0, Math.PI / 2),
  y: new Euler(),
  z: new Euler(-Math.PI / 2, 0, 0),
};
/** A press that moves more pixels than this is a drag. */
const CLICK_SLACK = 4;

export const KEYS = "Arrows orbit, Shift + arrows pan, + and − zoom, Space selects";

/** A place on the surface. */
export interface Spot {
  triangle: number;
  /** How much of each of its corners. */
  shares: number[];
}

/** Hears where the user points, and what of the surface is there. */
export type PickListener = (spot: Spot | undefined, ray: Raycaster) => void;

export class Stage {
  readonly canvas = html("canvas", {
    role: "application",
    tabindex: 0,
    "aria-label": `The mesh in 3D. ${KEYS}`,
  });
  readonly camera: OrbitCamera;
  private readonly renderer: WebGLRenderer | undefined;
  private readonly upright = new Group();
  private readonly world = new Scene().add(this.upright);
  private points: Vector3[] = [];
  private follow = false;
  private drawPending = false;

  /** `mesh` and its children are in the coordinates of the frame shown. */
  constructor(
    private readonly mesh: Mesh,
    viewpoint: Viewpoint,
  ) {
    const context = this.canvas.getContext("webgl2", { antialias: true });
    this.renderer = context ? new WebGLRenderer({ canvas: this.canvas, context }) : undefined;
    this.renderer?.setClearAlpha(0);
    this.upright.add(mesh).rotation.copy(UPRIGHT[viewpoint.up]);
    this.camera = new OrbitCamera(this.canvas, viewpoint, () => this.redraw());
    this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
    new ResizeObserver(() => this.resize()).observe(this.canvas);
  }

  get works(): boolean {
    return this.renderer !== undefined;
  }

  setUp(axis: Axis): void {
    this.upright.rotation.copy(UPRIGHT[axis]);
    this.aim();
    this.camera.reset();
  }

  /** Makes room for all of these frames. */
  cover(frames: Frame[], follow: boolean): void {
    this.follow = follow;
    this.points = outline(frames, follow);
    this.aim();
  }

  place(frame: Frame): void {
    this.mesh.position.fromArray(frame.centre);
    if (this.follow) this.mesh.position.sub(anchor(frame));
    this.redraw();
  }

  /** A click points at what is under it, and a key at the middle of the view. */
  onPick(listener: PickListener): void {
    const { canvas } = this;
    const pick = (x: number, y: number): void => {
      const ray = new Raycaster();
      ray.setFromCamera(new Vector2(x, y), this.camera.lens);
      const { faceIndex, barycoord } = ray.intersectObject(this.mesh, false).at(0) ?? {};
      const isHit = typeof faceIndex === "number" && barycoord;
      listener(isHit ? { triangle: faceIndex, shares: barycoord.toArray() } : undefined, ray);
    };
    const pressed = new Vector2();
    canvas.addEventListener("pointerdown", (event) => pressed.set(event.offsetX, event.offsetY));
    canvas.addEventListener("click", ({ offsetX: x, offsetY: y }) => {
      if (pressed.distanceTo(new Vector2(x, y)) > CLICK_SLACK) return;
      pick((2 * x) / canvas.clientWidth - 1, 1 - (2 * y) / canvas.clientHeight);
    });
    canvas.addEventListener("keydown", (event) => {
      if (!isSelectKey(event)) return;
      event.preventDefault();
      pick(0, 0);
    });
  }

  /** Draws the view with `size` pixels along its longer side. It lasts only while `use` runs. */
  enlarged(size: number, use: (view: HTMLCanvasElement) => void): void {
    const { clientWidth, clientHeight } = this.canvas;
    const scale = size / Math.max(clientWidth, clientHeight);
    const [width, height] = [Math.round(scale * clientWidth), Math.round(scale * clientHeight)];
    this.renderer?.setDrawingBufferSize(width, height, 1);
    this.draw();
    use(this.canvas);
    this.resize();
  }

  redraw(): void {
    if (this.drawPending) return;
    this.drawPending = true;
    requestAnimationFrame(() => {
      this.drawPending = false;
      this.draw();
    });
  }

  private aim(): void {
    const { quaternion } = this.upright;
    this.camera.cover(this.points.map((point) => point.clone().applyQuaternion(quaternion)));
    this.redraw();
  }

  private draw(): void {
    this.camera.focus();
    this.renderer?.render(this.world, this.camera.lens);
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.renderer?.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.camera.setAspect(clientWidth / clientHeight);
    this.draw();
  }
}
