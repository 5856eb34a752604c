import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import meshseg


def test_a_pickled_result_is_whole(result, tmp_path):
    copy = pickle.loads(pickle.dumps(result))
    assert copy.summary == result.summary
    assert np.array_equal(copy.draw(2).transforms, result.draw(2).transforms)
    result.save(tmp_path / "a")
    copy.save(tmp_path / "b")
    for name in ("labels.seg", "transforms.npz", "samples.npy", "parts.ply", "parts.png"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_other_threads_run_meanwhile_and_ctrl_c_stops_the_solve(dog):
    # The timer can only fire if the solve has released the interpreter's lock.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        meshseg.segment(dog, sampler="gibbs", sweeps=10_000_000)
    signal.signal(signal.SIGINT, previous)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no ending by a signal")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_command_saves_and_ends_by_the_signal(dog_folder, tmp_path, stop):
    endless = ["--sampler", "gibbs", "--sweeps", "10000000", "-vv"]
    command = [sys.executable, "-m", "meshseg", "segment", dog_folder, "-o", tmp_path, *endless]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        assert any("sweep=3" in line for line in run.stderr)
        run.send_signal(stop)
    assert run.returncode == -stop
    assert '"interrupted": true' in (tmp_path / "summary.json").read_text()
    assert not list(tmp_path.glob(".*"))


def test_the_dask_example_runs_on_a_local_cluster(dog, dog_folder, tmp_path):
    np.savez(tmp_path / "short.npz", vertices=dog.vertices[:4], faces=dog.faces)
    example = Path(__file__).parents[1] / "examples" / "library.py"
    assets = [dog_folder, tmp_path / "short.npz"]
    subprocess.run([sys.executable, example, tmp_path / "out", *assets], check=True, timeout=300)
    for asset in assets:
        labels = np.loadtxt(tmp_path / "out" / asset.name / "labels.seg")
        assert np.array_equal(labels, meshseg.segment(meshseg.load(asset)).labels)
