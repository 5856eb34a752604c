"""Runs both programs on a case, and gathers their figures."""

import json
import math
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import dem_bones
from cases import Case
from tables import Figures

CHECKOUT = Path(__file__).resolve().parents[2]
RIG_MEASURES = {
    "rms_error": "RMS",
    "normal_error": "normals",
    "between_keys_error": "between keys",
    "held_out_error": "held-out",
    "weight_roughness": "roughness",
}


def run(*words: object) -> tuple[dict[str, Any], float]:
    """The JSON that a command prints, and its wall time. Paths must be absolute."""
    command = list(map(str, words))
    start = time.perf_counter()
    answer = subprocess.run(command, stdout=subprocess.PIPE, cwd=CHECKOUT, check=False)
    seconds = time.perf_counter() - start
    if answer.returncode:
        raise SystemExit(f"failed: {' '.join(command)}")
    return json.loads(answer.stdout), seconds


def paired(measure: str, theirs: float, ours: float) -> Figures:
    return {
        f"DB {measure}": (theirs, 4),
        measure: (ours, 4),
        f"{measure} ratio": (ours / theirs if theirs else math.inf, 2),
    }


def raced(step: str, theirs: float, ours: float) -> Figures:
    return {f"{step} s": (ours, 3), f"{step} speed-up": (theirs / ours, 1)}


@dataclass(frozen=True)
class SavedRun:
    """One run of Dem Bones, in the files that `cargo xtask eval --labels` reads."""

    labels: Path
    rig: Path
    seconds: float


@dataclass(frozen=True)
class Bench:
    binary: str
    xtask: list[str]
    threads: int
    saved: Path
    reuse: bool
    scratch: Path

    @property
    def train(self) -> Path:
        return self.scratch / "train.npz"

    @property
    def test(self) -> Path:
        return self.scratch / "test.npz"

    def meshseg(self, *arguments: object) -> tuple[dict[str, Any], float]:
        return run(self.binary, *arguments, "--json", f"--threads={self.threads}")

    def dem_bones(self, case: Case, count: int, tuned: bool = False) -> SavedRun:
        folder = self.saved.with_name(f"{self.saved.name}-tuned") if tuned else self.saved
        folder.mkdir(parents=True, exist_ok=True)
        labels, rig, record = (
            folder / f"{case.name}.{count}.{ending}" for ending in ("seg", "rig.npz", "json")
        )
        wanted = [labels, record, rig] if case.has_one_subject() else [labels, record]
        if self.reuse and all(file.exists() for file in wanted):
            earlier = json.loads(record.read_text())
            if earlier["threads"] == self.threads:
                return SavedRun(labels, rig, earlier["seconds"])
        skin = dem_bones.solve(case.train, count, self.threads, tuned)
        np.savetxt(labels, skin.face_labels(case.train.faces), fmt="%d")
        if rig in wanted:
            skin.write(rig)
        record.write_text(json.dumps({"seconds": skin.seconds, "threads": self.threads}))
        return SavedRun(labels, rig, skin.seconds)

    def compare(self, case: Case, counts: list[int]) -> Iterator[tuple[str, int, Figures]]:
        """The figures of "parts" and, for one subject, of "rigs", at each count."""
        case.train.write(self.train)
        case.test.write(self.test)
        _, default_seconds = self.meshseg("segment", self.train, "-o", self.scratch / "parts")
        for count in counts:
            peer = self.dem_bones(case, count)
            command = raced("command", peer.seconds, default_seconds)
            yield "parts", count, self.parts(peer, count) | command
            if case.has_one_subject():
                yield "rigs", count, self.rigs(peer, self.dem_bones(case, count, tuned=True), count)

    def parts(self, peer: SavedRun, count: int) -> Figures:
        output = self.scratch / "parts"
        summary, _ = self.meshseg("segment", self.train, "-o", output, "--parts", count)
        theirs, ours = (
            self.meshseg("evaluate", self.test, "--labels", labels)[0]
            for labels in (peer.labels, output / "labels.seg")
        )
        return {
            "DB parts": (theirs["parts"], 0),
            **paired("error", theirs["mean_error"], ours["mean_error"]),
            "DB s": (peer.seconds, 2),
            **raced("solve", peer.seconds, summary["seconds"]["solve"]),
        }

    def rigs(self, peer: SavedRun, tuned: SavedRun, count: int) -> Figures:
        output = self.scratch / "figure.glb"
        _, seconds = self.meshseg("rig", self.train, "-o", output, "--bones", count)
        theirs, theirs_tuned, ours = (
            run(*self.xtask, "score-rig", rig, "--train", self.train, "--test", self.test)[0]
            for rig in (peer.rig, tuned.rig, output.with_suffix(".rig.npz"))
        )
        figures: Figures = {}
        for key, measure in RIG_MEASURES.items():
            if ours[key] is not None:
                best = min(theirs[key], theirs_tuned[key])
                figures |= paired(measure, best, ours[key])
        quicker = min(peer.seconds, tuned.seconds)
        return figures | {"DB s": (quicker, 2)} | raced("command", quicker, seconds)
