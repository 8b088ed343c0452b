"""Renderers and their devices."""

from __future__ import annotations

import ctypes as c
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

from numpy.typing import ArrayLike

from . import _header as h
from . import _native
from ._arguments import Path, Size, among, member, positive, whole
from ._colors import srgb_bytes
from ._handle import Owner
from ._library import call, lib, text
from ._vertices import DEFAULT_STREAM, Tensor, position_field, vectors_of
from .array import DL_CPU, DL_CUDA, OUTPUTS, Storage
from .camera import Camera
from .environment import Environment
from .errors import ArgumentError, warn_of_no_gpu
from .frame import Frame
from .mesh import Mesh
from .scene import Scene, load_with

Shading = Literal["pbr", "unlit", "normals", "depth", "ids", "wireframe", "overdraw"]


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


def devices() -> list[Device]:
    """The GPUs that a renderer can use."""
    found, info = [], h.rs_device_info()
    for index in range(lib.rs_device_count(None)):
        call("rs_device_describe", index, info)
        capability = (info.compute_major, info.compute_minor)
        found.append(Device(text(info.name), capability, info.memory_bytes))
    return found


def _output_names(outputs: str | Iterable[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys([outputs] if isinstance(outputs, str) else outputs))
    for name in names or ("",):
        among("an output", name, list(OUTPUTS))
    return names


def _background_fields(background: str | Sequence[float]) -> dict[str, object]:
    if not isinstance(background, str):
        rgb = srgb_bytes("background", background)
        return {"background": h.RS_BACKGROUND_COLOR, "background_color": rgb}
    if re.fullmatch("#[0-9a-fA-F]{6}", background):
        return _background_fields(bytes.fromhex(background[1:]))
    if kind := {"transparent": "transparent", "env": "environment"}.get(background):
        return {"background": h.rs_background[kind]}
    raise ArgumentError(
        f"background is {background!r}; use '#RRGGBB', three bytes, 'transparent' or 'env'"
    )


def _light_fields(env: Environment | str) -> dict[str, object]:
    if isinstance(env, Environment):
        return {"environment": env._handle}
    if env not in tuple(h.rs_lighting):
        raise ArgumentError(f"env is {env!r}; use 'studio', 'none' or a rastrum.Environment")
    return {"environment": None, "lighting": member("env", env, h.rs_lighting)}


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
        self._own(handle, lib.rs_renderer_destroy)
        self.backend = "cuda" if on_gpu else "cpu"
        self.why_cpu = text(info.why_cpu) if info.why_cpu else None
        self._name = text(info.device.name)
        self._device = (DL_CUDA, desc.device) if on_gpu else (DL_CPU, 0)
        self._cache = _native.create_cache()
        self._mutex = threading.Lock()
        if self.why_cpu:
            warn_of_no_gpu(self.why_cpu)

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._mutex:
            if not self._destroy.alive:
                raise ArgumentError("the renderer is closed")
            yield

    def load(
        self,
        path: Path,
        *more: Path,
        up: Literal["y", "z"] = "y",
        variant: str | None = None,
        confine: bool = False,
        allow: Path | Iterable[Path] = (),
    ) -> Scene:
        """As `rastrum.load`, with meshes and images going to the device while the rest loads."""

        def load_here(*arguments: object) -> int:
            with self._using():
                return int(call("rs_renderer_load", self._handle, *arguments))

        return load_with(load_here, (path, *more), up, variant, confine, allow)

    def render(
        self,
        scene: Scene,
        camera: Camera | Iterable[Camera] | None = None,
        *,
        size: Size | None = None,
        outputs: str | Iterable[str] = ("color",),
        samples: Literal[1, 4, 8] | None = None,
        shading: Shading | None = None,
        env: Environment | Literal["studio", "none"] | None = None,
        env_rotation: float | None = None,
        env_intensity: float | None = None,
        background: str | Sequence[float] | None = None,
        tonemap: Literal["neutral", "aces", "none"] | None = None,
        exposure: float | None = None,
        cull: Literal["auto", "back", "none"] | None = None,
        shadows: bool | None = None,
        point_size: float | None = None,
        line_width: float | None = None,
    ) -> Frame:
        """Draws one view, or a batch of them together, and waits for it.

        `size` is (width, height). The outputs are "color", "depth", "normals", "ids", "linear" and
        "albedo". The other settings mean what the program's flags do. Those that are left out, and
        the camera, are the scene file's or else the defaults.
        """
        if not isinstance(scene, Scene):
            raise TypeError(f"the scene is a {type(scene).__name__}; use rastrum.load(path)")
        names = _output_names(outputs)
        fields: dict[str, object] = {"outputs": sum(OUTPUTS[name].bit for name in names)}
        for name, choice in {"shading": shading, "tonemap": tonemap, "cull": cull}.items():
            if choice is not None:
                fields[name] = member(name, choice, getattr(h, f"rs_{name}"))
        factors = {"exposure": exposure, "point_size": point_size, "line_width": line_width}
        fields |= {k: positive(k, v) for k, v in factors.items() if v is not None}
        if env_intensity is not None:
            fields["lighting_intensity"] = positive("env_intensity", env_intensity)
        if env_rotation is not None:
            fields["environment_degrees"] = env_rotation % 360
        if samples is not None:
            fields["samples"] = whole("samples", samples, 1)
        if shadows is not None:
            fields["shadows"] = shadows
        if background is not None:
            fields |= _background_fields(background)
        if env is not None:
            fields |= _light_fields(env)
        if not (camera is None or isinstance(camera, Camera)):
            camera = Camera.stack(camera)
        return self._draw(scene, camera, size, fields, names)

    def _draw(
        self,
        scene: Scene,
        camera: Camera | None,
        size: Size | None,
        fields: dict[str, object],
        names: tuple[str, ...],
    ) -> Frame:
        with self._using(), scene._lock.reading():
            view: c.Structure = lib.rs_scene_view(scene._handle)
            camera = Camera._of_struct(view.camera) if camera is None else camera
            view.width, view.height = camera._size_for(size) or (view.width, view.height)
            for name, value in fields.items():
                setattr(view, name, value)
            records = camera._records
            cameras = (records.ctypes.data, whole("the number of cameras", records.size))
            call("rs_render_views", self._handle, scene._handle, view, *cameras)
            milliseconds = lib.rs_renderer_report(self._handle).frame_ms
            outputs = call("rs_renderer_take", self._handle, _native.take_spent(self._cache))
            storage = Storage(outputs, _native.hold_outputs(outputs, self._cache), self._device)
        return Frame(storage, names, range(records.size) if records.ndim else 0, milliseconds)

    def set_vertices(
        self,
        mesh: Mesh | Scene,
        positions: ArrayLike | Tensor,
        normals: ArrayLike | Tensor | None = None,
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
        desc = h.rs_vertices_desc(on_device=points.on_gpu, stream=DEFAULT_STREAM)
        desc.vertex_count = whole("the number of vertices", points.length)
        setattr(desc, position_field(points.itemsize), points.address)
        if directions is not None:
            if (directions.length, directions.on_gpu) != (points.length, points.on_gpu):
                raise ArgumentError("normals and positions need the same length and device")
            desc.normals = directions.address
        for each in meshes:
            scene._make_dynamic(each)
        with self._using(), scene._lock.reading():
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

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<rastrum.Renderer on {self._name}>"
