import json
import warnings
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Faces, Path, as_json, labels_or_path, notebook_frame
from ._poses import Poses, as_poses


class Rig:
    """A skeleton, skin weights and animation. In a notebook it shows the viewer. It pickles."""

    joints: NDArray[np.int32]
    """(vertices, influences): each vertex's bones, strongest first."""
    joint_weights: NDArray[np.float32]
    """(vertices, influences): their weights, which sum to 1."""
    names: list[str]
    """Each bone's name."""
    parents: NDArray[np.int32]
    """Each bone's parent, or -1 for one that hangs on the still root."""
    pivots: NDArray[np.float64]
    """(bones, 3): each bone's joint in the reference."""
    transforms: NDArray[np.float64]
    """(frames, bones, 3, 4): each bone's motion from (x, y, z, 1) in the reference."""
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
        self.names = self.summary["names"]
        joints, weights = native.sparse_weights()
        self.joints = joints.reshape(self.summary["vertices"], -1)
        self.joint_weights = weights.reshape(self.joints.shape)

    @cached_property
    def weights(self) -> NDArray[np.float32]:
        """(vertices, bones): the weights as one matrix, whose rows sum to 1."""
        return self._native.weights().reshape(-1, len(self.parents))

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
    rms_error: float | str | None = None,
    max_error: float | str | None = None,
    influences: int = 4,
    bake: bool = False,
    stretch: bool = False,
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
        bones: Exactly this many bones; with an error target, at most so many. By default there
            are as many as the motion needs.
        rms_error: Use the fewest bones whose RMS error is within this: a length, or a share of
            the diagonal such as "0.1%". If none are enough, you get the best rig and a warning.
        max_error: The same for the largest error of any vertex in any frame.
        influences: The most bones that weigh on a vertex, from 1 to 8.
        bake: Only replay these frames, more closely: no skeleton, and any bone on any vertex.
        stretch: Bones may also scale along their own axes. It implies `bake`.
        rotation_only: Only bones with no parent translate; every other turns about its joint.
        labels: The parts to start the bones from, one label for each face or vertex.
        pick_subject: With several subjects, the one to rig, counted from 0 as they first appear.

    The other arguments are those of `segment`.
    """
    poses = as_poses(vertices, faces, subject, reference_frame, frames, trust_input, threads)
    options = as_json(
        bones=bones,
        rms_error=rms_error,
        max_error=max_error,
        influences=influences,
        bake=bake,
        stretch=stretch,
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
    fitted = Rig(_native.Rig(poses._native, options, given, threads), poses)
    if fitted.summary["meets_target"] is False:
        warnings.warn(fitted.summary["warnings"][-1], stacklevel=2)
    return fitted
