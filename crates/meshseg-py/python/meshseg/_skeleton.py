from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Arrays: TypeAlias = tuple[
    list[str], list[int], NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]
]
MOST_INFLUENCES = 8


@dataclass(frozen=True)
class Skeleton:
    """Joints to solve on, in the poses' coordinates. The reference is their bind pose."""

    names: Sequence[str]
    parents: ArrayLike
    """Each joint's parent, or -1."""
    bind: ArrayLike
    """Each joint's frame in the reference as (joints, 3 or 4, 4), or its place as (joints, 3)."""
    weights: ArrayLike | None = None
    """(vertices, joints): the weights to start from. Each row keeps its eight strongest."""
    transforms: ArrayLike | None = None
    """(frames, joints, 3 or 4, 4): each joint's motion from the reference, to start from."""


def maps_of(name: str, given: ArrayLike, dimensions: int) -> NDArray[np.float64]:
    maps = np.asarray(given, np.float64)
    if maps.ndim != dimensions or maps.shape[-2:] not in ((3, 4), (4, 4)):
        raise ValueError(f"{name} has the shape {maps.shape}; see help(Skeleton)")
    return np.ascontiguousarray(maps[..., :3, :])


def arrays_of(skeleton: Skeleton) -> Arrays:
    bind, count = np.asarray(skeleton.bind, np.float64), len(skeleton.names)
    if bind.ndim == 2 and bind.shape[1] == 3:
        bind = np.concatenate([np.tile(np.eye(3), (len(bind), 1, 1)), bind[..., None]], axis=2)
    dense = np.empty((0, count)) if skeleton.weights is None else np.asarray(skeleton.weights)
    if dense.ndim != 2 or dense.shape[1] != count or not (dense >= 0).all():
        raise ValueError(f"the skeleton's weights must be (vertices, {count}), and not negative")
    joints = np.argsort(-dense.astype(np.float32), axis=1, kind="stable")[:, :MOST_INFLUENCES]
    weights = np.take_along_axis(dense, joints, axis=1).astype(np.float64)
    totals = weights.sum(axis=1, keepdims=True)
    np.divide(weights, totals, out=weights, where=(totals > 0) & (abs(totals - 1) > 1e-6))
    motion = np.empty((0, count, 3, 4)) if skeleton.transforms is None else skeleton.transforms
    return (
        [str(name) for name in skeleton.names],
        np.asarray(skeleton.parents).tolist(),
        maps_of("bind", bind, 3),
        np.ascontiguousarray(joints, np.uint16),
        np.ascontiguousarray(weights, np.float32),
        maps_of("transforms", motion, 4),
    )
