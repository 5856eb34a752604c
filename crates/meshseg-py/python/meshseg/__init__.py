"""Find the parts of a mesh that move together, from the same mesh in several poses.

>>> import meshseg
>>> result = meshseg.segment(meshseg.load("fixtures/dog"))
>>> result.labels.shape
(3000,)

Bad input raises `ValueError`, with the message that the command line gives.
"""

from ._evaluate import Evaluation, evaluate
from ._native import VERSION as __version__
from ._poses import Poses, load
from ._rig import Keys, Rig, rig
from ._segment import Draws, Segmentation, segment
from ._skeleton import Skeleton

__all__ = [
    "Draws",
    "Evaluation",
    "Keys",
    "Poses",
    "Rig",
    "Segmentation",
    "Skeleton",
    "__version__",
    "evaluate",
    "load",
    "rig",
    "segment",
]
