import json
import subprocess
import sys

import numpy as np
import pytest

import meshseg


def test_arrays_files_and_the_command_agree(dog, dog_folder, result, tmp_path):
    command = [sys.executable, "-m", "meshseg", "segment", dog_folder, "-o", tmp_path / "a"]
    subprocess.run([*command, "--samples", "3"], check=True)
    meshseg.segment(*dog, samples=3).save(tmp_path / "b")
    for folder in (tmp_path / "a", tmp_path / "b"):
        saved = np.load(folder / "transforms.npz")
        assert np.array_equal(np.loadtxt(folder / "labels.seg"), result.labels)
        assert np.array_equal(np.loadtxt(folder / "vertex_labels.seg"), result.vertex_labels)
        assert np.array_equal(np.load(folder / "samples.npy"), result.samples)
        assert np.array_equal(saved["mean"], result.transforms)
        for name in ("precision", "scale", "dof", "face_error", "face_confidence", "face_noise"):
            assert np.array_equal(saved[name], getattr(result, name))
        assert json.loads((folder / "summary.json").read_text())["parts"] == result.parts


def test_transforms_leave_the_reported_errors(dog, result):
    centroids = dog.vertices[:, dog.faces].mean(2)
    rest = np.c_[centroids[0], np.ones(len(dog.faces))]
    predicted = np.einsum("pfij,fj->pfi", result.transforms[:, result.labels], rest)
    distances = np.linalg.norm(predicted - centroids, axis=2)
    assert np.allclose(distances[0], 0)
    assert np.allclose(distances[1:].mean(0), result.face_error)
    scored = meshseg.evaluate(dog.vertices, dog.faces, result.labels)
    assert scored.mean_error == pytest.approx(result.summary["mean_error"], rel=1e-4)


@pytest.mark.parametrize(
    ("coordinates", "indices"), [(">f8", "u2"), ("i4", "f8"), (np.longdouble, ">i4"), ("i8", "u8")]
)
def test_any_type_and_layout_gives_the_same_parts(dog, coordinates, indices):
    vertices = np.round(dog.vertices * 1e4)
    strided = np.repeat(vertices.astype(coordinates), 2, axis=1)[:, ::2]
    found = meshseg.segment(strided, np.asfortranarray(dog.faces.astype(indices)), np.int8(9))
    assert np.array_equal(found.labels, meshseg.segment(vertices, dog.faces, 9).labels)


def test_half_precision_and_lists_of_polygons(dog):
    faces = [*dog.faces[1:].tolist(), [*dog.faces[0], dog.faces[0, 0]]]
    assert meshseg.segment(list(dog.vertices.astype("f2")), faces, parts=5).labels.shape == (3000,)


def test_options_reach_the_solver(dog, result):
    vertices, faces = dog
    assert meshseg.segment(dog, noise=30).parts < result.parts
    assert np.array_equal(meshseg.segment(dog, labels=result.labels + 5).labels, result.labels)
    mirrored = meshseg.segment(dog, symmetry="x", weight="area", smooth=1)
    assert all(part["mirror"] is not None for part in mirrored.summary["part_details"])
    two = meshseg.segment(vertices, faces, subject=list("aaaabbbbb"), frames=slice(0, 7))
    assert (two.summary["subjects"], two.summary["poses"]) == (2, 5)
    prior = {"n0": 5, "S0": 1e-5 * np.eye(3), "K": 1e-5 * np.eye(4)}
    gibbs = meshseg.segment(dog, prior=prior, sampler="gibbs", sweeps=3, chains=1)
    assert [len(chain["trace"]) for chain in gibbs.summary["chains"]] == [3 + 1]


def test_draws_centre_on_the_mean_where_the_density_peaks(result):
    assert result.draw(2).transforms.shape == (2, *result.transforms.shape)
    maps, covariances = result.draw(4000, frame=1, part=0)
    assert np.all(np.abs(maps.mean(0) - result.transforms[1, 0]) < 0.1 * maps.std(0))
    assert np.all(np.linalg.eigvalsh(covariances) > 0)
    assert result.log_density(maps, 1, 0).max() < result.log_density(result.transforms[1, 0], 1, 0)


def test_bad_input_raises_value_error_with_the_cause(dog, tmp_path):
    vertices, faces = dog
    broken, shuffled = vertices.copy(), vertices.copy()
    broken[2, 7, 1] = np.nan
    shuffled[3] = np.random.default_rng(0).permutation(shuffled[3])
    for arguments, options, message in [
        ((broken, faces), {}, "vertex 7 of frame 2 is NaN"),
        ((shuffled, faces), {}, "frame 3"),
        ((vertices[:1], faces), {}, "at least two poses"),
        ((vertices[0], faces), {}, "shape"),
        (([vertices[0], vertices[1, 1:]], faces), {}, "same mesh"),
        ((vertices, faces + 1), {}, "only 1502 vertices"),
        ((vertices, faces + 0.5), {}, "whole numbers"),
        ((vertices,), {}, "faces"),
        ((dog,), {"parts": 3, "noise": 2}, "cannot be used with"),
        ((dog,), {"parts": -1}, "-1"),
        ((dog,), {"weight": "volume"}, "area"),
        ((dog,), {"labels": [0, 1]}, "2 labels"),
    ]:
        with pytest.raises(ValueError, match=message):
            meshseg.segment(*arguments, **options)
    with pytest.raises(ValueError, match=r"missing\.obj"):
        meshseg.load(tmp_path / "missing.obj")


def test_a_notebook_gets_the_viewer_in_a_frame(result):
    page = result._repr_html_()
    assert page.startswith("<iframe srcdoc=") and page.count("<") == 2
    assert result._repr_png_().startswith(b"\x89PNG")
