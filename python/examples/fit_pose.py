"""Finds the rotation and translation of a coloured cube from one photograph."""

import torch
from common import CONTEXT, PICTURE, milestones, parse_options, portrait_camera, project, save_strip
from torch import Tensor

import rastrum.torch as dr

# A rotation vector in radians, and then a translation.
TARGET_POSE = (0.5, -0.8, 0.4, 0.08, 0.05, -0.15)

FACES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
CUBE = torch.tensor([triangle for a, b, c, d in FACES for triangle in ((a, b, c), (a, c, d))])
CORNERS = torch.cartesian_prod(*[torch.tensor([-0.5, 0.5])] * 3)


def photograph(pose: Tensor, view: Tensor, size: int) -> Tensor:
    corners, triangles = CORNERS.to(pose.device), CUBE.to(pose.device)
    skew = torch.linalg.cross(torch.eye(3, device=pose.device), pose[None, :3])
    pos = project(corners @ skew.matrix_exp().T + pose[3:], view)
    rast, _ = dr.rasterize(CONTEXT, pos, triangles, (size, size))
    color, _ = dr.interpolate(0.6 + 0.8 * corners, rast, triangles)
    return dr.antialias(color, rast, pos, triangles)


def fit(device: str, steps: int = 300, size: int = 128) -> tuple[Tensor, list[Tensor]]:
    """Gives the pose, and pictures of its progress and then of the target."""
    target, view = torch.tensor(TARGET_POSE, device=device), portrait_camera(device)
    wanted = photograph(target, view, size)

    pose = torch.zeros_like(target, requires_grad=True)
    optimizer = torch.optim.Adam([pose], lr=0.03, betas=(0.9, 0.9))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    pictures = []
    for step in range(steps):
        loss = (photograph(pose, view, size) - wanted).square().mean()
        if step in milestones(steps):
            print(f"step {step}: loss {loss.item():.2e}")
            pictures.append(photograph(pose.detach(), view, PICTURE)[0])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return pose.detach(), [*pictures, photograph(target, view, PICTURE)[0]]


if __name__ == "__main__":
    options = parse_options(__doc__, "fit_pose.png")
    save_strip(fit(options.device)[1], options.output)
