/* The state of the STL reader. */
#ifndef RS_IO_STL_MODEL_H
#define RS_IO_STL_MODEL_H

#include <endian.h>

#include "io/common/raw_mesh.h"
#include "io/common/welder.h"

enum { RS_STL_HEADER_BYTES = 84, RS_STL_FACET_BYTES = 50 }; /* of a binary file */

typedef struct rs_stl_solid {
    rs_text name;
    size_t first_triangle; /* within its chunk */
} rs_stl_solid;

/* Whole facets of a text, which one thread reads. */
typedef struct rs_stl_chunk {
    rs_text source;
    rs_welder welder; /* its keys are positions, as doubles */
    RS_LIST(uint32_t) indices;
    RS_LIST(rs_stl_solid) solids; /* that start in it */
    bool closed;                  /* its last statement is "endsolid" */
    size_t first_vertex, first_triangle;
    rs_error error;
    const char *error_at; /* or NULL */
} rs_stl_chunk;

typedef struct rs_stl_model {
    const rs_reader *reader;
    rs_text text; /* zero for a binary file */
    RS_LIST(rs_stl_chunk) chunks;
    RS_LIST(rs_raw_part) parts;
    rs_raw_mesh raw;
    rs_material_desc material;
} rs_stl_model;

static inline bool rs_stl_add_corner(rs_stl_chunk *chunk, rs_dvec3 position) {
    rs_weld_key key;
    memcpy(&key, &position, sizeof key);
    uint32_t vertex;
    return rs_weld(&chunk->welder, key, &vertex, &chunk->error) &&
           RS_LIST_PUSH(&chunk->indices, vertex, &chunk->error);
}

static inline bool rs_stl_check_count(size_t triangles, rs_error *err) {
    if (triangles == 0)
        return rs_fail(err, RS_ERR_FORMAT,
                       "there is no geometry to draw: the file has no triangles; the export may "
                       "have had nothing selected");
    return triangles <= RS_MAX_TRIANGLES ||
           rs_fail(err, RS_ERR_LIMIT, "there are %zu triangles; the limit is %d", triangles,
                   RS_MAX_TRIANGLES);
}

static inline unsigned rs_stl_spare_bytes(rs_bytes file, size_t facet) {
    uint16_t bits;
    memcpy(&bits, file.data + RS_STL_HEADER_BYTES + (facet + 1) * RS_STL_FACET_BYTES - sizeof bits,
           sizeof bits);
    return le16toh(bits);
}

bool rs_stl_is_binary(rs_bytes file);
bool rs_stl_read_binary(rs_stl_model *model);

/* Colours the material or the triangles, if a binary file follows a convention for that. */
bool rs_stl_read_colors(rs_stl_model *model, bool any_spare_bits);

/* A text is divided into chunks, and then each is read. */
bool rs_stl_split_text(rs_stl_model *model);
bool rs_stl_read_text(const rs_stl_model *model, rs_stl_chunk *chunk);

#endif
