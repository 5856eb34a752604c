"""Reading a user's armature and the weights that bind meshes to it."""

from typing import Any

import numpy as np

import meshseg

from .scene import Array, Source, read


def matrices(collection: Any, name: str) -> Array:
    return read(collection, name, np.float32, 16).reshape(-1, 4, 4).transpose(0, 2, 1)


def group_weights(sources: list[Source], names: list[str]) -> Array:
    """(vertices, names): the weights in the vertex groups of those names."""
    weights = np.zeros((sources[-1].vertices.stop, len(names) + 1), np.float32)
    places = {name: place for place, name in enumerate(names)}
    for source in sources:
        columns = {own.index: places.get(own.name, -1) for own in source.original.vertex_groups}
        for row, vertex in enumerate(
            source.mesh.vertices if columns else (), source.vertices.start
        ):
            for member in vertex.groups:
                weights[row, columns.get(member.group, -1)] = member.weight
    return weights[:, :-1]


class GivenArmature:
    """An armature's deforming bones, and their poses in the frames that were noted."""

    def __init__(self, armature: Any) -> None:
        self.armature = armature
        self.bones = [bone for bone in armature.data.bones if bone.use_deform]
        if not self.bones:
            raise ValueError(f'"{armature.name}" has no bone with Deform on')
        self.rows = [armature.pose.bones.find(bone.name) for bone in self.bones]
        self.poses = [np.array([bone.matrix_local for bone in self.bones])]

    def note_pose(self) -> None:
        self.poses.append(matrices(self.armature.pose.bones, "matrix")[self.rows])

    def skeleton(self, sources: list[Source]) -> meshseg.Skeleton:
        names, bind = [bone.name for bone in self.bones], self.poses[0]
        above = (
            (own.name for own in bone.parent_recursive if own.use_deform) for bone in self.bones
        )
        parents = [next(map(names.index, own), -1) for own in above]
        weights = group_weights(sources, names)
        motion = np.array(self.poses) @ np.linalg.inv(bind)
        return meshseg.Skeleton(names, parents, bind, weights if weights.any() else None, motion)
