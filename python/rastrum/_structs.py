"""The structs and enums of rastrum.h, under its names. A test holds them to the compiler's."""

import ctypes as c
from typing import Any

_TYPES: dict[str, Any] = {
    "bool": c.c_bool,
    "char": c.c_char,
    "u8": c.c_uint8,
    "u32": c.c_uint32,
    "u64": c.c_uint64,
    "f32": c.c_float,
    "f64": c.c_double,
    "text": c.c_char_p,
    "ptr": c.c_void_p,
}


def _struct(name: str, declaration: str) -> Any:  # noqa: ANN401
    """Makes a struct from groups such as "f64 eye[3] fov_degrees", with semicolons between."""
    fields = []
    for group in declaration.split(";"):
        kind, *members = group.split()
        for member in members:
            field, _, length = member.rstrip("]").partition("[")
            fields.append((field, _TYPES[kind] * int(length) if length else _TYPES[kind]))
    # With no __dict__, a misspelt field is an error.
    _TYPES[name] = type(name, (c.Structure,), {"_fields_": fields, "__slots__": ()})
    return _TYPES[name]


rs_error = _struct("rs_error", "u32 status; char message[1020]")
rs_load_options = _struct(
    "rs_load_options",
    "ptr on_warning user on_progress; text variant; bool confine; ptr allow; u64 allow_count;"
    "u64 reserved[9]",
)
rs_image_desc = _struct("rs_image_desc", "u32 width height; ptr rgba; bool linear; u64 reserved[5]")
rs_texture = _struct(
    "rs_texture",
    """u32 image wrap_u wrap_v uv_set; f32 transform[6]; bool nearest no_mipmaps;
    u32 min_filter mipmap_filter reserved[3]""",
)
rs_material_desc = _struct(
    "rs_material_desc",
    """text name; f32 base_color[4] emissive[3] metallic roughness normal_scale occlusion_strength;
    u32 alpha_mode; f32 alpha_cutoff; bool two_sided unlit; rs_texture textures[24];
    f32 ior specular specular_color[3] clearcoat clearcoat_roughness clearcoat_normal_scale
    sheen_color[3] sheen_roughness transmission thickness attenuation_color[3] attenuation_distance;
    bool specular_glossiness; u64 reserved[22]""",
)
rs_mesh_desc = _struct(
    "rs_mesh_desc",
    """u32 vertex_count triangle_count; ptr indices positions normals tangents uvs[2] colors;
    u32 topology; ptr precise_positions; u64 reserved[14]""",
)
rs_instance_desc = _struct(
    "rs_instance_desc", "u32 mesh material; f64 transform[16]; text name; u64 reserved[6]"
)
rs_light_desc = _struct(
    "rs_light_desc",
    """u32 type; f32 color[3]; f64 position[3] direction[3]; f32 range inner_degrees outer_degrees;
    u64 reserved[6]""",
)
rs_animation_info = _struct("rs_animation_info", "text name; f64 seconds; u64 reserved[6]")
rs_camera = _struct(
    "rs_camera",
    """f64 eye[3] target[3] up[3] fov_degrees ortho_height near_distance far_distance shift[2]
    stretch min_aspect environment_up[3]; u64 reserved[4]""",
)
rs_opencv_camera = _struct(
    "rs_opencv_camera",
    "u32 width height; f64 fx fy cx cy world_to_camera[16]; bool orthographic; u64 reserved[10]",
)
rs_camera_list = _struct(
    "rs_camera_list", "ptr cameras; u32 count width height; bool distorted; u64 reserved[5]"
)
rs_view = _struct(
    "rs_view",
    """rs_camera camera; u32 width height samples outputs pass shading cull tonemap; f32 exposure;
    u32 lighting; f32 lighting_intensity; u32 background; u8 background_color[3];
    bool time_kernels count_work shadows; ptr environment;
    f32 environment_degrees point_size line_width; u64 reserved[20]""",
)
rs_scene_info = _struct(
    "rs_scene_info",
    """u64 triangles unique_triangles vertices; u32 meshes instances materials images lights
    cameras; f64 bounds_min[3] bounds_max[3]; u64 lines points; u32 animations variants
    missing_textures missing_material_files; u64 reserved[8]""",
)
rs_instance_info = _struct(
    "rs_instance_info",
    "text file name material; u32 triangles mesh; f64 transform[16]; u64 reserved[8]",
)
rs_mesh_info = _struct(
    "rs_mesh_info",
    """u32 vertex_count triangle_count; ptr indices positions normals; u32 topology;
    ptr precise_positions; u64 reserved[10]""",
)
rs_device_info = _struct(
    "rs_device_info",
    "char name[256]; u32 compute_major compute_minor processors; u64 memory_bytes reserved[8]",
)
rs_renderer_desc = _struct(
    "rs_renderer_desc",
    """u32 backend device threads queue_capacity; u64 memory_limit; u32 tile_samples;
    u64 reserved[12]""",
)
rs_renderer_info = _struct(
    "rs_renderer_info",
    """u32 backend; rs_device_info device; text why_cpu;
    u64 scene_bytes frame_bytes allocations uploads peak_bytes reserved[11]""",
)
rs_vertices_desc = _struct(
    "rs_vertices_desc",
    """u32 mesh vertex_count; ptr positions normals; bool on_device; ptr stream precise_positions;
    u64 reserved[10]""",
)
rs_buffer = _struct(
    "rs_buffer",
    "ptr data; u64 bytes; u32 width height; bool on_device; u32 views; "
    "bool batch_of_one; u64 reserved[3]",
)
rs_save_options = _struct("rs_save_options", "f64 depth_scale; u32 jpeg_quality; u64 reserved[6]")
rs_frame_report = _struct("rs_frame_report", "f64 frame_ms; u64 reserved[47]")

# Each enum's members in order, by what their names start with.
ENUMS = {
    prefix: tuple(members.split())
    for prefix, members in {
        "RS_": "triangles lines points",
        "RS_ALPHA_": "opaque mask blend",
        "RS_BACKEND_": "auto cuda cpu",
        "RS_BACKGROUND_": "default color transparent environment",
        "RS_CULL_": "auto back none",
        "RS_LIGHT_": "directional point spot",
        "RS_LIGHTING_": "studio none",
        "RS_SHADING_": "pbr unlit normals depth ids wireframe overdraw",
        "RS_SLOT_": """base_color metallic_roughness normal occlusion emissive specular
            specular_color clearcoat clearcoat_roughness clearcoat_normal sheen_color
            sheen_roughness transmission thickness""",
        "RS_TONEMAP_": "neutral aces none",
        "RS_WRAP_": "repeat clamp mirror",
    }.items()
}
RS_REST_POSE = 2**32 - 1
RS_MAX_VIEWS = 2**20
