import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Faces, Path, as_json, labels_or_path, notebook_frame, path_text
from ._poses import Extras, Poses, as_poses
from ._skeleton import Skeleton, arrays_of, maps_of


class Keys(NamedTuple):
    """Each bone's pose in its own bind frame, as its parent carries that frame."""

    translations: NDArray[np.float64]
    """(bones, frames, 3)."""
    rotations: NDArray[np.float64]
    """(bones, frames, 4): quaternions as (x, y, z, w), each on the side of the one before."""
    scales: NDArray[np.float64]
    """(bones, frames, 3)."""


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
    bind: NDArray[np.float64]
    """(bones, 3, 4): each bone's axes and joint in the reference."""
    transforms: NDArray[np.float64]
    """(frames, bones, 3, 4): each bone's motion from (x, y, z, 1) in the reference."""
    frames: NDArray[np.int32]
    """The numbers of those frames in the input, or -1 for a pose that was put in front."""
    frame_names: list[str]
    """Where each of them came from."""
    rms_error: float
    """The error over all vertices and poses, as a percentage of the reference's diagonal."""
    summary: dict[str, Any]
    """What `meshseg rig --json` prints."""
    poses: Poses
    """What was rigged."""

    def __init__(self, native: _native.Rig, poses: Poses, textures: Path | None = None) -> None:
        self._native, self.poses, self._textures = native, poses, textures
        self.summary = json.loads(native.summary(poses._native))
        self.rms_error = self.summary["rms_error"]
        (parents, bind), (frames, transforms) = native.skeleton(), native.motion(poses._native)
        self.parents, self.frames = np.array(parents, np.int32), np.array(frames, np.int32)
        self.bind = bind.reshape(-1, 3, 4)
        self.pivots = self.bind[..., 3].copy()
        self.transforms = transforms.reshape(len(frames), len(parents), 3, 4)
        self.names, self.frame_names = self.summary["names"], self.summary["frame_names"]
        joints, weights = native.sparse_weights()
        self.joints = joints.reshape(self.summary["vertices"], -1)
        self.joint_weights = weights.reshape(self.joints.shape)

    @cached_property
    def weights(self) -> NDArray[np.float32]:
        """(vertices, bones): the weights as one matrix, whose rows sum to 1."""
        return self._native.weights().reshape(-1, len(self.parents))

    def keys(self, bind: ArrayLike | None = None) -> Keys:
        """The motion as an animation program keys it. Give `bind` if its bones have other axes."""
        frames = self.bind if bind is None else maps_of("bind", bind, 3)
        if len(frames) != len(self.bind):
            raise ValueError(f"bind has {len(frames)} bones, but the rig has {len(self.bind)}")
        return Keys(*np.split(self._native.keys(frames).reshape(len(frames), -1, 10), [3, 7], 2))

    def __reduce__(self) -> tuple[type["Rig"], tuple[_native.Rig, Poses, Path | None]]:
        return Rig, (self._native, self.poses, self._textures)

    def save(
        self,
        file: Path,
        *,
        onto: Path | None = None,
        textures: Path | None = None,
        scale: float | None = None,
        up: Literal["x", "y", "z"] | None = None,
        report: bool = True,
    ) -> None:
        """Write the `.glb` or `.fbx`, and the files beside it, that `meshseg rig` writes.

        Args:
            onto: Another asset to write it onto, such as a level of detail.
            textures: A further folder that textures may be taken from.
            scale: The input's unit in metres, if not as its file states.
            up: The input's up axis, likewise.
        """
        poses = self.poses._native
        if onto is not None:
            poses = poses.matched(as_json(onto=path_text(onto)))
        if len(poses.subject()) != len(self.poses.subject):
            raise ValueError(f"{onto} is in a pose that was not rigged; give it to rig(onto=...)")
        export = as_json(scale=scale, up=up, textures=path_text(textures or self._textures))
        for warning in self._native.save(poses, file, export, not report):
            if warning not in self.summary["warnings"]:
                warnings.warn(warning, stacklevel=2)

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
    onto: Path | None = None,
    textures: Path | None = None,
    objects: Mapping[str, int] | None = None,
    skeleton: Skeleton | Path | None = None,
    offset: int = 0,
    keep: Literal["motion", "weights"] | None = None,
    lock: str | Sequence[str] | None = None,
    lock_vertices: ArrayLike | Path | None = None,
    helpers: int | None = None,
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
    progress: Callable[[float], object] | None = None,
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
        onto: A static asset of the same shape, that `save` writes the rig onto. It also gives the
            faces to vertices that have none.
        textures: A further folder that `save` may take textures from.
        objects: With arrays, each object's name and number of faces, in order. They name pieces.
        skeleton: The joints to solve on: a glTF or FBX, or a `Skeleton`.
        offset: The frame of that file's animation that is the first one here.
        keep: What stays exactly as the skeleton gives it. By default both are improved.
        lock: Patterns for the joints that keep their motion.
        lock_vertices: How far each vertex keeps its weights, from 0 to 1; or a file with that.
        helpers: Add so many free bones; with an error target, at most so many.
        labels: The parts to start the bones from, one label for each face or vertex.
        pick_subject: With several subjects, the one to rig, counted from 0 as they first appear.

    The other arguments are those of `segment`.
    """
    file, arrays = (
        (None, arrays_of(skeleton)) if isinstance(skeleton, Skeleton) else (skeleton, None)
    )
    if offset and file is None:
        raise ValueError("offset goes with a skeleton's file; give one, or leave it out")
    extras = Extras(onto, file, offset, objects)
    poses = as_poses(
        vertices, faces, subject, reference_frame, frames, trust_input, threads, extras
    )
    if isinstance(lock_vertices, str | PathLike):
        lock_vertices = poses._native.read_locks(lock_vertices)
    locks = None if lock_vertices is None else np.asarray(lock_vertices, float).ravel().tolist()
    options = as_json(
        bones=bones,
        rms_error=rms_error,
        max_error=max_error,
        influences=influences,
        keep=keep,
        lock=[lock] if isinstance(lock, str) else list(lock or ()),
        helpers=helpers,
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
    fitted = Rig(
        _native.Rig(poses._native, options, given, (arrays, locks), threads, progress),
        poses,
        textures,
    )
    known = vertices._native.warnings() if isinstance(vertices, Poses) else []
    for warning in fitted.summary["warnings"][len(known) :]:
        warnings.warn(warning, stacklevel=2)
    return fitted
