"""rastrum.ray on a Ray of this test's own, against the program run by itself."""

import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import rastrum
from rastrum.__main__ import PROGRAM

# Ray reads these as it is imported. The second keeps it to the loopback address on Linux too.
os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
ray = pytest.importorskip("ray")
psutil = pytest.importorskip("psutil")
from rastrum.ray import BatchError, batch  # noqa: E402

FLAGS = "--turntable 2 --size 48x32 --env none --normalize --outputs".split()
FLAGS.append("color,depth,ids,position,mask.png")


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        # With no dashboard and no statistics, this process would still ask the clouds' metadata
        # services where it runs.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        ray.init(
            address="local",
            num_cpus=2,
            num_gpus=0,
            include_dashboard=False,
            object_store_memory=100_000_000,
            _node_ip_address="127.0.0.1",
            _temp_dir=folder,
        )
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        yield
        ray.shutdown()


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [tmp_path / "models" / f"shelf {i % 3}" / f"{i // 3}.obj" for i in range(24)]
    for i, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"v 0 0 0\nv {i + 1} 0 0\nv 0 9 1\nf 1 2 3\n")
    return [path.relative_to(tmp_path) for path in paths]


def contents(folder):
    files = {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    return {p: sorted(b.splitlines()) if p.suffix == ".jsonl" else b for p, b in files.items()}


def run_alone(source, listing=""):
    command = [PROGRAM, "batch", source, "-o", "alone", "--backend", "cpu", *FLAGS]
    return subprocess.run(command, input=listing, text=True, capture_output=True).returncode


def stop_a_program_at_work(job):
    """One of this test's own descendants. Stopped, it cannot finish before it is dealt with."""
    while not job.done():
        for process in psutil.Process().children(recursive=True):
            try:
                if process.cmdline()[:2] == [str(PROGRAM), "batch"]:
                    process.suspend()
                    while process.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE):
                        time.sleep(0.001)
                    if process.status() == psutil.STATUS_STOPPED:
                        return process
            except psutil.NoSuchProcess:
                pass
    pytest.fail(f"the job ended first: {job.result()}")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_worker_or_program_changes_nothing(models, tmp_path):
    with ThreadPoolExecutor() as pool:
        job = pool.submit(batch, models, "out", FLAGS, backend="cpu", workers=2)
        orphan = stop_a_program_at_work(job)
        orphan.parent().kill()
        deadline = time.monotonic() + 60
        while not has_ended(orphan) and time.monotonic() < deadline:
            time.sleep(0.001)
        assert has_ended(orphan)
        stop_a_program_at_work(job).kill()
        records = job.result()
    assert sorted(record["name"] for record in records) == sorted(map(str, models))
    assert run_alone("-", "\n".join(map(str, models))) == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "alone")


def test_a_bad_model_is_named_after_the_others_are_done(models, tmp_path):
    (tmp_path / "models" / "cut.glb").write_bytes(b"glTF\2\0")
    with pytest.raises(BatchError, match="cut.glb") as failure:
        batch("models", "out", FLAGS)
    assert run_alone("models") == 1
    assert contents(tmp_path / "out") == contents(tmp_path / "alone")
    lines = (tmp_path / "out" / "manifest.jsonl").read_text().splitlines()
    assert failure.value.records == [json.loads(line) for line in lines]
    assert [each["status"] for each in failure.value.records].count("ok") == len(models)


def test_a_job_with_fewer_models_than_shards_is_done(models):
    assert len(batch(models[0].parent.glob("[01].obj"), "listed", FLAGS)) == 2
    for model in models[3::3]:
        model.unlink()
    assert [each["name"] for each in batch(models[0].parent, "found", FLAGS)] == ["0.obj"]


def test_wrong_requests_are_refused(models):
    with pytest.raises(rastrum.ArgumentError, match="--sise"):
        batch(models, "out", ["--sise", "8x8"])
    with pytest.raises(rastrum.ArgumentError, match="--shard"):
        batch(models, "out", ["--shard", "0/2"])
    with pytest.raises(rastrum.ArgumentError, match="line break"):
        batch(["a\nb.obj"], "out")
    with pytest.raises(rastrum.DeviceError, match="no GPUs"):
        batch(models, "out", backend="cuda")
