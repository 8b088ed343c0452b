def open_shelf() -> object:
    """A place where outputs that no one holds wait to be used again."""

def take_spent(shelf: object, /) -> int:
    """The rs_outputs that waits there, now the caller's, or 0."""

def hold_outputs(outputs: int, shelf: object, /) -> object:
    """Takes over an rs_outputs, which goes to the shelf after this lease and its tensors."""

def hold_host_memory(size: int, /) -> tuple[object, int]:
    """A lease on new memory, and its address."""

def to_dlpack(
    lease: object,
    address: int,
    device: tuple[int, int],
    code_and_bits: tuple[int, int],
    shape: tuple[int, ...],
    versioned: bool,
    copied: bool,
    /,
) -> object:
    """A DLPack capsule of a row-major tensor that shares the lease."""

def describe_dlpack(capsule: object, /) -> tuple[int, tuple[int, int], tuple[int, ...], bool]:
    """A tensor's address, type code and bits, shape, and whether it is row-major."""
