"""Bakes a mesh's positions, normals and ambient occlusion into textures."""

import torch
from common import (
    CONTEXT,
    PICTURE,
    RING,
    Mesh,
    camera_axes,
    coverage,
    directions,
    parse_options,
    portrait_camera,
    project,
    save_strip,
    torus,
)
from torch import Tensor
from torch.nn.functional import normalize, pad

import rastrum.torch as dr

SHADOW_MAP = 256  # pixels a side


def unwrap(attributes: Tensor, uv: Tensor, triangles: Tensor, size: int) -> Tensor:
    """Draws each vertex at its UV, so that the image is a texture of its attributes."""
    pos = torch.cat([2 * uv - 1, uv.new_tensor([0, 1]).expand_as(uv)], dim=-1)
    rast, _ = dr.rasterize(CONTEXT, pos[None], triangles, (size, size))
    return dr.interpolate(attributes, rast, triangles)[0]


def is_lit(mesh: Mesh, points: Tensor, towards_light: Tensor) -> Tensor:
    """Tests points against an orthographic shadow map of the unit sphere."""
    to_clip = camera_axes(towards_light[None])[0].T * points.new_tensor([1, 1, -1])
    pos, seen = pad(mesh.vertices @ to_clip, (0, 1), value=1), points @ to_clip
    rast, _ = dr.rasterize(CONTEXT, pos[None], mesh.triangles, (SHADOW_MAP, SHADOW_MAP))
    nearest = dr.texture(rast, (seen[..., :2] + 1) / 2, filter_mode="nearest")
    return (coverage(nearest) == 0) | (seen[..., 2:] <= nearest[..., 2:3])


def bake(device: str, lights: int = 512, size: int = PICTURE) -> tuple[Tensor, list[Tensor]]:
    """Gives [1, size, size, 7]: position, normal, and the share of the sky's light that arrives.

    The pictures show the first two, the third as lights are added, and the mesh with it.
    """
    mesh, uv = torus(device)
    spine = RING * normalize(pad(mesh.vertices[:, :2], (0, 1)))
    positions = unwrap(mesh.vertices, uv, mesh.triangles, size)
    normals = normalize(unwrap(mesh.vertices - spine, uv, mesh.triangles, size), dim=-1)
    lifted = positions + 0.01 * normals  # so that a surface does not shadow itself

    pictures = [(positions[0] + 1) / 2, (normals[0] + 1) / 2]
    arrived, offered = positions.new_zeros(2, 1, size, size, 1)
    for count, light in enumerate(directions(lights, device)[torch.randperm(lights)], start=1):
        cosine = (normals @ light[:, None]).clamp(min=0)
        arrived += cosine * is_lit(mesh, lifted, light)
        offered += cosine
        if count in (lights // 64, lights // 8, lights):
            ambient = arrived / offered.clamp(min=1e-6)
            pictures.append(ambient[0].expand(-1, -1, 3))

    pos = project(mesh.vertices, portrait_camera(device))
    rast, _ = dr.rasterize(CONTEXT, pos, mesh.triangles, (size, size))
    shaded = dr.texture(ambient, dr.interpolate(uv, rast, mesh.triangles)[0]) * coverage(rast)
    pictures.append(shaded[0].expand(-1, -1, 3))
    return torch.cat([positions, normals, ambient], dim=-1), pictures


if __name__ == "__main__":
    options = parse_options(__doc__, "bake.png")
    save_strip(bake(options.device)[1], options.output)
