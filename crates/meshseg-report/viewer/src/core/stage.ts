// The 3D view: a camera to orbit, around a figure that it can follow.

import {
  Box3,
  Euler,
  Group,
  MathUtils,
  type Mesh,
  PerspectiveCamera,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Axis, Frame, Viewpoint } from "./data";
import { html } from "./dom";
import { anchor, outline } from "./framing";

const UPRIGHT: Record<Axis, Euler> = {
  x: new Euler(0, 0, Math.PI / 2),
  y: new Euler(),
  z: new Euler(-Math.PI / 2, 0, 0),
};
/** The share of the view that the figure may fill. */
const FILL = 0.9;
/** A press that moves more pixels than this is a drag. */
const CLICK_SLACK = 4;

/** Hears of each click, with the triangle under it if there is one. */
export type PickListener = (triangle: number | undefined, onOverlay: boolean) => void;

export class Stage {
  readonly canvas = html("canvas", { role: "img", "aria-label": "The mesh in 3D" });
  private readonly renderer: WebGLRenderer | undefined;
  private readonly camera = new PerspectiveCamera(24);
  private readonly orbit = new OrbitControls(this.camera, this.canvas);
  private readonly upright = new Group();
  private readonly world = new Scene().add(this.upright);
  private points: Vector3[] = [];
  private overlay: Mesh | undefined;
  private follow = false;
  private movedByUser = false;
  private drawPending = false;

  /** `mesh` and its children are in the coordinates of the frame shown. */
  constructor(
    private readonly mesh: Mesh,
    private readonly viewpoint: Viewpoint,
  ) {
    const context = this.canvas.getContext("webgl2", { antialias: true });
    this.renderer = context ? new WebGLRenderer({ canvas: this.canvas, context }) : undefined;
    this.renderer?.setClearAlpha(0);
    this.upright.add(mesh).rotation.copy(UPRIGHT[viewpoint.up]);
    this.orbit.addEventListener("change", () => this.redraw());
    this.orbit.addEventListener("start", () => (this.movedByUser = true));
    this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
    new ResizeObserver(() => this.resize()).observe(this.canvas);
  }

  get works(): boolean {
    return this.renderer !== undefined;
  }

  setUp(axis: Axis): void {
    this.upright.rotation.copy(UPRIGHT[axis]);
    this.resetView();
  }

  /** Adds a mesh that shows through the figure. */
  setOverlay(overlay: Mesh): void {
    this.overlay = overlay;
    overlay.renderOrder = 1;
    overlay.onBeforeRender = (renderer) => renderer.clearDepth();
    this.mesh.add(overlay);
  }

  /** Makes room for all of these frames. */
  cover(frames: Frame[], follow: boolean): void {
    this.follow = follow;
    this.points = outline(frames, follow);
    this.resetView();
  }

  place(frame: Frame): void {
    this.mesh.position.fromArray(frame.centre);
    if (this.follow) this.mesh.position.sub(anchor(frame));
    this.redraw();
  }

  resetView(): void {
    const { camera, orbit, viewpoint } = this;
    camera.quaternion.setFromEuler(new Euler(-viewpoint.elevation, viewpoint.azimuth, 0, "YXZ"));
    const toView = camera.quaternion.clone().invert().multiply(this.upright.quaternion);
    const seen = this.points.map((point) => point.clone().applyQuaternion(toView));
    const middle = new Box3().setFromPoints(seen).getCenter(new Vector3());
    const slope = FILL * Math.tan(MathUtils.degToRad(camera.fov / 2));
    const distance = seen.reduce((furthest, point) => {
      const { x, y, z } = point.sub(middle);
      return Math.max(furthest, z + Math.max(Math.abs(x) / camera.aspect, Math.abs(y)) / slope);
    }, 0.01);
    orbit.target.copy(middle).applyQuaternion(camera.quaternion);
    camera.position.set(0, 0, distance).applyQuaternion(camera.quaternion).add(orbit.target);
    orbit.minDistance = 0.05;
    orbit.maxDistance = 8 * distance;
    orbit.update();
    this.movedByUser = false;
    this.redraw();
  }

  onPick(listener: PickListener): void {
    const pressed = new Vector2();
    this.canvas.addEventListener("pointerdown", (event) =>
      pressed.set(event.offsetX, event.offsetY),
    );
    this.canvas.addEventListener("click", ({ offsetX: x, offsetY: y }) => {
      if (pressed.distanceTo(new Vector2(x, y)) > CLICK_SLACK) return;
      const { clientWidth, clientHeight } = this.canvas;
      const ray = new Raycaster();
      ray.setFromCamera(
        new Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight),
        this.camera,
      );
      const hit = (mesh?: Mesh): number | undefined =>
        mesh?.visible
          ? (ray.intersectObject(mesh, false).at(0)?.faceIndex ?? undefined)
          : undefined;
      const inFront = hit(this.overlay);
      listener(inFront ?? hit(this.mesh), inFront !== undefined);
    });
  }

  savePng(name: string): void {
    // The browser keeps the pixels only until it has shown them.
    this.draw();
    html("a", { href: this.canvas.toDataURL("image/png"), download: name }).click();
  }

  redraw(): void {
    if (this.drawPending) return;
    this.drawPending = true;
    requestAnimationFrame(() => {
      this.drawPending = false;
      this.draw();
    });
  }

  private draw(): void {
    this.camera.near = this.orbit.getDistance() / 50;
    this.camera.far = 2 * this.orbit.maxDistance;
    this.camera.updateProjectionMatrix();
    this.renderer?.render(this.world, this.camera);
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.renderer?.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.camera.aspect = clientWidth / clientHeight;
    if (!this.movedByUser) this.resetView();
    this.draw();
  }
}
