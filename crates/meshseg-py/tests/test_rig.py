import json
import pickle

import numpy as np
import pytest

import meshseg


def test_the_arrays_and_the_file_replay_the_poses(dog, tmp_path):
    rig = pickle.loads(pickle.dumps(meshseg.rig(*dog, bones=16)))
    rest = np.c_[dog.vertices[0], np.ones(len(rig.weights))]
    replayed = np.einsum("vb,fbij,vj->fvi", rig.weights, rig.transforms, rest)
    size = np.linalg.norm(np.ptp(dog.vertices[0], axis=0))
    error = 100 * np.sqrt((((replayed - dog.vertices)[1:]) ** 2).sum(2).mean()) / size
    assert error == pytest.approx(rig.rms_error, rel=1e-3) and error < 0.2

    rig.save(tmp_path / "dog.glb")
    saved = np.load(tmp_path / "dog.rig.npz")
    assert all(np.array_equal(saved[name], getattr(rig, name)) for name in saved)
    assert np.allclose(meshseg.load(tmp_path / "dog.glb").vertices[1:], replayed, atol=1e-5 * size)
    assert rig._repr_html_().startswith("<iframe srcdoc=")


def test_a_budget_is_kept_and_a_missed_target_warns(dog):
    rig = meshseg.rig(*dog, max_error="2%", influences=2, bake=True)
    assert rig.summary["max_error"] <= 2 and (rig.parents == -1).all()
    assert rig.joints.shape == (len(rig.weights), 2)
    assert np.array_equal(np.take_along_axis(rig.weights, rig.joints, 1)[:, 0], rig.weights.max(1))
    with pytest.warns(UserWarning, match="not met"):
        assert len(meshseg.rig(*dog, bones=2, rms_error=1e-6).names) == 2


def test_points_with_no_faces_go_onto_an_asset(dog, tmp_path):
    meshseg.rig(*dog, bones=2).save(tmp_path / "asset.fbx")
    rig = meshseg.rig(dog.vertices, bones=8, onto=tmp_path / "asset.fbx")
    assert np.array_equal(rig.poses.faces, dog.faces)
    pickle.loads(pickle.dumps(rig)).save(tmp_path / "dog.glb")
    assert np.allclose(meshseg.load(tmp_path / "dog.glb").vertices[0], dog.vertices[0], atol=1e-6)


def test_a_missing_texture_is_named(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd oak.png\n")
    for frame in range(2):
        points = f"v 0 0 0\nv 1 0 0\nv 0 1 {frame}\n"
        (tmp_path / f"{frame}.obj").write_text(f"mtllib a.mtl\n{points}usemtl m\nf 1 2 3\n")
    with pytest.warns(UserWarning, match="oak.png"):
        meshseg.rig(meshseg.load(tmp_path)).save(tmp_path / "out" / "a.glb")


def test_one_of_several_subjects_must_be_picked(dog):
    subject = [5, 5, 5, 5, 2, 2, 2, 2, 2]
    with pytest.raises(ValueError, match="2 subjects"):
        meshseg.rig(*dog, subject=subject)
    assert meshseg.rig(*dog, subject=subject, pick_subject=1).frames.tolist() == [4, 5, 6, 7, 8]


def test_a_distant_model_keeps_its_precision_in_the_file(dog, tmp_path):
    meshseg.rig(dog.vertices + 3e6, dog.faces, bones=16).save(tmp_path / "far.glb")
    data = (tmp_path / "far.glb").read_bytes()
    document = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    positions = document["meshes"][0]["primitives"][0]["attributes"]["POSITION"]
    origin = next(node for node in document["nodes"] if node["name"] == "origin")
    lowest = np.add(document["accessors"][positions]["min"], origin["translation"])
    assert np.allclose(lowest - 3e6, dog.vertices[0].min(0), atol=1e-6)


def test_frames_keep_the_numbers_that_were_asked_for(dog):
    rig = meshseg.rig(*dog, bones=4, frames="3::2")
    assert rig.frames.tolist() == rig.poses.frame_numbers == [0, 3, 5, 7]
    worst = rig.summary["worst_frame"]
    assert worst["frame"] in (3, 5, 7) and worst["name"] == f"frame {worst['frame']}"
    found = meshseg.evaluate(*dog, np.zeros(len(dog.faces), int), frames="6:")
    assert [pose["frame"] for pose in found.per_pose] == [6, 7, 8]


def test_a_distant_model_reads_back_with_its_shape(dog, tmp_path):
    far = dog.vertices.astype(float) + 4510023.92
    meshseg.rig(far, dog.faces, bones=4).save(tmp_path / "far.glb")
    played = meshseg.load(tmp_path / "far.glb", frames=":1")
    assert played.frame_numbers == [None, 0]
    assert np.abs(played.vertices[0] - far[0]).max() < 1e-6


def test_a_skeleton_from_arrays_keeps_what_it_is_told_to(dog):
    own = meshseg.rig(*dog, bones=6)
    names = [f"joint {number}" for number in range(6)]
    moving = meshseg.Skeleton(names, own.parents, own.bind, transforms=own.transforms)
    skinned = meshseg.rig(*dog, skeleton=moving, keep="motion")
    assert skinned.names == names and np.array_equal(skinned.parents, own.parents)
    assert np.array_equal(skinned.transforms, own.transforms) and np.allclose(
        skinned.bind, own.bind
    )
    assert skinned.rms_error < 1.02 * own.rms_error < skinned.summary["before"]["rms_error"]

    still = meshseg.Skeleton(names, own.parents, own.pivots, weights=own.weights)
    animated = meshseg.rig(*dog, skeleton=still, keep="weights")
    assert np.array_equal(animated.weights, own.weights)
    assert animated.rms_error < 1.02 * own.rms_error
    with pytest.raises(ValueError, match="no loop"):
        meshseg.rig(*dog, skeleton=meshseg.Skeleton(["a", "b"], [1, 0], np.zeros((2, 3))))


def test_keys_compose_to_the_transforms(dog):
    rig = meshseg.rig(*dog, bones=6)
    keys, frame = rig.keys(), 4
    for bone, parent in enumerate(rig.parents):
        axis, w = keys.rotations[bone, frame, :3], keys.rotations[bone, frame, 3]
        point = np.array([0.3, -0.2, 0.5])
        turned = point + 2 * np.cross(axis, np.cross(axis, point) + w * point)
        posed = rig.bind[bone] @ [*(turned + keys.translations[bone, frame]), 1]
        carried = posed if parent < 0 else rig.transforms[frame, parent] @ [*posed, 1]
        assert np.allclose(
            carried, rig.transforms[frame, bone] @ [*rig.bind[bone] @ [*point, 1], 1]
        )


def test_progress_is_told_and_stops_the_work_by_raising(dog):
    told = []

    def progress(done):
        told.append(done)
        if len(told) == 2:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        meshseg.segment(dog, sweeps=10**6, progress=progress)
    assert 0 <= told[0] <= told[1] < 1
