// The panel that every kind of page has: the 3D view, its tools, a legend and the player.

import type { Mesh } from "three";
import type { Rgb } from "./colour";
import { button, icon, switcher } from "./controls";
import { type Corners, spread } from "./corners";
import type { Frame, Scene } from "./data";
import { type Child, html } from "./dom";
import { travels } from "./framing";
import { type Names, Player } from "./player";
import { type PickListener, Stage } from "./stage";
import { Surface } from "./surface";

/** Puts the mesh into a frame's pose. */
export type Shape = (frame: Frame, out: Corners) => void;

export const realShape =
  (scene: Scene): Shape =>
  (frame, out) =>
    spread(scene.triangles, frame.positions, out);

export class Viewer {
  readonly element: HTMLElement;
  private readonly surface: Surface;
  private readonly stage: Stage;
  private readonly legend = html("div", { class: "legend" });
  private readonly follow = button("Follow the figure", icon("follow"), () =>
    this.setFollow(this.follow.ariaPressed !== "true"),
  );
  private shape: Shape;
  private run: Frame[] = [];
  private readonly player: Player;
  private readonly frameListeners: ((frame: Frame) => void)[] = [];
  /** The one shown. */
  frame: Frame;

  /** `tools` are the page's own controls. */
  constructor(
    private readonly scene: Scene,
    names: Names,
    tools: Child[],
  ) {
    this.surface = new Surface(scene.triangles);
    const stage = (this.stage = new Stage(this.surface.mesh, scene.viewpoint));
    this.shape = realShape(scene);
    this.frame = scene.frames[0];
    this.player = new Player(scene.frames, names, {
      onRun: (run) => {
        this.run = run;
        this.setFollow(travels(run));
      },
      onFrame: (frame) => this.show(frame),
    });
    const cameraTools = html(
      "div",
      { class: "camera-tools" },
      switcher("Up axis", { x: "X", y: "Y", z: "Z" }, scene.viewpoint.up, (axis) =>
        stage.setUp(axis),
      ),
      this.follow,
      button("Reset the view", icon("reset"), () => stage.resetView()),
      button("Save the view as PNG", icon("save"), () =>
        stage.savePng(`meshseg-frame-${names.numbers[this.frame.number] ?? "in-front"}.png`),
      ),
    );
    const excuse =
      !stage.works &&
      html("p", { class: "excuse" }, "The 3D view needs WebGL 2, which is off in this browser.");
    this.element = html(
      "section",
      { class: "card viewer" },
      html("div", { class: "tools" }, ...tools),
      html("div", { class: "stage" }, stage.canvas, excuse, cameraTools, this.legend),
      this.player.element,
    );
    this.player.start();
  }

  drawBorders(): void {
    this.surface.drawBorders(this.scene);
  }

  setOverlay(overlay: Mesh): void {
    this.stage.setOverlay(overlay);
  }

  /** `listener` hears of the frame shown now, and of each later one. */
  onFrame(listener: (frame: Frame) => void): void {
    this.frameListeners.push(listener);
    listener(this.frame);
  }

  goTo(number: number): void {
    this.player.goTo(number);
  }

  setShape(shape: Shape): void {
    this.shape = shape;
    this.show(this.frame);
  }

  /** `corner` is a place in the scene's `triangles`. */
  paint(colourOf: (triangle: number, corner: number) => Rgb, legend: Node): void {
    this.surface.paint(colourOf);
    this.legend.replaceChildren(legend);
    this.stage.redraw();
  }

  onPick(listener: PickListener): void {
    this.stage.onPick(listener);
  }

  private setFollow(follow: boolean): void {
    this.follow.ariaPressed = String(follow);
    this.stage.cover(this.run, follow);
    this.stage.place(this.frame);
  }

  private show(frame: Frame): void {
    this.frame = frame;
    this.surface.reshape((corners) => this.shape(frame, corners));
    this.stage.place(frame);
    this.frameListeners.forEach((listener) => listener(frame));
  }
}
