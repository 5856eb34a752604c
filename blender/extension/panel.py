"""The sidebar's panel, and the settings that it keeps with the scene."""

import textwrap
from typing import Any

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty

from .job import Job
from .options import BakeOptions, PartOptions, RangeOptions

COMMON = ("rms_error", "max_error", "influences", "rotation_only")
FOR_NEW_BONES = ("bones", *COMMON, "bake", "stretch")
FOR_AN_ARMATURE = ("keep", "helpers", *COMMON, "lock", "lock_vertices")
OPTIONS = {"meshseg.bake": BakeOptions, "meshseg.find_parts": PartOptions}
LETTER_WIDTH = 7


class Settings(bpy.types.PropertyGroup, RangeOptions, PartOptions, BakeOptions):
    has_own_range: BoolProperty(name="Own Frame Range", description="If not, use the scene's")
    armature: PointerProperty(
        name="Use Armature",
        description="Solve on a copy of this armature, in place of new bones",
        type=bpy.types.Object,
        poll=lambda _, candidate: candidate.type == "ARMATURE",
    )
    outcome: StringProperty()


def draw_job(layout: Any, settings: Any, operator: str, names: tuple[str, ...]) -> Any:
    for name in names:
        layout.prop(settings, name)
    button = layout.operator(operator)
    # Blender would take what is left unset from the last run.
    for name in set(OPTIONS[operator].__annotations__).difference(names):
        setattr(button, name, settings.bl_rna.properties[name].default)
    for name in (*names, *(RangeOptions.__annotations__ if settings.has_own_range else ())):
        setattr(button, name, getattr(settings, name))
    return button


class MESHSEG_PT_panel(bpy.types.Panel):
    bl_label = bl_category = "meshseg"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, context.scene.meshseg
        layout.use_property_split, layout.use_property_decorate = True, False
        if Job.status:
            layout.progress(text=f"{Job.status[0]}; Esc cancels", factor=Job.status[1])
            return
        layout.prop(settings, "has_own_range")
        for name in RangeOptions.__annotations__ if settings.has_own_range else ():
            layout.prop(settings, name)
        box = layout.box()
        box.prop(settings, "armature")
        names = FOR_AN_ARMATURE if settings.armature else FOR_NEW_BONES
        draw_job(box, settings, "meshseg.bake", names).skeleton = getattr(
            settings.armature, "name", ""
        )
        draw_job(layout.box(), settings, "meshseg.find_parts", ("parts",))
        letters = context.region.width / (LETTER_WIDTH * context.preferences.system.ui_scale)
        for line in settings.outcome.splitlines():
            for piece in textwrap.wrap(line, max(int(letters) - 6, 10)):
                layout.label(text=piece)
