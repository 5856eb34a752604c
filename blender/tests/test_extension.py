import sys
import threading
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
from scenes import arm, boxes, cloth, keyed, played, select

PACKAGE = "bl_ext.user_default.meshseg"


def baked(bpy, sources, **options):
    """The armature, the copies, and each vertex's distance from its source's in each frame."""
    select(bpy, *sources)
    assert bpy.ops.meshseg.bake(**options) == {"FINISHED"}
    armature = bpy.context.object
    copies = [
        next(c for c in armature.children if c.name.startswith(f"{own.name}_baked"))
        for own in sources
    ]
    real, replayed = np.split(played(bpy, [*sources, *copies]), 2, axis=1)
    misses = np.linalg.norm(real - replayed, axis=2)
    return armature, copies, misses[options.get("frame_start", 1) - 1 :]


def rms(misses):
    return np.sqrt((misses**2).mean())


def contents(bpy):
    kinds = bpy.data.objects, bpy.data.meshes, bpy.data.armatures, bpy.data.actions
    return [own.keys() for own in kinds], bpy.context.scene.frame_current


@pytest.mark.parametrize("options", [{}, {"stretch": True}, {"frame_start": 8}])
def test_cloth_is_replayed_within_the_error_with_its_looks(bpy, options):
    sheet = cloth(bpy)
    sheet.data.materials.append(bpy.data.materials.new("on the mesh"))
    sheet.data.materials.append(None)
    sheet.material_slots[1].link = "OBJECT"
    sheet.material_slots[1].material = bpy.data.materials.new("on the object")
    sheet.data.attributes.new("wear", "FLOAT", "POINT").data[3].value = 0.25
    armature, (copy,), misses = baked(bpy, [sheet], max_error=0.01, influences=3, **options)
    assert 0.001 < misses.max() < 0.0101
    assert [own.name for own in copy.material_slots] == ["on the mesh", "on the object"]
    assert copy.data.attributes["wear"].data[3].value == 0.25 and "UVMap" in copy.data.uv_layers
    assert "pin" in copy.vertex_groups and np.allclose(
        copy.matrix_world, sheet.matrix_world, atol=1e-6
    )
    pin = copy.vertex_groups["pin"].index
    assert max(sum(own.group != pin for own in at.groups) for at in copy.data.vertices) == 3
    assert [own.type for own in sheet.modifiers] == ["CLOTH"] and len(sheet.vertex_groups) == 1
    assert bpy.context.scene.meshseg.outcome.startswith(f"{len(armature.data.bones) - 1} bones")


def test_rigid_bodies_get_a_bone_each_by_their_names(bpy):
    bodies = boxes(bpy)
    armature, copies, misses = baked(bpy, bodies)
    assert set(armature.data.bones.keys()) == {"root", *(own.name for own in bodies)}
    assert misses.max() < 1e-4 and all(own.rigid_body is None for own in copies)
    between = played(bpy, copies, np.arange(1.5, 20)).reshape(19, 5, 8, 3)
    assert np.allclose(
        np.linalg.norm(between[:, :, 0] - between[:, :, 7], axis=2), 3**0.5, atol=1e-4
    )


def test_shape_keys_modifiers_and_text_bake_together(bpy):
    bpy.ops.mesh.primitive_uv_sphere_add()
    ball = bpy.context.object
    ball.shape_key_add()
    lean = ball.shape_key_add()
    for point in lean.data:
        point.co.x += max(point.co.z, 0) ** 2
    keyed(lean, "value", {1: 0, 20: 1})
    ball.modifiers.new("Finer", "SUBSURF")
    bpy.ops.object.text_add(location=(3, 0, 0))
    text = bpy.context.object
    keyed(text, "rotation_euler", {1: (0, 0, 0), 20: (0, 0, 7)})
    armature, copies, misses = baked(bpy, [ball, text], bones=12)
    assert len(armature.data.bones) == 13 and rms(misses) < 0.003
    assert copies[0].data.shape_keys is None


def test_an_armature_is_kept_and_gains_from_new_weights_and_helpers(bpy):
    given, tube = arm(bpy)
    poses = played(bpy, [tube])
    *_, plain = baked(bpy, [tube], skeleton=given.name, keep="MOTION")
    armature, _, helped = baked(bpy, [tube], skeleton=given.name, keep="MOTION", helpers=4)
    assert rms(helped) < 0.7 * rms(plain) < 0.04 and np.array_equal(played(bpy, [tube]), poses)
    assert len(given.data.bones) == 4 and len(armature.data.bones) == 8
    for bone in given.pose.bones:
        own = armature.pose.bones[bone.name]
        assert np.allclose(own.matrix, bone.matrix, atol=1e-5)
        assert np.allclose(own.bone.matrix_local, bone.bone.matrix_local, atol=1e-5)


def test_an_armature_gets_new_motion_and_its_error_is_in_scene_units(bpy):
    given, tube = arm(bpy)
    _, (copy,), misses = baked(bpy, [tube], skeleton=given.name, keep="WEIGHTS")
    assert rms(misses) < 0.05
    assert copy.vertex_groups["lower"].weight(120) == tube.vertex_groups["lower"].weight(120)
    *_, misses = baked(bpy, [tube], skeleton=given.name, rms_error=0.01, lock="upper")
    assert 0.006 < rms(misses) < 0.0101


def test_parts_are_stored_on_the_source_and_replace_the_last(bpy):
    _, tube = arm(bpy)
    for count in (5, 3):
        assert bpy.ops.meshseg.find_parts(parts=count) == {"FINISHED"}
    assert tube.vertex_groups.keys()[3:] == ["part_0", "part_1", "part_2"]
    assert len({tuple(own.color) for own in tube.data.color_attributes["parts"].data}) == 3


def test_one_undo_removes_the_result(bpy):
    cloth(bpy)
    bpy.ops.ed.undo_push()
    before = contents(bpy)
    bpy.ops.meshseg.bake("EXEC_DEFAULT", True, bones=4)
    assert contents(bpy) != before
    bpy.ops.ed.undo()
    assert contents(bpy) == before


@pytest.mark.parametrize(
    ("modifier", "options", "message"),
    [
        (None, {}, "Nothing that is selected moves in frames 1 to 20"),
        ("BUILD", {"frame_start": 5}, '"Suzanne" changes its topology at frame 6'),
        ("WAVE", {"skeleton": "Suzanne"}, "no armature"),
        ("WAVE", {"helpers": 2}, "skeleton"),
    ],
)
def test_what_cannot_be_baked_gets_a_message_and_leaves_nothing(bpy, modifier, options, message):
    bpy.ops.mesh.primitive_monkey_add()
    if modifier:
        bpy.context.object.modifiers.new("Changes", modifier)
    bpy.context.scene.frame_set(7)
    before = contents(bpy)
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.meshseg.bake(**options)
    assert contents(bpy) == before


@pytest.mark.parametrize("stage", ["Reading frames", "Solving"])
def test_the_interface_shows_progress_and_esc_leaves_nothing(bpy, stage):
    """Blender has no window here, so its events are handed to the operator's methods."""
    cloth(bpy, 50)
    before, threads = contents(bpy), threading.active_count()
    job, bake = sys.modules[f"{PACKAGE}.job"].Job, sys.modules[PACKAGE].MESHSEG_OT_bake
    methods = {name: own for name, own in {**vars(job), **vars(bake)}.items() if callable(own)}
    operator, context = type("Operator", (), methods)(), MagicMock()
    for option in bpy.ops.meshseg.bake.get_rna_type().properties[1:]:
        setattr(operator, option.identifier, option.default)
    operator.properties, operator.bones = SimpleNamespace(is_property_set=lambda _: False), 500
    context.screen.is_animation_playing = False

    assert operator.invoke(context, None) == {"RUNNING_MODAL"}
    while job.status[0] != stage or job.status[1] == 0:
        assert operator.modal(context, SimpleNamespace(type="TIMER")) == {"RUNNING_MODAL"}
    assert context.workspace.status_text_set.call_args.args[0].startswith(stage)
    assert operator.modal(context, SimpleNamespace(type="WHEELUPMOUSE")) == {"PASS_THROUGH"}
    assert operator.modal(context, SimpleNamespace(type="ESC")) == {"CANCELLED"}
    assert (contents(bpy), threading.active_count(), job.status) == (before, threads, None)


def test_the_panel_hands_its_settings_to_the_buttons(bpy):
    settings, layout = bpy.context.scene.meshseg, MagicMock()
    settings.armature, settings.helpers, settings.has_own_range = arm(bpy)[0], 3, True
    settings.bones = 9
    layout.box().operator.side_effect = lambda name: buttons.setdefault(name, SimpleNamespace())
    buttons, context = {}, MagicMock(scene=bpy.context.scene)
    context.region.width, context.preferences.system.ui_scale = 300, 1
    bpy.types.MESHSEG_PT_panel.draw(SimpleNamespace(layout=layout), context)
    assert buttons["meshseg.bake"].bones == 0
    options = {**vars(buttons["meshseg.bake"]), "frame_end": 10}
    assert (
        bpy.ops.meshseg.bake(**options) == {"FINISHED"} and len(bpy.context.object.data.bones) == 7
    )
