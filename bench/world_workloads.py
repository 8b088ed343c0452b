"""The workloads of worlds.py, as data that any renderer can be given."""

import itertools
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import torch
from tensors import bumpy_sphere
from torch import Tensor
from torch.nn.functional import normalize, pad

MOMENTS = 4  # the steps take them in turn
SUN = (-0.3, -1.0, -0.4)
NAVE = (0.0, 1.2, -0.3)  # where the parts are in Sponza

Vector = tuple[float, float, float]


class Mesh(NamedTuple):
    positions: Tensor
    triangles: Tensor
    smooth: bool = True
    primitive: str | None = None  # that it stands for, in a renderer that has such


class Floor(NamedTuple):
    height: float
    half_size: float


@dataclass
class Workload:
    """Its tensors start with the axes MOMENTS x worlds."""

    worlds: int
    side: int
    cameras: Tensor  # camera_to_world with OpenGL's axes; 4 x 4 alone is one for all, and still
    fov: float = 45
    shadows: bool = False
    floor: Floor | None = None
    room: Path | None = None
    parts: list[Mesh] = field(default_factory=list)
    positions: Tensor | None = None  # of the parts
    rotations: Tensor | None = None  # likewise, as quaternions with w first
    body: Mesh | None = None
    vertices: Tensor | None = None  # of the body


def vertex_normals(mesh: Mesh) -> Tensor:
    a, b, c = mesh.positions[mesh.triangles].unbind(1)
    faces = torch.linalg.cross(b - a, c - a).repeat_interleave(3, dim=0)
    return normalize(torch.zeros_like(mesh.positions).index_add(0, mesh.triangles.ravel(), faces))


def box(half_size: float) -> Mesh:
    points, triangles = bumpy_sphere(1)
    return Mesh(half_size * points.sign(), triangles, smooth=False, primitive="box")


def icosphere(radius: float) -> Mesh:
    """An icosahedron whose faces are split in four, twice: 320 triangles."""
    golden = (1 + math.sqrt(5)) / 2
    rectangle = torch.tensor([(0, y, z * golden) for y in (-1, 1) for z in (-1, 1)])
    points = torch.cat([rectangle.roll(axis, 1) for axis in range(3)])
    triples = torch.tensor(list(itertools.permutations(range(12), 3)))
    corners = points[triples]
    is_face = ((corners - corners.roll(1, 1)).norm(dim=-1) < 2.1).all(1) & (corners.det() > 0)
    points, triangles = normalize(points), triples[is_face & (triples.argmin(1) == 0)]
    for _ in range(2):
        sides = torch.stack([triangles, triangles.roll(-1, 1)], -1).sort().values
        edges, which = sides.reshape(-1, 2).unique(dim=0, return_inverse=True)
        six = torch.cat([triangles, len(points) + which.reshape(-1, 3)], 1)
        triangles = six[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3)
        points = torch.cat([points, normalize(points[edges].sum(1))])
    return Mesh(radius * points, triangles, primitive="sphere")


def look_at(eye: Tensor | Vector, target: Tensor | Vector) -> Tensor:
    eye = torch.as_tensor(eye, dtype=torch.float32)
    back = normalize(eye - torch.as_tensor(target), dim=-1)
    right = normalize(torch.stack([back[..., 2], 0 * back[..., 1], -back[..., 0]], -1), dim=-1)
    pose = pad(torch.stack([right, torch.linalg.cross(back, right), back, eye], -1), (0, 0, 0, 1))
    pose[..., 3, 3] = 1
    return pose


def scatter(center: Vector, reach: Vector, *axes: int) -> Tensor:
    return torch.tensor(center) + torch.tensor(reach) * (2 * torch.rand(MOMENTS, *axes, 3) - 1)


def add_parts(workload: Workload, parts: list[Mesh], center: Vector, reach: Vector) -> Workload:
    workload.parts = parts
    workload.positions = scatter(center, reach, workload.worlds, len(parts))
    workload.rotations = normalize(torch.randn(MOMENTS, workload.worlds, len(parts), 4), dim=-1)
    return workload


def add_arm(workload: Workload, center: Vector) -> Workload:
    """16 bumpy spheres of 4,800 triangles and radius 0.2, with their centres in a unit cube."""
    points, triangles = bumpy_sphere(20)
    return add_parts(workload, [Mesh(0.2 * points, triangles)] * 16, center, (0.5, 0.5, 0.5))


def simple(worlds: int) -> Workload:
    """The camera is level, so the floor fills the lower half of the image."""
    workload = Workload(worlds, 64, look_at((0, 1, 4), (0, 1, 0)), floor=Floor(0, 100))
    parts = [box(0.3)] * 2 + [icosphere(0.3)] * 3
    return add_parts(workload, parts, (0, 1, 0), (1.1, 0.5, 1))


def arm(worlds: int, shadows: bool = False) -> Workload:
    elevation = math.radians(25)
    camera = look_at((0, 3 * math.sin(elevation), 3 * math.cos(elevation)), (0, 0, 0))
    return add_arm(Workload(worlds, 128, camera, shadows=shadows, floor=Floor(-0.75, 4)), (0, 0, 0))


def room(worlds: int, sponza: Path) -> Workload:
    """Each camera stands 2 to 8 from the parts, on either side, and looks down the nave at them."""
    eyes = scatter((5, 1.6, NAVE[2]), (3, 0, 0.7), worlds)
    eyes[:, ::2, 0] *= -1
    cameras = look_at(eyes, scatter((0, 1.6, NAVE[2]), (0, 0.3, 0.7), worlds))
    return add_arm(Workload(worlds, 128, cameras, fov=60, room=sponza), NAVE)


def bodies(worlds: int) -> Workload:
    """A bumpy sphere of 13,872 triangles, which a wave of its own bends in each world."""
    points, triangles = bumpy_sphere(34)
    waves, phases = 2 * torch.randn(MOMENTS, worlds, 3), 6.3 * torch.rand(MOMENTS, worlds, 1)
    vertices = points * (1 + 0.06 * (waves @ points.T + phases).sin())[..., None]
    camera = look_at((0, 0, 2.75), (0, 0, 0))
    return Workload(worlds, 256, camera, body=Mesh(points, triangles), vertices=vertices)


def matrices(positions: Tensor, rotations: Tensor) -> Tensor:
    w, axis = rotations[..., :1, None], rotations[..., None, 1:]
    basis = torch.eye(3).expand(*positions.shape, 3)
    twice = 2 * torch.linalg.cross(axis.expand_as(basis), basis)
    columns = basis + w * twice + torch.linalg.cross(axis.expand_as(basis), twice)
    result = pad(torch.cat([columns.mT, positions[..., None]], -1), (0, 0, 0, 1))
    result[..., 3, 3] = 1
    return result


def color_of(part: int) -> Vector:
    red, green, blue = (0.45 + 0.4 * math.cos(2.4 * part + 2.1 * channel) for channel in range(3))
    return red, green, blue
