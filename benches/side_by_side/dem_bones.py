"""Dem Bones (Le and Deng's skinning decomposition), through py-dem-bones."""

import os
import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cases import Indices, PoseSet


@dataclass(frozen=True)
class Skin:
    weights: NDArray[np.float64]  # vertices by bones
    seconds: float

    def face_labels(self, faces: Indices) -> Indices:
        """The bone with the most weight at each face's corners."""
        is_corner = faces[..., None] >= 0
        return np.asarray(np.sum(self.weights[faces], axis=1, where=is_corner).argmax(axis=1))


def solve(poses: PoseSet, bones: int, threads: int) -> Skin:
    """Dem Bones takes one rest shape, and can stall at a few bones.

    So it gets each subject in turn until it reaches the count. Only the kept run is timed.
    """
    # OpenMP reads this once, as the library loads.
    os.environ["OMP_NUM_THREADS"] = str(threads)
    skins = []
    for frames in poses.subjects:
        skins.append(solve_subject(poses.vertices[frames].astype(np.float64), poses.faces, bones))
        if skins[-1].weights.shape[1] == bones:
            break
    return max(skins, key=lambda skin: skin.weights.shape[1])


def solve_subject(frames: NDArray[np.float64], faces: Indices, bones: int) -> Skin:
    from py_dem_bones import solve_skinning

    surface = frames[0, faces[faces >= 0]]
    # Its tolerances are absolute, and suit a mesh of about unit size.
    frames = frames / np.linalg.norm(surface.max(axis=0) - surface.min(axis=0))
    polygons = [[corner for corner in face if corner >= 0] for face in faces.tolist()]

    start = time.perf_counter()
    solved = solve_skinning(frames[0], frames, bones, faces=polygons)
    return Skin(np.transpose(solved.weights), time.perf_counter() - start)
