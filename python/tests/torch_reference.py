"""The formulas that define rastrum.torch, in plain PyTorch, for float64 tensors on the CPU."""

import itertools

from torch_helpers import torch

# For each face of a cube map: the direction's components that are a, b and m, as in OpenGL.
X, Y, Z = torch.eye(3, dtype=torch.float64)
CUBE_AXES = torch.stack(
    [
        torch.stack(axes)
        for axes in ((-Z, -Y, X), (Z, -Y, -X), (X, Z, Y), (X, -Z, -Y), (X, -Y, Z), (-X, -Y, -Z))
    ]
)


def _image_index(tensor):
    return torch.arange(len(tensor)).view(-1, 1, 1)


def _centres(size, dx=0.0, dy=0.0):
    """(x, y, 1) of each pixel's centre."""
    y, x = (
        (2 * (torch.arange(side, dtype=torch.float64) + offset) + 1) / side - 1
        for side, offset in zip(size, (dy, dx), strict=True)
    )
    return torch.stack(torch.broadcast_tensors(x, y[:, None], x.new_ones(())), dim=-1)


def _weights_per_point(corners):
    """The matrix from (x, y, 1) to the weights of the point that projects there with w = 1."""
    return torch.linalg.inv(corners[..., [0, 1, 3]].mT)


def visible_ids(pos, tri, size, layer=0):
    """Each pixel's id, and whether that holds within a subpixel step or two of its centre."""
    corners, found = pos.detach().cpu().double()[:, tri.long()], []
    for offset in itertools.product((-1 / 128, 1 / 128), repeat=2):
        points = _centres(size, *offset)
        weights = torch.einsum("ntij,hwj->nhwti", _weights_per_point(corners), points)
        depth = (weights * corners[:, None, None, :, :, 2]).sum(-1)
        depth[(weights < 0).any(-1) | (depth.abs() > 1)] = torch.inf
        depth, order = depth.sort(-1)
        found.append(torch.where(depth[..., layer].isfinite(), order[..., layer] + 1, 0))
    return found[0], (torch.stack(found) == found[0]).all(0)


def rasterize(pos, tri, ids):
    """`rast` and `rast_db`, given the ids."""
    corners = pos[_image_index(pos)[..., None], tri.long()[(ids - 1).clamp(min=0)]]
    matrix, (height, width) = _weights_per_point(corners), ids.shape[1:]
    weights = (matrix @ _centres((height, width))[..., None])[..., 0]
    total = weights.sum(-1, keepdim=True)
    uv = weights[..., :2] / total
    steps = matrix[..., :2] * torch.tensor([2 / width, 2 / height], dtype=torch.float64)
    db = (steps[..., :2, :] - uv[..., None] * steps.sum(-2, keepdim=True)) / total[..., None]
    clamped = uv.clamp(0, 1) / uv.clamp(0, 1).sum(-1, keepdim=True).clamp(min=1)
    depth = (weights * corners[..., 2]).sum(-1, keepdim=True).clamp(-1, 1).detach()
    rast = torch.cat([uv + (clamped - uv).detach(), depth, ids[..., None]], dim=-1)
    drawn = ids[..., None] > 0
    return rast * drawn, db.flatten(-2) * drawn


def interpolate(attr, rast, tri, rast_db, channels):
    ids = rast[..., 3].long()
    drawn = ((ids > 0) & (ids <= len(tri)))[..., None]
    rows = tri.long()[(ids - 1).clamp(0, len(tri) - 1)]
    a0, a1, a2 = attr.expand(len(rast), -1, -1)[_image_index(rast)[..., None], rows].unbind(-2)
    u, v = rast[..., :1], rast[..., 1:2]
    da = (a0 - a2)[..., None] * rast_db[..., None, :2]
    da = da + (a1 - a2)[..., None] * rast_db[..., None, 2:]
    return (u * a0 + v * a1 + (1 - u - v) * a2) * drawn, da[..., channels, :].flatten(-2) * drawn


def mip_levels(tex, last=None):
    """Level 0 and on. Each texel is the mean over the area that it spans in the level before."""
    levels = [tex]
    while max(tex.shape[-3:-1]) > 1 and len(levels) - 1 != last:
        for axis in -3, -2:
            old = tex.shape[axis]
            new = max(old // 2, 1)
            tex = tex.repeat_interleave(new, axis).unflatten(axis, (new, old)).mean(axis)
        levels.append(tex)
    return levels


def _onto_cube(direction):
    """The face, and (a, b, m)."""
    face = (direction @ CUBE_AXES[:, 2].T).argmax(-1)
    return face, (CUBE_AXES[face] @ direction[..., None])[..., 0]


def _flat_texel(tex, column, row, boundary):
    height, width = tex.shape[1:3]
    if boundary == "wrap":
        column, row = column % width, row % height
    i, j = column.clamp(0, width - 1), row.clamp(0, height - 1)
    texel = tex[_image_index(tex), j, i]
    return texel * ((i == column) & (j == row))[..., None] if boundary == "zero" else texel


def _cube_texel(tex, face, column, row):
    """What is seen through the texel's centre, which may lie past the side of its face."""
    side = tex.shape[2]
    a, b = ((2 * each.double() + 1) / side - 1 for each in (column, row))
    direction = (torch.stack([a, b, torch.ones_like(a)], -1)[..., None] * CUBE_AXES[face]).sum(-2)
    face, abm = _onto_cube(direction)
    i, j = ((abm[..., :2] / abm[..., 2:] + 1) / 2 * side).long().clamp(0, side - 1).unbind(-1)
    return tex[_image_index(tex), face, j, i]


def _sample_level(tex, face, st, nearest, boundary):
    tex = tex.expand(len(st), *tex.shape[1:])
    sides = torch.tensor([tex.shape[-2], tex.shape[-3]])

    def texel(at):
        if boundary == "cube":
            return _cube_texel(tex, face, *at.unbind(-1))
        return _flat_texel(tex, *at.unbind(-1), boundary)

    if nearest:
        at = (st * sides).floor().long()
        return texel(at.clamp(max=sides[0] - 1) if boundary == "cube" else at)
    point = st * sides - 0.5
    offsets = torch.tensor([(0, 0), (1, 0), (0, 1), (1, 1)]).view(4, 1, 1, 1, 2)
    taps, fraction = point.floor().long() + offsets, point - point.floor()
    weights = torch.where(offsets == 1, fraction, 1 - fraction).prod(-1, keepdim=True)
    texels = torch.stack([texel(at) for at in taps])
    if boundary == "cube":
        corner = ((taps < 0) | (taps >= sides)).all(-1, keepdim=True)
        texels = torch.where(corner, (texels * ~corner).sum(0) / 3, texels)
    return (weights * texels).sum(0)


def texture(levels, uv, uv_da=None, bias=None, filter_mode="linear", boundary="wrap"):
    face, jacobian = None, None if uv_da is None else uv_da.unflatten(-1, (-1, 2))
    if boundary == "cube":
        face, abm = _onto_cube(uv)
        ab, m = abm[..., :2], abm[..., 2:]
        uv = (ab / m + 1) / 2
        if jacobian is not None:
            steps = CUBE_AXES[face] @ jacobian
            jacobian = steps[..., :2, :] - (ab / m)[..., None] * steps[..., 2:, :]
            jacobian = jacobian / (2 * m[..., None])
    if "mipmap" not in filter_mode:
        return _sample_level(levels[0], face, uv, filter_mode == "nearest", boundary)
    level = 0 if bias is None else bias
    if jacobian is not None:
        sides = torch.tensor([[levels[0].shape[-2]], [levels[0].shape[-3]]])
        level = level + torch.linalg.matrix_norm(jacobian * sides, ord=2).log2()
    level = level.clamp(0, len(levels) - 1)[..., None]
    if filter_mode == "linear-mipmap-nearest":
        level = level.floor()
    return sum(
        (1 - (level - i).abs()).clamp(min=0) * _sample_level(each, face, uv, False, boundary)
        for i, each in enumerate(levels)
    )


def _is_silhouette(screen, tri, own, a, b):
    def side(triangle):
        (third,) = set(triangle) - {a, b}
        edge, to_third = screen[b] - screen[a], screen[third] - screen[a]
        return bool(edge[0] * to_third[1] > edge[1] * to_third[0])

    return all(side(each) == side(own) for each in tri if a in each and b in each)


def _crossing(screen, tri, own, p, q):
    """Where a silhouette of triangle `own` crosses from pixel p, at 0, to pixel q, at 1."""
    along = 0 if p[0] == q[0] else 1  # pixels are (row, column), and `screen` is (X, Y)
    across, centre, found = 1 - along, (p[1] + 0.5, p[0] + 0.5), []
    for a, b in itertools.combinations(own, 2):
        if (screen[a, across] < centre[across]) != (screen[b, across] < centre[across]):
            edge = screen[b] - screen[a]
            slope = edge[along] / edge[across]
            at = screen[a, along] + (centre[across] - screen[a, across]) * slope
            found.append(((at - centre[along]) * (sum(q) - sum(p)), slope, a, b))
    if not found:
        return None
    t, slope, a, b = max(found, key=lambda each: each[0].item())
    if abs(slope) <= 1 and -1 / 16 < t < 17 / 16 and _is_silhouette(screen, tri, own, a, b):
        return t.clamp(0, 1)
    return None


def antialias(color, rast, pos, tri):
    """For vertices with w > 0."""
    out, tri, (images, height, width) = color.clone(), tri.tolist(), rast.shape[:3]
    for image in range(images):
        screen = (pos[image, :, :2] / pos[image, :, 3:] + 1) * torch.tensor([width, height]) / 2
        ids = rast[image, ..., 3].long().cpu().numpy()
        depth = rast[image, ..., 2].where(rast[image, ..., 3] > 0, torch.inf).cpu().numpy()
        for j, i, (dj, di) in itertools.product(range(height), range(width), ((0, 1), (1, 0))):
            low, high = (j, i), (j + dj, i + di)
            if high[0] == height or high[1] == width or ids[low] == ids[high]:
                continue
            p, q = (low, high) if depth[low] < depth[high] else (high, low)
            t = _crossing(screen, tri, tri[ids[p] - 1], p, q)
            if t is not None:
                out[image][p if t < 0.5 else q] += (0.5 - t) * (color[image][q] - color[image][p])
    return out
