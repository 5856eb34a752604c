"""Installs the zip that MESHSEG_EXTENSION names into a Blender with no preferences."""

import os
import tempfile

import pytest


@pytest.fixture(scope="session")
def installed():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BLENDER_USER_RESOURCES"] = folder
        import bpy

        file = os.environ["MESHSEG_EXTENSION"]
        bpy.ops.extensions.package_install_files(
            filepath=file, repo="user_default", enable_on_install=True
        )
        yield bpy


@pytest.fixture
def bpy(installed):
    installed.ops.wm.read_homefile(use_empty=True)
    installed.context.scene.frame_end = 20
    return installed
