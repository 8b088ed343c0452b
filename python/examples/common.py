"""The meshes, cameras and pictures that the examples share."""

import argparse
import math
from pathlib import Path
from typing import NamedTuple

import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import avg_pool2d, normalize, pad

import rastrum.torch as dr

CONTEXT = dr.RasterizeCudaContext()  # serves every device
RING, TUBE = 0.65, 0.28  # the torus's radii
PICTURE = 256  # pixels a side, which save_strip halves


class Mesh(NamedTuple):
    vertices: Tensor  # [V, 3]
    triangles: Tensor  # [T, 3]


def sphere(device: str, subdivisions: int = 4) -> Mesh:
    """An octahedron whose faces are split in four, again and again."""
    vertices = torch.cat([torch.eye(3), -torch.eye(3)])
    triangles = torch.tensor([(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)])
    for _ in range(subdivisions):
        sides = torch.stack([triangles, triangles.roll(-1, dims=1)], dim=-1).sort().values
        edges, which = sides.reshape(-1, 2).unique(dim=0, return_inverse=True)
        points = torch.cat([triangles, len(vertices) + which.reshape(-1, 3)], dim=1)
        triangles = points[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3)
        vertices = torch.cat([vertices, normalize(vertices[edges].sum(dim=1))])
    return Mesh(vertices.to(device), triangles.to(device))


def torus(device: str, columns: int = 64, rows: int = 32) -> tuple[Mesh, Tensor]:
    """A ring around Z, and its UVs: s goes round the ring, and t round the tube from outside."""
    uv = torch.cartesian_prod(torch.linspace(0, 1, columns + 1), torch.linspace(0, 1, rows + 1))
    s, t = (2 * math.pi * (uv % 1)).T
    radius = RING + TUBE * t.cos()
    vertices = torch.stack([radius * s.cos(), radius * s.sin(), TUBE * t.sin()], dim=-1)
    first = torch.arange(len(uv)).reshape(columns + 1, rows + 1)[:-1, :-1].reshape(-1, 1)
    triangles = (first + torch.tensor([0, rows + 1, rows + 2, 0, rows + 2, 1])).reshape(-1, 3)
    return Mesh(vertices.to(device), triangles.to(device)), uv.to(device)


def directions(count: int, device: str) -> Tensor:
    """Unit vectors that are spread evenly, on a Fibonacci spiral."""
    index = torch.arange(count, device=device)
    y, angle = 1 - (2 * index + 1) / count, index * math.pi * (3 - math.sqrt(5))
    radius = (1 - y * y).sqrt()
    return torch.stack([radius * angle.cos(), y, radius * angle.sin()], dim=-1)


def camera_axes(towards_eye: Tensor) -> Tensor:
    """[N, 3, 3], whose rows point right, up and back."""
    back = normalize(towards_eye)
    right = normalize(torch.linalg.cross(back.new_tensor([[0, 1, 0]]), back))
    return torch.stack([right, torch.linalg.cross(back, right), back], dim=1)


def cameras(towards_eye: Tensor, distance: float = 3.5) -> Tensor:
    """[N, 4, 4], from the world to clip space. Each sees the whole unit sphere."""
    view = pad(camera_axes(towards_eye), (0, 1, 0, 1))
    view[:, 2, 3], view[:, 3, 3] = -distance, 1
    focal, near, far = 3.2, 1, 10
    projection = [
        [focal, 0, 0, 0],
        [0, focal, 0, 0],
        [0, 0, (near + far) / (near - far), 2 * near * far / (near - far)],
        [0, 0, -1, 0],
    ]
    return view.new_tensor(projection) @ view


def portrait_camera(device: str) -> Tensor:
    return cameras(torch.tensor([[0.45, 0.55, 1]], device=device))


def project(vertices: Tensor, views: Tensor) -> Tensor:
    """[V, 3] in the world to [N, V, 4] in clip space."""
    return pad(vertices, (0, 1), value=1) @ views.mT


def coverage(rast: Tensor) -> Tensor:
    """1 where a triangle is drawn, and 0 elsewhere."""
    return (rast[..., 3:] > 0).float()


def portrait(mesh: Mesh) -> Tensor:
    """A flat-shaded picture, whose normals come from the positions' screen-space derivatives."""
    vertices = mesh.vertices.detach()
    pos = project(vertices, portrait_camera(vertices.device))
    rast, rast_db = dr.rasterize(CONTEXT, pos, mesh.triangles, (PICTURE, PICTURE))
    _, slopes = dr.interpolate(vertices, rast, mesh.triangles, rast_db, diff_attrs="all")
    normals = normalize(torch.linalg.cross(slopes[..., 0::2], slopes[..., 1::2]), dim=-1)
    light = (normals @ normals.new_tensor([[0], [0.8], [0.6]])).clamp(min=0)
    return ((0.25 + 0.75 * light) * light.new_tensor([1, 0.75, 0.5]) * coverage(rast))[0]


def milestones(steps: int) -> set[int]:
    """The steps to take pictures of. Most are early, where most changes."""
    return {round(share * (steps - 1)) for share in (0, 0.04, 0.1, 0.25, 1)}


def save_strip(pictures: list[Tensor], path: Path) -> None:
    """Puts [H, W, 3] pictures side by side. Their row 0 is the bottom, and a file's is the top."""
    strip = torch.cat(pictures, dim=1).detach().flip(0).clamp(0, 1)
    halved = avg_pool2d(strip.permute(2, 0, 1), 2).permute(1, 2, 0)
    Image.fromarray((255 * halved).round().byte().cpu().numpy()).save(path)
    print(f"wrote {path}")


def parse_options(description: str, output: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    parser.add_argument("--device", default=device, help="default: %(default)s")
    parser.add_argument("-o", "--output", type=Path, default=output, help="default: %(default)s")
    return parser.parse_args()
