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

    def write(self, path: Path) -> None:
        """Keeps the frames in their order, which is that of a rig's transforms."""
        owners = np.repeat(np.arange(len(self.subjects)), [len(own) for own in self.subjects])
        kept, order = np.unique(np.concatenate(self.subjects), return_index=True)
        np.savez(
            path,
            vertices=self.vertices[kept],
            faces=self.faces,
            subject=owners[order],
            reference_frames=np.searchsorted(kept, [own[0] for own in self.subjects]),
        )

    def references(self) -> NDArray[np.floating]:
        return self.vertices[[own[0] for own in self.subjects]]


@dataclass(frozen=True)
class Case:
    """Named and split as in `cargo xtask eval`, so that saved results can join its table."""

    name: str
    train: PoseSet
    test: PoseSet

    def has_one_subject(self) -> bool:
        references = self.train.references()
        return len(references) == 1 and np.array_equal(references, self.test.references())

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
