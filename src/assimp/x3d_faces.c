/* An IndexedFaceSet may give each corner, or each face, its own texture coordinate, normal and
 * colour. Assimp keeps one of each for a point, so it is given a set with a point for every corner.
 * It also fills a polyline as if it were a face, so line sets are split into segments. */
#include <jansson.h>
#include <stdlib.h>

#include "x3d.h"

static const struct array_kind {
    const char *tag, *values, *indices, *per_vertex;
    size_t width;
} kinds[RS_X3D_ARRAY_KINDS] = {{"Coordinate", "point", "coordIndex", NULL, 3},
                               {"TextureCoordinate", "point", "texCoordIndex", NULL, 2},
                               {"Normal", "vector", "normalIndex", "normalPerVertex", 3},
                               {"Color", "color", "colorIndex", "colorPerVertex", 3},
                               {"ColorRGBA", "color", "colorIndex", "colorPerVertex", 4}};
enum { POINTS };

typedef RS_LIST(double) number_list;

/* ---- Arrays --------------------------------------------------------------------------------- */

static bool parse_numbers(rs_x3d_rewriter *r, const char *text, const char *name,
                          number_list *numbers) {
    numbers->count = 0;
    for (char *end; text && *(text += strspn(text, " ,\t\r\n")); text = end) {
        const double number = strtod(text, &end);
        if (end == text)
            return rs_fail(r->model->err, RS_ERR_FORMAT, "%s has \"%.20s\" in place of a number",
                           name, text);
        if (!RS_LIST_PUSH(numbers, number, r->model->err)) return false;
    }
    return true;
}

static void write_item(rs_x3d_rewriter *r, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) rs_x3d_print(r, " %.9g", values[i]);
}

/* Stands in for a USE of an array that went with its face set. */
static bool write_whole_array(rs_x3d_rewriter *r, const struct array_kind *kind, const char *text) {
    number_list values = {0};
    const bool ok = parse_numbers(r, text, kind->tag, &values);
    rs_x3d_print(r, "<%s %s='", kind->tag, kind->values);
    write_item(r, values.items, values.count);
    rs_x3d_print(r, "'/>");
    free(values.items);
    return ok;
}

static bool note_array(rs_x3d_rewriter *r, size_t kind, const char **attributes) {
    const char *used = rs_xml_attribute(attributes, "USE");
    const char *defined = rs_xml_attribute(attributes, "DEF");
    json_t *array =
        used ? json_incref(json_object_get(r->arrays, used))
             : json_pack("{ss?}", "values", rs_xml_attribute(attributes, kinds[kind].values));
    if (!array) return used || rs_x3d_out_of_memory(r); /* Assimp reports an unknown name */
    const bool kept = !defined || json_object_set(r->arrays, defined, array) == 0;
    const bool removed = json_object_get(array, "removed");
    if (r->faces.depth) {
        json_decref(r->faces.arrays[kind]);
        r->faces.arrays[kind] = array;
        r->faces.uses_removed |= removed;
    } else {
        if (removed) r->replaced = (rs_x3d_use){array, kind, rs_x3d_position(r), r->depth};
        json_decref(array);
    }
    return kept || rs_x3d_out_of_memory(r);
}

static const char *values_of(const json_t *array) {
    return json_string_value(json_object_get(array, "values"));
}

/* ---- Face sets ------------------------------------------------------------------------------ */

static const char *attribute_of(const rs_x3d_faces *faces, const char *name) {
    const char *value = name ? json_string_value(json_object_get(faces->attributes, name)) : NULL;
    return value ? value : "";
}

static bool is_per_face(const rs_x3d_faces *faces, size_t kind) {
    return rs_text_is_any_case(rs_xml_text(attribute_of(faces, kinds[kind].per_vertex)), "false");
}

static bool needs_own_points(const rs_x3d_faces *faces) {
    bool needed = faces->uses_removed || faces->has_lines;
    for (size_t kind = POINTS + 1; kind < RS_X3D_ARRAY_KINDS; kind++)
        needed |= faces->arrays[kind] &&
                  (*attribute_of(faces, kinds[kind].indices) || is_per_face(faces, kind));
    return needed && faces->arrays[POINTS];
}

static bool ends_face(const number_list *corners, size_t i) {
    return corners->items[i] < 0 && i > 0 && corners->items[i - 1] >= 0;
}

/* A corner within a polyline ends one segment and starts the next. */
static int copies_of(const rs_x3d_faces *faces, const number_list *corners, size_t i) {
    if (corners->items[i] < 0) return 0;
    if (!faces->has_lines) return 1;
    return (i > 0 && corners->items[i - 1] >= 0) +
           (i + 1 < corners->count && corners->items[i + 1] >= 0);
}

/* Without indices of its own, an array follows the points' or the faces' order (X3D 13.3.6). */
static bool write_corners(rs_x3d_rewriter *r, size_t kind, const number_list *corners,
                          const number_list *indices, const number_list *values) {
    const struct array_kind *of = &kinds[kind];
    const bool per_face = is_per_face(&r->faces, kind);
    const size_t count = values->count / of->width;
    rs_x3d_print(r, "<%s %s='", of->tag, of->values);
    for (size_t i = 0, face = 0; i < corners->count; face += ends_face(corners, i++)) {
        if (corners->items[i] < 0) continue;
        const size_t place = per_face ? face : i;
        if (indices->count && place >= indices->count)
            return rs_fail(r->model->err, RS_ERR_FORMAT, "%s is too short for coordIndex",
                           of->indices);
        const double implied = per_face ? (double)face : corners->items[i];
        const double index = indices->count ? indices->items[place] : implied;
        if (!(index >= 0 && index < (double)count))
            return rs_fail(r->model->err, RS_ERR_FORMAT,
                           "index %.0f is out of range: its %s has %zu items", index, of->tag,
                           count);
        for (int copy = copies_of(&r->faces, corners, i); copy > 0; copy--)
            write_item(r, values->items + (size_t)index * of->width, of->width);
    }
    rs_x3d_print(r, "'/>");
    return true;
}

/* Assimp takes the first of two attributes with one name. */
static void write_start_tag(rs_x3d_rewriter *r, const number_list *corners) {
    const rs_x3d_faces *faces = &r->faces;
    rs_x3d_copy_to(r, faces->attributes_start);
    rs_x3d_print(r,
                 " texCoordIndex='' normalIndex='' colorIndex='' normalPerVertex='true' "
                 "colorPerVertex='true' %s='",
                 faces->has_counts ? "vertexCount" : "coordIndex");
    for (size_t i = 0, point = 0; i < corners->count; i++) {
        if (!faces->has_lines) {
            if (ends_face(corners, i)) rs_x3d_print(r, " -1");
            if (corners->items[i] >= 0) rs_x3d_print(r, " %zu", point++);
        } else if (i > 0 && corners->items[i - 1] >= 0 && corners->items[i] >= 0) {
            faces->has_counts ? rs_x3d_print(r, " 2")
                              : rs_x3d_print(r, " %zu %zu -1", point, point + 1);
            point += 2;
        }
    }
    rs_x3d_print(r, "'");
    rs_x3d_copy_to(r, faces->content);
}

/* A LineSet takes its points in order, so many for each polyline. */
static bool count_corners(rs_x3d_rewriter *r, number_list *counts, number_list *corners) {
    rs_error *err = r->model->err;
    if (!parse_numbers(r, attribute_of(&r->faces, "vertexCount"), "vertexCount", counts))
        return false;
    for (size_t line = 0, point = 0; line < counts->count; line++) {
        if (!(counts->items[line] >= 0 &&
              (double)point + counts->items[line] <= (double)r->file.size))
            return rs_fail(err, RS_ERR_FORMAT, "vertexCount does not match the points");
        for (size_t left = (size_t)counts->items[line]; left; left--, point++)
            if (!RS_LIST_PUSH(corners, (double)point, err)) return false;
        if (!RS_LIST_PUSH(corners, -1.0, err)) return false;
    }
    return true;
}

static bool rewrite_faces(rs_x3d_rewriter *r) {
    const rs_x3d_faces *faces = &r->faces;
    number_list corners = {0}, indices = {0}, values = {0};
    bool ok = faces->has_counts
                  ? count_corners(r, &indices, &corners)
                  : parse_numbers(r, attribute_of(faces, "coordIndex"), "coordIndex", &corners);
    write_start_tag(r, &corners);
    for (size_t kind = 0; ok && kind < RS_X3D_ARRAY_KINDS; kind++) {
        json_t *array = faces->arrays[kind];
        const char *name = kinds[kind].indices;
        ok = !array ||
             (parse_numbers(r, attribute_of(faces, name), name, &indices) &&
              parse_numbers(r, values_of(array), kinds[kind].tag, &values) &&
              write_corners(r, kind, &corners, &indices, &values) &&
              (json_object_set(array, "removed", json_true()) == 0 || rs_x3d_out_of_memory(r)));
    }
    r->copied = rs_x3d_position(r); /* the end tag */
    free(corners.items);
    free(indices.items);
    free(values.items);
    return ok;
}

static bool begin_faces(rs_x3d_rewriter *r, const char *name, const char **attributes) {
    r->faces = (rs_x3d_faces){.depth = r->depth,
                              .attributes_start = rs_x3d_position(r) + 1 + strlen(name),
                              .content = rs_x3d_tag_end(r),
                              .attributes = json_object(),
                              .has_lines = strstr(name, "Line") != NULL,
                              .has_counts = strcmp(name, "LineSet") == 0};
    for (; *attributes; attributes += 2)
        if (json_object_set_new(r->faces.attributes, attributes[0], json_string(attributes[1])))
            return rs_x3d_out_of_memory(r);
    return true;
}

bool rs_x3d_start_geometry(rs_x3d_rewriter *r, const char *name, const char **attributes) {
    if (r->replaced.depth) return true;
    if (!r->faces.depth && (strcmp(name, "IndexedFaceSet") == 0 ||
                            strcmp(name, "IndexedLineSet") == 0 || strcmp(name, "LineSet") == 0))
        return begin_faces(r, name, attributes);
    /* Sets of triangles ignore this field (X3D 11.4), and Assimp does not. */
    if (!r->faces.depth && strstr(name, "Triangle") &&
        rs_xml_attribute(attributes, "colorPerVertex")) {
        rs_x3d_copy_to(r, rs_x3d_position(r) + 1 + strlen(name));
        rs_x3d_print(r, " colorPerVertex='true'");
    }
    for (size_t kind = 0; kind < RS_X3D_ARRAY_KINDS; kind++)
        if (strcmp(name, kinds[kind].tag) == 0) return note_array(r, kind, attributes);
    return true;
}

bool rs_x3d_end_geometry(rs_x3d_rewriter *r) {
    if (r->depth == r->replaced.depth) {
        const rs_x3d_use use = r->replaced;
        r->replaced = (rs_x3d_use){0};
        rs_x3d_copy_to(r, use.start);
        r->copied = rs_x3d_tag_end(r);
        return write_whole_array(r, &kinds[use.kind], values_of(use.array));
    }
    if (r->depth != r->faces.depth) return true;
    const bool ok = !needs_own_points(&r->faces) || rewrite_faces(r);
    json_decref(r->faces.attributes);
    for (size_t kind = 0; kind < RS_X3D_ARRAY_KINDS; kind++) json_decref(r->faces.arrays[kind]);
    r->faces = (rs_x3d_faces){0};
    return ok;
}
