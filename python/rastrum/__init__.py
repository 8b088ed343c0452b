"""A software rasterizer that runs as CUDA kernels, or on the CPU.

frame = rastrum.Renderer().render(rastrum.load("model.glb"), size=(512, 512))
image = torch.from_dlpack(frame["color"])
"""

from ._library import lib as _lib
from .array import Array
from .camera import Camera
from .environment import Environment
from .errors import (
    ArgumentError,
    DeviceError,
    Error,
    FileError,
    FormatError,
    LimitError,
    LoadWarning,
    NoGpuWarning,
    OutOfMemoryError,
    WorldWarning,
)
from .faults import Fault
from .frame import Frame
from .instance import Instance
from .light import Light
from .material import Material, Texture
from .mesh import Mesh
from .renderer import Device, Renderer, Usage, devices
from .scene import Animation, Scene, load
from .viewer import Viewer, show
from .worlds import Snapshot, Worlds

__version__: str = _lib.rs_version().decode()

__all__ = [
    "Animation",
    "ArgumentError",
    "Array",
    "Camera",
    "Device",
    "DeviceError",
    "Environment",
    "Error",
    "Fault",
    "FileError",
    "FormatError",
    "Frame",
    "Instance",
    "Light",
    "LimitError",
    "LoadWarning",
    "Material",
    "Mesh",
    "NoGpuWarning",
    "OutOfMemoryError",
    "Renderer",
    "Scene",
    "Snapshot",
    "Texture",
    "Usage",
    "Viewer",
    "WorldWarning",
    "Worlds",
    "devices",
    "load",
    "show",
]
