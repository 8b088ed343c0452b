"""Turns a ball into a torus, by learning a signed distance field that is meshed at every step."""

import itertools

import torch
from common import (
    CONTEXT,
    Mesh,
    cameras,
    coverage,
    directions,
    milestones,
    parse_options,
    portrait,
    project,
    save_strip,
    torus,
)
from torch import Tensor
from torch.nn.functional import avg_pool3d

import rastrum.torch as dr

# With a tetrahedron's corners sorted from the inside out: how many are inside, and a triangle that
# then crosses it, as the three edges on which its vertices lie.
CASES = (
    (1, [(0, 1), (0, 2), (0, 3)]),
    (2, [(0, 2), (0, 3), (1, 3)]),
    (2, [(0, 2), (1, 3), (1, 2)]),
    (3, [(0, 3), (1, 3), (2, 3)]),
)


def tetrahedral_grid(side: int, device: str) -> tuple[Tensor, Tensor]:
    """Gives side^3 points, and six tetrahedra around the diagonal of each cube between them."""
    points = torch.cartesian_prod(*[torch.linspace(-1.1, 1.1, side)] * 3)
    cubes = torch.arange(side**3).reshape(side, side, side)[:-1, :-1, :-1].reshape(-1, 1, 1)
    paths = torch.tensor([(0, *order) for order in itertools.permutations((1, side, side**2))])
    return points.to(device), (cubes + paths.cumsum(dim=1)).reshape(-1, 4).to(device)


def marching_tetrahedra(points: Tensor, tetrahedra: Tensor, sdf: Tensor) -> Mesh:
    """The surface where `sdf` is 0, with a vertex on each edge of the grid that it crosses."""
    inside = (sdf < 0)[tetrahedra].sum(dim=1)
    crossed = (inside > 0) & (inside < 4)
    corners, inside = tetrahedra[crossed], inside[crossed]
    corners = corners.gather(1, sdf[corners].argsort(dim=1))
    edges = torch.cat([corners[inside == count][:, torch.tensor(case)] for count, case in CASES])
    keys, triangles = (edges[..., 0] * len(points) + edges[..., 1]).unique(return_inverse=True)
    a, b = keys // len(points), keys % len(points)
    return Mesh(points[a].lerp(points[b], (sdf[a] / (sdf[a] - sdf[b]))[:, None]), triangles)


def blur(grid: Tensor) -> Tensor:
    """Keeps the surface smooth."""
    return avg_pool3d(grid, 3, stride=1, padding=1)


def scan(mesh: Mesh, views: Tensor, size: int) -> Tensor:
    """What a depth camera knows of each pixel: whether it sees a point, and where that is."""
    pos = project(mesh.vertices, views)
    rast, _ = dr.rasterize(CONTEXT, pos, mesh.triangles, (size, size))
    points, _ = dr.interpolate(mesh.vertices, rast, mesh.triangles)
    return dr.edge_gradients(torch.cat([coverage(rast), points], dim=-1), rast, pos, mesh.triangles)


def fit(device: str, steps: int = 200, size: int = 96, side: int = 28) -> tuple[Mesh, list[Tensor]]:
    """Gives the mesh, and pictures of its progress and then of the target."""
    target, _ = torus(device)
    views = cameras(directions(48, device))
    wanted = scan(target, views, size)

    points, tetrahedra = tetrahedral_grid(side, device)
    change = torch.zeros(1, side, side, side, device=device, requires_grad=True)
    optimizer = torch.optim.Adam([change], lr=0.03)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    pictures = []
    for step in range(steps):
        sdf = points.norm(dim=1) - 0.7 + blur(blur(change)).flatten()
        mesh = marching_tetrahedra(points, tetrahedra, sdf)
        batch = torch.randperm(len(views))[:6]
        loss = (scan(mesh, views[batch], size) - wanted[batch]).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step in milestones(steps):
            print(f"step {step}: loss {loss.item():.2e}, {len(mesh.triangles)} triangles")
            pictures.append(portrait(mesh))
    return mesh, [*pictures, portrait(target)]


if __name__ == "__main__":
    options = parse_options(__doc__, "fit_topology.png")
    save_strip(fit(options.device)[1], options.output)
