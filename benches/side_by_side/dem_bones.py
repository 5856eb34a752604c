"""Dem Bones (Le and Deng's skinning decomposition), through py-dem-bones."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cases import Indices, PoseSet


@dataclass(frozen=True)
class Skin:
    weights: NDArray[np.float64]  # vertices by bones
    transforms: NDArray[np.float64]  # frames by bones by 3 by 4, in the input's units
    seconds: float

    def write(self, path: Path) -> None:
        weights, transforms = map(np.ascontiguousarray, (self.weights, self.transforms))
        np.savez(path, weights=weights, transforms=transforms)

    def face_labels(self, faces: Indices) -> Indices:
        """The bone with the most weight at each face's corners."""
        is_corner = faces[..., None] >= 0
        return np.asarray(np.sum(self.weights[faces], axis=1, where=is_corner).argmax(axis=1))


def solve(poses: PoseSet, bones: int, threads: int, tuned: bool) -> Skin:
    """Dem Bones takes one rest shape, and can stall at a few bones.

    So it gets each subject in turn until it reaches the count. Only the kept run is timed.
    `tuned` sets `transAffine` to 0, which gives its lowest error.
    """
    # OpenMP reads this once, as the library loads.
    os.environ["OMP_NUM_THREADS"] = str(threads)
    skins = []
    for frames in poses.subjects:
        skins.append(solve_subject(poses, frames, bones, tuned))
        if skins[-1].weights.shape[1] == bones:
            break
    return max(skins, key=lambda skin: skin.weights.shape[1])


def solve_subject(poses: PoseSet, frames: Indices, bones: int, tuned: bool) -> Skin:
    from py_dem_bones import DemBones, solve_skinning

    rest = poses.vertices[frames[0]].astype(np.float64)
    # Its tolerances are absolute, and suit a mesh of about unit size.
    size = np.linalg.norm(np.ptp(rest[poses.faces[poses.faces >= 0]], axis=0))
    rest, posed = rest / size, poses.vertices[np.sort(frames)].astype(np.float64) / size
    polygons = [[corner for corner in face if corner >= 0] for face in poses.faces.tolist()]

    solver = DemBones()
    if tuned:
        solver.transAffine = 0

    start = time.perf_counter()
    solved = solve_skinning(rest, posed, bones, faces=polygons, solver=solver)
    seconds = time.perf_counter() - start
    transforms = solved.transforms[:, :, :3] * [1, 1, 1, size]
    return Skin(np.transpose(solved.weights), transforms, seconds)
