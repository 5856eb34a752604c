"""Bake any animated mesh to bones, and find its parts."""

import bpy

from .operators import MESHSEG_OT_bake, MESHSEG_OT_find_parts
from .panel import MESHSEG_PT_panel, Settings

CLASSES = (Settings, MESHSEG_OT_bake, MESHSEG_OT_find_parts, MESHSEG_PT_panel)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.meshseg = bpy.props.PointerProperty(type=Settings)


def unregister() -> None:
    del bpy.types.Scene.meshseg
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
