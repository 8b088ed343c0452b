"""The declarations of rastrum.h under its names, which generate_binding.py writes at build time.

A struct is a ctypes.Structure, and a handle is its integer. A pointer is an address, or bytes if it
is text. An enum is a dictionary, such as rs_wrap = {"repeat": 0, ...}, beside its constants.
"""

from typing import Any

FUNCTIONS: dict[str, list[Any]]
"""Each function's result type, and then those of its parameters."""

def __getattr__(name: str) -> Any: ...  # noqa: ANN401
