"""Keeps a scene still while other threads render it, which they do without the GIL."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class ReadWriteLock:
    """Many readers or one writer. A writer that waits holds back new readers."""

    def __init__(self) -> None:
        self._entry = threading.Lock()
        self._in_use = threading.Lock()  # by a writer, or by all the readers together
        self._count_lock = threading.Lock()
        self._readers = 0
        self.watchers: list[Callable[[], None]] = []  # called before a writer lets go

    def acquire_read(self) -> None:
        with self._entry, self._count_lock:
            if not self._readers:
                self._in_use.acquire()
            self._readers += 1

    def release_read(self) -> None:
        with self._count_lock:
            self._readers -= 1
            if not self._readers:
                self._in_use.release()

    @contextmanager
    def reading(self) -> Iterator[None]:
        self.acquire_read()
        try:
            yield
        finally:
            self.release_read()

    @contextmanager
    def writing(self, notify: bool = True) -> Iterator[None]:
        with self._entry, self._in_use:
            try:
                yield
            finally:
                for watcher in self.watchers if notify else ():
                    watcher()
