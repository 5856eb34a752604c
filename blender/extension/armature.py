"""Making a rig's armature and its action."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

import meshseg

from .scene import Array

LINEAR = 1


def bone_lengths(rig: meshseg.Rig, rest: Array) -> Array:
    """To a child that lies straight ahead, or else as far as the bone's own vertices reach."""
    leaders, axes = rig.joints[:, 0], rig.bind[..., 1]
    lengths = np.full(len(axes), 0.01 * np.linalg.norm(np.ptp(rest, axis=0)))
    np.maximum.at(lengths, leaders, ((rest - rig.pivots[leaders]) * axes[leaders]).sum(1))
    for child, parent in enumerate(rig.parents):
        step = rig.pivots[child] - rig.pivots[parent]
        if parent >= 0 and step @ axes[parent] > 0.99 * np.linalg.norm(step):
            lengths[parent] = step @ axes[parent]
    return lengths


def new_armature(name: str) -> Any:
    return bpy.data.objects.new(name, bpy.data.armatures.new(name))


def copied_armature(given: Any, keeps_motion: bool) -> Any:
    """A copy whose bones skin linearly. Unless it keeps its motion, they follow only their keys."""
    armature = given.copy()
    armature.data, armature.name = given.data.copy(), f"{given.name}_baked"
    for bone in armature.data.bones:
        bone.bbone_segments = 1
    animation = armature.animation_data_create()
    if animation.action:
        animation.action = animation.action.copy()
    if keeps_motion:
        return armature
    for bone in armature.pose.bones:
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
        bone.matrix_basis = Matrix()
        bone.bone.use_inherit_rotation = bone.bone.use_local_location = True
        bone.bone.inherit_scale = "FULL"
    for curves in (animation.drivers, curves_of(armature)):
        for curve in [own for own in curves if own.data_path.startswith("pose.")]:
            curves.remove(curve)
    for track in list(animation.nla_tracks):
        animation.nla_tracks.remove(track)
    return armature


def curves_of(armature: Any) -> Any:
    """The curves of its action, which is made if there is none."""
    animation = armature.animation_data_create()
    action = animation.action = animation.action or bpy.data.actions.new(armature.name)
    if bpy.app.version < (4, 4):
        return action.fcurves
    animation.action_slot = animation.action_slot or action.slots.new("OBJECT", armature.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(animation.action_slot, ensure=True).fcurves


def add_bones(armature: Any, rig: meshseg.Rig, rest: Array, given: int, keyed: range) -> list[str]:
    """Adds all but the first `given` of the rig's bones, and returns the names of all."""
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    edited, lengths = armature.data.edit_bones, bone_lengths(rig, rest)
    bones = [edited[name] for name in rig.names[:given]]
    for name, frame, length in zip(
        rig.names[given:], rig.bind[given:], lengths[given:], strict=True
    ):
        bones.append(edited.new(name))
        bones[-1].head, bones[-1].tail = frame[:, 3], frame[:, 3] + length * frame[:, 1]
        bones[-1].align_roll(frame[:, 2])
    root = None if given else edited.new("root")
    if root:
        root.tail, root.use_deform = (0, np.median(lengths), 0), False
    for bone, parent in zip(bones[given:], rig.parents[given:], strict=True):
        bone.parent = root if parent < 0 else bones[parent]
    for bone in keyed:
        # A connected bone ignores its location.
        bones[bone].use_connect = False
    names = [bone.name for bone in bones]
    bpy.ops.object.mode_set(mode="OBJECT")
    return names


def add_keys(
    armature: Any, rig: meshseg.Rig, names: list[str], keyed: range, frames: range
) -> None:
    bones = [armature.pose.bones[name] for name in names]
    # Blender rounds a bone's axes, so the keys are for those that it has.
    keys, curves = rig.keys([bone.bone.matrix_local for bone in bones]), curves_of(armature)
    points = np.empty((len(frames), 2), np.float32)
    points[:, 0], linear = frames, np.full(len(frames), LINEAR, np.int32)
    for bone in keyed:
        bones[bone].rotation_mode = "QUATERNION"
        channels = {
            "location": keys.translations[bone],
            "rotation_quaternion": np.roll(keys.rotations[bone], 1, 1),
        }
        if not np.allclose(keys.scales[bone], 1):
            channels["scale"] = keys.scales[bone]
        for channel, values in channels.items():
            for index, points[:, 1] in enumerate(values[-len(frames) :].T):
                curve = curves.new(bones[bone].path_from_id(channel), index=index)
                curve.keyframe_points.add(len(frames))
                curve.keyframe_points.foreach_set("co", points.ravel())
                curve.keyframe_points.foreach_set("interpolation", linear)
                curve.update()
