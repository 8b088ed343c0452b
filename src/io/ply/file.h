/* A PLY file: what its header declares, and where the records of each element lie. */
#ifndef RS_IO_PLY_FILE_H
#define RS_IO_PLY_FILE_H

#include "io/common/text.h"
#include "io/reader.h"

typedef enum rs_ply_type {
    RS_PLY_NO_TYPE,
    RS_PLY_INT8,
    RS_PLY_UINT8,
    RS_PLY_INT16,
    RS_PLY_UINT16,
    RS_PLY_INT32,
    RS_PLY_UINT32,
    RS_PLY_INT64,
    RS_PLY_UINT64,
    RS_PLY_FLOAT32,
    RS_PLY_FLOAT64
} rs_ply_type;

static inline size_t rs_ply_size_of(rs_ply_type type) {
    static const uint8_t sizes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[type];
}

/* What a property means, by its name. The last two are lists. */
typedef enum rs_ply_role {
    RS_PLY_UNUSED,
    RS_PLY_X,
    RS_PLY_Y,
    RS_PLY_Z,
    RS_PLY_NX,
    RS_PLY_NY,
    RS_PLY_NZ,
    RS_PLY_RED,
    RS_PLY_GREEN,
    RS_PLY_BLUE,
    RS_PLY_SPLAT_RED,
    RS_PLY_SPLAT_GREEN,
    RS_PLY_SPLAT_BLUE,
    RS_PLY_PACKED_COLOR,
    RS_PLY_U,
    RS_PLY_V,
    RS_PLY_TEXTURE,
    RS_PLY_FROM,
    RS_PLY_TO,
    /* Of splats. Some stand for several in a row. */
    RS_PLY_OPACITY,
    RS_PLY_PACKED_POSITION,
    RS_PLY_PACKED_ROTATION,
    RS_PLY_PACKED_SCALE,
    RS_PLY_PACKED_RGBA,
    RS_PLY_POSITION_RANGE,
    RS_PLY_SCALE_RANGE = RS_PLY_POSITION_RANGE + 6,
    RS_PLY_COLOR_RANGE = RS_PLY_SCALE_RANGE + 6,
    RS_PLY_SCALE = RS_PLY_COLOR_RANGE + 6,
    RS_PLY_ROTATION = RS_PLY_SCALE + 3,
    RS_PLY_HARMONICS = RS_PLY_ROTATION + 4,
    RS_PLY_CORNERS = RS_PLY_HARMONICS + 72,
    RS_PLY_CORNER_UVS,
    RS_PLY_ROLES
} rs_ply_role;

typedef struct rs_ply_property {
    rs_text name;
    rs_ply_role role;
    rs_ply_type type, length_type; /* the second only for a list */
    size_t offset, length;         /* in an element's first record, if the file is binary */
} rs_ply_property;

/* Whole records, which one thread works on. */
typedef struct rs_ply_chunk {
    rs_text source;
    size_t first, count;
    size_t first_triangle, triangle_count, short_faces;
    rs_error error;
    const char *error_at; /* within the file, or NULL */
} rs_ply_chunk;

typedef struct rs_ply_element {
    rs_text name;
    size_t count;
    RS_LIST(rs_ply_property) properties;
    uint32_t by_role[RS_PLY_ROLES]; /* properties, counted from 1 */
    size_t stride; /* if all records are binary and laid out as the first, else 0 */
    RS_LIST(rs_ply_chunk) chunks;
} rs_ply_element;

/* How splats were trained, by the header's comments. */
typedef enum rs_ply_training { RS_PLY_CLASSIC, RS_PLY_ANTIALIASED, RS_PLY_FLAT } rs_ply_training;

typedef struct rs_ply_file {
    const rs_reader *reader;
    rs_text whole, body;
    bool binary, swapped; /* the second if its byte order is not the host's */
    bool by_lines;        /* it is text with one record to a line */
    RS_LIST(rs_ply_element) elements;
    RS_LIST(rs_text) texture_names;
    rs_ply_training training;
    bool z_up; /* as nerfstudio's comment says */
} rs_ply_file;

/* NULL if there is none of that name, or it has no records. */
const rs_ply_element *rs_ply_find_element(const rs_ply_file *file, const char *name);

/* NULL if the element has no such property. */
static inline const rs_ply_property *rs_ply_property_for(const rs_ply_element *element,
                                                         rs_ply_role role) {
    return element->by_role[role] ? &element->properties.items[element->by_role[role] - 1] : NULL;
}

/* Whether it has `count` roles in a row. */
static inline bool rs_ply_has(const rs_ply_element *element, rs_ply_role first, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!element->by_role[first + i]) return false;
    return true;
}

/* Reads the header, and refuses one that promises more than the file can hold. */
bool rs_ply_read_header(rs_ply_file *file);

/* Divides every element into chunks, and so proves that a binary file holds them all. */
bool rs_ply_locate(rs_ply_file *file, rs_progress progress);

/* Puts the line or byte of `place` before the reader's error, and is false. */
bool rs_ply_fail_at(const rs_ply_file *file, const char *place);

#endif
