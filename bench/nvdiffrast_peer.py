"""Draws rastrum-bench's scenes with nvdiffrast. It is compiled into that program, and talks to
nvdiffrast_peer.c over the socket that is its standard input.
"""

import importlib
import socket
import struct
from typing import Any

Tensor = Any  # torch is optional, so its types are unknown here

LOAD, DRAW, READ = range(3)
REQUEST = struct.Struct("=6I")  # the action, width, height, views, vertices and triangles
REPLY = struct.Struct("=dI500s")  # milliseconds, whether it failed, and text

# A call holds 2^24 triangles, with those that clipping adds. Its float ids are exact that far.
BATCH = 16_000_000

# Vertices in a row of the transform. Rows of one would leave cuBLAS's tiles nearly empty.
ROW = 8

link = socket.socket(fileno=0)
incoming = link.makefile("rb")


def reply(ms: float = 0, failed: bool = False, text: str = "") -> None:
    link.sendall(REPLY.pack(ms, failed, " ".join(text.split()).encode(errors="replace")))


def receive(dtype: str, *shape: int) -> Tensor:
    array = numpy.empty(shape, dtype)
    if incoming.readinto(memoryview(array).cast("B")) != array.nbytes:
        raise EOFError("the scene is cut off")
    return torch.from_numpy(array)


class Scene:
    def __init__(self, width: int, height: int, views: int, vertices: int, triangles: int) -> None:
        cameras = receive("float32", views, 4, 4)
        positions = receive("float32", vertices, 3)
        self.batches = receive("int32", triangles, 3).cuda().split(BATCH)
        points = torch.nn.functional.pad(positions.cuda(), (0, 1, 0, -vertices % ROW), value=1)
        self.rows = points.view(1, -1, 4 * ROW).expand(views, -1, -1)
        self.to_clip = torch.stack([torch.block_diag(*[each] * ROW) for each in cameras]).cuda()
        self.resolution = (height, width)
        self.context = nvdiffrast.RasterizeCudaContext()  # a new one, since its buffers only grow
        self.numbers: Tensor = None

    def rasterize(self, clip: Tensor, triangles: Tensor) -> tuple[Tensor, Tensor]:
        """Each pixel's depth, and its triangle's number from 1."""
        pixels, _ = nvdiffrast.rasterize(self.context, clip, triangles, self.resolution)
        return pixels[..., 2], pixels[..., 3]

    def draw(self) -> None:
        clip = torch.bmm(self.rows, self.to_clip).view(len(self.to_clip), -1, 4)
        depth, numbers = self.rasterize(clip, self.batches[0])
        for index, triangles in enumerate(self.batches[1:], 1):
            new_depth, new_numbers = self.rasterize(clip, triangles)
            wins = (new_numbers > 0) & ((numbers == 0) | (new_depth <= depth))
            depth = torch.where(wins, new_depth, depth)
            numbers = torch.where(wins, new_numbers.int() + index * BATCH, numbers.int())
        self.numbers = numbers

    def time(self) -> float:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        self.draw()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end))


def serve() -> None:
    torch.set_grad_enabled(False)
    torch.set_float32_matmul_precision("highest")
    device = torch.cuda.get_device_name()
    reply(text=f"{package.__version__} with torch {torch.__version__} on {device}")
    while request := incoming.read(REQUEST.size):
        action, *sizes = REQUEST.unpack(request)
        if action == LOAD:
            scene = Scene(*sizes)
            reply()
        elif action == DRAW:
            reply(scene.time())
        elif action == READ:  # the last request for a scene, so rastrum gets the memory back
            numbers = scene.numbers.int().contiguous().cpu().numpy()
            del scene
            torch.cuda.empty_cache()
            reply()
            link.sendall(numbers)


try:
    package, numpy, torch, nvdiffrast = map(
        importlib.import_module, ["nvdiffrast", "numpy", "torch", "nvdiffrast.torch"]
    )
    serve()
except Exception as error:
    reply(failed=True, text=f"python3: {type(error).__name__}: {error}")
