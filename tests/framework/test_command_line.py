"""The main job as a user runs it, and what is left when it goes wrong."""

import os
import resource
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import shapewright as sw
from support import shapewright

RESULTS = ["correspondence.csv", "model.npz", "modes.csv", "report.html", "scores.csv"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    sw.write(sw.examples.as_outlines(sw.examples.ventricles(12))[0], folder / "in.csv")
    done = shapewright("fit", "in.csv", "--kind", "closed", "-o", "out", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_fit_score_and_sample(job):
    assert sorted(os.listdir(job / "out")) == RESULTS
    scores, points = (pd.read_csv(job / "out" / name) for name in ("scores.csv", RESULTS[0]))
    assert list(scores)[:3] == ["shape", "size", "PC1"]
    assert list(points) == ["shape", "point", "x", "y"]
    assert len(points) == 12 * 256
    assert list(pd.read_csv(job / "out/modes.csv")) == ["mode", "eigenvalue", "share"]
    shapewright("score", "out/model.npz", "in.csv", "-o", "again.csv", cwd=job)
    np.testing.assert_allclose(pd.read_csv(job / "again.csv").PC1, scores.PC1, atol=1e-6)
    shapewright("sample", "out/model.npz", "-n", 3, "-o", "new.csv", cwd=job)
    assert sw.read(job / "new.csv", "landmarks").to_array().shape == (3, 256, 2)


def test_the_first_demo_says_that_it_compiles(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    first, second = (shapewright("demo", "-o", tmp_path / "out", env=env) for _ in range(2))
    assert first.stderr.count("Compiling") == 1
    assert "Compiling" not in second.stderr
    assert set(RESULTS) <= set(os.listdir(tmp_path / "out"))


def test_plugins_lists_options_and_origin():
    listed = shapewright("plugins").stdout
    assert "mdl  from shapewright" in listed
    assert "cutoff = 9e-06" in listed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "absent.csv", "-o", "x"], "absent.csv"),
        (["fit", "in.csv", "--kind", "closed", "--cost", "mld", "-o", "x"], "Did you mean 'mdl'"),
        (["fit", "in.csv", "--kind", "closed", "-o", "in.csv/x"], "Cannot write"),
        (["score", "in.csv", "in.csv", "-o", "x.csv"], "not a shapewright model"),
    ],
)
def test_mistakes_get_a_message_and_no_traceback(job, arguments, message):
    done = shapewright(*arguments, cwd=job)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert not (job / "x").exists()


def test_a_full_disk_loses_no_earlier_result(job):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    before = contents(job / "out")
    arguments = "fit", "in.csv", "--kind", "closed", "--n-modes", 1, "-o", "out"
    done = shapewright(*arguments, cwd=job, preexec_fn=limit_files)
    assert "Earlier results are unchanged" in done.stderr
    assert sorted(os.listdir(job / "out")) == RESULTS
    assert contents(job / "out") == before


# The real command, held up when the new model has been written and the tables have not.
STALLED = """
import time
from shapewright._cli import fit, main
fit.write_results = lambda *_: (print("writing", flush=True), time.sleep(60))
main()
"""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interruption_loses_no_earlier_result(job, how):
    before = contents(job / "out")
    arguments = ["fit", "in.csv", "--kind", "closed", "--n-modes", "1", "-o", "out"]
    with subprocess.Popen(
        [sys.executable, "-c", STALLED, *arguments],
        cwd=job,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"writing\n"
        process.send_signal(how)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert contents(job / "out") == before
    assert how == signal.SIGKILL or sorted(os.listdir(job / "out")) == RESULTS
