// The report of `meshseg segment`.

import { FADED, mix } from "../core/colour";
import { switcher } from "../core/controls";
import type { Scene } from "../core/data";
import { html } from "../core/dom";
import { percent, shortPaths, whole } from "../core/format";
import { type Fact, masthead, notices } from "../core/layout";
import type { Clip } from "../core/player";
import { ChoiceTable } from "../core/table";
import { Viewer, realShape } from "../core/viewer";
import { colourings } from "./colourings";
import { partItems } from "./parts";
import { predictedShape } from "./prediction";
import { chainsCard, settingsCard } from "./run";
import type { Summary } from "./summary";

const INTERRUPTED = "The run was interrupted. These are the best parts found until then.";

function heading(summary: Summary): HTMLElement {
  const { subjects, agreement } = summary;
  const [name] = shortPaths(summary.subject_names.slice(0, 1));
  const figures: Fact[] = [
    [summary.labels_given ? "Given parts" : "Parts", whole(summary.parts)],
    ["Faces", whole(summary.faces)],
    ["Poses", whole(summary.poses)],
    ["Mean error", percent(summary.mean_error)],
  ];
  if (agreement) figures.push(["Agreement", agreement.adjusted_rand.toFixed(2)]);
  return masthead(
    "segment",
    subjects > 1 ? `${name} and ${whole(subjects - 1)} more` : name,
    figures,
  );
}

export function segmentPage(
  scene: Scene,
  { summary, clips }: { summary: Summary; clips: Clip[] },
): HTMLElement[] {
  const paints = colourings(scene, summary);
  const shapes = { real: realShape(scene), predicted: predictedShape(scene, summary.parts) };
  let colouring = paints.part;
  let chosen: number | undefined;

  const repaint = (): void =>
    viewer.paint((triangle) => {
      const colour = colouring.colourOf(triangle);
      return chosen === undefined || scene.parts[triangle] === chosen
        ? colour
        : mix(colour, FADED, 0.9);
    }, colouring.legend);

  const paintNames = {
    part: "Parts",
    error: "Error",
    ...(!summary.labels_given && { confidence: "Confidence" }),
  };
  const viewer = new Viewer(
    scene,
    {
      subjects: summary.subject_names,
      frames: summary.frame_names,
      numbers: summary.frame_numbers,
      clips,
    },
    [
      switcher<keyof typeof paints>("Colour by", paintNames, "part", (key) => {
        colouring = paints[key];
        repaint();
      }),
      switcher<keyof typeof shapes>(
        "Shape",
        { real: "Real", predicted: "Predicted" },
        "real",
        (key) => viewer.setShape(shapes[key]),
      ),
    ],
  );
  const panel = new ChoiceTable(partItems(summary.part_details), (part) => {
    chosen = part;
    repaint();
  });
  viewer.drawBorders();
  viewer.onPick((triangle) =>
    panel.toggle(triangle === undefined ? undefined : scene.parts[triangle]),
  );
  panel.choose(undefined);

  return [
    heading(summary),
    notices(scene, summary.interrupted ? [INTERRUPTED, ...summary.warnings] : summary.warnings),
    html(
      "main",
      {},
      viewer.element,
      panel.element,
      chainsCard(summary.chains),
      settingsCard(summary),
    ),
  ];
}
