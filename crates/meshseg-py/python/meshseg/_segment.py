import json
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Faces, Path, as_json, labels_or_path, notebook_frame
from ._poses import Poses, as_poses


class Draws(NamedTuple):
    """Draws from the posterior of the parts' motions."""

    transforms: NDArray[np.float64]
    """The affine maps A, each 3 by 4."""
    covariances: NDArray[np.float64]
    """The noise covariances, each 3 by 3."""


class Segmentation:
    """A mesh's parts and how each one moves. In a notebook it shows the viewer. It pickles."""

    labels: NDArray[np.int32]
    """Each face's part. Part 0 is the largest."""
    vertex_labels: NDArray[np.int32]
    """Each vertex's part, or -1 where no face uses it."""
    transforms: NDArray[np.float64]
    """(frames, parts, 3, 4): each part's mean map from (x, y, z, 1) in the reference."""
    precision: NDArray[np.float64]
    """(frames, parts, 4, 4): the posterior precision of each map's columns."""
    scale: NDArray[np.float64]
    """(frames, parts, 3, 3): the posterior scale matrix of each noise covariance."""
    dof: NDArray[np.float64]
    """(frames, parts): its degrees of freedom."""
    face_error: NDArray[np.float64]
    """Each face's mean distance from where `transforms` put it, in the input's units."""
    face_confidence: NDArray[np.float32]
    """For each face, how likely it is to keep its part on other poses of the same figure."""
    face_noise: NDArray[np.float64]
    """What the prior multiplies its part's noise covariance by at each face."""
    samples: NDArray[np.int32]
    """(samples, faces): the posterior segmentations that were asked for."""
    parts: int
    """The number of parts."""
    log_likelihood: float
    """The log-likelihood of `labels`, under the prior used."""
    summary: dict[str, Any]
    """The content of `summary.json`."""
    poses: Poses
    """What was segmented."""

    def __init__(self, native: _native.Segmentation, poses: Poses) -> None:
        self._native, self.poses = native, poses
        self.summary = json.loads(native.summary(poses._native))
        self.parts, self.log_likelihood = self.summary["parts"], self.summary["log_likelihood"]
        labelings = native.labels().reshape(-1, self.summary["faces"])
        self.labels, self.samples = labelings[0], labelings[1:]
        self.vertex_labels = native.vertex_labels()
        self.face_error, self.face_confidence = native.face_error(), native.face_confidence()
        self.face_noise = native.face_noise()
        self.transforms, self.precision, self.scale, self.dof = (
            values.reshape(-1, self.parts, *shape)
            for values, shape in zip(native.posteriors(), [(3, 4), (4, 4), (3, 3), ()], strict=True)
        )

    def __reduce__(self) -> tuple[type["Segmentation"], tuple[_native.Segmentation, Poses]]:
        return Segmentation, (self._native, self.poses)

    def draw(
        self, count: int = 1, *, frame: int | None = None, part: int | None = None, seed: int = 0
    ) -> Draws:
        """Draw motions from their posterior. The maps on their own are matrix-t.

        The arrays' leading shape is (count, frames, parts), less any axis that is picked.
        """
        frames, parts = (
            np.arange(length)[slice(None) if picked is None else picked]
            for length, picked in zip(self.dof.shape, (frame, part), strict=True)
        )
        pairs = list(product(np.ravel(frames).tolist(), np.ravel(parts).tolist()))
        maps, covariances = self._native.draw(pairs, count, seed)
        shape = count, *frames.shape, *parts.shape
        return Draws(maps.reshape(*shape, 3, 4), covariances.reshape(*shape, 3, 3))

    def log_density(self, transforms: ArrayLike, frame: int, part: int) -> NDArray[np.float64]:
        """The matrix-t posterior log-density of maps of shape (..., 3, 4)."""
        maps = np.require(transforms, np.float64, ["C", "A"])
        if maps.shape[-2:] != (3, 4):
            raise ValueError(f"transforms must have shape (..., 3, 4), not {maps.shape}")
        densities = self._native.log_density(frame, part, maps.reshape(-1, 3, 4))
        return densities.reshape(maps.shape[:-2])

    def save(self, folder: Path, *, report: bool = True) -> None:
        """Write the files that `meshseg segment` writes."""
        self._native.save(self.poses._native, folder, not report)

    def _repr_html_(self) -> str:
        return notebook_frame(self._native.report(self.poses._native))

    def _repr_png_(self) -> bytes:
        return self._native.picture(self.poses._native)

    def __repr__(self) -> str:
        text = "<Segmentation: {parts} parts, {faces} faces, error {mean_error:.3f}%>"
        return text.format(**self.summary)


def segment(
    vertices: Poses | ArrayLike,
    faces: Faces | None = None,
    parts: int | None = None,
    noise: float = 1.0,
    subject: ArrayLike | None = None,
    *,
    labels: ArrayLike | Path | None = None,
    labels_per: Literal["face", "vertex"] | None = None,
    weight: Literal["uniform", "area"] = "uniform",
    symmetry: Literal["x", "y", "z", "auto"] | None = None,
    smooth: int = 0,
    keep_shells: bool = False,
    prior: Mapping[str, Any] | Path | None = None,
    sampler: Literal["search", "gibbs"] = "search",
    sweeps: int | None = None,
    samples: int = 0,
    chains: int = 2,
    seed: int = 0,
    reference_frame: int | None = None,
    frames: slice | str | None = None,
    trust_input: bool = False,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Segmentation:
    """Find the parts of a mesh that move together.

    Args:
        vertices: An array of shape (frames, vertices, 3) whose first frame is the reference; or
            the result of `load`, with no `faces`.
        faces: Each face's vertices, counted from 0: an array padded with -1, or lists.
        parts: Exactly this many parts. By default the number is inferred.
        noise: Scales the default prior's noise. Larger gives fewer parts.
        subject: Each frame's subject. Each subject's first frame is its reference.
        labels: Parts to keep, one label for each face or vertex. Only their motion is found.
        labels_per: What the labels are for, if the mesh has as many faces as vertices.
        weight: "area" keeps finely meshed regions from dominating.
        symmetry: The axis across which parts mirror each other.
        smooth: Rounds of smoothing of ragged borders, for presentation.
        keep_shells: Never put separate shells into one part.
        prior: `n0`, `S0`, `M`, `K` and `alpha`, or a JSON file of them.
        sampler: "gibbs" is the paper's sampler alone, with no search first.
        sweeps: Sweeps of the sampler in each chain.
        samples: How many posterior segmentations to keep.
        chains: Independent runs. The best result is kept.
        seed: The same seed gives the same result, whatever `threads` is.
        reference_frame: The frame to make the reference, in place of the first.
        frames: The frames to keep, besides the reference.
        trust_input: Skip the checks for another vertex order and other units.
        threads: The most threads to use. By default, one for each core.
        progress: Called 20 times a second with the share that is done. If it raises, work stops.
    """
    poses = as_poses(vertices, faces, subject, reference_frame, frames, trust_input, threads)
    parameters, path = (dict(prior), None) if isinstance(prior, Mapping) else (None, prior)
    options = as_json(
        parts=parts,
        labels_per=labels_per,
        noise=noise,
        weight=weight,
        symmetry=symmetry,
        smooth=int(smooth),
        keep_shells=keep_shells,
        prior=parameters,
        sampler=sampler,
        sweeps=sweeps,
        samples=samples,
        chains=chains,
        seed=seed,
    )
    given = None if labels is None else labels_or_path(labels)
    native = _native.Segmentation(poses._native, options, given, path, threads, progress)
    return Segmentation(native, poses)
