// What the page says about the rig as a whole: its errors, animations and settings.

import { type Child, html } from "../core/dom";
import { counted, degrees, distance, percent, significant, whole } from "../core/format";
import { type Fact, card, commandLine, facts, masthead, settingFacts } from "../core/layout";
import { shortPaths } from "../core/names";
import type { RigDetails, RigSummary } from "./details";

function errorFacts(summary: RigSummary): Fact[] {
  const { before } = summary;
  const figure = (value: string, ...notes: Child[]): HTMLElement =>
    html("span", {}, value, ...notes.map((note) => note && html("small", {}, note)));
  const offset = (error: "rms_error" | "max_error", length: number): HTMLElement =>
    figure(
      percent(summary[error]),
      `${distance(length)} units`,
      before && `was ${percent(before[error])}`,
    );
  const normals = figure(
    degrees(summary.normal_error),
    "on average",
    before && `was ${degrees(before.normal_error)}`,
  );
  return [
    ["RMS error", offset("rms_error", summary.rms_distance)],
    ["Largest error", offset("max_error", summary.max_distance)],
    ["Normal error", normals],
  ];
}

export function heading({ summary, names }: RigDetails): HTMLElement {
  const { bake, stretch } = summary.settings;
  const kind = stretch ? "baked rig with stretch" : bake ? "baked rig" : "rig";
  const figures: Fact[] = [
    ["Bones", whole(summary.bones)],
    ["Vertices", whole(summary.vertices)],
    ["Frames", whole(summary.frames)],
    ...errorFacts(summary),
  ];
  if (summary.meets_target !== null) {
    const verdict = summary.meets_target ? "met" : "missed";
    figures.push(["Target", html("span", { class: verdict }, verdict)]);
  }
  return masthead(kind, shortPaths([names.subjects[summary.subject]])[0], figures);
}

export function clipsCard({ summary, names, frames }: RigDetails): HTMLElement {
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

export function settingsCard({ summary, version }: RigDetails): HTMLElement {
  const { settings } = summary;
  const inEffect = { ...settings, bake: settings.bake || settings.stretch };
  return card(
    "settings",
    "Settings",
    facts("pairs", settingFacts(inEffect, { bones: "as needed" })),
    summary.command !== null && commandLine(summary.command),
    html("p", {}, `Fitted in ${significant(summary.seconds.solve, 2)} s by meshseg ${version}.`),
  );
}
