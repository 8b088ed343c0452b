"""Draws a MuJoCo model in many worlds, from each world's cameras, as the simulator poses them.

python python/examples/mujoco_worlds.py [MODEL.xml] [--worlds 6] [-o worlds.png]
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import mujoco  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import rastrum

Array: TypeAlias = NDArray[Any]
Model: TypeAlias = Any  # mujoco.MjModel
Data: TypeAlias = Any  # mujoco.MjData

SEGMENTS = 48  # around a curved primitive
VISIBLE_GROUPS = 3  # MuJoCo draws groups 0 to 2; models keep their collision shapes in the others
ENDLESS = 50  # the half size of a plane that has none
UP = (0, 0, 1)


class Shape(NamedTuple):
    positions: Array
    triangles: Array
    normals: Array | None = None


def revolve(profile: Array, normals: Array) -> Shape:
    """Turns points (radius, z), from the bottom up, and their normals about Z."""
    angle = np.arange(SEGMENTS) * 2 * np.pi / SEGMENTS
    turn = np.stack([np.cos(angle), np.sin(angle), np.ones(SEGMENTS)], axis=-1)
    grid = np.arange(len(profile) * SEGMENTS).reshape(-1, SEGMENTS)
    beside = np.roll(grid, -1, axis=1)
    a, b, c, d = grid[:-1], beside[:-1], beside[1:], grid[1:]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    points, directions = ((v[:, None, [0, 0, 1]] * turn).reshape(-1, 3) for v in (profile, normals))
    return Shape(points, triangles, directions)


def capsule(radius: float, half_length: float) -> Shape:
    latitude = np.linspace([-np.pi / 2, 0], [0, np.pi / 2], SEGMENTS // 4 + 1).T.ravel()
    normals = np.stack([np.cos(latitude), np.sin(latitude)], axis=-1)
    centers = np.repeat([(0, -half_length), (0, half_length)], len(latitude) // 2, axis=0)
    return revolve(centers + radius * normals, normals)


def cylinder(radius: float, half_length: float) -> Shape:
    profile = np.array([(0, -1), (1, -1), (1, -1), (1, 1), (1, 1), (0, 1)]) * (radius, half_length)
    return revolve(profile, np.repeat([(0, -1), (1, 0), (0, 1)], 2, axis=0))


def ellipsoid(radii: Array) -> Shape:
    directions, triangles, _ = capsule(1, 0)
    return Shape(directions * radii, triangles, directions / radii)


def box(half_sizes: Array) -> Shape:
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    sides = np.array(
        [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    )
    return Shape(corners * half_sizes, sides[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def plane(half_sizes: Array) -> Shape:
    x, y = np.where(half_sizes > 0, half_sizes, ENDLESS)
    corners = [(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)]
    return Shape(np.array(corners), np.array([(0, 1, 2), (0, 2, 3)]))


def mesh_asset(model: Model, mesh: int) -> Shape:
    """MuJoCo numbers normals apart from positions, so each corner becomes a vertex."""
    faces = slice(model.mesh_faceadr[mesh], model.mesh_faceadr[mesh] + model.mesh_facenum[mesh])
    positions = model.mesh_vert[model.mesh_vertadr[mesh] + model.mesh_face[faces].ravel()]
    normals = model.mesh_normal[model.mesh_normaladr[mesh] + model.mesh_facenormal[faces].ravel()]
    return Shape(positions, np.arange(len(positions)).reshape(-1, 3), normals)


def shape_of(model: Model, geom: int) -> Shape:
    size, kind = model.geom_size[geom], mujoco.mjtGeom(model.geom_type[geom])
    match kind.name.removeprefix("mjGEOM_"):
        case "PLANE":
            return plane(size[:2])
        case "SPHERE":
            return ellipsoid(size[[0, 0, 0]])
        case "ELLIPSOID":
            return ellipsoid(size)
        case "CAPSULE":
            return capsule(size[0], size[1])
        case "CYLINDER":
            return cylinder(size[0], size[1])
        case "BOX":
            return box(size)
        case "MESH":
            return mesh_asset(model, model.geom_dataid[geom])
    raise ValueError(f"geom {geom} is a {kind.name}, which this example does not draw")


def material_of(model: Model, geom: int) -> rastrum.Material:
    """A geom's own colour overrides its material's, unless it is MuJoCo's default grey."""
    rgba, material = model.geom_rgba[geom], model.geom_matid[geom]
    if material >= 0 and np.array_equal(rgba, (0.5, 0.5, 0.5, 1)):
        rgba = model.mat_rgba[material]
    return rastrum.Material(
        base_color=(255 * rgba).round().astype(np.uint8),
        alpha_mode="blend" if rgba[3] < 1 else "opaque",
        roughness=0.5,
        two_sided=False,
    )


def matrices(rotations: Array, positions: Array) -> Array:
    """4x4 poses, from MuJoCo's rows of 9 numbers and its positions."""
    result = np.zeros((*positions.shape[:-1], 4, 4))
    result[..., :3, :3] = rotations.reshape(*positions.shape, 3)
    result[..., :3, 3], result[..., 3, 3] = positions, 1
    return result


class Stage:
    """A model as a scene. Instance i is geom i, so the ids output holds geom ids."""

    def __init__(self, model: Model) -> None:
        self.model, self.scene = model, rastrum.Scene()
        rest = mujoco.MjData(model)
        mujoco.mj_kinematics(model, rest)
        empty = self.scene.add_mesh([], [])
        for geom, pose in enumerate(matrices(rest.geom_xmat, rest.geom_xpos)):
            mesh = empty
            if model.geom_group[geom] < VISIBLE_GROUPS and model.geom_rgba[geom, 3] > 0:
                positions, triangles, normals = shape_of(model, geom)
                mesh = self.scene.add_mesh(positions, triangles, normals=normals)
            self.scene.add_instance(mesh, pose, material=material_of(model, geom))
        self.scene.add_light("directional", 2.5, direction=(-0.3, 0.6, -1))
        # What is fixed to the world is stored once, and not for each world.
        self.moving = np.flatnonzero(model.geom_bodyid)

    def pose(self, simulations: list[Data]) -> tuple[rastrum.Camera, rastrum.Worlds]:
        """A batched simulator has these arrays already, and on the GPU they can stay there."""

        def gather(name: str) -> Array:
            return np.stack([getattr(data, name) for data in simulations])

        geoms = matrices(gather("geom_xmat"), gather("geom_xpos"))
        worlds = rastrum.Worlds(instances=self.moving, transforms=geoms[:, self.moving])
        if not self.model.ncam:
            return self.scene.frame(up=UP)[None, None], worlds
        views = matrices(gather("cam_xmat"), gather("cam_xpos"))  # worlds x cameras x 4 x 4
        cameras = rastrum.Camera.from_pose(views, axes="opengl", fov=self.model.cam_fovy, env_up=UP)
        return cameras, worlds


def simulate(model: Model, count: int, seconds: float = 1) -> list[Data]:
    """Each world gets its own controls, and its own places for the loose objects."""
    random, simulations = np.random.default_rng(0), []
    for _ in range(count):
        data = mujoco.MjData(model)
        data.ctrl = random.uniform(*model.actuator_ctrlrange.T)
        for first in model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]:
            data.qpos[first : first + 2] += random.uniform(-0.06, 0.06, 2)
            data.qpos[first + 3 : first + 7] = random.normal(size=4)
        mujoco.mj_step(model, data, round(seconds / model.opt.timestep))
        mujoco.mj_forward(model, data)
        simulations.append(data)
    return simulations


def main() -> None:
    parser = argparse.ArgumentParser(description="Draws a MuJoCo model in many worlds.")
    parser.add_argument("model", nargs="?", default=str(Path(__file__).with_name("arm.xml")))
    parser.add_argument("--worlds", type=int, default=6, help="default: %(default)s")
    parser.add_argument("-o", "--output", default="worlds.png", help="default: %(default)s")
    options = parser.parse_args()

    model = mujoco.MjModel.from_xml_path(options.model)
    stage = Stage(model)
    cameras, worlds = stage.pose(simulate(model, options.worlds))
    frames = rastrum.Renderer().render(
        stage.scene, cameras, worlds=worlds, size=(160, 160), shadows=True, background="#dfe5ec"
    )
    images = frames["color"].numpy()[..., :3]  # worlds x cameras x height x width x 3
    Image.fromarray(np.concatenate(np.concatenate(images, axis=2))).save(options.output)
    print(f"wrote {options.output}: a column for each world, and a row for each camera")


if __name__ == "__main__":
    main()
