// The panel that every kind of page has: the 3D view, its tools, a legend and the player.

import type { Object3D } from "three";
import type { Rgb } from "./colour";
import { button, icon, switcher } from "./controls";
import { type Corners, spread } from "./corners";
import type { Frame, Scene } from "./data";
import { type Child, html } from "./dom";
import { travels } from "./framing";
import { type Legend, legendElements } from "./legend";
import { shortNames, shortPaths } from "./names";
import { PRINT_SIZE, download, withScale } from "./picture";
import { type Names, Player } from "./player";
import { KEYS, type PickListener, Stage } from "./stage";
import { Surface } from "./surface";

/** Puts the mesh into a frame's pose. */
export type Shape = (frame: Frame, out: Corners) => void;

export const realShape =
  (scene: Scene): Shape =>
  (frame, out) =>
    spread(scene.triangles, frame.positions, out);

/** What a kind of page adds to the panel. */
interface Additions {
  tools: Child[];
  /** What those are set to, as words for a picture's name. */
  describe(): string[];
}

export class Viewer {
  readonly element: HTMLElement;
  private readonly surface: Surface;
  private readonly stage: Stage;
  private readonly legendBox = html("div", { class: "legend" });
  private legend: Legend = { title: "", colours: [] };
  private readonly follow = button("Follow the figure", icon("follow"), () => {
    this.wantsToFollow = this.follow.ariaPressed !== "true";
    this.cover();
  });
  /** Until the user says, it depends on the frames. */
  private wantsToFollow: boolean | undefined;
  private shape: Shape;
  private run: Frame[] = [];
  private readonly player: Player;
  private readonly frameListeners: ((frame: Frame) => void)[] = [];
  /** The one shown. */
  frame: Frame;

  constructor(
    private readonly scene: Scene,
    private readonly names: Names,
    private readonly additions: Additions,
  ) {
    this.surface = new Surface(scene.triangles);
    const stage = (this.stage = new Stage(this.surface.mesh, scene.viewpoint));
    this.shape = realShape(scene);
    this.frame = scene.frames[0];
    this.player = new Player(scene.frames, names, {
      onRun: (run) => {
        this.run = run;
        this.cover();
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
      button("Reset the view", icon("reset"), () => stage.camera.reset()),
      button("Save the view as PNG", icon("save"), () => this.savePicture()),
    );
    const excuse =
      !stage.works &&
      html("p", { class: "excuse" }, "The 3D view needs WebGL 2, which is off in this browser.");
    const keyHelp = html("div", { class: "key-help", "aria-hidden": "true" }, html("p", {}, KEYS));
    this.element = html(
      "section",
      { class: "card viewer" },
      html("div", { class: "tools" }, ...additions.tools),
      html("div", { class: "stage" }, stage.canvas, keyHelp, excuse, cameraTools, this.legendBox),
      this.player.element,
    );
    this.player.start();
  }

  drawBorders(): void {
    this.surface.drawBorders(this.scene);
  }

  /** Adds an object, in the coordinates of the frame shown. */
  attach(object: Object3D): void {
    this.surface.mesh.add(object);
  }

  redraw(): void {
    this.stage.redraw();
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
  paint(colourOf: (triangle: number, corner: number) => Rgb, legend: Legend): void {
    this.surface.paint(colourOf);
    this.legend = legend;
    this.legendBox.replaceChildren(...legendElements(legend));
    this.redraw();
  }

  /** Lets some triangles show through whatever hides them. */
  showThrough(shows: (triangle: number) => boolean): void {
    this.surface.showThrough(shows);
    this.redraw();
  }

  onPick(listener: PickListener): void {
    this.stage.onPick(listener);
  }

  private savePicture(): void {
    const { subject, number } = this.frame;
    const { azimuth, elevation } = this.stage.camera.angles;
    const words = [
      shortNames(shortPaths(this.names.subjects))[subject],
      ...this.additions.describe(),
      `frame ${this.names.numbers[number] ?? "in front"}`,
      `az${azimuth} el${elevation}`,
    ];
    this.stage.enlarged(PRINT_SIZE, (view) => download(withScale(view, this.legend), words));
  }

  private cover(): void {
    const follow = this.wantsToFollow ?? travels(this.run);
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
