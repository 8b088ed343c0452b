"""rastrum.torch within PyTorch: its modes, its compiler, its streams and its CUDA graphs."""

import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import pytest
from torch_helpers import (
    SIZE,
    assert_close,
    assert_same_results,
    dr,
    evaluate,
    indices,
    render,
    scene,
    soup,
    torch,
    uniform,
)

import rastrum


@contextmanager
def setting(get, set_to, value):
    before = get()
    set_to(value)
    try:
        yield
    finally:
        set_to(before)


deterministic = partial(
    setting, torch.are_deterministic_algorithms_enabled, torch.use_deterministic_algorithms
)


def test_importing_rastrum_does_not_import_torch():
    code = "import sys, rastrum; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_it_can_stand_in_for_nvdiffrast(monkeypatch):
    for name in "nvdiffrast", "nvdiffrast.torch":
        monkeypatch.setitem(sys.modules, name, None)  # so that they are removed afterwards
    dr.install_as_nvdiffrast()
    import nvdiffrast.torch
    import nvdiffrast.torch as alias
    from nvdiffrast.torch import rasterize

    assert nvdiffrast.torch is alias is dr and rasterize is dr.rasterize


def test_the_log_level_is_kept():
    assert dr.get_log_level() == 1
    with setting(dr.get_log_level, dr.set_log_level, 3):
        assert dr.get_log_level() == 3
        with pytest.raises(rastrum.ArgumentError, match="level"):
            dr.set_log_level(4)


@pytest.mark.parametrize("device", [None, 0, "cuda", torch.device("cuda:0"), "cpu"], ids=str)
def test_any_context_draws_where_the_tensors_are(backend, device):
    pos, tri = (each.to(backend) for each in soup())
    context = dr.RasterizeGLContext(False, "manual", device)
    assert isinstance(context, dr.RasterizeCudaContext)
    context.set_context()
    outputs = dr.rasterize(context, pos, tri, list(SIZE))
    context.release_context()
    expected = dr.rasterize(dr.RasterizeCudaContext(device), pos, tri, SIZE)
    assert all(map(torch.equal, outputs, expected))
    assert outputs[1].device == pos.device and outputs[1].any()


def test_deterministic_gradients_are_the_same_to_the_bit(backend):
    inputs, tri = scene()
    draw = partial(render, tri=tri.to(backend), size=(128, 160))
    runs = []
    for threads in 1, 2, 3:
        with deterministic(True), setting(torch.get_num_threads, torch.set_num_threads, threads):
            runs.append(evaluate(draw, inputs, backend))
    for each in runs[1:]:
        assert_same_results(each, runs[0], tolerance=0)
    assert_same_results(runs[0], evaluate(draw, inputs, backend))


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_deterministic_gradients_keep_their_precision_at_any_scale(backend, scale):
    """Two texels each sum 1,000 terms, and one's are a million times the other's."""
    tex = torch.zeros(1, 1, 2, 1, device=backend, requires_grad=True)
    uv = torch.tensor([(0.25, 0.5), (0.75, 0.5)], device=backend).expand(1, 1000, 2, 2)
    terms = uniform(1, 1000, 2, 1) * torch.tensor([[scale], [scale * 1e-6]])
    with deterministic(True):
        dr.texture(tex, uv, filter_mode="nearest").backward(terms.to(backend))
    assert_close(tex.grad.cpu() / terms.double().sum(1), torch.ones(1, 1, 2, 1), 1e-6)


@pytest.mark.parametrize("compiler", ["eager", "aot_eager"])
def test_a_compiled_step_gives_the_same(backend, compiler):
    inputs, tri = scene()
    tri = tri.to(backend)

    def step(pos, uv, tex):
        return render(2 * pos, uv + 0.25, tex.square(), tri)[0].sin()

    torch.compiler.reset()
    compiled = torch.compile(step, backend=compiler)
    assert_same_results(evaluate(compiled, inputs, backend), evaluate(step, inputs, backend))


def test_autocast_leaves_the_calls_in_float32(backend):
    inputs, tri = scene()
    draw = partial(render, tri=tri.to(backend))
    with torch.autocast(backend):
        results = evaluate(draw, inputs, backend)
    assert results[0][0].dtype == torch.float32
    assert_same_results(results, evaluate(draw, inputs, backend), 1e-5)


def test_inference_mode_gives_the_same(backend):
    inputs, tri = scene()
    inputs = [each.to(backend) for each in inputs]
    with torch.inference_mode():
        made_inside = tri.to(backend, copy=True)
        topology = dr.antialias_construct_topology_hash(made_inside)
        outputs = render(*inputs, made_inside, topology=topology)
    assert all(map(torch.equal, outputs, render(*inputs, tri.to(backend))))


def test_a_second_derivative_is_an_error_even_of_a_sum(backend):
    tex = uniform(1, 4, 4, 1).to(backend).requires_grad_()
    uv = uniform(1, 3, 3, 2).to(backend).requires_grad_()
    (slope,) = torch.autograd.grad(dr.texture(tex, uv).sum(), uv, create_graph=True)
    assert_close(slope, torch.autograd.grad(dr.texture(tex, uv).sum(), uv)[0])
    with pytest.raises(NotImplementedError, match="second derivatives"):
        torch.autograd.grad(slope.square().sum() + tex.sum(), tex)


def test_backward_can_run_twice(backend):
    inputs, tri = scene()
    leaves = [each.to(backend).requires_grad_() for each in inputs]
    loss = sum(each.square().sum() for each in render(*leaves, tri.to(backend)))
    first = torch.autograd.grad(loss, leaves, retain_graph=True)
    for again, expected in zip(torch.autograd.grad(loss, leaves), first, strict=True):
        assert_close(again, expected, 1e-5)


RANGES = indices([(0, 5), (3, 9)])


def whole_step(pos, uv, tex, tri):
    """Outputs and gradients of every call, with nothing of its own that waits for the GPU."""
    pos, uv, tex = leaves = [each.detach().requires_grad_() for each in (pos, uv, tex)]
    with dr.DepthPeeler(dr.RasterizeCudaContext(), pos[0], tri, SIZE, RANGES) as peeler:
        peeler.rasterize_next_layer()
        rast, rast_db = peeler.rasterize_next_layer()
    st, st_da = dr.interpolate(uv, rast, tri, rast_db, [1, 0])
    color = dr.texture(tex, st, st_da, mip=dr.texture_construct_mip(tex))
    topology = dr.antialias_construct_topology_hash(tri)
    outputs = [*render(pos, uv, tex, tri), dr.antialias(color, rast, pos[0], tri, topology)]
    gradients = torch.autograd.grad(sum(each.square().sum() for each in outputs), leaves)
    return [each.detach() for each in outputs], gradients


def two_sets_of_inputs():
    """On the GPU, with the same shapes and different values."""
    (pos, uv, tex), tri = scene()
    other = soup(count=12, seed=20)[0], uv.flip(0), 1 - tex, tri.roll(5, 0).flip(1)
    return ([each.cuda() for each in inputs] for inputs in ((pos, uv, tex, tri), other))


@pytest.mark.gpu
def test_both_devices_give_the_same_step():
    inputs, _ = two_sets_of_inputs()
    assert_same_results(whole_step(*inputs), whole_step(*(each.cpu() for each in inputs)), 1e-3)


@pytest.mark.gpu
def test_a_step_queues_behind_a_long_kernel_on_a_side_stream_and_does_not_wait():
    inputs, later = two_sets_of_inputs()
    stream, slept = torch.cuda.Stream(), torch.cuda.Event()
    expected = whole_step(*later)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        # Loading a kernel or growing the stream's memory pool may wait, so both are done first.
        torch.cuda._sleep(1)
        for _ in range(2):
            whole_step(*inputs)
        stream.synchronize()
        torch.cuda._sleep(2_000_000_000)  # cycles: about a second
        slept.record()
        for old, new in zip(inputs, later, strict=True):
            old.copy_(new)
        results = whole_step(*inputs)
        assert not slept.query()
    stream.synchronize()
    assert_same_results(results, expected)


@pytest.mark.gpu
@pytest.mark.filterwarnings("ignore:Synchronization debug mode")
@pytest.mark.parametrize("exact", [False, True], ids=["plain", "deterministic"])
def test_a_step_does_not_synchronize(exact):
    (*inputs, tri), _ = two_sets_of_inputs()
    expected = whole_step(*inputs, tri)
    strict = setting(torch.cuda.get_sync_debug_mode, torch.cuda.set_sync_debug_mode, "error")
    with deterministic(exact), strict:
        results = whole_step(*inputs, tri.long())
    assert_same_results(results, expected)


@pytest.mark.gpu
@pytest.mark.parametrize("exact", [False, True], ids=["plain", "deterministic"])
def test_a_captured_step_is_replayed_with_new_vertices_and_indices(exact):
    first, second = two_sets_of_inputs()
    captured, graph = [each.clone() for each in first], torch.cuda.CUDAGraph()
    with deterministic(exact):
        expected = whole_step(*first), whole_step(*second)
        with torch.cuda.graph(graph):
            results = whole_step(*captured)
    for turn in 1, 0, 1:
        for old, new in zip(captured, (first, second)[turn], strict=True):
            old.copy_(new)
        graph.replay()
        assert_same_results(results, expected[turn], 0 if exact else 1e-4)
