"""Meshes and comparisons for the tests of rastrum.torch, which it skips if PyTorch is absent."""

import importlib
import os

import pytest

_load = (
    importlib.import_module if os.environ.get("RASTRUM_REQUIRE_GPU") == "1" else pytest.importorskip
)
torch = _load("torch")
dr = importlib.import_module("rastrum.torch")

SIZE = (12, 20)  # not square, so that rows and columns cannot be mistaken for each other


def uniform(*shape, low=0.0, high=1.0, seed=0):
    return low + (high - low) * torch.rand(shape, generator=torch.Generator().manual_seed(seed))


def indices(rows, device="cpu"):
    return torch.tensor(rows, dtype=torch.int32, device=device)


def separate_triangles(count, device="cpu"):
    return torch.arange(3 * count, dtype=torch.int32, device=device).view(count, 3)


def with_w(points, w):
    """Clip-space positions that project to `points`, of (x, y, z)."""
    return torch.cat([points * w, w], dim=-1)


def soup(images=2, count=8, seed=0):
    """Triangles of both windings that overlap, intersect and leave the image, in perspective."""
    points = uniform(images, 3 * count, 3, low=-1, seed=seed) * torch.tensor([1.2, 1.2, 0.9])
    w = uniform(images, 3 * count, 1, low=0.5, high=2, seed=seed + 1)
    return with_w(points, w), separate_triangles(count)


def rectangles(*boxes, size=SIZE):
    """Each is (left, bottom, right, top) in pixels, then z, and becomes two triangles."""
    height, width = size
    pos = [
        (2 * x / width - 1, 2 * y / height - 1, z, 1)
        for left, bottom, right, top, z in boxes
        for x, y in ((left, bottom), (right, bottom), (right, top), (left, top))
    ]
    tri = 4 * torch.arange(len(boxes)).view(-1, 1, 1) + torch.tensor([(0, 1, 2), (0, 2, 3)])
    return torch.tensor([pos], dtype=torch.float32), tri.view(-1, 3).int()


def grid(cells, jitter=0.0, seed=0):
    """A triangulation of the square from -1 to 1, with random diagonals and windings."""
    line = torch.linspace(-1, 1, cells + 1)
    points = torch.stack(torch.meshgrid(line, line, indexing="xy"), dim=-1)
    points[1:-1, 1:-1] += uniform(cells - 1, cells - 1, 2, low=-1, seed=seed) * (2 * jitter / cells)
    index = torch.arange((cells + 1) ** 2).view(cells + 1, -1)
    quads = torch.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], dim=-1)
    quads = torch.where(uniform(cells, cells, 1, seed=seed + 1) < 0.5, quads, quads.roll(1, -1))
    tri = quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    tri = torch.where(uniform(len(tri), 1, seed=seed + 2) < 0.5, tri, tri.flip(-1))
    return torch.nn.functional.pad(points.view(1, -1, 2), (0, 1)), tri.int()


def rasterize(pos, tri, size=SIZE, **options):
    return dr.rasterize(dr.RasterizeCudaContext(), pos, tri.to(pos.device), size, **options)


def ids_of(rast):
    return rast[..., 3].detach().cpu().long()


def assert_close(actual, expected, tolerance=1e-4):
    """Within `tolerance` of the largest expected magnitude."""
    expected = torch.as_tensor(expected).detach().cpu().double()
    atol = tolerance * float(expected.abs().max()) if expected.numel() else 0
    torch.testing.assert_close(actual.detach().cpu().double(), expected, rtol=0, atol=atol)


def _as_tuple(outputs):
    return outputs if isinstance(outputs, tuple) else (outputs,)


def weighted_sum(outputs):
    """A loss that gives each number of the outputs a weight of its own."""
    return sum(
        (each.double() * uniform(*each.shape, low=-1, seed=100 + i).to(each.device)).sum()
        for i, each in enumerate(_as_tuple(outputs))
    )


def evaluate(function, inputs, device=None, dtype=None):
    """The outputs, and the gradients of their weighted sum."""
    leaves = [each.detach().to(device=device, dtype=dtype).requires_grad_() for each in inputs]
    outputs = _as_tuple(function(*leaves))
    weighted_sum(outputs).backward()
    return outputs, [torch.zeros_like(each) if each.grad is None else each.grad for each in leaves]


def assert_same_results(actual, expected, tolerance=1e-4):
    """Both come from `evaluate`."""
    for kind, ours, theirs in zip(("output", "gradient"), actual, expected, strict=True):
        for i, pair in enumerate(zip(ours, theirs, strict=True)):
            try:
                assert_close(*pair, tolerance)
            except AssertionError as error:
                raise AssertionError(f"{kind} {i}: {error}") from None


def assert_matches(function, reference, inputs, device, tolerance=1e-4):
    """In values and gradients. The reference runs on the CPU, in float64."""
    expected = evaluate(reference, inputs, "cpu", torch.float64)
    assert_same_results(evaluate(function, inputs, device), expected, tolerance)


def assert_finite_differences(function, inputs, device, step=1e-3, tolerance=5e-3):
    """The caller keeps the inputs more than `step` away from any discrete choice."""
    _, gradients = evaluate(function, inputs, device)
    inputs = [each.to(device, copy=True) for each in inputs]
    for moved, gradient in zip(inputs, gradients, strict=True):
        flat, slopes = moved.view(-1), []
        for i, value in enumerate(flat.tolist()):
            losses = []
            for offset in step, -step:
                flat[i] = value + offset
                losses.append(float(weighted_sum(function(*inputs))))
            flat[i] = value
            slopes.append((losses[0] - losses[1]) / (2 * step))
        assert any(slopes)
        assert_close(gradient.flatten(), slopes, tolerance)


def scene():
    """The inputs of `render`: positions, texture coordinates and a texture, and then triangles."""
    pos, tri = soup(count=12)
    return [pos, uniform(36, 2, seed=7), uniform(1, 16, 12, 3, seed=8)], tri


def render(pos, uv, tex, tri, size=SIZE, topology=None):
    """A step with every call that has a gradient."""
    rast, rast_db = dr.rasterize(dr.RasterizeCudaContext(), pos, tri, size)
    color = dr.texture(tex, *dr.interpolate(uv, rast, tri, rast_db, "all"))
    return dr.antialias(color, rast, pos, tri, topology), dr.edge_gradients(color, rast, pos, tri)
