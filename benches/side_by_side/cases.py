"""Pose sets, split into the frames to learn from and the frames to predict."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class PoseSet:
    vertices: NDArray[np.floating]
    faces: Indices  # rows of shorter polygons are padded with -1
    subjects: list[Indices]  # each subject's frames, reference first

    @staticmethod
    def read(path: Path) -> "PoseSet":
        with np.load(path) as arrays:
            vertices, faces = arrays["vertices"], arrays["faces"]
            owners = arrays.get("subject", np.zeros(len(vertices)))
            references = arrays.get("reference_frames", np.empty(0))
        order = np.argsort(~np.isin(np.arange(len(owners)), references), kind="stable")
        subjects = [order[owners[order] == owner] for owner in dict.fromkeys(owners.tolist())]
        return PoseSet(vertices, faces.astype(np.int64), subjects)

    def write(self, path: Path) -> Path:
        owners = np.repeat(np.arange(len(self.subjects)), [len(own) for own in self.subjects])
        vertices = self.vertices[np.concatenate(self.subjects)]
        np.savez(path, vertices=vertices, faces=self.faces, subject=owners)
        return path


@dataclass(frozen=True)
class Case:
    """Named and split as in `cargo xtask eval`, so that saved labels can join its table."""

    name: str
    train: PoseSet
    test: PoseSet

    @staticmethod
    def holding_out(path: Path) -> "Case":
        whole = PoseSet.read(path)
        train = [np.delete(frames, np.s_[3::3]) for frames in whole.subjects]
        test = [frames[::3] for frames in whole.subjects]
        return Case(
            path.stem,
            PoseSet(whole.vertices, whole.faces, train),
            PoseSet(whole.vertices, whole.faces, test),
        )

    @staticmethod
    def across(train: Path, test: Path) -> "Case":
        return Case(f"{train.stem}-{test.stem}", PoseSet.read(train), PoseSet.read(test))
