"""The viewer of `rastrum view --web`, on a scene that the program goes on changing."""

from __future__ import annotations

import atexit
import ctypes as c
import functools
import html
import os
import sys
import threading
import time
from pathlib import Path

import numpy as np

from . import _header as h
from ._arguments import c_text, whole
from ._library import exception, text
from .errors import Error
from .scene import Scene

_TEXT_SIZE = 640  # WEB_TEXT_SIZE
_opening = threading.Lock()


@functools.cache
def _library() -> c.CDLL:
    """It is loaded late, since most programs need neither it nor the libraries that it brings."""
    path = Path(__file__).with_name("librastrum_show.so")
    if not path.exists():
        raise Error("this build has no viewer, which needs -DRASTRUM_VIEWER=ON")
    library = c.CDLL(str(path))
    library.rs_show_open.restype = c.c_void_p
    library.rs_show_update.restype = c.c_bool
    return library


def _flag(name: str, value: object) -> list[str]:
    name = name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, bool | np.bool_):
        return [f"--{name}"] if value else ["--no-shadows"] if name == "shadows" else []
    if isinstance(value, str | os.PathLike):
        return [f"--{name}={os.fsdecode(value)}"]
    return [f"--{name}=" + ",".join(map(str, np.ravel(np.asarray(value)).tolist()))]


class Viewer:
    """What `show` returns. It serves until it is closed, a user quits it, or the program ends."""

    url: str
    """The page's address, with its token."""

    def __init__(self, scene: Scene, flags: list[str]) -> None:
        self._library = _library()
        self._scene = scene
        self._changed = self._closing = False
        self._ended = threading.Event()
        self._words = [c_text(word) for word in ("view", *flags)]  # the viewer points into them
        argv = (c.c_char_p * (len(self._words) + 1))(*self._words)
        url, tunnel = c.create_string_buffer(_TEXT_SIZE), c.create_string_buffer(_TEXT_SIZE)
        error = h.rs_error()
        with _opening, scene._lock.writing():
            arguments = c.c_void_p(scene._handle), len(self._words), argv, url, tunnel
            self._handle = c.c_void_p(self._library.rs_show_open(*arguments, c.byref(error)))
            if not self._handle:
                raise exception(error)
            scene._lock.watchers.append(self._on_change)
        self.url = text(url.value)
        threading.Thread(target=self._serve, name="rastrum viewer", daemon=True).start()
        atexit.register(self._close_at_exit, os.getpid())
        print(f"rastrum: open {self.url}", file=sys.stderr)
        if tunnel.value:
            print(f"rastrum: on another machine, first run: {text(tunnel.value)}", file=sys.stderr)

    def _on_change(self) -> None:
        if not self._changed:
            self._changed = True
            self._library.rs_show_wake()

    def _update(self) -> bool:
        with self._scene._lock.writing(notify=False):
            start = time.monotonic()
            changed, self._changed = self._changed, False
            running: bool = self._library.rs_show_update(self._handle, changed)
            held = time.monotonic() - start
        if changed:
            time.sleep(held)  # the program has the scene for at least half of the time
        return running

    def _serve(self) -> None:
        try:
            while not self._closing and self._update():
                self._library.rs_show_wait(self._handle)
        finally:
            with self._scene._lock.writing(notify=False):
                self._scene._lock.watchers.remove(self._on_change)
            self._library.rs_show_close(self._handle)
            atexit.unregister(self._close_at_exit)
            self._ended.set()

    def _close_at_exit(self, owner: int) -> None:
        if os.getpid() == owner:  # a forked child has no thread to wait for
            self.close()

    @property
    def closed(self) -> bool:
        return self._ended.is_set()

    def wait(self, timeout: float | None = None) -> bool:
        """Waits until a user quits the viewer, and returns `closed`."""
        return self._ended.wait(timeout)

    def close(self) -> None:
        self._closing = True
        self._library.rs_show_wake()
        self._ended.wait()

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<rastrum.Viewer {'closed' if self.closed else self.url}>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe src="{html.escape(self.url)}" title="rastrum" allow="fullscreen" '
            'style="width: 100%; height: 540px; border: 0"></iframe>'
        )


def show(scene: Scene, *, port: int | None = None, **flags: object) -> Viewer:
    """Shows a scene in a browser, or in a notebook's cell, and follows its changes.

    It prints the address on standard error, and returns. Other keywords are flags of
    `rastrum view`: `eye=(0, 1, 3)`, `shadows=True`, `env="park.hdr"` or `backend="cpu"`.
    """
    if not isinstance(scene, Scene):
        raise TypeError(f"the scene is a {type(scene).__name__}; use rastrum.load(path)")
    words = [word for name, value in flags.items() for word in _flag(name, value)]
    return Viewer(scene, [f"--web={whole('port', port or 0)}", *words])
