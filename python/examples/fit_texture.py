"""Recovers a texture from photographs of a known mesh, through trilinear mipmapped lookups."""

import math

import torch
from common import (
    CONTEXT,
    PICTURE,
    Mesh,
    cameras,
    coverage,
    directions,
    milestones,
    parse_options,
    portrait_camera,
    project,
    save_strip,
    torus,
)
from torch import Tensor

import rastrum.torch as dr


def target_texture(device: str, height: int = 36, width: int = 96) -> Tensor:
    """A chequered rainbow, as [1, height, width, 3]. The sides need not be powers of two."""
    s = (torch.arange(width, device=device).reshape(1, 1, -1, 1) + 0.5) / width
    t = (torch.arange(height, device=device).reshape(1, -1, 1, 1) + 0.5) / height
    rainbow = 0.6 + 0.4 * torch.cos(2 * math.pi * (s + torch.arange(3, device=device) / 3))
    return rainbow * (1 - 0.6 * (((16 * s).floor() + (6 * t).floor()) % 2))


def photograph(mesh: Mesh, uv: Tensor, texture: Tensor, views: Tensor, size: int) -> Tensor:
    pos = project(mesh.vertices, views)
    rast, rast_db = dr.rasterize(CONTEXT, pos, mesh.triangles, (size, size))
    pixel_uv, uv_da = dr.interpolate(uv, rast, mesh.triangles, rast_db, diff_attrs="all")
    return dr.texture(texture, pixel_uv, uv_da) * coverage(rast)


def fit(device: str, steps: int = 200, size: int = 128) -> tuple[Tensor, list[Tensor]]:
    """Gives the texture, and pictures of its progress and then of the target."""
    mesh, uv = torus(device)
    target = target_texture(device)
    views, front = cameras(directions(32, device)), portrait_camera(device)
    photographs = photograph(mesh, uv, target, views, size)

    texture = torch.full_like(target, 0.5, requires_grad=True)
    optimizer = torch.optim.Adam([texture], lr=0.02)
    pictures = []
    for step in range(steps):
        batch = torch.randperm(len(views))[:4]
        loss = (photograph(mesh, uv, texture, views[batch], size) - photographs[batch]).square()
        if step in milestones(steps):
            print(f"step {step}: loss {loss.mean().item():.2e}")
            pictures.append(photograph(mesh, uv, texture.detach(), front, PICTURE)[0])
        optimizer.zero_grad()
        loss.mean().backward()
        optimizer.step()
    return texture.detach(), [*pictures, photograph(mesh, uv, target, front, PICTURE)[0]]


if __name__ == "__main__":
    options = parse_options(__doc__, "fit_texture.png")
    save_strip(fit(options.device)[1], options.output)
