// The error in each frame, as a curve that follows the player and can steer it.

import { button } from "../core/controls";
import { html } from "../core/dom";
import { percent } from "../core/format";
import { plot } from "../core/plot";
import type { Viewer } from "../core/viewer";
import type { RigDetails } from "./details";

export function errorCurve(details: RigDetails, viewer: Viewer): HTMLElement {
  const { summary, frames, names } = details;
  // The axis has the input's numbers, so a pose that was put in front has no place on it.
  const keys = frames
    .flatMap((frame, key) => {
      const x = names.numbers[frame];
      return x === null ? [] : [{ frame, x, error: summary.frame_errors[key] }];
    })
    .sort((a, b) => a.x - b.x);
  const nearest = (x: number): number =>
    keys.reduce((a, b) => (Math.abs(b.x - x) < Math.abs(a.x - x) ? b : a)).frame;
  const points = keys.map(({ x, error }): [number, number] => [x, error]);
  const worst = summary.worst_frame;
  const curve = plot(
    "RMS error by frame, % of the diagonal",
    [{ colour: "var(--accent)", points }],
    {
      height: 104,
      leastStep: 0.001,
      ...(worst.frame !== null && { marked: [worst.frame, worst.rms_error] }),
      onPoint: (x) => viewer.goTo(nearest(x)),
    },
  );
  const now = html("output");
  viewer.onFrame(({ number }) => {
    curve.moveCursor(names.numbers[number]);
    now.textContent = `This frame ${percent(summary.frame_errors[frames.indexOf(number)])}`;
  });
  const name = worst.frame === null ? worst.name : `frame ${worst.frame}`;
  const label = `Worst: ${name}, ${percent(worst.rms_error)}`;
  const jump = button("Show the worst frame", label, () => viewer.goTo(details.worst));
  curve.caption.append(html("span", {}, now, jump));
  return html("div", { class: "curve" }, curve.element);
}
