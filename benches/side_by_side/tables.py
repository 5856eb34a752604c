"""Markdown tables of figures, and their places in a page."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

# Each column's title, with its value and its decimals.
Figures = dict[str, tuple[float, int]]


def cell(figures: Figures, title: str) -> str:
    return "{:.{}f}".format(*figures[title]) if title in figures else ""


@dataclass
class Table:
    caption: str
    rows: dict[str, Figures] = field(default_factory=dict)

    def markdown(self) -> str:
        if not self.rows:
            return f"{self.caption}: no set applies.\n"
        # Some figures are only those of animations.
        fullest = max(self.rows.values(), key=len)
        means = {title: (self.mean(title), places) for title, (_, places) in fullest.items()}
        lines = [["set", *fullest]] + [
            [name, *(cell(figures, title) for title in fullest)]
            for name, figures in [*self.rows.items(), ("geometric mean", means)]
        ]
        name_width, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        lines.insert(1, ["-" * name_width, *("-" * (width - 1) + ":" for width in widths)])
        padded = ([name.ljust(name_width), *map(str.rjust, rest, widths)] for name, *rest in lines)
        return f"{self.caption}:\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in padded)

    def mean(self, title: str) -> float:
        values = [figures[title][0] for figures in self.rows.values() if title in figures]
        # A rig with one bone has no roughness.
        return geometric_mean(values) if all(values) else 0.0


def replace_passage(path: Path, name: str, text: str) -> None:
    """Replaces what stands between `<!-- name -->` and `<!-- /name -->`."""
    before, opening, rest = path.read_text("utf-8").partition(f"<!-- {name} -->")
    _, closing, after = rest.partition(f"<!-- /{name} -->")
    if not closing:
        raise SystemExit(f"{path} has no passage marked {name}")
    path.write_text(f"{before}{opening}\n{text}\n{closing}{after}", "utf-8")
