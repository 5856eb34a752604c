"""The properties that the operators and the panel share."""

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty


class RangeOptions:
    frame_start: IntProperty(name="Start", description="The first frame to read", default=1)
    frame_end: IntProperty(name="End", description="The last frame to read", default=250)


class PartOptions:
    parts: IntProperty(name="Parts", description="Exactly so many; 0 finds the number", min=0)


class BakeOptions:
    bones: IntProperty(
        name="Bones",
        description="Exactly so many, or the most for an error; 0 takes what the motion needs",
        min=0,
        max=16384,
    )
    rms_error: FloatProperty(
        name="RMS Error",
        description="Use the fewest bones whose mean error is within this; 0 sets no limit",
        min=0,
        precision=4,
        subtype="DISTANCE",
    )
    max_error: FloatProperty(
        name="Max Error",
        description="Use the fewest bones that keep every vertex within this; 0 sets no limit",
        min=0,
        precision=4,
        subtype="DISTANCE",
    )
    influences: IntProperty(
        name="Influences", description="The most bones on a vertex", default=4, min=1, max=8
    )
    bake: BoolProperty(
        name="Replay Only", description="Fit these frames more closely, with no skeleton to pose"
    )
    stretch: BoolProperty(name="Stretch", description="Bones may scale too, with no skeleton")
    rotation_only: BoolProperty(name="Rotation Only", description="Only root bones translate")
    skeleton: StringProperty(name="Use Armature", description="Solve on a copy of this armature")
    keep: EnumProperty(
        name="Keep",
        items=[
            ("NONE", "Nothing", "Improve both the weights and the motion"),
            ("MOTION", "Motion", "Find the weights for the armature's own animation"),
            ("WEIGHTS", "Weights", "Find the animation for the mesh's own weights"),
        ],
    )
    helpers: IntProperty(name="Helpers", description="Add so many bones where they help", min=0)
    lock: StringProperty(name="Lock Bones", description="These keep their motion; * is any text")
    lock_vertices: StringProperty(
        name="Lock Group", description="A vertex group for how far vertices keep their weights"
    )
