"""Times each stage of a bake in Blender, on a sheet that waves.

pip install bpy
python benches/blender_speed.py out/meshseg-blender-0.1.0.zip
"""

import argparse
import cProfile
import math
import os
import pstats
import tempfile
import time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extension")
    parser.add_argument("--vertices", type=int, default=50_000)
    parser.add_argument("--bones", type=int, default=32)
    arguments = parser.parse_args()
    # Blender looks for its preferences when it is imported.
    import bpy

    file, side = arguments.extension, math.isqrt(arguments.vertices)
    bpy.ops.extensions.package_install_files(
        filepath=file, repo="user_default", enable_on_install=True
    )
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=8)
    bpy.context.object.modifiers.new("Wave", "WAVE").speed = 0.05
    scene, start = bpy.context.scene, time.perf_counter()
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
    evaluation = time.perf_counter() - start

    profile = cProfile.Profile(builtins=False)
    profile.runcall(bpy.ops.meshseg.bake, bones=arguments.bones)
    stages = pstats.Stats(profile).get_stats_profile().func_profiles
    reading, solving, writing = (
        stages[name].cumtime for name in ("record", "in_background", "build")
    )
    print(f"evaluation {evaluation:.2f} s, reading {reading - evaluation:.2f} s more, ", end="")
    print(f"solving {solving:.2f} s, writing {writing:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["BLENDER_USER_RESOURCES"]:
        main()
