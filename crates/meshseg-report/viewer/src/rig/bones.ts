// What the table says about each bone.

import { html } from "../core/dom";
import { significant, whole } from "../core/format";
import type { Fact } from "../core/layout";
import { elided } from "../core/names";
import { type Column, type Items } from "../core/table";
import { type RigDetails, childLists } from "./details";

export function boneItems({ summary, colours, led, weighted }: RigDetails): Items {
  const { parents, names } = summary;
  const children = childLists(parents);
  // A given skeleton keeps its own roots.
  const noParent = summary.before ? "none" : "still root";
  const parent: Column = {
    name: "Parent",
    style: "name",
    cell: (bone) => [parents[bone] < 0 ? html("i", {}, noParent) : elided(names[parents[bone]])],
    key: (bone) => names[parents[bone]] ?? "",
  };
  const vertices: Column = {
    name: "Vertices",
    style: "number",
    cell: (bone) => [whole(led[bone])],
    key: (bone) => led[bone],
  };
  const share = (count: number): string =>
    count > 0
      ? `${whole(count)} of the vertices, ${significant((100 * count) / summary.vertices, 2)}%`
      : "no vertex";
  return {
    noun: "Bone",
    names,
    colours,
    columns: [parent, vertices],
    describe: (bone, links): Fact[] => [
      ["Number", String(bone)],
      ["Weighs on", share(weighted[bone])],
      ["Strongest on", share(led[bone])],
      ["Parent", parents[bone] < 0 ? noParent : links([parents[bone]])],
      ["Children", links(children[bone])],
    ],
  };
}
