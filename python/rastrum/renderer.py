"""Renderers and their devices."""

from __future__ import annotations

import ctypes as c
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _cuda, _native
from . import _header as h
from ._arguments import Path, Size, among, member, positive, size_of, whole
from ._background import Background, set_backdrop, set_plain_background
from ._handle import Owner
from ._inputs import Inputs
from ._library import call, exception, lib, text
from ._moment import FlowTarget, Moment, bind, flow_moment
from ._streams import LEGACY_STREAM, Stream, stream_handle, torch_stream
from ._tensors import DL_CPU, DL_CUDA, AnyArray
from ._vertices import position_field, vectors_of
from ._views import ONE_VIEW, Views
from .array import OUTPUTS, Storage
from .camera import Camera
from .environment import Environment
from .errors import ArgumentError, warn_of_no_gpu
from .faults import FaultCheck
from .frame import Frame
from .mesh import Mesh
from .scene import Scene, load_with
from .worlds import Worlds

Shading = Literal["pbr", "unlit", "normals", "depth", "ids", "wireframe", "overdraw"]
Sun = tuple[float, float] | tuple[float, float, float] | Literal[False]


class Device(NamedTuple):
    name: str
    compute_capability: tuple[int, int]
    memory_bytes: int


class Usage(NamedTuple):
    """A renderer's memory, without the frames that are held, and its counts since it was made."""

    scene_bytes: int
    frame_bytes: int
    peak_bytes: int
    allocations: int
    uploads: int
    streamed_bytes: int


def devices() -> list[Device]:
    """The GPUs that a renderer can use."""
    found, info = [], h.rs_device_info()
    for index in range(lib.rs_device_count(None)):
        call("rs_device_describe", index, info)
        capability = (info.compute_major, info.compute_minor)
        found.append(Device(text(info.name), capability, info.memory_bytes))
    return found


@lru_cache
def _outputs(given: str | tuple[str, ...]) -> tuple[tuple[str, ...], int]:
    """The names without repeats, and their rs_output bits."""
    names = (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))
    for name in names or ("",):
        among("an output", name, list(OUTPUTS))
    return names, sum(OUTPUTS[name].bit for name in names)


def _set_environment(view: c.Structure, env: Environment | str) -> None:
    if isinstance(env, Environment):
        view.environment = env._handle
    elif isinstance(env, str) and env in h.rs_lighting:
        view.environment, view.lighting = None, h.rs_lighting[env]
    else:
        raise ArgumentError(
            f"env is {env!r}; use 'studio', 'even', 'none' or a rastrum.Environment"
        )


def _set_sun(view: c.Structure, sun: Sun) -> None:
    if sun is False:
        view.sun_lux = 0
        return
    if isinstance(sun, str) or np.shape(sun) not in ((2,), (3,)):
        raise ArgumentError(
            f"sun is {sun!r}; use (azimuth, elevation), (azimuth, elevation, lux) or False"
        )
    view.sun_azimuth, view.sun_elevation = sun[0] % 360, sun[1]
    view.sun_lux = positive("the sun's lux", sun[2]) if len(sun) > 2 else h.RS_DEFAULT_SUN_LUX


def _set_ground(view: c.Structure, ground: bool | None, height: float | None) -> None:
    if ground not in (None, False, True):
        raise ArgumentError(f"ground is {ground!r}; use True or False, or ground_height=")
    if ground is not None and not ground:
        view.ground = h.rs_ground["none"]
    elif height is not None:
        view.ground, view.ground_height = h.rs_ground["at_height"], height
    elif not view.ground:
        view.ground = h.rs_ground["under"]


def _set_clip(view: c.Structure, clip: ArrayLike) -> None:
    try:
        plane = np.asarray(clip, np.float64)
    except (TypeError, ValueError):
        plane = np.empty(0)
    if plane.shape not in ((2, 3), (6,)):
        raise ArgumentError(f"clip is {clip!r}; use (point, normal), each of three numbers")
    point, normal = plane.reshape(2, 3).tolist()
    if not any(normal):
        raise ArgumentError("clip's normal is zero; point it to the side that stays")
    view.clip_point[:], view.clip_normal[:] = point, normal


def _destroy(held: _cuda.HeldTensors, renderer: int) -> None:
    lib.rs_renderer_destroy(renderer)
    held.release_all()


class Renderer(Owner):
    """Draws on one GPU, or on the CPU. It holds one scene at a time, and threads take turns at it.

    "auto" takes the CPU if there is no GPU, with one NoGpuWarning, and `why_cpu` then says why. A
    GPU that fails is an error. `threads` is for the CPU, and `memory_limit` is in bytes.
    """

    backend: Literal["cuda", "cpu"]
    why_cpu: str | None

    def __init__(
        self,
        backend: Literal["auto", "cuda", "cpu"] = "auto",
        device: int = 0,
        *,
        threads: int | None = None,
        memory_limit: int | None = None,
    ) -> None:
        desc = h.rs_renderer_desc(
            backend=member("backend", backend, h.rs_backend),
            device=whole("device", device),
            threads=0 if threads is None else whole("threads", threads, 1),
            memory_limit=0 if memory_limit is None else whole("memory_limit", memory_limit, 1, 64),
        )
        handle = call("rs_renderer_create", desc)
        info = lib.rs_renderer_describe(handle)
        on_gpu = info.backend == h.RS_BACKEND_CUDA
        self._held = _cuda.HeldTensors(desc.device)
        self._own(handle, partial(_destroy, self._held))
        self.backend = "cuda" if on_gpu else "cpu"
        self.why_cpu = text(info.why_cpu) if info.why_cpu else None
        self._name = text(info.device.name)
        self._device = (DL_CUDA, desc.device) if on_gpu else (DL_CPU, 0)
        self._cache: object = _native.create_cache()
        self._mutex = threading.Lock()
        self._error = h.rs_error()
        if self.why_cpu:
            warn_of_no_gpu(self.why_cpu)

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._mutex:
            self._check_open()
            yield

    def _check_open(self) -> None:
        if self._cache is None:
            raise ArgumentError("the renderer is closed")

    def load(
        self,
        path: Path,
        *more: Path,
        up: Literal["y", "z"] = "y",
        variant: str | None = None,
        scene: int | str | None = None,
        confine: bool = False,
        allow: Path | Iterable[Path] = (),
    ) -> Scene:
        """As `rastrum.load`, with meshes and images going to the device while the rest loads."""

        def load_here(*arguments: object) -> int:
            with self._using():
                return int(call("rs_renderer_load", self._handle, *arguments))

        return load_with(load_here, (path, *more), up, variant, scene, confine, allow)

    def render(
        self,
        scene: Scene,
        camera: Camera | Iterable[Camera] | None = None,
        *,
        size: Size | None = None,
        outputs: str | Iterable[str] = ("color",),
        worlds: Worlds | None = None,
        flow_to: FlowTarget | None = None,
        samples: Literal[1, 4, 8] | None = None,
        shading: Shading | None = None,
        env: Environment | Literal["studio", "even", "none"] | None = None,
        env_rotation: float | None = None,
        env_intensity: float | None = None,
        background: Background | None = None,
        tonemap: Literal["auto", "neutral", "aces", "none"] | None = None,
        exposure: float | None = None,
        cull: Literal["auto", "back", "none"] | None = None,
        clip: ArrayLike | None = None,
        sun: Sun | None = None,
        shadows: bool | None = None,
        env_shadows: bool | None = None,
        shadow_samples: int | None = None,
        ground: bool | None = None,
        ground_height: float | None = None,
        ao: bool | None = None,
        edges: bool | None = None,
        eye_dome: bool | None = None,
        point_size: float | None = None,
        line_width: float | None = None,
        wait: bool = True,
        stream: Stream | None = None,
    ) -> Frame:
        """Draws one view, or a batch of them together, and waits for it.

        `size` is (width, height), and `outputs` names what to draw, such as "color" and "depth".
        With `worlds`, the camera is one for all, W or W x C, and outputs have those axes first.
        `flow_to` is the other moment of the "flow" output: a Snapshot, a Camera, Worlds, or a tuple
        of them. `background` may be a picture's path or array, or have one for each view or world.
        `sun` is (azimuth, elevation), or those and lux, or False. `clip` is a plane's (point,
        normal), and keeps the side that the normal points to.

        The other settings mean what the program's flags do. Those that are left out, and the
        camera, are the scene file's or else the defaults. `ao` is off by default.

        With `wait=False` it enqueues the frame and returns: on `stream`, or else on PyTorch's
        current stream if PyTorch is using CUDA, or else on the renderer's own.
        """
        if not isinstance(scene, Scene):
            raise TypeError(f"the scene is a {type(scene).__name__}; use rastrum.load(path)")
        if not (camera is None or isinstance(camera, Camera)):
            camera = Camera.stack(camera)
        names, bits = _outputs(outputs if isinstance(outputs, str) else tuple(outputs))
        if (flow_to is None) == ("flow" in names):
            raise ArgumentError('the output "flow" and flow_to= need each other')
        shown = target = pictures = None
        if worlds is not None or flow_to is not None or (camera is not None and camera._arrays):
            shown = Moment(scene, camera, worlds)
            target = None if flow_to is None else flow_moment(flow_to, scene, worlds)

        scene._lock.acquire_read()  # a context manager is slow beside a small frame
        try:
            view = lib.rs_scene_view(scene._handle)
            view.outputs = bits
            if samples is not None:
                view.samples = whole("samples", samples, 1)
            if shading is not None:
                view.shading = member("shading", shading, h.rs_shading)
            if env is not None:
                _set_environment(view, env)
            if env_rotation is not None:
                view.environment_degrees = env_rotation % 360
            if env_intensity is not None:
                view.lighting_intensity = positive("env_intensity", env_intensity)
            if background is not None and not set_plain_background(view, background):
                shown, pictures = shown or Moment(scene, camera, None), background
            if tonemap is not None:
                view.tonemap = member("tonemap", tonemap, h.rs_tonemap)
            if exposure is not None:
                view.exposure = positive("exposure", exposure)
            if cull is not None:
                view.cull = member("cull", cull, h.rs_cull)
            if clip is not None:
                _set_clip(view, clip)
            if sun is not None:
                _set_sun(view, sun)
            if shadows is not None:
                view.shadows = shadows
                view.environment_shadows &= view.shadows
            if env_shadows is not None:
                view.environment_shadows = env_shadows
            if shadow_samples is not None:
                view.shadow_samples = whole("shadow_samples", shadow_samples, 1)
            if ground is not None or ground_height is not None:
                _set_ground(view, ground, ground_height)
            if ao is not None:
                view.ambient_occlusion = h.RS_SWITCH_ON if ao else h.RS_SWITCH_OFF
            if edges is not None:
                view.edges = edges
            if eye_dome is not None:
                view.eye_dome = h.RS_SWITCH_ON if eye_dome else h.RS_SWITCH_OFF
            if point_size is not None:
                view.point_size = positive("point_size", point_size)
            if line_width is not None:
                view.line_width = positive("line_width", line_width)
            if camera is not None:
                size = camera._size_for(size)
            elif size is not None:
                size = size_of(size)
            if target and target.camera is not None:
                size = target.camera._size_for(size)
            if size:
                view.width, view.height = size

            if stream is not None:
                handle = stream_handle(stream)
            else:
                handle = 0 if wait or self.backend == "cpu" else torch_stream(self._device[1])
            if shown is None:
                axes = () if camera is None else camera._records.shape
                views = Views(0, axes) if axes else ONE_VIEW
                drawn, owner, milliseconds = self._draw(scene, view, camera, handle, wait)
                return Frame(Storage(drawn, owner, self._device), names, views, milliseconds)
            frame = self._draw_inputs(view, names, shown, target, pictures, handle, wait)
        finally:
            scene._lock.release_read()
        if wait:
            frame._storage.warn_of_faults()
        return frame

    def _draw(
        self,
        scene: Scene,
        view: c.Structure,
        camera: Camera | None,
        stream: int,
        wait: bool,
        worlds: int = 0,
    ) -> tuple[int, object, float]:
        cameras = bytes(view.camera) if camera is None or worlds else camera._records.tobytes()
        with self._mutex:
            self._check_open()
            drawn = _native.render(
                self._handle,
                self._cache,
                scene._handle,
                c.addressof(view),
                cameras,
                stream,
                wait,
                c.addressof(self._error),
                worlds,
            )
            if drawn is None:
                raise exception(self._error)
        return drawn

    def _draw_inputs(
        self,
        view: c.Structure,
        names: tuple[str, ...],
        shown: Moment,
        target: Moment | None,
        pictures: Background | None,
        stream: int,
        wait: bool,
    ) -> Frame:
        """A frame that reads a caller's arrays."""
        gpu = self._device[1]
        # No library can be told of the renderer's own stream.
        inputs = Inputs(self._device, stream or torch_stream(gpu) or LEGACY_STREAM)
        worlds, count, axes = bind(view, shown, target, inputs)
        if pictures is not None:
            set_backdrop(view, pictures, axes, inputs)
        if inputs.gpu_owners and wait and not stream:
            _cuda.synchronize(gpu, inputs.stream)  # so that it can be timed on the renderer's own
        elif inputs.gpu_owners:
            stream = inputs.stream
        outputs, owner, milliseconds = self._draw(
            shown.scene, view, shown.camera, stream, wait, worlds
        )
        if inputs.gpu_owners and not wait:
            with self._mutex:
                self._held.hold(inputs.gpu_owners, inputs.gpu_sizes, stream)
        storage = Storage(outputs, owner, self._device, FaultCheck(count) if worlds else None)
        return Frame(storage, names, Views(0, axes), milliseconds)

    def set_vertices(
        self,
        mesh: Mesh | Scene,
        positions: AnyArray,
        normals: AnyArray | None = None,
    ) -> None:
        """Draws a mesh with other vertices from now on, numbered and placed as `mesh.positions`.

        A scene stands for all its meshes, if they share one list of vertices as an OBJ's do. The
        arrays are N x 3, on the host or contiguous on the renderer's GPU, and have been read on
        return. Without `normals` the mesh's own follow the positions.
        """
        scene = mesh if isinstance(mesh, Scene) else mesh.scene
        meshes = [mesh] if isinstance(mesh, Mesh) else scene._meshes_of_one_list()
        with self._using():
            points = vectors_of("positions", positions, self._device)
            directions = None if normals is None else vectors_of("normals", normals, self._device)
        desc = h.rs_vertices_desc(on_device=points.on_gpu, stream=LEGACY_STREAM)
        desc.vertex_count = whole("the number of vertices", points.shape[0])
        setattr(desc, position_field(points.itemsize), points.address)
        if directions is not None:
            if (directions.shape, directions.on_gpu) != (points.shape, points.on_gpu):
                raise ArgumentError("normals and positions need the same length and device")
            desc.normals = directions.address
        for each in meshes:
            scene._make_dynamic(each)
        with scene._lock.reading(), self._using():
            for each in meshes:
                desc.mesh = each._id
                call("rs_renderer_set_vertices", self._handle, scene._handle, desc)

    @property
    def usage(self) -> Usage:
        with self._using():
            info = lib.rs_renderer_describe(self._handle)
        return Usage(*(getattr(info, name) for name in Usage._fields))

    def close(self) -> None:
        """Releases its memory now. Frames that it has drawn stay valid."""
        with self._mutex:
            self._destroy()
            self._cache = None

    def __enter__(self) -> Renderer:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<rastrum.Renderer on {self._name}>"
