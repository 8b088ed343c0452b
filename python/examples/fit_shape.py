"""Deforms a sphere until its silhouettes match a target's. All gradients come from antialias."""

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
    sphere,
)
from torch import Tensor

import rastrum.torch as dr


def target_radius(direction: Tensor) -> Tensor:
    """A ball with four lobes."""
    return 0.7 + 1.4 * direction.prod(dim=-1, keepdim=True)


def silhouettes(mesh: Mesh, views: Tensor, size: int) -> Tensor:
    pos = project(mesh.vertices, views)
    rast, _ = dr.rasterize(CONTEXT, pos, mesh.triangles, (size, size))
    return dr.antialias(coverage(rast), rast, pos, mesh.triangles)


def smoother(mesh: Mesh, stiffness: float = 10) -> Tensor:
    """The inverse of I + stiffness * Laplacian, which spreads a vertex's move to those around it
    (Nicolet et al. 2021, Large Steps in Inverse Rendering of Geometry)."""
    identity = torch.eye(len(mesh.vertices), device=mesh.vertices.device)
    joined = torch.zeros_like(identity)
    start, end = mesh.triangles, mesh.triangles.roll(1, dims=1)
    joined[start, end] = joined[end, start] = 1
    return (identity + stiffness * (joined.sum(dim=1).diag() - joined)).inverse()


def fit(device: str, steps: int = 300, size: int = 96) -> tuple[Mesh, list[Tensor]]:
    """Gives the mesh, and pictures of its progress and then of the target."""
    ball = sphere(device)
    target = Mesh(ball.vertices * target_radius(ball.vertices), ball.triangles)
    views = cameras(directions(48, device))
    wanted = silhouettes(target, views, size)

    smooth = smoother(ball)
    offsets = torch.zeros_like(ball.vertices, requires_grad=True)
    optimizer = torch.optim.Adam([offsets], lr=0.02)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    pictures = []
    for step in range(steps):
        mesh = Mesh(0.6 * ball.vertices + smooth @ offsets, ball.triangles)
        batch = torch.randperm(len(views))[:8]
        loss = (silhouettes(mesh, views[batch], size) - wanted[batch]).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step in milestones(steps):
            print(f"step {step}: loss {loss.item():.2e}")
            pictures.append(portrait(mesh))
    return mesh, [*pictures, portrait(target)]


if __name__ == "__main__":
    options = parse_options(__doc__, "fit_shape.png")
    save_strip(fit(options.device)[1], options.output)
