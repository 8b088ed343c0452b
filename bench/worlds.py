"""Times many worlds in views a second: shaded colour and depth, with new poses at every step.

python bench/worlds.py [WORKLOAD...] [--sponza Sponza.glb] [--peer] [--memory] [--pictures FOLDER]
"""

import argparse
import importlib
import itertools
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
import world_workloads as workloads
from PIL import Image
from torch import Tensor
from world_workloads import MOMENTS, Mesh, Workload

import rastrum

WORLDS = {
    "worlds-simple": 8192,
    "worlds-arm": 4096,
    "worlds-arm-shadows": 4096,
    "worlds-room": 1024,
    "worlds-bodies": 1024,
}
STEPS, WARM_UP_STEPS, RUNS = 20, 8, 5
CPU_WORLDS, CPU_STEPS = 4, 2
PICTURED_WORLDS = 4

Step = Callable[[int], object]  # takes the moment


def make_workload(name: str, worlds: int, sponza: Path) -> Workload:
    torch.manual_seed(0)
    if name == "worlds-room":
        return workloads.room(worlds, sponza)
    if name.startswith("worlds-arm"):
        return workloads.arm(worlds, shadows=name.endswith("shadows"))
    return workloads.simple(worlds) if name == "worlds-simple" else workloads.bodies(worlds)


class Ours:
    """A workload as a scene, and the tensors that move it."""

    def __init__(self, workload: Workload, device: str) -> None:
        self.workload = workload
        self.renderer = rastrum.Renderer("cuda" if device == "cuda" else "cpu")
        self.scene = self.renderer.load(workload.room) if workload.room else rastrum.Scene()
        self.scene.add_light("directional", 3, direction=workloads.SUN)
        self.moving = self._add_parts()
        self.still_camera = self._camera(workload.cameras) if workload.cameras.ndim == 2 else None
        moments = {} if self.still_camera else {"cameras": workload.cameras}
        if workload.floor:
            y, r = workload.floor
            corners = [(-r, y, -r), (-r, y, r), (r, y, r), (r, y, -r)]
            self.scene.add_instance(self.scene.add_mesh(corners, [(0, 1, 2), (0, 2, 3)]))
        if workload.parts:
            moments["transforms"] = workloads.matrices(workload.positions, workload.rotations)
        if workload.body:
            self.body, moments["vertices"] = self._add_body(workload.body), workload.vertices
        self.moments = {name: each.to(device) for name, each in moments.items()}

    def _add_mesh(self, mesh: Mesh, uvs: Tensor | None = None) -> rastrum.Mesh:
        normals = workloads.vertex_normals(mesh) if mesh.smooth else None
        return self.scene.add_mesh(mesh.positions, mesh.triangles, normals=normals, uvs=uvs)

    def _add_parts(self) -> list[int]:
        meshes: dict[int, rastrum.Mesh] = {}
        numbers = []
        for index, part in enumerate(self.workload.parts):
            if id(part) not in meshes:
                meshes[id(part)] = self._add_mesh(part)
            paint = rastrum.Material(base_color=workloads.color_of(index), two_sided=False)
            numbers.append(self.scene.add_instance(meshes[id(part)], material=paint))
        return numbers

    def _add_body(self, body: Mesh) -> rastrum.Mesh:
        squares = torch.randint(60, 256, (16, 16, 3), dtype=torch.uint8)
        texels = squares.repeat_interleave(64, 0).repeat_interleave(64, 1)
        skin = rastrum.Material(textures={"base_color": texels}, two_sided=False)
        mesh = self._add_mesh(body, uvs=body.positions[:, :2] / 2 + 0.5)
        self.scene.add_instance(mesh, material=skin)
        return mesh

    def _camera(self, poses: Tensor) -> rastrum.Camera:
        return rastrum.Camera.from_pose(poses, axes="opengl", fov=self.workload.fov)

    def draw(self, tensors: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        if "vertices" in tensors:
            worlds = rastrum.Worlds(vertices={self.body: tensors["vertices"]})
        else:
            worlds = rastrum.Worlds(instances=self.moving, transforms=tensors["transforms"])
        frames = self.renderer.render(
            self.scene,
            self.still_camera or self._camera(tensors["cameras"]),
            worlds=worlds,
            size=(self.workload.side, self.workload.side),
            outputs=("color", "depth"),
            samples=1,
            shadows=self.workload.shadows,
            wait=False,
        )
        return torch.from_dlpack(frames["color"]), torch.from_dlpack(frames["depth"])

    def step(self, moment: int) -> tuple[Tensor, Tensor]:
        return self.draw({name: each[moment] for name, each in self.moments.items()})

    def captured_step(self) -> Step:
        """It copies the new poses to where the graph reads them."""
        inputs = {name: each[0].clone() for name, each in self.moments.items()}
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            outputs = self.draw(inputs)

        def step(moment: int) -> tuple[Tensor, Tensor]:
            for name, each in inputs.items():
                each.copy_(self.moments[name][moment])
            graph.replay()
            return outputs

        return step


def seconds_for(step: Step, count: int, device: str) -> float:
    """By the wall clock, with one wait after the last step."""
    start = time.perf_counter()
    for moment in itertools.islice(itertools.cycle(range(MOMENTS)), count):
        step(moment)
    if device == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - start


def views_per_second(step: Step, worlds: int, device: str) -> float:
    warm_up, steps, runs = (WARM_UP_STEPS, STEPS, RUNS) if device == "cuda" else (1, CPU_STEPS, 1)
    seconds_for(step, warm_up, device)
    return worlds * steps / statistics.median(seconds_for(step, steps, device) for _ in range(runs))


def memory_is_flat(ours: Ours, steps: int, device: str) -> bool:
    """Compares the ends of the first tenth of the steps and of the last."""

    def measure_after(count: int) -> tuple[int, float, float]:
        seconds_for(ours.step, count, device)
        free, total = torch.cuda.mem_get_info() if device == "cuda" else (0, 0)
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return ours.renderer.usage.allocations, (total - free) / 1e6, resident / 1e6

    first = max(steps // 10, MOMENTS)
    before, after = measure_after(first), measure_after(steps - first)
    allocations, on_device, on_host = (b - a for a, b in zip(before, after, strict=True))
    flat = allocations == 0 and on_device < 4 and on_host < 16
    print(
        f"  memory {'is flat' if flat else 'GROWS'} over {steps:,} steps:",
        f"{allocations} allocations, device {on_device:+.1f} MB, host {on_host:+.1f} MB",
    )
    return flat


def save_picture(colors: Tensor, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    strip = torch.cat(tuple(colors[:PICTURED_WORLDS, ..., :3]), dim=1)
    Image.fromarray(strip.cpu().numpy()).save(path)


def time_peer(name: str, workload: Workload, ours: float, options: argparse.Namespace) -> None:
    peer = importlib.import_module("worlds_peer").Peer(workload, options.backend)
    rate = views_per_second(peer.step, workload.worlds, options.backend)
    print(f"  {peer.name:17} {rate:12,.0f}  (ours is {ours / rate:.2f} times that)")
    if options.pictures:
        peer.step(0)
        save_picture(peer.colors(), options.pictures / f"{name}-peer.png")


def run(name: str, options: argparse.Namespace) -> bool:
    device = options.backend
    worlds = options.worlds or (WORLDS[name] if device == "cuda" else CPU_WORLDS)
    workload = make_workload(name, worlds, options.sponza)
    ours = Ours(workload, device)
    rates = [views_per_second(ours.step, worlds, device)]
    line = f"{name:19} {rates[0]:12,.0f}  {worlds:5} of {workload.side:3}²"
    line += f"  {ours.renderer.usage.peak_bytes / 1e6:6,.0f} MB"
    print(line, flush=True)
    if options.pictures:
        save_picture(ours.step(0)[0], options.pictures / f"{name}.png")
    flat = not options.memory or memory_is_flat(ours, options.memory, device)
    if device == "cuda":
        rates.append(views_per_second(ours.captured_step(), worlds, device))
        print(f"  {'captured':17} {rates[1]:12,.0f}", flush=True)
    ours.renderer.close()
    if options.peer:
        time_peer(name, workload, max(rates), options)
    return flat


def main() -> None:
    parser = argparse.ArgumentParser(description="Times many worlds, in views a second.")
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORLDS))
    add("--backend", choices=("cuda", "cpu"), default="cuda", help="cpu draws a few worlds")
    add("--worlds", type=int, metavar="N", help="in place of each workload's own number")
    add("--sponza", type=Path, help="Khronos's Sponza as glTF, which worlds-room needs")
    add("--peer", action="store_true", help="time MuJoCo Warp's renderer as well")
    add(
        "--memory", type=int, nargs="?", const=10_000, metavar="STEPS", help="check that it is flat"
    )
    add("--pictures", type=Path, metavar="FOLDER", help="save the first views of each workload")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORLDS):
        parser.error(f"there is no workload {unknown.pop()}")
    print(f"{torch.cuda.get_device_name() if options.backend == 'cuda' else 'CPU'}: views a second")
    passed = True
    for name in options.workloads or WORLDS:
        if name == "worlds-room" and not options.sponza:
            print(f"{name:19} skipped: it needs --sponza")
        else:
            passed &= run(name, options)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
