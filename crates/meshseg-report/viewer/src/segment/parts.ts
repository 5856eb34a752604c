// What the table says about each part.

import { percent, significant, whole } from "../core/format";
import type { Fact } from "../core/layout";
import { type Items, bar } from "../core/table";
import type { Part } from "./summary";

export function partItems(parts: Part[]): Items {
  const worst = parts.reduce((most, part) => Math.max(most, part.error), 0.001);
  const faces = parts.reduce((sum, { size }) => sum + size, 0);
  return {
    noun: "Part",
    names: parts.map(({ part }) => String(part)),
    colours: parts.map((part) => part.colour),
    columns: [
      {
        name: "Faces",
        style: "number",
        cell: (part) => [whole(parts[part].size)],
        key: (part) => parts[part].size,
      },
      {
        name: "Error",
        style: "gauge",
        cell: (part) => [percent(parts[part].error), bar(parts[part].error / worst)],
        key: (part) => parts[part].error,
      },
    ],
    describe(part, links) {
      const { size, error, neighbours, mirror } = parts[part];
      const list: Fact[] = [
        ["Size", `${whole(size)} of the faces, ${significant((100 * size) / faces, 2)}%`],
        ["Error", `${percent(error)} of the diagonal`],
        ["Neighbours", links(neighbours)],
      ];
      return mirror === null ? list : [...list, ["Mirror", links([mirror])]];
    },
  };
}
