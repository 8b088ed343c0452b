#include "inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "scene/mesh/shapes.h"

enum { BLOCK = 1 << 14, MAX_RECORD = 256, MAX_HEADER = 1024, NODES_IN_A_ROW = 1000 };
enum { LAS_HEADER = 227, LAS_RECORD = 26, LAS_LINE_POINTS = 10000 };

/* Puts record `i` in `out`, and returns its size. */
typedef size_t record_writer(const rs_mesh_data *mesh, size_t i, char *out);

typedef struct output {
    int descriptor;
    size_t size;
    rs_mesh_data mesh;
    atomic_int failure; /* an errno */
} output;

/* Its blocks are made twice: to learn where each goes, and then to write it there. */
typedef struct section {
    output *file;
    record_writer *record;
    size_t count, *offsets;
    bool placed;
} section;

static void put_at(output *file, const void *bytes, size_t size, size_t offset) {
    const ssize_t written = pwrite(file->descriptor, bytes, size, (off_t)offset);
    if (written != (ssize_t)size) file->failure = written < 0 ? errno : ENOSPC;
}

static void put(output *file, const void *bytes, size_t size) {
    put_at(file, bytes, size, file->size);
    file->size += size;
}

static void put_text(output *file, const char *text) {
    put(file, text, strlen(text));
}

static void make_block(void *context, size_t block) {
    const section *part = context;
    char *bytes = malloc((size_t)BLOCK * MAX_RECORD);
    if (!bytes) {
        part->file->failure = ENOMEM;
        return;
    }
    size_t size = 0;
    for (size_t i = block * BLOCK; i < (block + 1) * BLOCK && i < part->count; i++)
        size += part->record(&part->file->mesh, i, bytes + size);
    if (part->placed)
        put_at(part->file, bytes, size, part->offsets[block]);
    else
        part->offsets[block] = size;
    free(bytes);
}

static void put_records(output *file, record_writer *record, size_t count) {
    const size_t blocks = (count + BLOCK - 1) / BLOCK;
    section part = {file, record, count, rs_alloc(blocks, sizeof(size_t), NULL), false};
    if (!part.offsets) {
        file->failure = ENOMEM;
        return;
    }
    rs_parallel_for(0, blocks, make_block, &part);
    for (size_t i = 0; i < blocks; i++) {
        const size_t size = part.offsets[i];
        part.offsets[i] = file->size;
        file->size += size;
    }
    part.placed = true;
    rs_parallel_for(0, blocks, make_block, &part);
    free(part.offsets);
}

static size_t binary_position(const rs_mesh_data *mesh, size_t i, char *out) {
    memcpy(out, mesh->positions + 3 * i, sizeof(float[3]));
    return sizeof(float[3]);
}

static size_t binary_triangle(const rs_mesh_data *mesh, size_t i, char *out) {
    memcpy(out, mesh->indices + 3 * i, sizeof(uint32_t[3]));
    return sizeof(uint32_t[3]);
}

static void write_glb(output *file) {
    const uint32_t vertices = file->mesh.vertex_count, corners = 3 * file->mesh.triangle_count;
    const uint32_t first = 12 * vertices, second = 4 * corners, total = first + second;
    char json[MAX_HEADER];
    const int length = snprintf(
        json, sizeof json,
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
        "\"nodes\":[{\"mesh\":0}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1}]}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"type\":\"VEC3\",\"count\":%u,"
        "\"min\":[-1.04,-1.04,-1.04],\"max\":[1.04,1.04,1.04]},"
        "{\"bufferView\":1,\"componentType\":5125,\"type\":\"SCALAR\",\"count\":%u}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":%u},"
        "{\"buffer\":0,\"byteOffset\":%u,\"byteLength\":%u}],\"buffers\":[{\"byteLength\":%u}]}",
        vertices, corners, first, first, second, total);
    memset(json + length, ' ', sizeof json - (size_t)length);
    put_text(file, "glTF");
    put(file, (uint32_t[]){2, 28 + MAX_HEADER + total, MAX_HEADER}, sizeof(uint32_t[3]));
    put_text(file, "JSON");
    put(file, json, sizeof json);
    put(file, &total, sizeof total);
    put(file, "BIN", 4);
    put_records(file, binary_position, vertices);
    put_records(file, binary_triangle, file->mesh.triangle_count);
}

static size_t ply_face(const rs_mesh_data *mesh, size_t i, char *out) {
    out[0] = 3;
    return 1 + binary_triangle(mesh, i, out + 1);
}

static void write_ply(output *file) {
    char header[MAX_HEADER];
    (void)snprintf(header, sizeof header,
                   "ply\nformat binary_little_endian 1.0\nelement vertex %u\nproperty float x\n"
                   "property float y\nproperty float z\nelement face %u\n"
                   "property list uchar int vertex_indices\nend_header\n",
                   file->mesh.vertex_count, file->mesh.triangle_count);
    put_text(file, header);
    put_records(file, binary_position, file->mesh.vertex_count);
    put_records(file, ply_face, file->mesh.triangle_count);
}

static size_t stl_facet(const rs_mesh_data *mesh, size_t i, char *out) {
    enum { FACET = 50 };
    memset(out, 0, FACET);
    for (size_t corner = 0; corner < 3; corner++)
        binary_position(mesh, mesh->indices[3 * i + corner], out + 12 * (corner + 1));
    return FACET;
}

static void write_stl(output *file) {
    put(file, (char[80]){"a bumpy sphere"}, 80);
    put(file, &file->mesh.triangle_count, sizeof(uint32_t));
    put_records(file, stl_facet, file->mesh.triangle_count);
}

static size_t obj_vertex(const rs_mesh_data *mesh, size_t i, char *out) {
    const float *p = mesh->positions + 3 * i;
    return (size_t)snprintf(out, MAX_RECORD, "v %f %f %f\n", p[0], p[1], p[2]);
}

static size_t obj_face(const rs_mesh_data *mesh, size_t i, char *out) {
    const uint32_t *f = mesh->indices + 3 * i;
    return (size_t)snprintf(out, MAX_RECORD, "f %u %u %u\n", f[0] + 1, f[1] + 1, f[2] + 1);
}

static void write_obj(output *file) {
    put_records(file, obj_vertex, file->mesh.vertex_count);
    put_records(file, obj_face, file->mesh.triangle_count);
}

static size_t root_number(const rs_mesh_data *mesh, size_t i, char *out) {
    (void)mesh;
    return (size_t)snprintf(out, MAX_RECORD, "%s%zu", i ? "," : "", i);
}

static size_t named_node(const rs_mesh_data *mesh, size_t i, char *out) {
    (void)mesh;
    return (size_t)snprintf(out, MAX_RECORD,
                            "%s{\"name\":\"part %zu\",\"mesh\":0,\"translation\":[%zu,%zu,0]}\n",
                            i ? "," : "", i, i % NODES_IN_A_ROW, i / NODES_IN_A_ROW);
}

/* Each node places the same triangle. */
static void write_nodes(output *file, size_t count) {
    put_text(file, "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[");
    put_records(file, root_number, count);
    put_text(file, "]}],\"nodes\":[");
    put_records(file, named_node, count);
    put_text(file, "],\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
                   "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"type\":\"VEC3\","
                   "\"count\":3,\"min\":[0,0,0],\"max\":[1,1,0]}],"
                   "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],"
                   "\"buffers\":[{\"byteLength\":36,\"uri\":\"data:application/octet-stream;"
                   "base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}");
}

/* A point of an airborne scan of hills: lines of 1 km, 10 cm apart, in millimetres. */
static size_t las_point(const rs_mesh_data *mesh, size_t i, char *out) {
    (void)mesh;
    const size_t line = i / LAS_LINE_POINTS, step = i % LAS_LINE_POINTS;
    const uint32_t noise = (uint32_t)i * 0x9E3779B9U;
    const int32_t x = 100 * (int32_t)(line % 2 ? LAS_LINE_POINTS - 1 - step : step);
    const int32_t y = 100 * (int32_t)line;
    const float height = sinf((float)x / 7e4F) * cosf((float)y / 5e4F);
    const int32_t position[3] = {x + (int32_t)(noise >> 26), y + (int32_t)(noise >> 20 & 63),
                                 (int32_t)(4e4F * height) + (int32_t)(noise >> 14 & 63)};
    const uint16_t color[3] = {(uint16_t)(3e4F + 2e4F * height), 40000, (uint16_t)(noise >> 18)};
    memset(out, 0, LAS_RECORD);
    memcpy(out, position, sizeof position);
    memcpy(out + LAS_RECORD - sizeof color, color, sizeof color);
    return LAS_RECORD;
}

/* LAS 1.2, with point format 2, at map coordinates. */
static void write_las(output *file, size_t count) {
    uint8_t header[LAS_HEADER] = {
        'L',       'A',       'S', 'F', [24] = 1, 2, [94] = LAS_HEADER, [96] = LAS_HEADER,
        [104] = 2, LAS_RECORD};
    const uint32_t points = (uint32_t)count;
    const double scale_and_offset[] = {0.001, 0.001, 0.001, 5e5, 5e6, 0};
    memcpy(header + 107, &points, sizeof points);
    memcpy(header + 131, scale_and_offset, sizeof scale_and_offset);
    put(file, header, sizeof header);
    put_records(file, las_point, count);
}

/* From -1 to 1, by SplitMix64. */
static float next_random(uint64_t *state) {
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (float)(bits >> 40) * 0x1p-23F - 1;
}

/* A splat on a side of a room of 20 x 6 x 20. As in a trainer's file, they come in no order. */
static size_t trained_splat(const rs_mesh_data *mesh, size_t i, char *out) {
    (void)mesh;
    enum { OPACITY = 54, SCALES = 55, FLOATS = 62 };
    const float half_size[3] = {10, 3, 10};
    float values[FLOATS];
    uint64_t state = (uint64_t)i << 32;
    for (int j = 0; j < FLOATS; j++)
        values[j] = next_random(&state) * (j >= 9 && j < OPACITY ? 0.1F : 1);
    values[i % 3] = copysignf(1, values[i % 3]);
    for (int axis = 0; axis < 3; axis++) {
        values[axis] *= half_size[axis];
        values[SCALES + axis] -= 4.2F; /* about the spacing of 6 million */
    }
    values[OPACITY] *= 3;
    memcpy(out, values, sizeof values);
    return sizeof values;
}

static void put_properties(output *file, const char *prefix, int count) {
    char line[64];
    for (int i = 0; i < count; i++) {
        (void)snprintf(line, sizeof line, "property float %s_%d\n", prefix, i);
        put_text(file, line);
    }
}

static void write_splats(output *file, size_t count) {
    char header[MAX_HEADER];
    (void)snprintf(header, sizeof header,
                   "ply\nformat binary_little_endian 1.0\nelement vertex %zu\nproperty float x\n"
                   "property float y\nproperty float z\nproperty float nx\nproperty float ny\n"
                   "property float nz\n",
                   count);
    put_text(file, header);
    put_properties(file, "f_dc", 3);
    put_properties(file, "f_rest", 45);
    put_text(file, "property float opacity\n");
    put_properties(file, "scale", 3);
    put_properties(file, "rot", 4);
    put_text(file, "end_header\n");
    put_records(file, trained_splat, count);
}

static const struct {
    const char *name, *extension;
    void (*write_mesh)(output *file);
    void (*write_items)(output *file, size_t count); /* if it holds no mesh */
} KINDS[] = {[INPUT_GLB] = {"GLB", "glb", write_glb, NULL},
             [INPUT_PLY] = {"binary PLY", "ply", write_ply, NULL},
             [INPUT_STL] = {"binary STL", "stl", write_stl, NULL},
             [INPUT_OBJ] = {"OBJ", "obj", write_obj, NULL},
             [INPUT_NODES] = {"glTF nodes", "gltf", NULL, write_nodes},
             [INPUT_LAS] = {"LAS", "las", NULL, write_las},
             [INPUT_SPLATS] = {"splat PLY", "ply", NULL, write_splats}};

input input_in(const char *folder, input_kind kind, double count) {
    input file = {.kind = kind, .count = count};
    (void)snprintf(file.path, sizeof file.path, "%s/load-%.0f.%s", folder, count,
                   KINDS[kind].extension);
    return file;
}

const char *input_name(input_kind kind) {
    return KINDS[kind].name;
}

bool input_write(const input *file, rs_error *err) {
    output out = {0};
    const uint32_t cells = (uint32_t)ceil(sqrt(file->count / 12));
    if (KINDS[file->kind].write_mesh && !rs_shape_dense_sphere(cells, &out.mesh, err)) return false;
    out.descriptor = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (out.descriptor < 0)
        out.failure = errno;
    else if (KINDS[file->kind].write_mesh)
        KINDS[file->kind].write_mesh(&out);
    else
        KINDS[file->kind].write_items(&out, (size_t)ceil(file->count));
    if (out.descriptor >= 0 && close(out.descriptor) != 0) out.failure = errno;
    rs_mesh_data_free(&out.mesh);
    return !out.failure ||
           rs_fail(err, RS_ERR_IO, "cannot write %s: %s", file->path, strerror(out.failure));
}
