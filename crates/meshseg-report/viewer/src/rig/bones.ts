// What the table says about each bone.

import { significant, whole } from "../core/format";
import { type Items, bar } from "../core/table";
import { type RigDetails, childrenOf } from "./details";

export function boneItems({ summary, colours, vertices }: RigDetails): Items {
  const { parents } = summary;
  const most = Math.max(...vertices);
  return {
    noun: "Bone",
    colours,
    columns: [
      {
        name: "Parent",
        cell: (bone) => [parents[bone] < 0 ? "root" : String(parents[bone])],
        rank: (bone) => -parents[bone],
      },
      {
        name: "Vertices",
        cell: (bone) => [whole(vertices[bone]), bar(vertices[bone] / most)],
        rank: (bone) => vertices[bone],
      },
    ],
    describe: (bone, links) => [
      [
        "Strongest on",
        `${significant((100 * vertices[bone]) / summary.vertices, 2)}% of the vertices`,
      ],
      ["Parent", links(parents[bone] < 0 ? [] : [parents[bone]])],
      ["Children", links(childrenOf(parents, bone))],
    ],
  };
}
