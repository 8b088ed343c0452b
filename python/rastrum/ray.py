"""`rastrum batch` on a Ray cluster: each actor runs the package's own program on shards of the job.

The program writes whole files and redoes nothing, so a shard whose worker dies is simply run again.
"""

from __future__ import annotations

import ctypes
import json
import os
import signal
import subprocess
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from pathlib import Path as FilePath
from typing import Any, Literal, NamedTuple

from .__main__ import PROGRAM
from ._arguments import Path, among, c_text, path_list, whole
from .errors import ArgumentError, DeviceError, Error, warn_of_no_gpu

try:
    import ray
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("rastrum.ray needs Ray; install rastrum[ray]") from missing

__all__ = ["BatchError", "batch"]

Record = dict[str, Any]

_SHARDS_PER_WORKER = 8  # enough to even out the load; each starts CUDA and reads the manifest
_ATTEMPTS = 5
_WRONG_USAGE = 2
_PR_SET_PDEATHSIG = 1
_OWN_FLAGS = ("-o", "--output", "--backend", "--device", "--shard")


class BatchError(Error):
    """Some models were not rendered. The rest were, and `records` is the manifest."""

    def __init__(self, message: str, records: list[Record] | None = None) -> None:
        super().__init__(message)
        self.records = records or []


class _Job(NamedTuple):
    arguments: list[str]
    listing: bytes  # for standard input
    folder: str  # that relative paths start from


class _Worker:
    def __init__(self, job: _Job) -> None:
        self._job = job

    def start(self) -> None:
        """Returns once the actor has a place on the cluster."""

    def render(self, shard: int, shards: int) -> tuple[int, str]:
        prctl = ctypes.CDLL(None).prctl
        done = subprocess.run(
            [PROGRAM, "batch", f"--shard={shard}/{shards}", *self._job.arguments],
            input=self._job.listing,
            cwd=self._job.folder,
            capture_output=True,
            # A killed worker must not leave the program on a GPU that Ray takes for free.
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
        )
        return done.returncode, done.stderr.decode(errors="replace").strip()


class _Coordinator:
    """Hands shards to the workers that are free, and replaces those that die."""

    def __init__(self, job: _Job, shards: int, resources: dict[str, int]) -> None:
        self._actor_class = ray.remote(_Worker).options(**resources)
        self._job, self._shards = ray.put(job), shards
        self._waiting = deque(range(shards))
        self._deaths: Counter[int | None] = Counter()
        self._calls: dict[Any, tuple[Any, int | None]] = {}  # to the worker and its shard, if any
        self._idle: list[Any] = []
        self._failures: list[str] = []

    def _start_worker(self) -> None:
        worker = self._actor_class.remote(self._job)
        self._calls[worker.start.remote()] = (worker, None)

    def _retry(self, shard: int | None, cause: str) -> None:
        self._deaths[shard] += 1
        if shard is None:
            if self._deaths[shard] >= _ATTEMPTS:
                raise Error(f"workers fail to start: {cause}")
        elif self._deaths[shard] < _ATTEMPTS:
            self._waiting.append(shard)
        else:
            self._failures.append(f"shard {shard}/{self._shards} died {_ATTEMPTS} times: {cause}")

    def _collect(self, call: object) -> None:
        worker, shard = self._calls.pop(call)
        try:
            status, messages = ray.get(call) or (0, "")
        except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError) as death:
            ray.kill(worker)
            self._retry(shard, str(death))
            self._start_worker()
            return
        self._idle.append(worker)
        self._deaths[None] = 0
        if status == _WRONG_USAGE:
            raise ArgumentError(messages)
        if status < 0:
            self._retry(shard, f"signal {-status}")
        elif status > 0:
            self._failures.append(messages)

    def run(self, workers: int) -> list[str]:
        """Returns what the shards that failed had to say."""
        try:
            for _ in range(workers):
                self._start_worker()
            while self._waiting or any(shard is not None for _, shard in self._calls.values()):
                while self._waiting and self._idle:
                    worker, shard = self._idle.pop(), self._waiting.popleft()
                    self._calls[worker.render.remote(shard, self._shards)] = (worker, shard)
                (finished,), _ = ray.wait(list(self._calls))
                self._collect(finished)
        finally:
            for worker in self._idle + [worker for worker, _ in self._calls.values()]:
                ray.kill(worker)
        return self._failures


def _listing(files: Iterable[Path]) -> list[bytes]:
    lines = [c_text(os.path.join(os.getcwd(), file)) for file in files]
    for line in lines:
        if b"\n" in line or b"\r" in line:
            raise ArgumentError(f"{os.fsdecode(line)!r} has a line break, so it cannot be listed")
    return lines


def _plan_workers(backend: str, workers: int | None) -> tuple[int, dict[str, int], list[str]]:
    """The number of workers, what each reserves, and the flags that keep it to that."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    gpus = int(sum(node.get("GPU", 0) for node in nodes))
    if backend == "cuda" and not (gpus or workers):
        raise DeviceError("the Ray cluster has no GPUs; give `workers` to wait for some")
    if backend == "cuda" or (backend == "auto" and gpus):
        return workers or gpus, {"num_gpus": 1, "num_cpus": 0}, ["--backend=cuda"]
    cores = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1] or [1]
    workers = workers or len(cores)
    share = max(1, min(*cores, sum(cores) // workers))
    return workers, {"num_cpus": share}, ["--backend=cpu", f"--threads={share}"]


def _read_manifest(output: Path) -> list[Record]:
    path = FilePath(output, "manifest.jsonl")
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []  # whole ones
    return list({record["name"]: record for record in map(json.loads, lines)}.values())


def batch(
    files: Path | Iterable[Path],
    output: Path,
    flags: Sequence[Path] = (),
    *,
    backend: Literal["auto", "cuda", "cpu"] = "auto",
    workers: int | None = None,
    allow: Path | Iterable[Path] = (),
) -> list[Record]:
    """Does `rastrum batch FILES -o OUTPUT FLAGS...` on the cluster, and returns the manifest.

    `files` is a folder, a file that lists models, or their paths. Every node must see them, the
    output and the current folder under the same names. There is a worker for each GPU or, on the
    CPU, for each node. If any model fails, BatchError is raised once the others are finished.
    `allow` names folders where models may open files besides their own.
    """
    among("backend", backend, ("auto", "cuda", "cpu"))
    if isinstance(flags, str):
        raise TypeError("flags is one string; use a list such as ['--size', '512x512']")
    arguments = [os.fspath(flag) for flag in flags]
    if taken := [flag for flag in arguments if flag.partition("=")[0] in _OWN_FLAGS]:
        raise ArgumentError(f"{taken[0]} is not for flags: rastrum.ray sets it")
    arguments += [f"--allow={os.fspath(folder)}" for folder in path_list(allow)]
    if not ray.is_initialized():
        raise Error("there is no Ray cluster; call ray.init() first")

    workers, resources, placing = _plan_workers(backend, workers and whole("workers", workers, 1))
    if backend == "auto" and "num_gpus" not in resources:
        warn_of_no_gpu("the Ray cluster has no GPUs")
    shards, source, lines = workers * _SHARDS_PER_WORKER, "-", []
    if isinstance(files, str | os.PathLike):
        source = os.path.join(os.getcwd(), files)
    else:
        lines = _listing(files)
        shards = max(1, min(shards, len(lines)))
    arguments = [source, f"--output={os.fspath(output)}", *placing, *arguments]
    job = _Job(arguments, b"".join(line + b"\n" for line in lines), os.getcwd())
    failures = _Coordinator(job, shards, resources).run(min(workers, shards))
    records = _read_manifest(output)
    if failures:
        raise BatchError("\n".join(dict.fromkeys(failures)), records)
    return records
