"""Times meshseg's readers against trimesh on the same folders of poses, in one run.

cargo build --release -p meshseg-io --example describe
python benches/read_speed.py target/release/examples/describe
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh


@dataclass(frozen=True)
class Case:
    name: str
    suffix: str
    options: dict[str, str]
    least_speedup: float


CASES = [
    Case("OBJ", "obj", {}, 5.0),
    Case("ASCII PLY", "ply", {"encoding": "ascii"}, 5.0),
    Case("binary PLY", "ply", {"encoding": "binary"}, 1.0),
]


def write_poses(folder: Path, case: Case, frames: int, subdivisions: int) -> None:
    """Writes a sphere that shears a little more in each frame."""
    sphere = trimesh.creation.icosphere(subdivisions=subdivisions)
    for frame in range(frames):
        shear = np.eye(3) + np.eye(3, k=1) * frame / frames
        pose = trimesh.Trimesh(sphere.vertices @ shear, sphere.faces, process=False)
        pose.export(folder / f"{frame}.{case.suffix}", **case.options)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_times(describe: Path, folder: Path, repeats: int) -> tuple[float, float]:
    """Ours, including the start of the process, and trimesh's. They take turns."""

    def ours() -> object:
        return subprocess.run([describe, folder], check=True, capture_output=True)

    def theirs() -> object:
        return [trimesh.load(path, process=False) for path in folder.iterdir()]

    own, other = zip(*[(seconds(ours), seconds(theirs)) for _ in range(repeats)], strict=True)
    return min(own), min(other)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("describe", type=Path, help="the built example `describe` of meshseg-io")
    parser.add_argument("--frames", type=int, default=40)
    parser.add_argument("--subdivisions", type=int, default=6, help="6 gives 81,920 triangles")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    print("| format | MB | meshseg, s | trimesh, s | speed-up | target |")
    print("|---|---|---|---|---|---|")
    missed = False
    for case in CASES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_poses(folder, case, args.frames, args.subdivisions)
            megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
            ours, theirs = best_times(args.describe, folder, args.repeats)
        print(
            f"| {case.name} | {megabytes:.0f} | {ours:.3f} | {theirs:.3f} "
            f"| {theirs / ours:.1f} | {case.least_speedup:.0f} |"
        )
        missed |= theirs / ours < case.least_speedup
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
