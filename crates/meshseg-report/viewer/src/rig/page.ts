// The report of `meshseg rig`.

import { button, switcher } from "../core/controls";
import { spread } from "../core/corners";
import type { Scene } from "../core/data";
import { html } from "../core/dom";
import { counted, percent, shortPaths, significant, whole } from "../core/format";
import {
  type Fact,
  card,
  commandLine,
  facts,
  masthead,
  notices,
  settingFacts,
} from "../core/layout";
import { ChoiceTable } from "../core/table";
import { type Shape, Viewer, realShape } from "../core/viewer";
import { boneItems } from "./bones";
import { type Colouring, byAllBones, byError, byOneBone } from "./colourings";
import { errorCurve } from "./curve";
import type { RigDetails } from "./details";
import { Skeleton } from "./skeleton";
import { Skin } from "./skin";

function heading({ summary, names }: RigDetails): HTMLElement {
  return masthead("rig", shortPaths([names.subjects[summary.subject]])[0], [
    ["Bones", whole(summary.bones)],
    ["Vertices", whole(summary.vertices)],
    ["Frames", whole(summary.frames)],
    ["RMS error", percent(summary.rms_error)],
    ["Largest error", percent(summary.max_error)],
  ]);
}

function clipsCard({ summary, names, frames }: RigDetails): HTMLElement {
  const errorOf = new Map(frames.map((frame, key) => [frame, summary.frame_errors[key]]));
  const clips = names.clips
    .map((clip) => clip.frames.flatMap((frame) => errorOf.get(frame) ?? []))
    .filter((errors) => errors.length > 0)
    .map((errors, clip): Fact => {
      const rms = Math.sqrt(errors.reduce((sum, error) => sum + error ** 2, 0) / errors.length);
      return [summary.clips[clip], `${counted(errors.length, "key")}, error ${percent(rms)}`];
    });
  return card("clips", "Animations", facts("pairs", clips));
}

function settingsCard({ summary, version }: RigDetails): HTMLElement {
  return card(
    "settings",
    "Settings",
    facts("pairs", settingFacts(summary.settings, { bones: "per part" })),
    summary.command !== null && commandLine(summary.command),
    html("p", {}, `Fitted in ${significant(summary.seconds.solve, 2)} s by meshseg ${version}.`),
  );
}

export function rigPage(scene: Scene, details: RigDetails): HTMLElement[] {
  const { summary, colours, names } = details;
  const skin = new Skin(scene, summary.bones);
  const skeleton = new Skeleton(summary.parents, skin, scene.triangles);
  const shapes: Record<"rig" | "real", Shape> = {
    rig: (frame, out) => spread(scene.triangles, skin.posed(frame), out),
    real: realShape(scene),
  };
  let showsError = false;
  let chosen: number | undefined;

  const colouring = (): Colouring => {
    if (showsError) return byError(skin, viewer.frame, summary.rms_error);
    return chosen === undefined ? byAllBones(skin, colours) : byOneBone(skin, chosen);
  };
  const repaint = (): void => {
    const { colours, legend } = colouring();
    skeleton.highlight(chosen);
    viewer.paint((_, corner) => colours[scene.triangles[corner]], legend);
  };
  const showSkeleton = button("Show the skeleton", "Skeleton", () => {
    skeleton.mesh.visible = !skeleton.mesh.visible;
    showSkeleton.ariaPressed = String(skeleton.mesh.visible);
    repaint();
  });
  showSkeleton.ariaPressed = "true";

  const viewer = new Viewer(scene, names, [
    switcher<"weights" | "error">(
      "Colour by",
      { weights: "Weights", error: "Error" },
      "weights",
      (key) => {
        showsError = key === "error";
        repaint();
      },
    ),
    switcher<keyof typeof shapes>("Shape", { rig: "Rig", real: "Real" }, "rig", (key) =>
      viewer.setShape(shapes[key]),
    ),
    showSkeleton,
  ]);
  viewer.setShape(shapes.rig);
  viewer.setOverlay(skeleton.mesh);
  viewer.onFrame((frame) => {
    skeleton.pose(skin.motions(frame));
    if (showsError) repaint();
  });
  viewer.element.append(errorCurve(details, viewer));

  const table = new ChoiceTable(boneItems(details), (bone) => {
    chosen = bone;
    repaint();
  });
  viewer.onPick((triangle, onSkeleton) => {
    if (triangle === undefined) table.choose(undefined);
    else
      table.toggle(
        onSkeleton ? skeleton.boneAt(triangle) : skin.leader(scene.triangles[3 * triangle]),
      );
  });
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
