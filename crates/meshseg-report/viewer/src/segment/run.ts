// How the result came about: the chains' courses and the settings.

import { type Rgb, css, swatch } from "../core/colour";
import { type Child, html } from "../core/dom";
import { counted, significant, whole } from "../core/format";
import { card, commandLine, facts, settingFacts } from "../core/layout";
import { plot } from "../core/plot";
import type { Chain, Summary, TracePoint } from "./summary";

const CHAIN_COLOURS: Rgb[] = [
  [66, 133, 214],
  [235, 135, 40],
  [70, 172, 96],
  [214, 84, 150],
  [150, 104, 204],
  [128, 140, 156],
];
const chainColour = (chain: number): Rgb => CHAIN_COLOURS[chain % CHAIN_COLOURS.length];

export function chainsCard(chains: Chain[]): Child {
  if (chains.every((chain) => chain.trace.length === 0)) return null;
  const lines = (value: (point: TracePoint) => number) =>
    chains.map(({ trace }, chain) => ({
      colour: css(chainColour(chain)),
      points: trace.map((point, step): [number, number] => [step, value(point)]),
    }));
  const key = chains.map(({ parts, agreement }, chain) =>
    html(
      "li",
      {},
      swatch(chainColour(chain)),
      html("b", {}, `Chain ${chain}`),
      `${counted(parts, "part")}, agreement ${agreement.toFixed(3)}`,
    ),
  );
  const searched = chains.some(({ trace }) => trace.at(0)?.sweep === 0);
  const steps = searched
    ? "Steps are the stages of the search, the sampler’s sweeps, and last the chain’s result."
    : "Steps are the sampler’s sweeps, and last the chain’s result.";
  return card(
    "chains",
    "Chains",
    html(
      "div",
      { class: "plots" },
      plot(
        "Log-likelihood by step",
        lines((point) => point.log_likelihood),
      ).element,
      plot(
        "Parts by step",
        lines((point) => point.parts),
      ).element,
    ),
    html("ul", { class: "key" }, ...key),
    html("p", {}, `${steps} Agreement is the adjusted Rand index with the parts shown.`),
  );
}

/** Settings that play no role when the labels are given. */
const SOLVER_SETTINGS = ["sampler", "sweeps", "samples", "chains", "seed", "symmetry"];

export function settingsCard(summary: Summary): HTMLElement {
  const { labels_given: given, command } = summary;
  const relevant = Object.entries(
    given ? { ...summary.settings, parts: "given" } : summary.settings,
  ).filter(([name]) => !(given && SOLVER_SETTINGS.includes(name)));
  const settings = settingFacts(Object.fromEntries(relevant), {
    parts: "inferred",
    prior: "default",
  });
  const outcome = `Solved in ${significant(summary.seconds.solve, 2)} s by meshseg ${summary.meshseg_version}.`;
  return card(
    "settings",
    "Settings",
    facts("pairs", settings),
    command !== null && commandLine(command),
    html("p", {}, `${outcome} Log-likelihood ${whole(summary.log_likelihood)}.`),
  );
}
