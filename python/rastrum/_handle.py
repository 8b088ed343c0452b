"""Ownership of the library's objects."""

import weakref
from collections.abc import Callable
from typing import NoReturn


class Owner:
    """Destroys one of the library's objects when it is collected."""

    def _own(self, handle: int, destroy: Callable[[int], None]) -> None:
        self._handle = handle
        self._destroy = weakref.finalize(self, destroy, handle)
        # A daemon thread may still be using it at exit.
        self._destroy.atexit = False  # type: ignore[misc, unused-ignore]

    def __reduce__(self) -> NoReturn:
        name = type(self).__name__
        raise TypeError(f"a rastrum.{name} cannot be copied or pickled; make one in each process")
