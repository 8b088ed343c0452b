/* PLY: the steps from a file to a scene. docs/ply-stl.md says what is read, and how. */
#include <stdlib.h>

#include "io/ply/geometry.h"
#include "io/ply/splats.h"
#include "io/ply/textures.h"

/* The elements that are drawn; any may be NULL. */
typedef struct drawn_elements {
    const rs_ply_element *vertices, *faces, *edges;
} drawn_elements;

static bool lacks(const rs_ply_file *file, const rs_ply_element *element, const char *what) {
    return rs_fail(file->reader->err, RS_ERR_FORMAT,
                   "line %zu: element \"%.*s\" lacks %s; export it as a plain mesh or point cloud",
                   rs_text_line_number(file->whole, element->name.at), RS_TEXT_QUOTE(element->name),
                   what);
}

static bool find_drawn(const rs_ply_file *file, drawn_elements *drawn) {
    *drawn = (drawn_elements){rs_ply_find_element(file, "vertex"),
                              rs_ply_find_element(file, "face"), rs_ply_find_element(file, "edge")};
    if (!drawn->faces) drawn->faces = rs_ply_find_element(file, "tristrips");
    if (drawn->edges && !rs_ply_has(drawn->edges, RS_PLY_FROM, 2) &&
        !rs_ply_has(drawn->edges, RS_PLY_CORNERS, 1))
        drawn->edges = NULL;
    if (!drawn->vertices)
        return rs_fail(file->reader->err, RS_ERR_FORMAT,
                       "there is no geometry to draw: the file has no vertices; the export may "
                       "have had nothing selected");
    if (drawn->vertices->count > RS_MAX_TRIANGLES)
        return rs_fail(file->reader->err, RS_ERR_LIMIT, "there are %zu vertices; the limit is %d",
                       drawn->vertices->count, RS_MAX_TRIANGLES);
    if (!rs_ply_has(drawn->vertices, RS_PLY_X, 3))
        return lacks(file, drawn->vertices, "one of the properties x, y and z");
    return !drawn->faces || rs_ply_has(drawn->faces, RS_PLY_CORNERS, 1) ||
           lacks(file, drawn->faces, "the list vertex_indices");
}

/* A texture replaces colours, which scanning tools bake from it or leave grey. */
static bool add_parts(const rs_ply_file *file, rs_raw_mesh *raw) {
    const rs_reader *reader = file->reader;
    const bool mapped = raw->mesh.topology == RS_TRIANGLES && (raw->corner_uvs || raw->mesh.uvs[0]);
    const size_t textures = mapped ? file->texture_names.count : 0;
    const size_t count = raw->triangle_parts ? textures + 1 : 1;
    rs_image *images = rs_alloc(textures + 1, sizeof *images, reader->err);
    rs_raw_part *parts = rs_alloc(count, sizeof *parts, reader->err);
    bool ok = images && parts &&
              (textures ? rs_ply_load_textures(file, images, rs_percent(reader->progress, 15))
                        : rs_ply_mention_textures(file));
    for (size_t i = 0; ok && i < count; i++) {
        parts[i].colorless = images[i].id;
        parts[i].material =
            rs_raw_material(reader, raw->mesh.colors || raw->triangle_colors, images[i]);
        ok = parts[i].material.id;
    }
    ok = ok && rs_raw_mesh_add(reader, raw, parts, count);
    free(parts);
    free(images);
    return ok;
}

/* `share` is this mesh's part of the file's progress. */
static bool add_mesh(const rs_ply_file *file, drawn_elements drawn, rs_topology topology,
                     rs_progress share) {
    const rs_ply_element *primitives = topology == RS_LINES ? drawn.edges : drawn.faces;
    const rs_reader *reader = file->reader;
    const rs_progress reading = rs_percent(share, RS_RAW_READ_PERCENT);
    rs_raw_mesh raw = {.mesh.topology = topology};
    bool ok = rs_ply_read_vertices(file, drawn.vertices, &raw, rs_percent(reading, 45)) &&
              (primitives ? rs_ply_read_faces(file, primitives, &raw, rs_percent(reading, 45))
                          : rs_ply_make_points(file, &raw));
    const bool is_last = topology == RS_LINES || !drawn.edges;
    if (ok && is_last) rs_file_release(reader->bytes, file->body.at, file->body.end);
    if (ok && raw.mesh.triangle_count)
        ok = rs_raw_mesh_repair(reader, &raw, rs_percent(share, RS_RAW_MEND_PERCENT)) &&
             add_parts(file, &raw);
    rs_raw_mesh_free(&raw);
    return ok;
}

static bool add_meshes(const rs_ply_file *file, drawn_elements drawn) {
    const rs_progress whole = file->reader->progress;
    if (!drawn.faces && !drawn.edges) {
        if (rs_ply_has(drawn.vertices, RS_PLY_SCALE, 1) ||
            rs_ply_has(drawn.vertices, RS_PLY_ROTATION, 1))
            rs_warn(file->reader, "the vertices are drawn as points, since Gaussian splats need "
                                  "all of scale_0, scale_1 and rot_0 to rot_3");
        return add_mesh(file, drawn, RS_POINTS, whole);
    }
    return (!drawn.faces || add_mesh(file, drawn, RS_TRIANGLES, whole)) &&
           (!drawn.edges ||
            add_mesh(file, drawn, RS_LINES, rs_percent(whole, drawn.faces ? 0 : 100)));
}

static bool read_body(rs_ply_file *file) {
    const rs_progress locating = rs_percent(file->reader->progress, RS_RAW_READ_PERCENT / 10.0);
    if (rs_ply_holds_splats(file)) return rs_ply_locate(file, locating) && rs_ply_add_splats(file);
    drawn_elements drawn;
    return find_drawn(file, &drawn) && rs_ply_locate(file, locating) && add_meshes(file, drawn);
}

bool rs_read_ply(const rs_reader *reader) {
    rs_ply_file file = {.reader = reader};
    const bool ok = rs_ply_read_header(&file) && read_body(&file);
    for (size_t i = 0; i < file.elements.count; i++) {
        free(file.elements.items[i].properties.items);
        free(file.elements.items[i].chunks.items);
    }
    free(file.elements.items);
    free(file.texture_names.items);
    return ok;
}
