"""rasterize, DepthPeeler and interpolate of rastrum.torch."""

import pytest
import torch_reference as reference
from torch_helpers import (
    SIZE,
    assert_close,
    assert_finite_differences,
    assert_matches,
    assert_same_results,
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

import rastrum

# It covers the image, so that no id changes as its vertices move.
COVER = torch.tensor([[(-3, -2, 0.1, 1), (8, -3, -0.5, 1.5), (-1, 4, 0.3, 0.7)]])


def peel(pos, tri, layers, size=SIZE, **options):
    with dr.DepthPeeler(dr.RasterizeCudaContext(), pos, tri.to(pos.device), size, **options) as p:
        return [p.rasterize_next_layer() for _ in range(layers)]


def assert_draws(draw, pos, tri, device, size=SIZE, layer=0):
    ids = ids_of(draw(pos.to(device))[0])
    expected, certain = reference.visible_ids(pos, tri, size, layer)
    assert expected.any() and certain.float().mean() > 0.75
    assert torch.equal(ids[certain], expected[certain])
    assert_matches(draw, lambda pos: reference.rasterize(pos, tri, ids), [pos], device)
    # An id dwarfs the other channels, so they are compared on their own too.
    expected_rast, _ = reference.rasterize(pos.double(), tri, ids)
    assert_close(draw(pos.to(device))[0][..., :3], expected_rast[..., :3])


def test_row_0_is_the_bottom_and_u_and_v_weigh_the_first_two_vertices(backend):
    pos = torch.tensor([[(3, -1, 0.5, 1), (-1, 3, 0.5, 1), (-1, -1, 0.5, 1)]], device=backend)
    rast, rast_db = rasterize(pos, separate_triangles(1), (2, 4))
    expected = [[((i + 0.5) / 8, (j + 0.5) / 4, 0.5, 1) for i in range(4)] for j in range(2)]
    assert_close(rast[0], expected, 1e-6)
    assert_close(rast_db, torch.tensor([1 / 8, 0, 0, 1 / 4]).expand(1, 2, 4, 4), 1e-6)


@pytest.mark.parametrize("size", [SIZE, (1, 9), (3, 301), (131, 77)], ids=str)
def test_random_triangles_follow_the_formulas(backend, size):
    pos, tri = soup()
    assert_draws(lambda pos: rasterize(pos, tri, size), pos, tri, backend, size)


@pytest.mark.parametrize("seed", range(3))
def test_triangles_are_clipped_to_the_depth_range_whatever_the_sign_of_w(backend, seed):
    pos, tri = uniform(4, 18, 4, low=-1, high=1.5, seed=seed), separate_triangles(6)
    pos[:, 0, 3] = 0
    assert_draws(lambda pos: rasterize(pos, tri, (40, 56)), pos, tri, backend, (40, 56))


def test_the_near_and_far_planes_cut_where_z_meets_w(backend):
    pos, tri = rectangles((0, 0, 20, 12, 0))
    pos[..., 2] = 2 * pos[..., 0]
    expected = torch.zeros(1, *SIZE, dtype=torch.bool)
    expected[..., 5:15] = True
    assert torch.equal(ids_of(rasterize(pos.to(backend), tri)[0]) > 0, expected)


def test_a_triangle_behind_the_eye_is_not_drawn(backend):
    assert not rasterize(-COVER.to(backend), separate_triangles(1))[0].any()


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_scale_of_homogeneous_positions_changes_nothing(backend, scale):
    tri = separate_triangles(1)
    ids = torch.ones(1, *SIZE, dtype=torch.int64)
    assert_matches(
        lambda pos: rasterize(pos * scale, tri),
        lambda pos: reference.rasterize(pos, tri, ids),
        [COVER],
        backend,
    )


def test_a_triangle_far_larger_than_the_image_covers_it(backend):
    pos = COVER * torch.tensor([1e6, 1e6, 1, 1])
    assert (ids_of(rasterize(pos.to(backend), separate_triangles(1), (150, 200))[0]) == 1).all()


def test_rasterize_agrees_with_finite_differences(backend):
    def draw(xyw):
        pos = torch.cat([xyw[..., :2], torch.zeros_like(xyw[..., :1]), xyw[..., 2:]], dim=-1)
        rast, rast_db = rasterize(pos, separate_triangles(1), (3, 4))
        return rast[..., :2], rast_db

    assert_finite_differences(draw, [COVER[..., [0, 1, 3]]], backend, step=1e-2)


def test_without_grad_db_the_derivatives_stay_but_pass_no_gradient(backend):
    pos, tri = soup()
    ids = ids_of(rasterize(pos.to(backend), tri)[0])

    def expected(pos):
        rast, rast_db = reference.rasterize(pos, tri, ids)
        return rast, rast_db.detach()

    assert_matches(lambda pos: rasterize(pos, tri, grad_db=False), expected, [pos], backend)
    assert_matches(lambda pos: peel(pos, tri, 1, grad_db=False)[0], expected, [pos], backend)


@pytest.mark.parametrize(
    ("cells", "jitter", "reach"),
    [(4, 0.24, 1), (23, 0.24, 1), (150, 0.2, 1), (64, 0, 1), (2, 0.24, 1e4)],
    ids=["large", "small", "subpixel", "through-centres", "clipped"],
)
def test_a_triangulation_covers_each_pixel_exactly_once(backend, cells, jitter, reach):
    points, tri = grid(cells, jitter / reach)
    corners = reach * points[:, tri.long()]
    # Each triangle has a depth of its own, so a pixel that two cover shows in the second layer.
    corners[..., 2] = uniform(len(tri), 1, low=-0.9, high=0.9)
    pos = with_w(corners, 2.0 ** (tri[None, ..., None] % 3)).flatten(1, 2).to(backend)
    tri, size = separate_triangles(len(tri)), (96, 96)
    (first, _), (second, _) = peel(pos, tri, 2, size)
    assert ids_of(first).all() and not second.any()
    assert torch.equal(rasterize(pos, tri, size)[0], first)


def one_triangle_to_a_cell(cell, cells, device):
    """Right triangles, each in a square of `cell` pixels, and the ids that they give."""
    index = torch.arange(cells * cells, device=device)
    origins = torch.stack([index % cells, index // cells], dim=-1)[:, None] * cell
    corners = torch.tensor([(0, 0), (cell + 0.25, 0), (0, cell + 0.25)], device=device)
    xy = (origins + corners).view(1, -1, 2) * (2 / (cell * cells)) - 1
    pos = torch.cat([xy, torch.zeros_like(xy[..., :1]), torch.ones_like(xy[..., :1])], dim=-1)
    within = torch.arange(cell, device=device)
    inside = (within[:, None] + within < cell).view(1, cell, 1, cell)
    ids = (index + 1).float().view(cells, 1, cells, 1) * inside
    return pos, separate_triangles(cells * cells, device), ids.view(cell * cells, -1)


@pytest.mark.parametrize(("cell", "cells"), [(1, 400), (3, 100), (11, 30), (70, 5)])
def test_every_triangle_of_any_size_is_drawn(backend, cell, cells):
    pos, tri, ids = one_triangle_to_a_cell(cell, cells, backend)
    assert torch.equal(rasterize(pos, tri, ids.shape)[0][0, ..., 3], ids)


@pytest.mark.gpu
@pytest.mark.parametrize("length", [12, 100, 600])
def test_triangles_that_overflow_their_queue_are_drawn(length):
    """A sliver starts at each of 2^19 pixels, where it is nearest, and recedes along a diagonal."""
    height, width = size = 512, 1024
    expected = torch.arange(1, height * width + 1).view(size)
    centres = torch.cartesian_prod(torch.arange(height), torch.arange(width)).flip(-1) + 0.5
    corners = centres[:, None] + torch.tensor([(-0.375, 0), (0, -0.375), (length, length)])
    pos = torch.ones(height * width, 3, 4)
    pos[..., :2] = corners * 2 / torch.tensor([width, height]) - 1
    pos[..., 2] = torch.tensor([-0.9, -0.9, 0.9])
    pos, tri = pos.view(1, -1, 4).cuda(), separate_triangles(height * width)
    assert torch.equal(ids_of(rasterize(pos, tri, size)[0])[0], expected)
    second, _ = peel(pos, tri, 2, size)[1]
    assert torch.equal(ids_of(second)[0, 1:, 1:], expected[:-1, :-1])


@pytest.mark.gpu
@pytest.mark.parametrize("extent", [0.01, 0.1, 1])
def test_both_devices_give_the_same_ids_in_each_layer(extent):
    count = int(200 / extent)
    centres = uniform(3, count, 1, 4, low=-1) + torch.tensor([0, 0, 0, 1.5])
    pos = (centres + extent * uniform(3, count, 3, 4, low=-1, seed=1)).flatten(1, 2)
    tri, size = separate_triangles(count), (200, 300)
    on_cpu, on_gpu = (
        [rasterize(each, tri, size), *peel(each, tri, 3, size)] for each in (pos, pos.cuda())
    )
    for (expected, _), (actual, _) in zip(on_cpu, on_gpu, strict=True):
        assert torch.equal(ids_of(actual), ids_of(expected))


@pytest.mark.parametrize("repeats", [1, 70])
def test_each_range_draws_its_own_triangles_with_ids_from_the_start(backend, repeats):
    pos, tri = soup(images=1)
    spans = [(0, 8), (2, 3), (5, 0), (7, 1)]
    ranges = indices(spans * repeats)
    ids = ids_of(rasterize(pos[0].to(backend), tri, ranges=ranges)[0])
    assert not ids[2].any() and torch.equal(ids, ids[:4].repeat(repeats, 1, 1))
    for image in 0, 1, 3:
        first, count = spans[image]
        expected, certain = reference.visible_ids(pos, tri[first : first + count], SIZE)
        expected = torch.where(expected > 0, expected + first, 0)
        assert torch.equal(ids[image][certain[0]], expected[certain])
    assert_matches(
        lambda pos: rasterize(pos, tri, ranges=ranges),
        lambda pos: reference.rasterize(pos.expand(len(ranges), -1, -1), tri, ids),
        [pos[0]],
        backend,
    )


def test_instanced_mode_ignores_ranges(backend):
    rast, _ = rasterize(COVER.to(backend), separate_triangles(1), ranges=indices([(0, 0)] * 3))
    assert rast.shape == (1, *SIZE, 4) and ids_of(rast).all()


@pytest.mark.parametrize("with_ranges", [False, True])
def test_ids_above_2_to_the_24_are_consecutive_floats(backend, with_ranges):
    pos, few = rectangles((0, 0, 9, 12, 0), (9, 0, 18, 12, 0))
    pos, few = pos.to(backend), few.to(backend)
    many = torch.full(((1 << 24) + 3, 3), -1, dtype=torch.int32, device=backend)
    many[-4:] = few

    def draw(tri):
        def step(pos, attr):
            ranges = indices([(len(tri) - 4, 4)])
            rast, _ = rasterize(pos[0] if with_ranges else pos, tri, ranges=ranges)
            ids.append(ids_of(rast))
            return dr.edge_gradients(dr.interpolate(attr, rast, tri)[0], rast, pos, tri)

        return evaluate(step, [pos, uniform(8, 3)], backend)

    ids = []
    assert_same_results(draw(many), draw(few))
    assert ids[1].unique().tolist() == [0, 1, 2, 3, 4]
    assert torch.equal(ids[0], torch.where(ids[1] > 0, (1 << 24) + 2 * (ids[1] - 1), 0))


@pytest.mark.parametrize("layer", range(3))
def test_each_layer_is_the_next_surface(backend, layer):
    pos, tri = soup(count=10)
    size = (70, 90)
    assert_draws(lambda pos: peel(pos, tri, layer + 1, size)[-1], pos, tri, backend, size, layer)


def test_surfaces_at_equal_depth_are_peeled_once_and_empty_pixels_stay_empty(backend):
    pos, tri = rectangles(*[(0, 0, 10, 12, z) for z in (0.5, -0.25, 0.5, -0.25)])
    layers = peel(pos[0].to(backend), tri, 4, ranges=indices([(0, 8), (0, 2)]))
    expected = torch.zeros(4, 2, *SIZE)
    expected[0, 0, :, :10] = -0.25
    expected[1, 0, :, :10] = expected[0, 1, :, :10] = 0.5
    assert_close(torch.stack([rast[..., 2] for rast, _ in layers]), expected)


def test_a_context_serves_only_its_peeler_until_the_block_ends(backend):
    arguments = dr.RasterizeCudaContext(), COVER.to(backend), separate_triangles(1, backend), SIZE
    with dr.DepthPeeler(*arguments) as peeler:
        with pytest.raises(rastrum.ArgumentError, match="glctx"):
            dr.rasterize(*arguments)
        with pytest.raises(rastrum.ArgumentError, match="glctx"), dr.DepthPeeler(*arguments):
            pass
    with pytest.raises(rastrum.ArgumentError, match="rasterize_next_layer"):
        peeler.rasterize_next_layer()
    assert ids_of(dr.rasterize(*arguments)[0]).all()


def random_rast(triangles, size=SIZE):
    """With empty pixels, and ids one above the last triangle's."""
    rast = uniform(2, *size, 4, high=0.5, seed=1)
    rast[..., 3] = uniform(2, *size, high=triangles + 2, seed=2).floor().sort(-1).values
    return rast, uniform(2, *size, 4, low=-1, seed=3)


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 7, 8])
@pytest.mark.parametrize("batch", [(), (1,), (2,)], ids=str)
@pytest.mark.parametrize("diff_attrs", [None, [], "all", [-1, 0, 0]], ids=str)
def test_interpolate_follows_the_formulas(backend, channels, batch, diff_attrs):
    _, tri = grid(2)
    listed = list(range(channels)) if diff_attrs == "all" else diff_attrs or []
    assert_matches(
        lambda attr, rast, db: dr.interpolate(attr, rast, tri.to(backend), db, diff_attrs),
        lambda attr, rast, db: reference.interpolate(attr, rast, tri, db, listed),
        [uniform(*batch, 9, channels), *random_rast(len(tri))],
        backend,
    )


def test_interpolate_agrees_with_finite_differences(backend):
    tri = indices([(0, 1, 2), (3, 2, 1)], backend)
    rast, rast_db = random_rast(2, (1, 4))

    def interpolate(attr, uv, db):
        return dr.interpolate(attr, torch.cat([uv, rast[..., 2:].to(uv)], -1), tri, db, "all")

    assert_finite_differences(interpolate, [uniform(4, 2), rast[..., :2].clone(), rast_db], backend)


def test_interpolated_positions_project_to_the_pixel_centres(backend):
    pos, tri = COVER.to(backend), separate_triangles(1, backend)
    point = dr.interpolate(pos, rasterize(pos, tri)[0], tri)[0][0]
    y, x = torch.meshgrid([(2 * torch.arange(n) + 1) / n - 1 for n in SIZE], indexing="ij")
    assert_close(point[..., :2] / point[..., 3:], torch.stack([x, y], dim=-1), 1e-5)
