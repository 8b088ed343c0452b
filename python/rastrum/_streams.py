"""CUDA streams, as the integers that CUDA and DLPack both take."""

import sys
from typing import Any, Protocol, TypeAlias

from ._arguments import whole

LEGACY_STREAM = 1  # cudaStreamLegacy; frameworks call their default stream 0


class _TorchStream(Protocol):
    @property
    def cuda_stream(self) -> int: ...


class _CupyStream(Protocol):
    @property
    def ptr(self) -> int: ...


class _CudaStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


Stream: TypeAlias = int | _TorchStream | _CupyStream | _CudaStream


def stream_handle(stream: Stream) -> int:
    """Never 0, which is the renderer's own stream to the library."""
    handle: Any = stream
    if hasattr(stream, "cuda_stream"):
        handle = stream.cuda_stream
    elif hasattr(stream, "__cuda_stream__"):
        _, handle = stream.__cuda_stream__()
    elif hasattr(stream, "ptr"):
        handle = stream.ptr
    if isinstance(handle, bool) or not hasattr(handle, "__index__"):
        raise TypeError(f"stream is {stream!r}; use a CUDA stream, or its handle as an integer")
    return whole("stream", handle, bits=64) or LEGACY_STREAM


def torch_stream(gpu: int) -> int:
    """PyTorch's current stream on a GPU, or 0 unless the program has started CUDA in PyTorch."""
    cuda = sys.modules.get("torch.cuda")
    # Another thread may be halfway through importing it.
    if cuda is None or not hasattr(cuda, "current_stream") or not cuda.is_initialized():
        return 0
    return cuda.current_stream(gpu).cuda_stream or LEGACY_STREAM
