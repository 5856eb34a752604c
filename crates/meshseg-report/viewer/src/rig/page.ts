// The report of `meshseg rig`.

import { button, switcher } from "../core/controls";
import { spread } from "../core/corners";
import type { Scene } from "../core/data";
import { html } from "../core/dom";
import { notices } from "../core/layout";
import { ChoiceTable } from "../core/table";
import { type Shape, Viewer, realShape } from "../core/viewer";
import { boneItems } from "./bones";
import { type Choice, type Colouring, byAllBones, byError, byOneBone, choice } from "./colourings";
import { errorCurve } from "./curve";
import type { RigDetails } from "./details";
import { regions } from "./regions";
import { clipsCard, heading, settingsCard } from "./run";
import { Skeleton } from "./skeleton";
import { Skin } from "./skin";

type Paint = "weights" | "error";

/** With more bones the skeleton starts hidden, as it would cover the mesh and take its clicks. */
const MOST_SHOWN_BONES = 256;

export function rigPage(scene: Scene, details: RigDetails): HTMLElement[] {
  const { summary, colours, names } = details;
  const { triangles } = scene;
  const skin = new Skin(scene, summary.bones);
  const skeleton = new Skeleton(summary.parents, regions(skin, triangles, summary.bones));
  const shapes: Record<"rig" | "real", Shape> = {
    rig: (frame, out) => spread(triangles, skin.posed(frame), out),
    real: realShape(scene),
  };
  let shape: keyof typeof shapes = "rig";
  let paint: Paint = "weights";
  let chosen: Choice | undefined;

  const colouring = (): Colouring => {
    if (paint === "error") return byError(skin, viewer.frame, summary.rms_error, chosen);
    return chosen ? byOneBone(skin, chosen) : byAllBones(skin, colours);
  };
  const repaint = (): void => {
    const { colours, legend } = colouring();
    viewer.paint((_, corner) => colours[triangles[corner]], legend);
  };
  const showSkeleton = (shown: boolean): void => {
    skeleton.shown = shown;
    skeletonButton.ariaPressed = String(shown);
    viewer.redraw();
  };
  const skeletonButton = button("Show the skeleton", "Skeleton", () =>
    showSkeleton(!skeleton.shown),
  );

  const viewer = new Viewer(scene, names, {
    tools: [
      switcher<Paint>("Colour by", { weights: "Weights", error: "Error" }, paint, (key) => {
        paint = key;
        repaint();
      }),
      switcher<keyof typeof shapes>("Shape", { rig: "Rig", real: "Real" }, shape, (key) => {
        shape = key;
        viewer.setShape(shapes[key]);
      }),
      skeletonButton,
    ],
    describe: () => [shape, paint, chosen?.name ?? "", skeleton.shown ? "skeleton" : ""],
  });
  viewer.setShape(shapes[shape]);
  viewer.attach(skeleton.object);
  showSkeleton(summary.bones <= MOST_SHOWN_BONES);
  viewer.onFrame((frame) => {
    skeleton.pose(skin.motions(frame));
    if (paint === "error") repaint();
  });
  viewer.element.append(errorCurve(details, viewer));

  const cornersOf = (triangle: number): Uint32Array =>
    triangles.subarray(3 * triangle, 3 * triangle + 3);
  const table = new ChoiceTable(boneItems(details), (bone) => {
    chosen = bone === undefined ? undefined : choice(skin, bone, summary.names[bone]);
    skeleton.highlight(bone);
    viewer.showThrough(
      (triangle) => chosen !== undefined && cornersOf(triangle).some(chosen.holds),
    );
    repaint();
  });
  viewer.onPick((spot, ray) =>
    table.toggle(
      skeleton.boneAlong(ray) ?? (spot && skin.strongest(cornersOf(spot.triangle), spot.shares)),
    ),
  );
  table.choose(undefined);

  return [
    heading(details),
    notices(scene, summary.warnings),
    html(
      "main",
      { class: "rig" },
      viewer.element,
      table.element,
      settingsCard(details),
      clipsCard(details),
    ),
  ];
}
