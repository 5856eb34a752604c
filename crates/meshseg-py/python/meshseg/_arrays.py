"""Turning what users pass into the exact types that the native module takes."""

import html
import json
from collections.abc import Sequence
from os import PathLike, fspath
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Path: TypeAlias = str | PathLike[str]
Faces: TypeAlias = ArrayLike | Sequence[Sequence[int]]
T = TypeVar("T")


def listed(value: T | Sequence[T] | None) -> list[T]:
    """No, one or several values, as a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]  # type: ignore[list-item]


def coordinates(vertices: ArrayLike) -> NDArray[np.floating[Any]]:
    if isinstance(vertices, list | tuple):
        shapes = [np.shape(frame) for frame in vertices]
        for frame, shape in enumerate(shapes):
            if shape != shapes[0]:
                raise ValueError(
                    f"frame {frame} has shape {shape} but the first has {shapes[0]}; every frame "
                    "must be the same mesh, with its vertices in the same order"
                )
    array = np.asarray(vertices)
    if array.dtype.kind not in "fiu":
        raise ValueError(f"vertices must be real numbers, not {array.dtype}")
    if array.ndim != 3 or array.shape[2] != 3 or not array.size:
        raise ValueError(f"vertices must have shape (frames, vertices, 3), not {array.shape}")
    single = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    return np.require(array, np.float32 if single else np.float64, ["C", "A"])


def whole_numbers(values: Any, name: str, dimensions: int) -> NDArray[np.int64]:
    array = np.asarray(values)
    if array.ndim != dimensions:
        raise ValueError(f"{name} must have {dimensions} dimension(s), not shape {array.shape}")
    if array.dtype.kind in "fiub":
        with np.errstate(invalid="ignore"):
            whole = np.require(array, np.int64, ["C", "A"])
        if np.array_equal(whole, array):
            return whole
    raise ValueError(f"{name} must be whole numbers")


def padded_faces(faces: Faces) -> NDArray[np.int64]:
    if isinstance(faces, list | tuple) and all(np.ndim(face) == 1 for face in faces[:1]):
        rows: list[Any] = list(faces)
        width = max(map(len, rows), default=3)
        faces = [[*face, *[-1] * (width - len(face))] for face in rows]
    return whole_numbers(faces, "faces", 2)


def labels_or_path(labels: ArrayLike | Path) -> NDArray[np.int64] | Path:
    return labels if isinstance(labels, str | PathLike) else whole_numbers(labels, "labels", 1)


def as_json(**values: object) -> str:
    """Options as JSON. NumPy's scalars and arrays count as Python's numbers and lists."""
    return json.dumps(values, default=lambda value: value.tolist(), allow_nan=False)


def notebook_frame(page: str) -> str:
    """A page inside a sandboxed frame, so that it and the notebook leave each other alone."""
    return (
        f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts allow-downloads" '
        'style="width:100%;height:720px;border:0"></iframe>'
    )


def path_text(path: Path | None) -> str | None:
    return None if path is None else fspath(path)
