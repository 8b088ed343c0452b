/* The state of the OBJ reader. The steps declared below fill it in turn. */
#ifndef RS_IO_OBJ_MODEL_H
#define RS_IO_OBJ_MODEL_H

#include "io/common/names.h"
#include "io/reader.h"

#define RS_OBJ_NONE UINT32_MAX

/* The percentages of a file's progress that its steps take. Images and clusters share the rest. */
enum {
    RS_OBJ_COUNT_PERCENT = 4,
    RS_OBJ_PARSE_PERCENT = 24,
    RS_OBJ_TRIANGLE_PASS_PERCENT = 2, /* each of three */
    RS_OBJ_NORMALS_PERCENT = 20,
    RS_OBJ_MESHES_PERCENT = 12,
    RS_OBJ_REST_PERCENT = 34
};

/* The lists that a face's corner indexes, in the order of "f 1/2/3". */
enum { RS_OBJ_POSITION, RS_OBJ_UV, RS_OBJ_NORMAL, RS_OBJ_LISTS };

typedef struct rs_obj_corner {
    uint32_t index[RS_OBJ_LISTS]; /* from 0 and in range; all but the position may be none */
} rs_obj_corner;

typedef enum rs_obj_keyword {
    RS_OBJ_OBJECT,
    RS_OBJ_GROUP,
    RS_OBJ_MATERIAL,
    RS_OBJ_SMOOTHING,
    RS_OBJ_LIBRARY,
    RS_OBJ_TOPOLOGY /* no statement, but a change between "f", "l" and "p" */
} rs_obj_keyword;

/* A statement that applies to the faces after it. */
typedef struct rs_obj_setting {
    rs_obj_keyword keyword;
    rs_text name;
    rs_topology topology;
    uint32_t line, face, triangle; /* how many of its chunk's come before it */
} rs_obj_setting;

/* What is skipped, with one warning for each kind. */
typedef enum rs_obj_skip {
    RS_OBJ_SKIP_CURVES,
    RS_OBJ_SKIP_UNKNOWN,
    RS_OBJ_SKIP_INDICES,
    RS_OBJ_SKIPS
} rs_obj_skip;

/* A line is a face (a, b, b) and a point a face (a, a, a), as in the scene. */
typedef struct rs_obj_face {
    uint32_t corners : 31;
    uint32_t dropped : 1;
} rs_obj_face;

/* A "#MRGB" line. */
typedef struct rs_obj_polypaint {
    rs_text digits;
    size_t positions; /* how many come before it in the file */
} rs_obj_polypaint;

/* Whole statements, which one thread works on. */
typedef struct rs_obj_chunk {
    rs_text text;
    size_t line_count;
    size_t first[RS_OBJ_LISTS]; /* how many of each list's items come before it */
    RS_LIST(rs_obj_corner) corners;
    RS_LIST(rs_obj_face) faces;
    RS_LIST(rs_obj_setting) settings;
    RS_LIST(rs_obj_polypaint) polypaint;
    rs_text skipped[RS_OBJ_SKIPS]; /* the first statement of each kind */
    float brightest;               /* the largest value in a vertex colour */
    bool has_colors;

    size_t first_triangle, triangle_count, dropped_faces;
    double low[3], high[3]; /* of the faces that are kept */

    rs_error error;
    const char *error_at; /* within the text, or NULL */
} rs_obj_chunk;

/* Consecutive triangles with the same settings. */
typedef struct rs_obj_run {
    uint32_t first, count, smoothing;
    rs_topology topology;
    uint32_t next; /* the next run of its part, or none */
} rs_obj_run;

/* The triangles, the lines or the points of one object that have one material. */
typedef struct rs_obj_part {
    rs_text name;
    uint32_t material; /* an index of `materials` */
    uint32_t first_run, last_run;
    rs_mesh_data mesh;
} rs_obj_part;

typedef struct rs_obj_model {
    const rs_reader *reader;
    rs_text text;

    /* From rs_obj_parse, which releases all of the text but the settings' names. */
    rs_obj_chunk *chunks;
    size_t chunk_count, counts[RS_OBJ_LISTS];
    double *exact_positions;
    float *uvs, *normals; /* with v = 0 at an image's top; of unit length, or zero */
    float *colors;        /* as written, then 1 if given, else 0; NULL if none is */
    float color_scale;
    bool points_have_normals;

    /* From rs_obj_triangulate, which frees the exact positions and the chunks' faces. */
    double origin[3];
    float *positions; /* relative to the origin */
    uint32_t triangle_count;
    uint32_t *indices[RS_OBJ_LISTS]; /* 3 to a triangle; NULL for an empty list */

    /* From rs_obj_find_parts. */
    RS_LIST(rs_obj_run) runs;
    RS_LIST(rs_obj_part) parts;
    RS_LIST(rs_text) materials; /* that faces use; the empty name stands for none */
    rs_names material_numbers;
    RS_LIST(rs_text) libraries;

    /* From rs_obj_complete_normals. The normals before this many are generated. */
    uint32_t generated_normals;
} rs_obj_model;

/* Just past the last position that a chunk holds. */
static inline size_t rs_obj_positions_end(const rs_obj_model *model, const rs_obj_chunk *chunk) {
    const bool last = chunk == &model->chunks[model->chunk_count - 1];
    return last ? model->counts[RS_OBJ_POSITION] : chunk[1].first[RS_OBJ_POSITION];
}

bool rs_obj_parse(rs_obj_model *model);
bool rs_obj_triangulate(rs_obj_model *model);
bool rs_obj_find_parts(rs_obj_model *model);
bool rs_obj_complete_normals(rs_obj_model *model);
bool rs_obj_build_meshes(rs_obj_model *model);

/* Keeps a comment if it holds vertex colours; and, once all are parsed, stores those. */
bool rs_obj_note_polypaint(rs_obj_chunk *chunk, rs_text comment, size_t positions);
void rs_obj_apply_polypaint(const rs_obj_model *model);

/* Runs `task` on every chunk, on all cores, and reports the error that comes first in the file.
 * It spends `percent` of the file's progress. */
bool rs_obj_for_each_chunk(rs_obj_model *model, double percent,
                           bool (*task)(const rs_obj_model *model, rs_obj_chunk *chunk));

#endif
