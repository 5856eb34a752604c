// The error in each frame, as a curve that follows the player and can steer it.

import { button } from "../core/controls";
import { html } from "../core/dom";
import { percent } from "../core/format";
import { plot } from "../core/plot";
import type { Viewer } from "../core/viewer";
import type { RigDetails } from "./details";

export function errorCurve({ summary, frames }: RigDetails, viewer: Viewer): HTMLElement {
  const points = frames.map((frame, key): [number, number] => [frame, summary.frame_errors[key]]);
  const worst = summary.worst_frame;
  const curve = plot(
    "RMS error by frame, % of the diagonal",
    [{ colour: "var(--accent)", points }],
    {
      height: 104,
      leastStep: 0.001,
      marked: [worst.frame, worst.rms_error],
      onPoint: (frame) => viewer.goTo(frame),
    },
  );
  const now = html("output");
  viewer.onFrame(({ number }) => {
    curve.moveCursor(number);
    now.textContent = `This frame ${percent(summary.frame_errors[frames.indexOf(number)])}`;
  });
  const label = `Worst: frame ${worst.frame}, ${percent(worst.rms_error)}`;
  const jump = button("Show the worst frame", label, () => viewer.goTo(worst.frame));
  curve.caption.append(html("span", {}, now, jump));
  return html("div", { class: "curve" }, curve.element);
}
