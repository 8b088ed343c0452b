"""Keeps a scene still while other threads render it, which they do without the GIL."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class ReadWriteLock:
    """Many readers or one writer. A writer that waits holds back new readers."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._quiet = threading.Condition()
        self._readers = 0

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._turn, self._quiet:
            self._readers += 1
        try:
            yield
        finally:
            with self._quiet:
                self._readers -= 1
                self._quiet.notify()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._turn:
            with self._quiet:
                self._quiet.wait_for(lambda: self._readers == 0)
            yield
