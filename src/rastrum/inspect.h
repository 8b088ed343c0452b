/* Looking into a scene. rastrum.h includes this. */
#ifndef RASTRUM_INSPECT_H
#define RASTRUM_INSPECT_H

typedef struct rs_scene_info {
    uint64_t triangles;                  /* as drawn: once for each instance, hidden or not */
    uint64_t unique_triangles, vertices; /* as stored */
    uint32_t meshes, instances, materials, images, lights, cameras;
    double bounds_min[3], bounds_max[3]; /* zero for an empty scene */
    uint64_t lines, points; /* as drawn; `triangles` and `unique_triangles` leave them out */
    uint32_t animations, variants;
    /* What the load did without, as it was missing, refused, damaged or too large. */
    uint32_t missing_textures, missing_material_files;
    uint32_t attribute_channels;    /* of rs_scene_set_attribute */
    uint64_t splats, unique_splats; /* Gaussian ones: as drawn, and as stored */
    uint64_t reserved[5];
} rs_scene_info;

/* Its strings are never NULL, and last as long as the scene. */
typedef struct rs_instance_info {
    const char *file, *name, *material;
    uint32_t triangles;
    rs_mesh mesh;
    double transform[16];
    rs_material material_handle;
    bool visible;
    uint64_t splats;
    uint64_t reserved[6];
} rs_instance_info;

/* A mesh before any pose, transform or rs_renderer_set_vertices. Its vertices have the numbers and
 * coordinates of its file or rs_mesh_desc, unused ones too. Meshes that share a list of vertices,
 * as all of an OBJ's do, have the same `positions`. The arrays last as long as the scene. */
typedef struct rs_mesh_info {
    uint32_t vertex_count, triangle_count;
    const uint32_t *indices; /* 3 to each; a line or a point repeats its last */
    const float *positions;  /* 3 to a vertex */
    const float *normals;    /* likewise, or NULL; the first, of a vertex that has several */
    rs_topology topology;
    const double *precise_positions;    /* NULL unless it lies too far from zero for floats */
    uint32_t splat_count, splat_degree; /* a mesh of splats has no vertices or triangles */
    uint64_t reserved[9];
} rs_mesh_info;

RS_API rs_scene_info rs_scene_describe(const rs_scene *scene);
RS_API bool rs_scene_instance(const rs_scene *scene, uint32_t index, rs_instance_info *info,
                              rs_error *err);

/* The box around `count` instances from `first` on, hidden or not, in the current pose and before
 * any rs_renderer_set_vertices. Stray splats are left out. It is zero if they are all empty. */
RS_API bool rs_scene_instance_bounds(const rs_scene *scene, uint32_t first, uint32_t count,
                                     double low[3], double high[3], rs_error *err);

/* The ids of a scene's meshes run from 1 to rs_scene_info.meshes. */
RS_API bool rs_scene_mesh(const rs_scene *scene, rs_mesh mesh, rs_mesh_info *info, rs_error *err);

/* Likewise, those of its materials run to rs_scene_info.materials. Lights count from 0. */
RS_API bool rs_scene_material(const rs_scene *scene, rs_material material, rs_material_desc *desc,
                              rs_error *err);
RS_API bool rs_scene_light(const rs_scene *scene, uint32_t index, rs_light_desc *desc,
                           rs_error *err);

/* A camera of the scene's files, where the current pose has it. `name`, unless NULL, receives its
 * name, which may be empty. */
RS_API bool rs_scene_camera(const rs_scene *scene, uint32_t index, rs_camera *camera,
                            const char **name, rs_error *err);

/* The names of the material variants that its files offer; NULL past the last. */
RS_API const char *rs_scene_variant(const rs_scene *scene, uint32_t index);

/* The names, which may be empty, of the scenes that its glTF files offer; NULL past the last. */
RS_API const char *rs_scene_gltf_scene(const rs_scene *scene, uint32_t index);

/* The files that were read for the scene, buffers and textures too; NULL past the last. */
RS_API const char *rs_scene_file(const rs_scene *scene, uint32_t index);

typedef enum rs_reference_state {
    RS_REFERENCE_READ,
    RS_REFERENCE_MISSING,  /* looked for and not there; each place that was tried is listed */
    RS_REFERENCE_UNUSABLE, /* there, but unreadable, a Git LFS pointer or a damaged image, say */
    RS_REFERENCE_REFUSED,  /* outside the folders that the model may open */
    RS_REFERENCE_UNUSED    /* named but not needed, as an MTL's map_Ks is; it may not exist */
} rs_reference_state;

typedef struct rs_reference_info {
    const char *path; /* lives as long as the scene; may be relative to the working directory */
    rs_reference_state state;
    bool opened; /* or found unreadable. The rest is from before any byte was read; else zero */
    uint64_t size;
    int64_t modified_ns; /* since 1970 */
    uint64_t device, inode;
    uint64_t reserved[4];
} rs_reference_info;

/* Each path that the load depended on or that its files name, once; false past the last. */
RS_API bool rs_scene_reference(const rs_scene *scene, uint32_t index, rs_reference_info *info);

/* The camera and settings that a scene file asks for, with zero for all that it leaves open. */
RS_API rs_view rs_scene_view(const rs_scene *scene);

#endif
