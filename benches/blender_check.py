"""Checks in Blender that a rig plays as its .rig.npz says, or that parts.ply keeps its colours.

pip install bpy
python benches/blender_check.py figure.glb out/parts.ply

A rig must have been written without --up and --scale.
"""

import argparse
import math
import sys
from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

# A share of the model's diagonal.
TOLERANCE = 1e-4
Z_UP_TO_Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def positions(figure: bpy.types.Object) -> Points:
    posed = figure.evaluated_get(bpy.context.evaluated_depsgraph_get())
    local = np.empty(3 * len(posed.data.vertices))
    posed.data.vertices.foreach_get("co", local)
    world = np.array(posed.matrix_world)
    return (local.reshape(-1, 3) @ world[:3, :3].T + world[:3, 3]) @ Z_UP_TO_Y_UP.T


def poses_at_keys(armature: bpy.types.Object, figure: bpy.types.Object) -> Iterator[Points]:
    # The importer stacks the clips from the last to the first.
    tracks = reversed(armature.animation_data.nla_tracks)
    for strip in [track.strips[0] for track in tracks]:
        armature.animation_data.action = strip.action
        armature.animation_data.action_slot = strip.action_slot
        curve = strip.action.layers[0].strips[0].channelbags[0].fcurves[0]
        for key in curve.keyframe_points:
            subframe, frame = math.modf(key.co.x)
            bpy.context.scene.frame_set(int(frame), subframe=subframe)
            yield positions(figure)


def check_rig(file: Path) -> tuple[bool, str]:
    bpy.ops.import_scene.gltf(filepath=str(file), loglevel=40)
    figure = bpy.data.objects["mesh"]
    armature = figure.find_armature()
    armature.data.pose_position = "REST"
    rest = positions(figure)
    armature.data.pose_position = "POSE"
    played = list(poses_at_keys(armature, figure))

    arrays = np.load(file.with_suffix(".rig.npz"))
    joints, weights, transforms = arrays["joints"], arrays["joint_weights"], arrays["transforms"]
    # Copies for seams come last, and a reference that was put in front has no key.
    points = np.c_[rest[: len(weights)], np.ones(len(weights))]
    furthest = 0.0
    for pose, bones in zip(played, transforms[-len(played) :], strict=True):
        expected = np.einsum("vb,vbij,vj->vi", weights, bones[joints], points, optimize=True)
        furthest = max(furthest, np.linalg.norm(pose[: len(weights)] - expected, axis=1).max())
    share = furthest / np.linalg.norm(np.ptp(rest, axis=0))
    passed = share < TOLERANCE and len(transforms) - len(played) <= 1
    return passed, f"{len(played)} keys, off by at most {share:.1e} of the diagonal"


def check_parts(file: Path) -> tuple[bool, str]:
    bpy.ops.wm.ply_import(filepath=str(file))
    layers = bpy.context.object.data.color_attributes
    colours = {tuple(entry.color_srgb) for layer in layers for entry in layer.data}
    return len(colours) > 1, f"{len(colours)} colours"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    failures = 0
    for file in parser.parse_args().files:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        passed, finding = check_parts(file) if file.suffix == ".ply" else check_rig(file)
        print("ok" if passed else "FAILED", f"{file}: {finding}", flush=True)
        failures += not passed
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
