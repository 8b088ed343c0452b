def create_cache() -> object:
    """Keeps the outputs that were released last, for a later frame to reuse."""

def render(
    renderer: int,
    cache: object,
    scene: int,
    view: int,
    cameras: bytes,
    stream: int,
    wait: bool,
    error: int,
    worlds: int,
    /,
) -> tuple[int, object, float] | None:
    """Draws a frame. Returns its rs_outputs, their owner and the milliseconds, or None on failure.

    The integers are addresses. A `stream` of 0 is the renderer's own. Unless `worlds` is 0, its
    cameras take the place of `cameras`.
    """

def hold_outputs(outputs: int, cache: object, /) -> object:
    """Takes over an rs_outputs, which goes to the cache after the result and its tensors."""

def hold_host_memory(size: int, /) -> tuple[object, int]:
    """The owner of new memory, and its address."""

def to_dlpack(
    owner: object,
    address: int,
    device: tuple[int, int],
    code_and_bits: tuple[int, int],
    shape: tuple[int, ...],
    versioned: bool,
    copied: bool,
    /,
) -> object:
    """A DLPack capsule of a row-major tensor that keeps the owner's memory alive."""

def describe_dlpack(
    capsule: object, /
) -> tuple[int, tuple[int, int], tuple[int, ...], tuple[int, ...] | None]:
    """A tensor's address, type code and bits, shape, and strides, which None makes row-major."""
