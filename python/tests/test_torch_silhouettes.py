"""antialias and edge_gradients of rastrum.torch."""

import pytest
import torch_reference as reference
from torch_helpers import (
    SIZE,
    assert_close,
    assert_finite_differences,
    assert_matches,
    dr,
    evaluate,
    grid,
    ids_of,
    indices,
    rasterize,
    rectangles,
    separate_triangles,
    soup,
    torch,
    uniform,
    with_w,
)


def crumpled_sheet():
    """A connected mesh with borders, folds and flat edges."""
    points, tri = grid(3, jitter=0.24)
    points = 0.6 * points + 0.35 * uniform(2, 16, 3, low=-1, seed=5)
    return with_w(points, uniform(2, 16, 1, low=0.5, high=2, seed=6)), tri


def antialiased_mask(pos, tri, size=SIZE, **options):
    rast, _ = rasterize(pos, tri, size)
    return dr.antialias((rast[..., 3:] > 0).float(), rast, pos, tri.to(pos.device), **options)


@pytest.mark.parametrize(
    ("mesh", "channels"), [(soup, 3), (crumpled_sheet, 1), (crumpled_sheet, 4), (crumpled_sheet, 6)]
)
def test_antialias_follows_its_steps(backend, mesh, channels):
    pos, tri = mesh()
    rast, _ = rasterize(pos.to(backend), tri)
    assert_matches(
        lambda color, pos: dr.antialias(color, rast, pos, tri.to(backend)),
        lambda color, pos: reference.antialias(color, rast, pos, tri),
        [uniform(2, *SIZE, channels), pos],
        backend,
    )


def test_antialias_with_ranges_sums_the_images_gradients(backend):
    pos, tri = soup(images=1, count=5)
    rast, _ = rasterize(pos[0].to(backend), tri, ranges=indices([(0, 3), (4, 0), (2, 3)]))
    assert_matches(
        lambda color, pos: dr.antialias(color, rast, pos, tri.to(backend)),
        lambda color, pos: reference.antialias(color, rast, pos.expand(3, -1, -1), tri),
        [uniform(3, *SIZE, 2), pos[0]],
        backend,
    )


def test_an_upright_silhouette_gives_each_pixel_its_coverage(backend):
    pos, tri = rectangles((3.25, -1, 15.25, 13, 0))
    row = [0] * 3 + [0.75] + [1] * 11 + [0.25] + [0] * 4
    out = antialiased_mask(pos.to(backend), tri)
    assert_close(out[0, 2:-2, :, 0], [row] * 8, 1e-5)


def test_an_edge_that_reaches_behind_the_eye_is_antialiased(backend):
    """The triangle covers all that is left of x, which is 12.25 pixels from the image's side."""

    def draw(x):
        pos = torch.tensor([(0, -3, 0, 1), (0, 9, 0, -1), (-9, -3, 0, 1.0)], device=backend)
        pos = pos + x * torch.tensor([(1, 0, 0, 0), (-1, 0, 0, 0), (0, 0, 0, 0)], device=backend)
        return antialiased_mask(pos[None], separate_triangles(1))

    def coverage(x):
        return (10 * (x + 1) - torch.arange(20)).clamp(0, 1).expand(1, *SIZE)[..., None]

    assert_matches(draw, coverage, [torch.tensor(0.225)], backend)


def test_only_an_edge_without_a_neighbour_beyond_it_blends(backend):
    pos, tri = (each.to(backend) for each in rectangles((-1, -2, 22, 13, 0)))
    color = uniform(1, *SIZE, 3).to(backend)
    rast, _ = rasterize(pos, tri)
    for joined in tri, torch.stack([tri[0], tri[1].flip(0)]):
        assert torch.equal(dr.antialias(color, rast, pos, joined), color)
    apart = pos[:, tri.flatten().long()], separate_triangles(2, backend)
    assert not torch.equal(dr.antialias(color, rast, *apart), color)


def test_antialias_agrees_with_finite_differences(backend):
    pos = torch.tensor([[(-0.83, -0.7, 0, 1), (1.15, -0.41, 0, 1.5), (-0.1, 0.67, 0, 0.8)]])
    tri = separate_triangles(1, backend)
    rast, _ = rasterize(pos.to(backend), tri, (5, 6))
    assert_finite_differences(
        lambda color, pos: dr.antialias(color, rast, pos, tri), [uniform(1, 5, 6, 1), pos], backend
    )


def test_the_boost_scales_only_the_gradient_of_pos_and_a_hash_changes_nothing(backend):
    pos, tri = crumpled_sheet()
    rast, _ = rasterize(pos.to(backend), tri)
    on_device = tri.to(backend)
    topology = dr.antialias_construct_topology_hash(on_device)
    assert_matches(
        lambda color, pos: dr.antialias(color, rast, pos, on_device, topology, 3),
        lambda color, pos: reference.antialias(color, rast, pos.detach().lerp(pos, 3), tri),
        [uniform(2, *SIZE, 3), pos],
        backend,
    )


def test_antialias_passes_no_gradient_to_rast(backend):
    pos, tri = (each.to(backend) for each in soup())
    _, (_, to_rast) = evaluate(
        lambda color, rast: dr.antialias(color, rast, pos, tri),
        [uniform(2, *SIZE, 3), rasterize(pos, tri)[0]],
        backend,
    )
    assert not to_rast.any()


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64], ids=str)
@pytest.mark.parametrize("hashed", [False, True])
@pytest.mark.parametrize("unused", [0, 40_000])
def test_an_edit_of_the_indices_in_place_is_noticed(backend, dtype, hashed, unused):
    """The edit splits a seam, which makes it a silhouette. A large mesh's adjacency is kept."""
    pos, tri = rectangles((-1, -2, 22, 13, 0))
    tri = torch.cat([tri, tri.new_full((unused, 3), -1)])
    pos, tri, color = pos.repeat(1, 2, 1).to(backend), tri.to(backend, dtype), uniform(1, *SIZE, 3)
    topology = dr.antialias_construct_topology_hash(tri) if hashed else None
    rast, _ = rasterize(pos, tri)
    assert torch.equal(dr.antialias(color.to(backend), rast, pos, tri, topology).cpu(), color)
    tri.data[1] += 4  # which PyTorch does not count as an edit
    out = dr.antialias(color.to(backend), rast, pos, tri, topology).cpu()
    assert not torch.equal(out, color)
    assert_close(out, reference.antialias(color.double(), rast, pos.cpu().double(), tri[:2]))


def visible_area(pos, tri, size, ids=None, ranges=None):
    """The pixels that show one of `ids`, or anything, with edge gradients."""
    rast, _ = rasterize(pos, tri, size, ranges=ranges)
    shown = rast[..., 3:] > 0 if ids is None else sum(rast[..., 3:] == each for each in ids)
    return dr.edge_gradients(shown.float(), rast, pos, tri.to(pos.device)).sum((1, 2, 3))


def polygon_area(pos, size):
    x, y = (pos[..., :2] / pos[..., 3:]).unbind(-1)
    return (x * y.roll(-1, -1) - y * x.roll(-1, -1)).sum(-1).abs() * size[0] * size[1] / 8


TRIANGLES = with_w(
    torch.tensor([[(-0.8, -0.7, 0), (0.9, -0.3, 0.2), (-0.1, 0.8, -0.3)]] * 2),
    torch.tensor([[1, 1.5, 0.7], [2, 0.6, 1]])[..., None],
) * torch.tensor([(1, 1, 1, 1), (-1, 1, 1, 1)]).view(2, 1, 4)
LARGE = (160, 200)


def test_edge_gradients_leave_the_image_and_its_gradient_alone(backend):
    pos, tri = (each.to(backend) for each in soup())
    rast, _ = rasterize(pos, tri)
    assert_matches(
        lambda color: dr.edge_gradients(color, rast, pos, tri),
        lambda color: color,
        [uniform(2, *SIZE, 5)],
        backend,
        tolerance=0,
    )


@pytest.mark.parametrize("with_ranges", [False, True])
def test_edge_gradients_are_the_derivative_of_area(backend, with_ranges):
    def area(pos):
        if with_ranges:
            ranges = indices([(0, 1), (1, 1)])
            return visible_area(pos.view(6, 4), separate_triangles(2), LARGE, ranges=ranges)
        return visible_area(pos, separate_triangles(1), LARGE)

    assert_matches(area, lambda pos: polygon_area(pos, LARGE), [TRIANGLES], backend, 0.02)


@pytest.mark.parametrize("shown", [1, 2], ids=["front", "behind"])
def test_edge_gradients_of_an_occluding_edge_reach_only_the_occluder(backend, shown):
    backdrop = torch.tensor([[(-1.5, -1.5, 0.9, 1), (5, -1.5, 0.9, 1), (-1.5, 5, 0.9, 1)]])

    def expected(pos):
        area = polygon_area(pos[:, :3], LARGE)
        return area if shown == 1 else LARGE[0] * LARGE[1] - area

    assert_matches(
        lambda pos: visible_area(pos, separate_triangles(2), LARGE, [shown]),
        expected,
        [torch.cat([TRIANGLES[:1], backdrop], dim=1)],
        backend,
        0.02,
    )


def test_edges_between_adjacent_triangles_get_no_gradient(backend):
    points, tri = grid(4, jitter=0.24)
    pos = with_w(points, torch.ones(1, 25, 1)).to(backend).requires_grad_()
    rast, _ = rasterize(pos, tri, (40, 40))
    assert len(ids_of(rast).unique()) == 32
    dr.edge_gradients(rast[..., 3:].detach(), rast, pos, tri.to(backend)).sum().backward()
    assert not pos.grad.any()


@pytest.mark.parametrize("tilt", [0, 0.06, -0.1])
def test_edge_gradients_move_the_line_where_surfaces_intersect(backend, tilt):
    """Both triangles fill the image, and their line crosses it from bottom to top."""
    xy = torch.tensor([(-1.5, -1.5), (4.5, -1.5), (-1.5, 4.5), (2, 1.5), (-4, 1.5), (2, -4.5)])
    slopes = torch.tensor([(0.12, tilt)] * 3 + [(-0.05, 0.02)] * 3)
    points = torch.cat([xy, (xy * slopes).sum(-1, keepdim=True)], dim=-1)
    points[:3, 2] += 0.011
    pos = with_w(points, uniform(6, 1, low=0.7, high=1.5))[None]

    def area(pos):
        x, y, z = (pos[..., :3] / pos[..., 3:]).view(2, 3, 3).unbind(-1)
        first, second = torch.linalg.solve(torch.stack([x, y, torch.ones_like(x)], -1), z)
        per_x, _, constant = first - second
        return (1 - constant / per_x)[None] * LARGE[0] * LARGE[1] / 2

    assert_matches(
        lambda pos: visible_area(pos, separate_triangles(2), LARGE, [1]), area, [pos], backend, 0.03
    )


def test_edge_gradients_reach_a_mesh_that_is_finer_than_the_pixels(backend):
    """A disc of 45 pixels in radius, whose triangles are about half a pixel across."""
    points, tri = grid(180, jitter=0.2)
    x, y, z = points.unbind(-1)
    disc = torch.stack([x * (1 - y * y / 2).sqrt(), y * (1 - x * x / 2).sqrt(), z], dim=-1)

    def area(radius):
        pos = torch.nn.functional.pad(disc.to(backend) * radius, (0, 1), value=1)
        return visible_area(pos, tri, (128, 128))

    radius = torch.tensor([0.7])
    assert_matches(area, lambda radius: torch.pi * (64 * radius) ** 2, [radius], backend, 0.02)
