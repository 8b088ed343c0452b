"""The functions of rastrum.h. ctypes releases the GIL around each."""

import ctypes as c
from typing import Any

from . import _native, errors
from . import _structs as s

# Its symbols include those of the library that it links.
lib = c.CDLL(_native.__file__)

_P, _U, _N, _D, _B, _T = c.c_void_p, c.c_uint32, c.c_size_t, c.c_double, c.c_bool, c.c_char_p

# The result, and then the arguments. A handle is a struct of one uint32_t, and travels as that.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "rs_version": (_T,),
    "rs_scene_load_many": (_P, _P, _N, _P, _P),
    "rs_renderer_load": (_P, _P, _P, _N, _P, _P),
    "rs_scene_create": (_P, _P),
    "rs_scene_destroy": (None, _P),
    "rs_default_material": (s.rs_material_desc,),
    "rs_scene_add_image": (_U, _P, _P, _P),
    "rs_scene_add_material": (_U, _P, _P, _P),
    "rs_scene_add_mesh": (_U, _P, _P, _P),
    "rs_scene_add_instance": (_B, _P, _P, _P),
    "rs_scene_add_light": (_B, _P, _P, _P),
    "rs_scene_set_transform": (_B, _P, _U, _P, _P),
    "rs_scene_move": (_B, _P, _P, _P),
    "rs_scene_normalize": (_B, _P, _P, _P, _P),
    "rs_scene_make_dynamic": (_B, _P, _U, _P),
    "rs_scene_animation": (_B, _P, _U, _P, _P),
    "rs_scene_animate": (_B, _P, _U, _D, _P),
    "rs_scene_describe": (s.rs_scene_info, _P),
    "rs_scene_instance": (_B, _P, _U, _P, _P),
    "rs_scene_mesh": (_B, _P, _U, _P, _P),
    "rs_scene_camera": (_B, _P, _U, _P, _P, _P),
    "rs_scene_view": (s.rs_view, _P),
    "rs_environment_load": (_P, _T, _P),
    "rs_environment_create": (_P, _U, _U, _P, _P),
    "rs_environment_destroy": (None, _P),
    "rs_camera_frame": (None, _P, _P, _D, _D, _D),
    "rs_camera_frame_around": (None, _P, _P, _D, _D, _D),
    "rs_camera_turntable": (_B, _P, _U, _P, _P),
    "rs_camera_list_load": (_B, _T, _U, _U, _P, _P),
    "rs_camera_list_save": (_B, _P, _T, _P),
    "rs_camera_list_free": (None, _P),
    "rs_device_count": (_U, _P),
    "rs_device_describe": (_B, _U, _P, _P),
    "rs_renderer_create": (_P, _P, _P),
    "rs_renderer_destroy": (None, _P),
    "rs_renderer_describe": (s.rs_renderer_info, _P),
    "rs_renderer_set_vertices": (_B, _P, _P, _P, _P),
    "rs_render_views": (_B, _P, _P, _P, _P, _U, _P),
    "rs_renderer_report": (s.rs_frame_report, _P),
    "rs_renderer_take": (_P, _P, _P, _P),
    "rs_outputs_get": (_B, _P, _U, _P, _P),
    "rs_outputs_read_views": (_B, _P, _U, _U, _U, _P, _N, _P),
    "rs_outputs_copy_views": (_P, _P, _U, _U, _U, _P),
    "rs_buffer_save": (_B, _P, _U, _T, _P, _P),
    "rs_python_from_opencv": (_N, _P, _P, _N, _P),
    "rs_python_to_opencv": (_N, _P, _P, _N, _P),
}
for _name, (_result, *_arguments) in _SIGNATURES.items():
    getattr(lib, _name).restype = _result
    getattr(lib, _name).argtypes = _arguments

_EXCEPTIONS = {
    1: errors.ArgumentError,
    2: errors.FileError,
    3: errors.FormatError,
    4: errors.LimitError,
    5: errors.OutOfMemoryError,
    6: errors.DeviceError,
}


def text(value: bytes) -> str:
    return value.decode(errors="replace")


def exception(error: Any, place: str = "") -> errors.Error:  # noqa: ANN401
    return _EXCEPTIONS.get(error.status, errors.Error)(place + text(error.message))


def call(name: str, *arguments: object) -> int:
    """Calls a function that ends in an rs_error, with structs by address, and raises that error."""
    error = s.rs_error()
    passed = (c.byref(each) if isinstance(each, c.Structure) else each for each in arguments)
    result: int = getattr(lib, name)(*passed, c.byref(error))
    if not result:
        raise exception(error)
    return result
