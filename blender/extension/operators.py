"""The two buttons."""

from collections.abc import Callable
from typing import Any

import bpy

import meshseg

from .armature import add_bones, add_keys, copied_armature, new_armature
from .copies import link_beside, paint_parts, select_only, skinned_copy
from .given import GivenArmature, group_weights
from .job import Job, Steps, in_background
from .options import BakeOptions, PartOptions, RangeOptions
from .scene import Recording, new_sources, record


def frames_of(operator: Any) -> range:
    """The scene's, unless the operator was given its own."""
    start, end = (
        getattr(operator if operator.properties.is_property_set(name) else bpy.context.scene, name)
        for name in ("frame_start", "frame_end")
    )
    return range(start, end + 1)


def distance_text(distance: float) -> str:
    units = bpy.context.scene.unit_settings
    if units.system == "NONE":
        return f"{distance:.3g}"
    return str(bpy.utils.units.to_string(units.system, "LENGTH", distance * units.scale_length))


class MESHSEG_OT_bake(Job, RangeOptions, BakeOptions):
    """Copy the selection, with an armature, weights and an action that replay its motion"""

    bl_idname, bl_label = "meshseg.bake", "Bake to Bones"

    def given_armature(self) -> GivenArmature | None:
        if not self.skeleton:
            return None
        armature = bpy.context.view_layer.objects.get(self.skeleton)
        if armature is None or armature.type != "ARMATURE":
            raise ValueError(f'This view layer has no armature "{self.skeleton}"')
        return GivenArmature(armature)

    def arguments(
        self, recording: Recording, given: GivenArmature | None, unit: float
    ) -> dict[str, Any]:
        """Those of `meshseg.rig`, which checks that they go together."""
        sources, locks = recording.sources, None
        if self.lock_vertices:
            if not any(self.lock_vertices in own.original.vertex_groups for own in sources):
                raise ValueError(f'No selected object has a vertex group "{self.lock_vertices}"')
            locks = group_weights(sources, [self.lock_vertices])
        return {
            **{
                name: getattr(self, name)
                for name in ("influences", "bake", "stretch", "rotation_only")
            },
            **{name: getattr(self, name) / unit or None for name in ("rms_error", "max_error")},
            **{name: getattr(self, name) or None for name in ("bones", "helpers", "lock")},
            "objects": {own.original.name: len(own.mesh.polygons) for own in sources},
            "skeleton": given and given.skeleton(sources),
            "keep": None if self.keep == "NONE" else self.keep.lower(),
            "lock_vertices": locks,
        }

    def steps(self) -> Steps[list[str]]:
        frames, given = frames_of(self), self.given_armature()
        with new_sources() as sources:
            if given:
                recording = yield from record(sources, frames, given.armature, given.note_pose)
            else:
                recording = yield from record(sources, frames)
            unit = given.armature.matrix_world.median_scale if given else 1.0
            arguments = self.arguments(recording, given, unit)

            def solve(progress: Callable[[float], None]) -> meshseg.Rig:
                return meshseg.rig(
                    recording.vertices,
                    recording.faces,
                    trust_input=True,
                    progress=progress,
                    **arguments,
                )

            rig = yield from in_background("Solving", solve)
            self.build(recording, rig, given, frames)
        rms, most = (
            distance_text(unit * rig.summary[f"{name}_distance"]) for name in ("rms", "max")
        )
        return [
            f"{len(rig.names)} bones; RMS error {rms}, at most {most}",
            *rig.summary["warnings"],
        ]

    def build(
        self, recording: Recording, rig: meshseg.Rig, given: GivenArmature | None, frames: range
    ) -> None:
        first, joints = recording.sources[0].original, len(given.bones) if given else 0
        keeps_motion = self.keep == "MOTION"
        armature = (
            copied_armature(given.armature, keeps_motion)
            if given
            else new_armature(f"{first.name}_bones")
        )
        link_beside(armature, first)
        armature.hide_viewport, armature.show_in_front = False, True
        select_only([armature])
        keyed = range(joints if keeps_motion else 0, len(rig.names))
        names = add_bones(armature, rig, recording.vertices[0], joints, keyed)
        add_keys(armature, rig, names, keyed, frames)
        select_only(
            [armature, *(skinned_copy(own, armature, rig, names) for own in recording.sources)]
        )


class MESHSEG_OT_find_parts(Job, RangeOptions, PartOptions):
    """Store the parts that move together as a colour attribute and vertex groups"""

    bl_idname, bl_label = "meshseg.find_parts", "Find Parts"

    def steps(self) -> Steps[list[str]]:
        count = self.parts or None
        with new_sources() as sources:
            recording = yield from record(sources, frames_of(self))

            def solve(progress: Callable[[float], None]) -> meshseg.Segmentation:
                return meshseg.segment(
                    recording.vertices, recording.faces, count, trust_input=True, progress=progress
                )

            parts = yield from in_background("Solving", solve)
            select_only([paint_parts(own, parts) for own in sources])
        error = parts.summary["mean_error"]
        return [f"{parts.parts} parts; error {error:.3g}% of the size", *parts.summary["warnings"]]
