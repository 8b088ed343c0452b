"""Times rastrum.torch on a GPU, beside any other module that has the same calls.

python bench/tensors.py [WORKLOAD...] [--bunny FILE.obj] [--peer nvdiffrast.torch] [--kernels]
"""

import argparse
import importlib
import math
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import torch
from torch import Tensor

import rastrum.torch

STEPS, WARM_UP_STEPS, RUNS = 30, 10, 15


class Workload(NamedTuple):
    cells: int  # along an edge of the bumpy sphere's cube; 0 is the bunny
    views: int
    side: int
    trains: bool = True


WORKLOADS = {
    "tiny": Workload(1, 1, 32),
    "fit-10k": Workload(29, 8, 512),
    "fit-500k": Workload(204, 4, 1024),
    "fit-4m": Workload(577, 1, 2048),
    "poses": Workload(0, 252, 160, trains=False),
}


def bumpy_sphere(n: int) -> tuple[Tensor, Tensor]:
    """The mesh of rs_shape_dense_sphere: a cube's six grids, welded and inflated."""
    steps = torch.arange(n + 1)
    j, i = torch.meshgrid(steps, steps, indexing="ij")
    sides = (torch.stack([j, i, 0 * i], -1), torch.stack([i, j, 0 * i + n], -1))
    points = torch.stack([side.roll(axis, -1) for axis in range(3) for side in sides])
    keys, grids = (points * (n + 1) ** torch.arange(3)).sum(-1).unique(return_inverse=True)
    lattice = keys[:, None] // (n + 1) ** torch.arange(3) % (n + 1)
    direction = torch.nn.functional.normalize(2 * lattice / n - 1, dim=-1)
    radius = 1 + 0.04 * (direction * torch.tensor([17, 19, 23])).sin().prod(-1, keepdim=True)
    a, b, c, d = grids[:, :-1, :-1], grids[:, :-1, 1:], grids[:, 1:, 1:], grids[:, 1:, :-1]
    return direction * radius, torch.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def read_obj(path: Path) -> tuple[Tensor, Tensor]:
    """Fitted into the unit sphere."""
    rows = [line.split() for line in path.read_text().splitlines()]
    points = torch.tensor([[float(x) for x in row[1:4]] for row in rows if row[:1] == ["v"]])
    faces = [[int(x.split("/")[0]) - 1 for x in row[1:4]] for row in rows if row[:1] == ["f"]]
    points -= (points.amin(0) + points.amax(0)) / 2
    return points / points.norm(dim=-1).max(), torch.tensor(faces)


def clip_positions(points: Tensor, views: int) -> Tensor:
    """From a ring of cameras, 3 away, that see 45 degrees."""
    angle = (torch.arange(views) * 2 * math.pi / views + 0.3)[:, None]
    x, y, z = points.T
    right, depth = x * angle.cos() - z * angle.sin(), 3 - x * angle.sin() - z * angle.cos()
    focal, near, far = 1 / math.tan(math.radians(45 / 2)), 0.1, 10
    clip_z = (depth * (far + near) - 2 * far * near) / (far - near)
    return torch.stack([focal * right, focal * y.expand_as(right), clip_z, depth], -1)


class Steps:
    """One module's calls on one workload."""

    def __init__(self, dr: ModuleType, workload: Workload, mesh: tuple[Tensor, Tensor]) -> None:
        points, triangles = mesh
        self.dr, self.workload, self.context = dr, workload, dr.RasterizeCudaContext()
        self.pos = clip_positions(points, workload.views).cuda().requires_grad_(workload.trains)
        self.tri = triangles.int().cuda()
        self.uv = (points[:, :2] / 2 + 0.5).cuda()
        self.tex = torch.rand(1, 1024, 1024, 3, device="cuda", requires_grad=workload.trains)
        self.grad = torch.rand(workload.views, workload.side, workload.side, 3, device="cuda")

    def rasterize(self) -> tuple[Tensor, Tensor]:
        rast, rast_db = self.dr.rasterize(
            self.context, self.pos, self.tri, [self.workload.side] * 2
        )
        return rast, rast_db

    def step(self) -> None:
        rast, rast_db = self.rasterize()
        uv, uv_da = self.dr.interpolate(self.uv, rast, self.tri, rast_db, "all")
        color = self.dr.texture(self.tex, uv, uv_da, filter_mode="linear-mipmap-linear")
        if self.workload.trains:
            image = self.dr.antialias(color, rast, self.pos, self.tri)
            torch.autograd.grad(image, (self.pos, self.tex), self.grad)


def milliseconds(*works: Callable[[], object]) -> list[float]:
    """By the wall clock, waiting after each run. They take turns, since a host's speed drifts."""

    def run(work: Callable[[], object], steps: int) -> float:
        start = time.perf_counter()
        for _ in range(steps):
            work()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1000 / steps

    for work in works:
        run(work, WARM_UP_STEPS)
    rounds = [[run(work, STEPS) for work in works] for _ in range(RUNS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def captured(work: Callable[[], object]) -> Callable[[], object]:
    work()  # which loads the kernels
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    return lambda: graph.replay()


def print_kernels(work: Callable[[], object]) -> None:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(STEPS):
            work()
        torch.cuda.synchronize()
    for kernel in profile.key_averages():
        if kernel.device_time_total:
            print(f"    {kernel.device_time_total / STEPS / 1000:7.3f}  {kernel.key[:70]}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Times rastrum.torch on a GPU.")
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--bunny", type=Path, help="the Stanford bunny as OBJ, which poses needs")
    parser.add_argument("--peer", help="a module to time as well, such as nvdiffrast.torch")
    parser.add_argument("--kernels", action="store_true", help="list the time of each kernel")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - set(WORKLOADS):
        parser.error(f"there is no workload {unknown.pop()}")
    print(f"{torch.cuda.get_device_name()}: ms, as the median of {RUNS} runs of {STEPS} steps")
    for name in arguments.workloads or WORKLOADS:
        workload = WORKLOADS[name]
        if not workload.cells and not arguments.bunny:
            print(f"{name:9} skipped: it needs --bunny")
            continue
        mesh = bumpy_sphere(workload.cells) if workload.cells else read_obj(arguments.bunny)
        ours = Steps(rastrum.torch, workload, mesh)
        works: list[Callable[[], object]] = [ours.rasterize, ours.step, captured(ours.step)]
        if arguments.peer:
            peer = Steps(importlib.import_module(arguments.peer), workload, mesh)
            works += [peer.rasterize, peer.step]
        times = milliseconds(*works)
        print("{:9} rasterize {:6.3f}  step {:6.3f}  captured {:6.3f}".format(name, *times))
        if arguments.peer:
            draw, step = times[3:]
            ratios = f"{draw / times[0]:.1f}, {step / times[1]:.1f} and {step / times[2]:.1f}"
            print(f"  peer    rasterize {draw:6.3f}  step {step:6.3f}  ({ratios} times ours)")
        if arguments.kernels:
            print_kernels(ours.step)


if __name__ == "__main__":
    main()
