// The report of `meshseg segment`.

import { faded } from "../core/colour";
import { switcher } from "../core/controls";
import type { Scene } from "../core/data";
import { html } from "../core/dom";
import { percent, whole } from "../core/format";
import { type Fact, masthead, notices } from "../core/layout";
import { shortPaths } from "../core/names";
import { ChoiceTable } from "../core/table";
import type { Clip } from "../core/timeline";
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
  let paint: keyof typeof paints = "parts";
  let shape: keyof typeof shapes = "real";
  let chosen: number | undefined;

  const isChosen = (triangle: number): boolean => scene.parts[triangle] === chosen;
  const repaint = (): void =>
    viewer.paint((triangle) => {
      const colour = paints[paint].colourOf(triangle);
      return chosen === undefined || isChosen(triangle) ? colour : faded(colour);
    }, paints[paint].legend);

  const paintNames = {
    parts: "Parts",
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
    {
      tools: [
        switcher<keyof typeof paints>("Colour by", paintNames, paint, (key) => {
          paint = key;
          repaint();
        }),
        switcher<keyof typeof shapes>(
          "Shape",
          { real: "Real", predicted: "Predicted" },
          shape,
          (key) => {
            shape = key;
            viewer.setShape(shapes[key]);
          },
        ),
      ],
      describe: () => [shape, paint, chosen === undefined ? "" : `part ${chosen}`],
    },
  );
  const panel = new ChoiceTable(partItems(summary.part_details), (part) => {
    chosen = part;
    viewer.showThrough(isChosen);
    repaint();
  });
  viewer.drawBorders();
  viewer.onPick((spot) => panel.toggle(spot && scene.parts[spot.triangle]));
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
