// A camera that the pointer or the keyboard moves around the figure.

import { Box3, Euler, MathUtils, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Viewpoint } from "./data";

/** The share of the view that the figure may fill. */
const FILL = 0.9;

/** What one press of a key does. */
const [TURN_RADIANS, PAN_PIXELS, ZOOM_FACTOR] = [Math.PI / 18, 20, 0.85];
const ARROWS: Partial<Record<string, [right: number, down: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const ZOOMS: Partial<Record<string, number>> = { "+": 1, "=": 1, "-": -1, _: -1 };

export class OrbitCamera {
  readonly lens = new PerspectiveCamera(24);
  private readonly orbit: OrbitControls;
  private points: Vector3[] = [];
  private movedByUser = false;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly viewpoint: Viewpoint,
    onMove: () => void,
  ) {
    this.orbit = new OrbitControls(this.lens, canvas);
    this.orbit.addEventListener("change", onMove);
    this.orbit.addEventListener("start", () => (this.movedByUser = true));
    canvas.addEventListener("keydown", (event) => this.steer(event));
    this.reset();
  }

  /** In whole degrees, from 0 to 359. */
  get angles(): { azimuth: number; elevation: number } {
    const degrees = (angle: number): number => (Math.round(MathUtils.radToDeg(angle)) + 360) % 360;
    return {
      azimuth: degrees(this.orbit.getAzimuthalAngle()),
      elevation: degrees(Math.PI / 2 - this.orbit.getPolarAngle()),
    };
  }

  /** Makes room for the points, as seen from the present angle. */
  cover(points: Vector3[]): void {
    this.points = points;
    this.fit();
  }

  reset(): void {
    const { elevation, azimuth } = this.viewpoint;
    this.lens.quaternion.setFromEuler(new Euler(-elevation, azimuth, 0, "YXZ"));
    this.fit();
  }

  setAspect(aspect: number): void {
    this.lens.aspect = aspect;
    if (!this.movedByUser) this.fit();
  }

  /** Spends the depth buffer's precision where the figure is. */
  focus(): void {
    this.lens.near = this.orbit.getDistance() / 50;
    this.lens.far = 2 * this.orbit.maxDistance;
    this.lens.updateProjectionMatrix();
  }

  private fit(): void {
    const { lens, orbit } = this;
    const toView = lens.quaternion.clone().invert();
    const seen = this.points.map((point) => point.clone().applyQuaternion(toView));
    const middle = new Box3().setFromPoints(seen).getCenter(new Vector3());
    const slope = FILL * Math.tan(MathUtils.degToRad(lens.fov / 2));
    const distance = seen.reduce((furthest, point) => {
      const { x, y, z } = point.sub(middle);
      return Math.max(furthest, z + Math.max(Math.abs(x) / lens.aspect, Math.abs(y)) / slope);
    }, 0.01);
    orbit.target.copy(middle).applyQuaternion(lens.quaternion);
    lens.position.set(0, 0, distance).applyQuaternion(lens.quaternion).add(orbit.target);
    orbit.minDistance = 0.05;
    orbit.maxDistance = 8 * distance;
    orbit.update();
    this.movedByUser = false;
  }

  /** An arrow does what a drag that way does. */
  private steer(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [arrow, zoom] = [ARROWS[event.key], ZOOMS[event.key]];
    if (arrow && event.shiftKey) {
      this.orbit.pan(PAN_PIXELS * arrow[0], PAN_PIXELS * arrow[1]);
    } else if (arrow) {
      this.orbit.rotateLeft(TURN_RADIANS * arrow[0]);
      this.orbit.rotateUp(TURN_RADIANS * arrow[1]);
    } else if (zoom) {
      this.orbit.dollyIn(ZOOM_FACTOR ** zoom);
    } else {
      return;
    }
    this.movedByUser = true;
    event.preventDefault();
  }
}
