"""The workloads of worlds.py in MuJoCo Warp's ray caster, which is given every advantage.

No physics runs: poses go straight into its arrays, and a step is one CUDA graph that refits its
BVHs and renders. Boxes and spheres are its analytic primitives. It has no textures and no alpha
tests to do, and the room is one mesh. A body is a flex, which it draws with two sides.
"""

import importlib
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from world_workloads import SUN, Mesh, Vector, Workload, color_of

import rastrum

mujoco, mjw, wp = map(importlib.import_module, ("mujoco", "mujoco_warp", "warp"))

_Y_UP = (math.sqrt(0.5), -math.sqrt(0.5), 0, 0)  # turns a plane's normal from +Z


def room_mesh(path: Path) -> Mesh:
    positions, triangles, count = [], [], 0
    for instance in rastrum.load(path).instances:
        points = instance.mesh.positions @ instance.transform[:3, :3].T + instance.transform[:3, 3]
        positions.append(points)
        triangles.append(instance.mesh.indices.astype(np.int64) + count)
        count += len(points)
    return Mesh(torch.tensor(np.concatenate(positions)), torch.tensor(np.concatenate(triangles)))


def compile_model(workload: Workload) -> Any:  # noqa: ANN401
    """The parts are its first geoms."""
    spec, meshes = mujoco.MjSpec(), set()
    spec.default.geom.contype = spec.default.geom.conaffinity = 0
    spec.visual.headlight.active = False
    spec.stat.extent = 10  # which sets the clipping planes
    world, kinds = spec.worldbody, mujoco.mjtGeom

    def add(mesh: Mesh, color: Vector, position: Vector = (0, 0, 0)) -> None:
        geom = world.add_geom(rgba=(*color, 1), pos=position)
        if mesh.primitive:
            geom.type = kinds.mjGEOM_BOX if mesh.primitive == "box" else kinds.mjGEOM_SPHERE
            geom.size = [mesh.positions.max().item()] * 3
            return
        geom.type, geom.meshname = kinds.mjGEOM_MESH, str(id(mesh))
        if geom.meshname not in meshes:
            meshes.add(geom.meshname)
            spec.add_mesh(
                name=geom.meshname,
                uservert=mesh.positions.ravel().tolist(),
                userface=mesh.triangles.ravel().tolist(),
                inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
            )

    # It builds its BVH for the model at rest, and from then on only refits it.
    places = [] if workload.positions is None else workload.positions[0, 0].tolist()
    for index, (part, place) in enumerate(zip(workload.parts, places, strict=True)):
        add(part, color_of(index), place)
    if workload.room:
        add(room_mesh(workload.room), (0.7, 0.7, 0.7))
    if floor := workload.floor:
        size = (floor.half_size, floor.half_size, 1)
        world.add_geom(type=kinds.mjGEOM_PLANE, size=size, pos=(0, floor.height, 0), quat=_Y_UP)
    if body := workload.body:
        # It refuses a flex that cannot bend, so one vertex is on a body that could move.
        handle = world.add_body(name="handle", mass=1, inertia=(1, 1, 1), explicitinertial=True)
        handle.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE)
        flex = spec.add_flex(dim=2, radius=1e-4, edgedamping=1, contype=0, conaffinity=0)
        flex.vertbody = ["handle"] + ["world"] * (len(body.positions) - 1)
        flex.vert = body.positions.ravel().tolist()
        flex.elem = body.triangles.ravel().tolist()
    sun = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
    world.add_light(type=sun, dir=SUN, ambient=[0.3] * 3, castshadow=workload.shadows)
    world.add_camera(fovy=workload.fov)
    return spec.compile()


def multiply(a: Tensor, b: Tensor) -> Tensor:
    """Quaternions."""
    a, b = torch.broadcast_tensors(a, b)
    (aw, av), (bw, bv) = a.split([1, 3], -1), b.split([1, 3], -1)
    real = aw * bw - (av * bv).sum(-1, keepdim=True)
    return torch.cat([real, aw * bv + bw * av + torch.linalg.cross(av, bv)], -1)


class Peer:
    name = f"MuJoCo Warp {mjw.__version__}"

    def __init__(self, workload: Workload, device: str) -> None:
        wp.set_device(device)
        self.workload, model = workload, compile_model(workload)
        rest = mujoco.MjData(model)
        mujoco.mj_forward(model, rest)
        self.model = mjw.put_model(model)
        self.data = mjw.put_data(model, rest, nworld=workload.worlds)
        self.moments = [(target, each.to(device)) for target, each in self._moments(model)]
        self.context = mjw.create_render_context(
            model,
            nworld=workload.worlds,
            cam_res=(workload.side, workload.side),
            render_rgb=True,
            render_depth=True,
            use_textures=False,
            use_shadows=workload.shadows,
            enable_emission=False,
        )
        self._draw()
        self.graph = None
        if device == "cuda":
            with wp.ScopedCapture() as capture:
                self._draw()
            self.graph = capture.graph

    def _moments(self, model: Any) -> list[tuple[Tensor, Tensor]]:  # noqa: ANN401
        """Its arrays, each with what it holds at each moment."""
        workload, data, moments = self.workload, self.data, []
        cameras = workload.cameras
        for target, values in (
            (data.cam_xpos, cameras[..., :3, 3]),
            (data.cam_xmat, cameras[..., :3, :3]),
        ):
            if cameras.ndim == 2:
                wp.to_torch(target)[:, 0] = values
            else:
                moments.append((wp.to_torch(target)[:, 0], values))
        if count := len(workload.parts):
            # MuJoCo turns a mesh to its axes of inertia. A part's centre of mass is its origin.
            rotations = multiply(workload.rotations, torch.tensor(model.geom_quat[:count]).float())
            moments.append((wp.to_torch(data.geom_xpos)[:, :count], workload.positions))
            moments.append((wp.to_torch(data.geom_xquat)[:, :count], rotations))
        if workload.body:
            moments.append((wp.to_torch(data.flexvert_xpos), workload.vertices))
        return moments

    def _pose(self, moment: int) -> None:
        for target, values in self.moments:
            target.copy_(values[moment])

    def _draw(self) -> None:
        mjw.refit_bvh(self.model, self.data, self.context)
        mjw.render(self.model, self.data, self.context)

    def step(self, moment: int) -> None:
        """Warp's stream synchronizes with PyTorch's default one."""
        self._pose(moment)
        if self.graph:
            wp.capture_launch(self.graph)
        else:
            self._draw()

    def colors(self) -> Tensor:
        rgb = wp.zeros((self.workload.worlds, self.workload.side, self.workload.side), wp.vec3)
        mjw.get_rgb(self.context, 0, rgb)
        return (255 * wp.to_torch(rgb)).round().byte()
