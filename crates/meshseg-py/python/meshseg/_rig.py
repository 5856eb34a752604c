import json
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Faces, Path, as_json, labels_or_path, notebook_frame
from ._poses import Poses, as_poses


class Rig:
    """A skeleton, skin weights and animation. In a notebook it shows the viewer. It pickles."""

    weights: NDArray[np.float32]
    """(vertices, bones): each row sums to 1, and has at most four entries above 0."""
    parents: NDArray[np.int32]
    """Each bone's parent, or -1 for the root."""
    pivots: NDArray[np.float64]
    """(bones, 3): each bone's joint in the reference."""
    transforms: NDArray[np.float64]
    """(frames, bones, 3, 4): each bone's rigid motion from (x, y, z, 1) in the reference."""
    frames: NDArray[np.int32]
    """The numbers of those frames in the input, or -1 for a pose that was put in front."""
    rms_error: float
    """The error over all vertices and poses, as a percentage of the reference's diagonal."""
    summary: dict[str, Any]
    """What `meshseg rig --json` prints."""
    poses: Poses
    """What was rigged."""

    def __init__(self, native: _native.Rig, poses: Poses) -> None:
        self._native, self.poses = native, poses
        self.summary = json.loads(native.summary(poses._native))
        self.rms_error = self.summary["rms_error"]
        (parents, pivots), (frames, transforms) = native.skeleton(), native.motion(poses._native)
        self.parents, self.frames = np.array(parents, np.int32), np.array(frames, np.int32)
        self.pivots = pivots.reshape(-1, 3)
        self.transforms = transforms.reshape(len(frames), len(parents), 3, 4)
        self.weights = native.weights().reshape(-1, len(parents))

    def __reduce__(self) -> tuple[type["Rig"], tuple[_native.Rig, Poses]]:
        return Rig, (self._native, self.poses)

    def save(
        self,
        file: Path,
        *,
        scale: float = 1.0,
        up: Literal["x", "y", "z"] = "y",
        report: bool = True,
    ) -> None:
        """Write the `.glb`, and the files beside it, that `meshseg rig` writes.

        `scale` turns the input's units into metres, and `up` is the input's up axis.
        """
        self._native.save(self.poses._native, file, as_json(scale=scale, up=up), not report)

    def _repr_html_(self) -> str:
        return notebook_frame(self._native.report(self.poses._native))

    def __repr__(self) -> str:
        return "<Rig: {bones} bones, {frames} frames, error {rms_error:.3f}%>".format(
            **self.summary
        )


def rig(
    vertices: Poses | ArrayLike,
    faces: Faces | None = None,
    bones: int | None = None,
    *,
    rotation_only: bool = False,
    labels: ArrayLike | Path | None = None,
    labels_per: Literal["face", "vertex"] | None = None,
    subject: ArrayLike | None = None,
    pick_subject: int | None = None,
    noise: float = 1.0,
    weight: Literal["uniform", "area"] = "uniform",
    symmetry: Literal["x", "y", "z", "auto"] | None = None,
    keep_shells: bool = False,
    seed: int = 0,
    reference_frame: int | None = None,
    frames: slice | str | None = None,
    trust_input: bool = False,
    threads: int | None = None,
) -> Rig:
    """Turn a mesh's parts into rigid bones in a tree, with smooth skin weights.

    Args:
        bones: Exactly this many bones. By default there are as many as inferred parts.
        rotation_only: Only the root translates; every other bone turns about its joint.
        labels: The parts to start the bones from, one label for each face or vertex.
        pick_subject: With several subjects, the one to rig, counted from 0 as they first appear.

    The other arguments are those of `segment`.
    """
    poses = as_poses(vertices, faces, subject, reference_frame, frames, trust_input, threads)
    options = as_json(
        bones=bones,
        labels_per=labels_per,
        rotation_only=rotation_only,
        pick_subject=pick_subject,
        noise=noise,
        weight=weight,
        symmetry=symmetry,
        keep_shells=keep_shells,
        seed=seed,
    )
    given = None if labels is None else labels_or_path(labels)
    return Rig(_native.Rig(poses._native, options, given, threads), poses)
