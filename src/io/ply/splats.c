/* The PLY that trainers write (Kerbl et al. 2023), with values as they are before activation. */
#include "io/ply/splats.h"

#include <stddef.h>

#include "io/ply/geometry.h"
#include "io/ply/records.h"

enum { MAX_COLUMNS = sizeof(rs_splat_values) / sizeof(float) };

/* A property, and the bytes at which it lies in a binary record and in rs_splat_values. */
typedef struct column {
    rs_ply_role role;
    size_t from, to;
} column;

typedef struct conversion {
    const rs_ply_element *vertices;
    rs_splat_set *set;
    column columns[MAX_COLUMNS];
    size_t column_count;
    bool is_native; /* all are binary floats, in the host's byte order */
    bool flat;
    float white;       /* of plain colours, if the file has those in place of harmonics */
    rs_dvec3 *centers; /* as written, if floats may not hold them; or NULL */
    atomic_size_t undefined;
} conversion;

bool rs_ply_holds_splats(const rs_ply_file *file) {
    const rs_ply_element *vertices = rs_ply_find_element(file, "vertex");
    if (!vertices || rs_ply_find_element(file, "face")) return false;
    return rs_ply_has(vertices, RS_PLY_PACKED_POSITION, 1) ||
           (rs_ply_has(vertices, RS_PLY_X, 3) && rs_ply_has(vertices, RS_PLY_SCALE, 2) &&
            rs_ply_has(vertices, RS_PLY_ROTATION, 4));
}

rs_splat_set *rs_ply_begin_splats(const rs_ply_file *file, size_t count,
                                  const rs_ply_element *harmonics, uint32_t *per_channel) {
    uint32_t named = 0, degree = 0;
    for (size_t i = 0; harmonics && i < harmonics->properties.count; i++)
        named += rs_text_starts_any_case(harmonics->properties.items[i].name, "f_rest_");
    *per_channel = named / 3;
    if (named && (named % 3 || !rs_degree_for(named / 3, &degree) ||
                  !rs_ply_has(harmonics, RS_PLY_HARMONICS, named))) {
        rs_error_set(file->reader->err, RS_ERR_FORMAT,
                     "there are %u properties f_rest_N; splats have 0, 9, 24, 45 or 72, numbered "
                     "from 0",
                     named);
        return NULL;
    }
    rs_splat_set *set = rs_begin_splats(file->reader, count, degree);
    if (!set) return NULL;
    if (file->training == RS_PLY_ANTIALIASED) rs_mark_antialiased(set);
    set->up = file->z_up ? (rs_dvec3){0, 0, 1} : RS_Y_DOWN;
    return set;
}

/* `count` roles in a row, to as many floats from the byte `to` on, if the file has them all. */
static bool add_columns(conversion *job, size_t first, size_t count, size_t to) {
    if (!rs_ply_has(job->vertices, (rs_ply_role)first, count)) return false;
    for (size_t i = 0; i < count; i++) {
        const rs_ply_role role = (rs_ply_role)(first + i);
        const rs_ply_property *property = rs_ply_property_for(job->vertices, role);
        job->columns[job->column_count++] =
            (column){role, property->offset, to + i * sizeof(float)};
        job->is_native = job->is_native && property->type == RS_PLY_FLOAT32;
    }
    return true;
}

/* The higher harmonics are stored as all of red's, then green's, then blue's. */
static void choose_columns(conversion *job, uint32_t per_channel) {
    const size_t harmonics = offsetof(rs_splat_values, harmonics);
    add_columns(job, RS_PLY_X, 3, offsetof(rs_splat_values, position));
    add_columns(job, RS_PLY_SCALE, job->flat ? 2 : 3, offsetof(rs_splat_values, scale));
    add_columns(job, RS_PLY_ROTATION, 4, offsetof(rs_splat_values, rotation));
    add_columns(job, RS_PLY_OPACITY, 1, offsetof(rs_splat_values, opacity));
    if (!add_columns(job, RS_PLY_SPLAT_RED, 3, harmonics) &&
        add_columns(job, RS_PLY_RED, 3, harmonics)) {
        const rs_ply_type type = rs_ply_property_for(job->vertices, RS_PLY_RED)->type;
        job->white = type >= RS_PLY_FLOAT32 ? 1 : type == RS_PLY_UINT16 ? UINT16_MAX : UINT8_MAX;
    }
    for (size_t k = 0; k < rs_higher_coefficients(job->set->degree); k++)
        for (size_t i = 0; i < 3; i++)
            add_columns(job, RS_PLY_HARMONICS + i * per_channel + k, 1,
                        harmonics + (3 * (k + 1) + i) * sizeof(float));
}

static bool read_record(const conversion *job, rs_ply_cursor *cursor, rs_splat_values *values) {
    const column *end = job->columns + job->column_count;
    if (job->is_native) {
        const char *record = cursor->rest.at;
        for (const column *each = job->columns; each < end; each++)
            memcpy((char *)values + each->to, record + each->from, sizeof(float));
        cursor->rest.at += job->vertices->stride;
        return true;
    }
    if (!rs_ply_next(cursor)) return false;
    for (const column *each = job->columns; each < end; each++)
        memcpy((char *)values + each->to, &(float){(float)cursor->values[each->role]},
               sizeof(float));
    return true;
}

static bool read_chunk(void *context, rs_ply_cursor *cursor) {
    conversion *job = context;
    const size_t first = cursor->chunk->first, end = first + cursor->chunk->count;
    rs_splat_values values = {0};
    size_t undefined = 0;
    for (size_t i = first; i < end; i++) {
        values.opacity = INFINITY; /* opaque, if the file does not say */
        if (!read_record(job, cursor, &values)) return false;
        if (job->centers) job->centers[i] = rs_dvec3_load(cursor->values + RS_PLY_X);
        values.opacity = rs_sigmoid(values.opacity);
        for (int axis = 0; axis < (job->flat ? 2 : 3); axis++)
            values.scale[axis] = expf(values.scale[axis]);
        for (int c = 0; job->white > 0 && c < 3; c++)
            values.harmonics[0][c] = rs_harmonic_of_color(values.harmonics[0][c] / job->white);
        undefined += !rs_splat_set_put(job->set, (uint32_t)i, &values);
    }
    job->undefined += undefined;
    return true;
}

static rs_dvec3 center_as_written(const void *centers, uint32_t number) {
    return ((const rs_dvec3 *)centers)[number];
}

static bool convert(const rs_ply_file *file, conversion *job) {
    const rs_reader *reader = file->reader;
    const bool floats = rs_ply_has_float_positions(file, job->vertices);
    if (!floats) job->centers = rs_alloc(job->set->count, sizeof *job->centers, reader->err);
    const bool ok = (floats || job->centers) &&
                    rs_ply_for_each_chunk(file, job->vertices, read_chunk, job,
                                          rs_percent(reader->progress, RS_SPLATS_DECODE_PERCENT)) &&
                    rs_report_undefined_splats(reader, job->set, job->undefined) &&
                    (floats || rs_splat_set_keep_digits(job->set, center_as_written, job->centers,
                                                        reader->err));
    rs_free_large(job->centers);
    return ok;
}

bool rs_ply_add_splats(const rs_ply_file *file) {
    const rs_reader *reader = file->reader;
    const rs_ply_element *vertices = rs_ply_find_element(file, "vertex");
    if (rs_ply_has(vertices, RS_PLY_PACKED_POSITION, 1))
        return rs_ply_add_packed_splats(file, vertices);
    uint32_t per_channel;
    conversion job = {.vertices = vertices,
                      .set = rs_ply_begin_splats(file, vertices->count, vertices, &per_channel),
                      .is_native = vertices->stride && !file->swapped,
                      .flat =
                          file->training == RS_PLY_FLAT || !rs_ply_has(vertices, RS_PLY_SCALE, 3)};
    if (!job.set) return false;
    choose_columns(&job, per_channel);
    if (!convert(file, &job)) {
        rs_splat_set_destroy(job.set);
        return false;
    }
    rs_file_release(reader->bytes, file->body.at, file->body.end);
    return rs_place_splats(reader, job.set);
}
