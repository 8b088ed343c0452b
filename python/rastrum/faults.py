"""What was wrong with a world's arrays."""

import enum

import numpy as np

from . import _header as h
from ._library import call
from .errors import WorldWarning, warn_caller


class Fault(enum.IntFlag):
    """The bits of `Frame.faults`. The rest of a faulty world is drawn, as are the others."""

    TRANSFORM = h.RS_FAULT_TRANSFORM
    SINGULAR = h.RS_FAULT_SINGULAR
    COLOR = h.RS_FAULT_COLOR
    MATERIAL = h.RS_FAULT_MATERIAL
    VERTEX = h.RS_FAULT_VERTEX
    LIGHT = h.RS_FAULT_LIGHT
    CAMERA = h.RS_FAULT_CAMERA


_CAUSES = {
    Fault.TRANSFORM: "a transform is not finite or does not end in the row 0 0 0 1, so its "
    "instance is hidden",
    Fault.SINGULAR: "a transform is singular, and flattens its instance",
    Fault.COLOR: "a colour is not finite or not from 0 to 1, so its instance keeps its own",
    Fault.MATERIAL: "a material is not one of the scene's, so its instance keeps its own",
    Fault.VERTEX: "a vertex is not finite, so the meshes with new vertices are hidden",
    Fault.LIGHT: "a light is not finite, is negative or has no direction, so it stays as it was",
    Fault.CAMERA: "a camera has bad intrinsics or a pose that is not a rotation and a "
    "translation, so its view shows the background",
}


class FaultCheck:
    """Warns of the faults of a frame that has worlds."""

    def __init__(self, worlds: int) -> None:
        self.worlds = worlds
        self.done = False

    def run(self, outputs: int) -> None:
        self.done = True
        faults = np.empty(self.worlds, np.uint32)
        call("rs_outputs_read_faults", outputs, faults.ctypes.data, self.worlds)
        faulty = np.flatnonzero(faults)
        if len(faulty):
            causes = "; ".join(cause for bit, cause in _CAUSES.items() if faults[faulty[0]] & bit)
            others = f" ({len(faulty)} worlds have faults; see frame.faults)" * (len(faulty) > 1)
            warn_caller(f"world {faulty[0]}: {causes}{others}", WorldWarning)
