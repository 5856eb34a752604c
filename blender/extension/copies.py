"""The copies of the sources that carry a result."""

import re
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

import meshseg

from .scene import Source, read

PARTS = "parts"


def link_beside(new: Any, original: Any) -> None:
    scene = bpy.context.scene
    # A mesh in the rigid body world's collection would be simulated.
    bodies = scene.rigidbody_world and scene.rigidbody_world.collection
    homes = (own for own in original.users_collection if own != bodies and not own.library)
    next(homes, scene.collection).objects.link(new)


def select_only(objects: list[Any]) -> None:
    for own in bpy.context.selected_objects:
        own.select_set(False)
    for own in objects:
        own.select_set(True)
    bpy.context.view_layer.objects.active = objects[0]


def copy_of(source: Source, suffix: str, parent: Any = None) -> Any:
    copy = bpy.data.objects.new(f"{source.original.name}_{suffix}", source.mesh)
    source.mesh.name, copy.parent, copy.matrix_basis = copy.name, parent, source.placement
    # That has lost any shear.
    copy.matrix_parent_inverse = source.placement @ copy.matrix_basis.inverted_safe()
    link_beside(copy, source.original)
    return copy


def remove_groups(owner: Any, goes: Callable[[str], object]) -> None:
    for group in [own for own in owner.vertex_groups if goes(own.name)]:
        owner.vertex_groups.remove(group)


def skinned_copy(source: Source, armature: Any, rig: meshseg.Rig, names: list[str]) -> Any:
    copy = copy_of(source, "baked", armature)
    copy.modifiers.new("Armature", "ARMATURE").object = armature
    weights = rig.joint_weights[source.vertices]
    vertices, places = np.nonzero(weights)
    used, joints = np.unique(rig.joints[source.vertices][vertices, places], return_inverse=True)
    remove_groups(copy, lambda name: name in armature.data.bones)
    adders = [copy.vertex_groups.new(name=names[bone]).add for bone in used]
    for vertex, joint, weight in zip(
        vertices.tolist(), joints.tolist(), weights[vertices, places].tolist(), strict=True
    ):
        adders[joint]((vertex,), weight, "REPLACE")
    return copy


def paint_parts(source: Source, parts: meshseg.Segmentation) -> Any:
    """On the source if its mesh is its own and has those faces, or else on a still copy."""
    target = source.original
    if not source.has_base_topology() or target.data.users > 1 or target.data.library:
        target = copy_of(source, "parts")
    mesh, labels = target.data, parts.vertex_labels[source.vertices]
    remove_groups(target, lambda name: re.fullmatch(r"part_\d+", name))
    for part in np.unique(labels[labels >= 0]):
        group = target.vertex_groups.new(name=f"part_{part}")
        group.add(np.flatnonzero(labels == part).tolist(), 1.0, "REPLACE")
    palette = np.array([[*own["colour"], 255] for own in parts.summary["part_details"]], np.float32)
    corners = np.repeat(parts.labels[source.faces], read(mesh.polygons, "loop_total", np.int32))
    if PARTS in mesh.attributes:
        mesh.attributes.remove(mesh.attributes[PARTS])
    colours = mesh.color_attributes.new(PARTS, "BYTE_COLOR", "CORNER")
    colours.data.foreach_set("color_srgb", (palette / 255)[corners].ravel())
    mesh.color_attributes.active_color = colours
    mesh.update()
    return target
