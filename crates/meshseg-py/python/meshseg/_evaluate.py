import json
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Faces, Path, as_json, labels_or_path
from ._poses import Poses, as_poses


@dataclass(frozen=True, eq=False)
class Evaluation:
    """How well labels predict poses. Errors are percentages of the reference's diagonal."""

    mean_error: float
    rms_error: float
    parts: int
    pieces: int
    """The number of connected pieces that the parts form."""
    faces: int
    poses: int
    per_pose: list[dict[str, Any]] = field(repr=False)
    """Each pose's `frame`, `name`, `mean_error` and `rms_error`."""
    per_part: list[dict[str, Any]] = field(repr=False)
    """Each `part`, with its `size`, `mean_error` and `rms_error`."""
    face_error: NDArray[np.float64] = field(repr=False)


def evaluate(
    vertices: Poses | ArrayLike,
    faces: Faces | None = None,
    labels: ArrayLike | Path | None = None,
    subject: ArrayLike | None = None,
    *,
    labels_per: Literal["face", "vertex"] | None = None,
    weight: Literal["uniform", "area"] = "uniform",
    keep_shells: bool = False,
    reference_frame: int | None = None,
    frames: slice | str | None = None,
    trust_input: bool = False,
    threads: int | None = None,
) -> Evaluation:
    """Score any labels by fitting one affine map for each part and pose.

    Call it as `evaluate(vertices, faces, labels)` or `evaluate(poses, labels=labels)`. There is
    one label for each face or for each vertex. The other arguments are those of `segment`.
    """
    if labels is None:
        raise ValueError("give the labels to score, as in evaluate(poses, labels=labels)")
    poses = as_poses(vertices, faces, subject, reference_frame, frames, trust_input, threads)
    options = as_json(weight=weight, keep_shells=keep_shells)
    per = json.dumps(labels_per)
    figures, face_error = poses._native.evaluate(labels_or_path(labels), per, options, threads)
    return Evaluation(**json.loads(figures), face_error=face_error)
