import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Faces, Path, as_json, coordinates, listed, padded_faces, path_text


class Poses:
    """One mesh in many poses, as `load` read it. `vertices, faces = poses` unpacks it."""

    def __init__(self, native: _native.Poses) -> None:
        self._native = native

    def __reduce__(self) -> tuple[type["Poses"], tuple[_native.Poses]]:
        return Poses, (self._native,)

    @cached_property
    def vertices(self) -> NDArray[np.floating[Any]]:
        """The coordinates, of shape (frames, vertices, 3). Read-only: change a copy."""
        vertices = self._native.vertices().reshape(len(self.subject), -1, 3)
        vertices.flags.writeable = False
        return vertices

    @cached_property
    def faces(self) -> NDArray[np.int32]:
        """Each face's vertices, counted from 0 and padded with -1. Read-only."""
        corners, width = self._native.faces()
        corners.flags.writeable = False
        return corners.reshape(-1, width)

    @property
    def subject(self) -> NDArray[np.int64]:
        """Each frame's subject number."""
        return np.array(self._native.subject(), np.int64)

    @property
    def frame_numbers(self) -> list[int | None]:
        """Each frame's number as `frames` and `reference_frame` count; None if put in front."""
        return list(self.info["frame_numbers"])

    @cached_property
    def info(self) -> dict[str, Any]:
        """What `meshseg inspect --json` prints: counts, names, references and warnings."""
        return dict(json.loads(self._native.inspect()))

    def __iter__(self) -> Iterator[NDArray[Any]]:
        if self.info["references"] != [0]:
            raise ValueError(
                "two arrays would lose these poses' subjects or reference; pass the Poses itself, "
                "or use its attributes"
            )
        return iter((self.vertices, self.faces))

    def __repr__(self) -> str:
        return "<Poses: {frames} frames, {vertices} vertices, {polygons} faces>".format(**self.info)


def _choice(frames: slice | str | None, **others: object) -> str:
    if isinstance(frames, slice):
        bounds = frames.start, frames.stop, frames.step
        frames = ":".join("" if bound is None else str(bound) for bound in bounds)
    return as_json(frames=frames, **others)


def load(
    path: Path | Sequence[Path] | None = None,
    *,
    subjects: Sequence[Path | Sequence[Path]] = (),
    reference: Path | None = None,
    reference_frame: int | None = None,
    frames: slice | str | None = None,
    object: str | Sequence[str] | None = None,
    clip: str | Sequence[str] | None = None,
    fps: float | None = None,
    onto: Path | None = None,
    skeleton: Path | None = None,
    offset: int = 0,
    trust_input: bool = False,
    threads: int | None = None,
) -> Poses:
    """Read any input that the command line takes.

    Args:
        path: A file with all frames, a folder, a pattern, or a list of mesh files in order.
        subjects: One such path or list for each subject, if there are several.
        reference: A mesh to put in front as the reference. It also gives a cache its faces.
        reference_frame: The frame to make the reference, in place of the first.
        frames: The frames to keep, besides the reference.
        object: Patterns for the objects to take from a scene.
        clip: The names of the glTF or FBX animations to sample.
        fps: How densely to sample them.
        onto: A static asset of the same shape, for a rig to be written onto.
        skeleton: A glTF or FBX, for a rig to be solved on.
        offset: The frame of its animation that is the first one here.
        trust_input: Skip the checks for another vertex order and other units.
        threads: The most threads to use.
    """
    lists: list[list[Path]] = [listed(paths) for paths in [path, *subjects] if paths is not None]
    choice = _choice(
        frames,
        reference_frame=reference_frame,
        trust_input=trust_input,
        fps=fps,
        onto=path_text(onto),
        skeleton=path_text(skeleton),
        offset=offset,
        threads=threads,
    )
    native = _native.Poses.load(lists, reference, listed(object), listed(clip), choice)
    for warning in native.warnings():
        warnings.warn(warning, stacklevel=2)
    return Poses(native)


class Extras(NamedTuple):
    """What only a rig has a use for."""

    onto: Path | None = None
    skeleton: Path | None = None
    offset: int = 0
    objects: Mapping[str, int] | None = None


def as_poses(
    vertices: Poses | ArrayLike,
    faces: Faces | None,
    subject: ArrayLike | None,
    reference_frame: int | None,
    frames: slice | str | None,
    trust_input: bool,
    threads: int | None,
    extras: Extras | None = None,
) -> Poses:
    """The poses that a function's first arguments describe."""
    onto, skeleton, offset, objects = extras or Extras()
    has_assets = onto is not None or skeleton is not None
    assets = {"onto": path_text(onto), "skeleton": path_text(skeleton), "offset": offset}
    if isinstance(vertices, Poses):
        if any(value is not None for value in (faces, subject, reference_frame, frames, objects)):
            raise ValueError(
                "loaded poses already have their faces, subjects and frames; choose those in load()"
            )
        return Poses(vertices._native.matched(as_json(**assets))) if has_assets else vertices
    if faces is None and not has_assets:
        raise ValueError("give vertices and faces, or the result of meshseg.load(path)")
    keys = None if subject is None else np.unique(subject, return_inverse=True)[1].ravel().tolist()
    choice = _choice(
        frames,
        reference_frame=reference_frame,
        trust_input=trust_input,
        threads=threads,
        objects=list((objects or {}).items()),
        **assets,
    )
    corners = np.empty((0, 3), np.int64) if faces is None else padded_faces(faces)
    return Poses(_native.Poses.from_arrays(coordinates(vertices), corners, keys, choice))
