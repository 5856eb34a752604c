"""Animated objects to bake, and what Blender makes of them."""

import numpy as np


def select(bpy, *objects):
    bpy.context.view_layer.update()
    for own in bpy.context.view_layer.objects:
        own.select_set(own in objects)


def keyed(owner, name, keys):
    for frame, value in keys.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def played(bpy, objects, frames=range(1, 21)):
    """(frames, vertices, 3) in the world."""
    poses = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        shown = [own.evaluated_get(bpy.context.evaluated_depsgraph_get()) for own in objects]
        poses.append([own.matrix_world @ at.co for own in shown for at in own.to_mesh().vertices])
    return np.array(poses)


def cloth(bpy, size=16):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=size, y_subdivisions=size, location=(3, 1, 2))
    sheet = bpy.context.object
    sheet.rotation_euler.z, sheet.scale = 0.5, (1.5, -1, 1)
    pinned = [own.index for own in sheet.data.vertices if own.co.x < -0.99]
    sheet.vertex_groups.new(name="pin").add(pinned, 1, "REPLACE")
    sheet.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "pin"
    return sheet


def boxes(bpy, count=5):
    bpy.ops.mesh.primitive_plane_add(size=30)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    made = []
    for at in range(count):
        bpy.ops.mesh.primitive_cube_add(
            size=1, location=(2 * at, 0, 1 + at / 4), rotation=(at, 1, 0)
        )
        bpy.ops.rigidbody.object_add()
        made.append(bpy.context.object)
    select(bpy, *made)
    return made


def arm(bpy):
    """A tube on three bones under a handle, which keeps its volume as linear skinning cannot."""
    bpy.ops.object.armature_add(location=(1, 2, 0), rotation=(0.3, 0, 0), enter_editmode=True)
    armature = bpy.context.object
    parent = armature.data.edit_bones[0]
    parent.name, parent.use_deform = "handle", False
    for at, name in enumerate(["upper", "lower", "hand"]):
        bone = armature.data.edit_bones.new(name)
        bone.head, bone.tail, bone.roll = (0, 0, at), (0, 0, at + 1), at
        bone.parent, bone.use_connect, parent = parent, at > 0, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.scale = (2, 2, 2)
    bones = armature.pose.bones
    keyed(armature, "location", {1: (1, 2, 0), 20: (4, 2, 1)})
    keyed(bones["handle"], "location", {1: (0, 0.2, 0), 20: (1, 0, 0)})
    keyed(bones["upper"], "rotation_quaternion", {1: (1, 0.1, 0, 0), 20: (1, 0, 0, 0.4)})
    keyed(
        bones["lower"],
        "rotation_quaternion",
        {1: (1, 0, 0, 0), 9: (1, 0.8, 0, 0), 20: (1, 0, 0.6, 0)},
    )
    follower = bones["hand"].constraints.new("COPY_ROTATION")
    follower.target, follower.subtarget = armature, "lower"
    follower.owner_space = follower.target_space = "LOCAL"

    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    points = [(np.cos(turn) / 3, np.sin(turn) / 3, z / 10) for z in range(31) for turn in turns]
    ring = [(at, (at + 1) % 12, 12 + (at + 1) % 12, 12 + at) for at in range(12)]
    tube = bpy.data.objects.new("tube", bpy.data.meshes.new("tube"))
    tube.data.from_pydata(
        points, [], [[12 * z + at for at in own] for z in range(30) for own in ring]
    )
    bpy.context.scene.collection.objects.link(tube)
    tube.parent = armature
    for middle, name in zip([0.5, 1.5, 2.5], ["upper", "lower", "hand"], strict=True):
        group = tube.vertex_groups.new(name=name)
        for at, (_, _, z) in enumerate(points):
            group.add([at], max(0, 1 - abs(min(max(z, 0.5), 2.5) - middle)), "REPLACE")
    skin = tube.modifiers.new("Armature", "ARMATURE")
    skin.object, skin.use_deform_preserve_volume = armature, True
    select(bpy, tube)
    return armature, tube
