"""Runs Dem Bones and meshseg one after the other, and compares their parts on held-out poses."""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

import dem_bones
from cases import Case

COLUMNS = {
    "Dem Bones parts": ".0f",
    "Dem Bones error %": ".4f",
    "meshseg error %": ".4f",
    "error ratio": ".2f",
    "Dem Bones s": ".2f",
    "meshseg solve s": ".3f",
    "solve speed-up": ".1f",
    "default command s": ".3f",
    "command speed-up": ".1f",
}


@dataclass(frozen=True)
class Bench:
    binary: str
    threads: int
    saved: Path
    reuse: bool
    scratch: Path

    def meshseg(self, *arguments: object) -> dict[str, Any]:
        command = [self.binary, *map(str, arguments), "--json", f"--threads={self.threads}"]
        answer = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        if answer.returncode:
            raise SystemExit(f"failed: {' '.join(command)}")
        return dict(json.loads(answer.stdout))

    def dem_bones_parts(self, case: Case, count: int) -> tuple[Path, float]:
        """The file that holds Dem Bones' labels, and the seconds that they took."""
        labels = self.saved / f"{case.name}.{count}.seg"
        record = labels.with_suffix(".json")
        if self.reuse and labels.exists() and record.exists():
            earlier = json.loads(record.read_text())
            if earlier["threads"] == self.threads:
                return labels, earlier["seconds"]
        skin = dem_bones.solve(case.train, count, self.threads)
        np.savetxt(labels, skin.face_labels(case.train.faces), fmt="%d")
        record.write_text(json.dumps({"seconds": skin.seconds, "threads": self.threads}))
        return labels, skin.seconds

    def compare_parts(self, case: Case, counts: list[int]) -> Iterator[tuple[int, list[float]]]:
        """Each count, with its figures in the order of COLUMNS."""
        train = case.train.write(self.scratch / "train.npz")
        test = case.test.write(self.scratch / "test.npz")
        output = self.scratch / "parts"

        start = time.perf_counter()
        self.meshseg("segment", train, "-o", output)
        command = time.perf_counter() - start

        for count in counts:
            their_labels, peer = self.dem_bones_parts(case, count)
            summary = self.meshseg("segment", train, "-o", output, "--parts", count)
            solve = summary["seconds"]["solve"]
            theirs, ours = (
                self.meshseg("evaluate", test, "--labels", labels)
                for labels in (their_labels, output / "labels.seg")
            )
            times = [peer, solve, peer / solve, command, peer / command]
            errors = [theirs["mean_error"], ours["mean_error"]]
            yield count, [theirs["parts"], *errors, errors[1] / errors[0], *times]


def print_row(name: str, count: object, cells: Sequence[str]) -> None:
    padded = (cell.rjust(len(column)) for cell, column in zip(cells, COLUMNS, strict=True))
    print(f"| {name:24} | {count:>5} | {' | '.join(padded)} |", flush=True)


def print_figures(name: str, count: int, figures: Sequence[float]) -> None:
    print_row(name, count, list(map(format, figures, COLUMNS.values())))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python benches/side_by_side", description=__doc__)
    add = parser.add_argument
    add("sets", nargs="*", type=Path, help=".npz pose sets; frames 3, 6, 9, ... are held out")
    add("--train", type=Path, help="also learn on all of this set ...")
    add("--test", type=Path, help="... and predict all of this one")
    add("--counts", nargs="+", type=int, default=[20], help="numbers of parts (default: 20)")
    add("--threads", type=int, default=1, help="for each program (default: 1, as in xtask eval)")
    add("--meshseg", default="meshseg", help="the meshseg binary (default: the one on PATH)")
    add("--save", type=Path, default=Path("out/dembones"), help="for Dem Bones' labels and times")
    add(
        "--reuse", action="store_true", help="take Dem Bones' results from --save where it has them"
    )
    arguments = parser.parse_args()
    if bool(arguments.train) != bool(arguments.test) or not (arguments.sets or arguments.train):
        parser.error("give pose sets, or both --train and --test")
    if min(arguments.threads, *arguments.counts) < 1:
        parser.error("--counts and --threads must be at least 1")
    if not shutil.which(arguments.meshseg):
        parser.error(f"cannot run {arguments.meshseg}; install it, or give --meshseg")
    return arguments


def read_cases(arguments: argparse.Namespace) -> list[Case]:
    try:
        cases = [Case.holding_out(path) for path in arguments.sets]
        return cases + ([Case.across(arguments.train, arguments.test)] if arguments.train else [])
    except (OSError, KeyError, ValueError) as fault:
        raise SystemExit(f"cannot read a pose set: {fault}") from fault


def main() -> None:
    arguments = parse_arguments()
    cases = read_cases(arguments)
    arguments.save.mkdir(parents=True, exist_ok=True)
    print_row("set", "parts", list(COLUMNS))
    print_row("-" * 24, "----:", ["-" * (len(column) - 1) + ":" for column in COLUMNS])
    by_count: dict[int, list[list[float]]] = {count: [] for count in arguments.counts}
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            arguments.meshseg, arguments.threads, arguments.save, arguments.reuse, Path(scratch)
        )
        for case in cases:
            for count, figures in bench.compare_parts(case, list(by_count)):
                print_figures(case.name, count, figures)
                by_count[count].append(figures)
    for count, rows in by_count.items():
        means = [geometric_mean(column) for column in zip(*rows, strict=True)]
        print_figures("geometric mean", count, means)


if __name__ == "__main__":
    main()
