/* Rewrites the parts of an X3D file that Assimp would misread. */
#ifndef RS_ASSIMP_X3D_H
#define RS_ASSIMP_X3D_H

#include <expat.h>
#include <stdio.h>

#include "io/3mf/attributes.h"
#include "model.h"

/* Points, texture coordinates, normals, and colours without and with alpha. An array is an object
 * with the text of its "values", and with "removed" once its element has left the file. */
enum { RS_X3D_ARRAY_KINDS = 5 };

/* The set of faces or lines that is open, unless `depth` is 0. */
typedef struct rs_x3d_faces {
    size_t depth;
    size_t attributes_start, content; /* the bytes after its name and after its start tag */
    struct json_t *attributes, *arrays[RS_X3D_ARRAY_KINDS];
    bool uses_removed;
    bool has_lines, has_counts; /* the latter in place of indices */
} rs_x3d_faces;

/* An open element that uses a removed array in other geometry, unless `depth` is 0. */
typedef struct rs_x3d_use {
    const struct json_t *array;
    size_t kind, start, depth;
} rs_x3d_use;

typedef struct rs_x3d_rewriter {
    rs_assimp_model *model;
    XML_Parser parser;
    rs_bytes file;
    size_t copied; /* bytes of the file that are in the output, or were replaced */
    FILE *output;
    size_t depth;
    bool failed;           /* and the model's error says why */
    struct json_t *arrays; /* by their DEF names */
    rs_x3d_faces faces;
    rs_x3d_use replaced;
} rs_x3d_rewriter;

/* The bytes of the file at which the current tag starts and ends. */
size_t rs_x3d_position(const rs_x3d_rewriter *r);
size_t rs_x3d_tag_end(const rs_x3d_rewriter *r);

/* These three set `failed` if memory runs out. The last is false. */
void rs_x3d_copy_to(rs_x3d_rewriter *r, size_t end);
RS_PRINTF(2) void rs_x3d_print(rs_x3d_rewriter *r, const char *format, ...);
bool rs_x3d_out_of_memory(rs_x3d_rewriter *r);

bool rs_x3d_start_texture(rs_x3d_rewriter *r, const char **attributes);
bool rs_x3d_start_geometry(rs_x3d_rewriter *r, const char *name, const char **attributes);
bool rs_x3d_end_geometry(rs_x3d_rewriter *r);

#endif
