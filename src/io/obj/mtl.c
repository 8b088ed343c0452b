#include "io/obj/mtl.h"

#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/common/byte_colors.h"
#include "io/files/open.h"
#include "io/files/path.h"
#include "io/obj/syntax.h"

typedef struct parser {
    const rs_obj_model *model;
    rs_mtl_set *set;
    rs_names references; /* to libraries, which many files repeat for every object */
    bool incomplete;     /* a library could not be read */
    rs_mtl *current;     /* NULL within a material that no face uses */
    rs_text malformed;   /* this library's first such statement */
    size_t candidates;   /* materials, for a model that names none */
} parser;

/* ---- Values --------------------------------------------------------------------------------- */

/* Reads up to `most` numbers, and returns how many there were. */
static int take_numbers(rs_text *text, float *values, int most) {
    const double limit = 1e9; /* leaves room to multiply them */
    int count = 0;
    for (rs_text rest = *text; count < most; *text = rest) {
        double value;
        if (!rs_text_number(&rest, &value) || !(fabs(value) < limit)) break;
        values[count++] = (float)value;
    }
    return count;
}

/* One number stands for all three of a colour. */
static bool parse_value(rs_text rest, float *values, int width) {
    rs_text after = rest;
    if (rs_text_is(rs_text_word(&after), "-halo")) rest = after;
    float read[3];
    const int count = take_numbers(&rest, read, width);
    if (count != 1 && count != width) return false;
    for (int i = 0; i < width; i++) values[i] = read[count == 1 ? 0 : i];
    return true;
}

static bool parse_option(rs_text option, rs_text *rest, rs_mtl_map *map) {
    static const char *const ignored[] = {"-blendu", "-blendv", "-boost",     "-cc",
                                          "-texres", "-type",   "-colorspace"};
    float unused[3];
    if (rs_text_is(option, "-s")) return take_numbers(rest, map->scale, 3);
    if (rs_text_is(option, "-o")) return take_numbers(rest, map->offset, 3);
    if (rs_text_is(option, "-bm")) return take_numbers(rest, &map->strength, 1);
    if (rs_text_is(option, "-t") || rs_text_is(option, "-mm")) return take_numbers(rest, unused, 3);
    const rs_text value = rs_text_word(rest);
    if (value.at == value.end) return false;
    if (rs_text_is(option, "-clamp")) {
        map->clamp = rs_text_is_any_case(value, "on");
        return true;
    }
    if (rs_text_is(option, "-imfchan")) {
        map->channel = *value.at;
        return true;
    }
    for (size_t i = 0; i < RS_COUNT_OF(ignored); i++)
        if (rs_text_is(option, ignored[i])) return true;
    return false;
}

/* The file's name is what the options leave, whether they stand before it or after. */
static bool parse_map(rs_text rest, rs_mtl_map *map, rs_error *err) {
    free(map->file);
    *map = (rs_mtl_map){.scale = {1, 1, 1}, .strength = 1};
    rs_text name = {0};
    while (rs_text_skip_blanks(&rest)) {
        const rs_text word = rs_text_word(&rest);
        rs_text after = rest;
        if (rs_text_is(word, "#")) break;
        if (parse_option(word, &after, map))
            rest = after;
        else
            name = (rs_text){name.at ? name.at : word.at, word.end};
    }
    if (!name.at) return true;
    map->file = rs_text_copy(rs_obj_name(name), err);
    return map->file;
}

/* ---- Statements ----------------------------------------------------------------------------- */

static const struct {
    const char *keyword;
    size_t offset;
    int width;
} value_keys[] = {
    {"Kd", offsetof(rs_mtl, diffuse), 3},   {"Ks", offsetof(rs_mtl, specular), 3},
    {"Ke", offsetof(rs_mtl, emission), 3},  {"Ns", offsetof(rs_mtl, shininess), 1},
    {"d", offsetof(rs_mtl, dissolve), 1},   {"Tr", offsetof(rs_mtl, transparency), 1},
    {"Pr", offsetof(rs_mtl, roughness), 1}, {"Pm", offsetof(rs_mtl, metalness), 1},
};

static const struct {
    const char *keyword;
    rs_mtl_map_kind kind;
} map_keys[] = {
    {"map_Kd", RS_MAP_DIFFUSE}, {"map_d", RS_MAP_OPACITY},    {"map_Ke", RS_MAP_EMISSION},
    {"bump", RS_MAP_BUMP},      {"map_bump", RS_MAP_BUMP},    {"norm", RS_MAP_NORMAL},
    {"map_Kn", RS_MAP_NORMAL},  {"map_Pr", RS_MAP_ROUGHNESS}, {"map_Pm", RS_MAP_METALNESS},
};

static float *value_of(rs_mtl *material, size_t key) {
    return (float *)((char *)material + value_keys[key].offset);
}

static void reset(rs_mtl *material) {
    for (int kind = 0; kind < RS_MAP_KINDS; kind++) free(material->maps[kind].file);
    *material = (rs_mtl){0};
    for (size_t key = 0; key < RS_COUNT_OF(value_keys); key++)
        for (int i = 0; i < value_keys[key].width; i++) value_of(material, key)[i] = NAN;
}

/* The name that faces start with is the empty one at the file's start. */
static bool never_names_a_material(const rs_obj_model *model) {
    return model->materials.count == 1 && model->materials.items[0].end == model->text.at;
}

/* With no "usemtl" and no vertex colours, the libraries' only material is the one that is meant. */
static void begin_material(parser *p, rs_text name, const char *library) {
    uint32_t number = 0;
    p->current = NULL;
    if (never_names_a_material(p->model) && !p->model->colors && name.at != name.end) {
        if (++p->candidates > 1) {
            reset(p->set->materials);
            return;
        }
    } else if (!rs_names_find(&p->model->material_numbers, name.at, rs_text_size(name), &number)) {
        return;
    }
    p->current = &p->set->materials[number];
    reset(p->current);
    p->current->library = library;
}

/* Lists the file of any map, of whatever kind and material. */
static bool mention_map(const parser *p, rs_text keyword, rs_text rest, const char *library) {
    static const char *const others[] = {"bump", "norm", "disp", "decal", "refl"};
    bool is_map = rs_text_starts_any_case(keyword, "map_");
    for (size_t i = 0; i < RS_COUNT_OF(others); i++)
        is_map |= rs_text_is_any_case(keyword, others[i]);
    if (!is_map) return true;
    const rs_reader *reader = p->model->reader;
    rs_reader from_library = *reader;
    from_library.path = library;
    rs_mtl_map map = {0};
    bool ok = parse_map(rest, &map, reader->err);
    if (ok && map.file)
        ok = rs_reader_mention(&from_library, map.file) &&
             (rs_folder_length(library) == rs_folder_length(reader->path) ||
              rs_reader_mention(reader, map.file));
    free(map.file);
    return ok;
}

static bool parse_statement(parser *p, rs_text statement, const char *library) {
    rs_text rest = statement;
    const rs_text keyword = rs_text_word(&rest);
    if (rs_text_is_any_case(keyword, "newmtl")) begin_material(p, rs_obj_name(rest), library);
    if (!mention_map(p, keyword, rest, library)) return false;
    if (!p->current) return true;
    for (size_t i = 0; i < RS_COUNT_OF(map_keys); i++)
        if (rs_text_is_any_case(keyword, map_keys[i].keyword))
            return parse_map(rest, &p->current->maps[map_keys[i].kind], p->model->reader->err);
    for (size_t i = 0; i < RS_COUNT_OF(value_keys); i++)
        if (rs_text_is_any_case(keyword, value_keys[i].keyword) &&
            !parse_value(rest, value_of(p->current, i), value_keys[i].width) && !p->malformed.at)
            p->malformed = statement;
    return true;
}

/* ---- Libraries ------------------------------------------------------------------------------ */

static bool parse_library(parser *p, rs_text text, const char *path) {
    p->current = NULL;
    p->malformed = (rs_text){0};
    for (rs_text rest = text; rest.at < rest.end;)
        if (!parse_statement(p, rs_obj_statement(&rest, &(size_t){0}), path)) return false;
    if (p->malformed.at)
        rs_warn(p->model->reader,
                "%s: line %zu: \"%.*s\" is ignored; it needs one number, or three for a colour",
                path, rs_text_line_number(text, p->malformed.at), RS_TEXT_QUOTE(p->malformed));
    return true;
}

static bool warn_and_skip(parser *p, const rs_error *cause) {
    if (cause->status == RS_ERR_MEMORY) {
        *p->model->reader->err = *cause;
        return false;
    }
    rs_warn(p->model->reader, "%s; its materials are drawn plain grey", cause->message);
    p->incomplete = true;
    p->model->reader->scene->missing_material_files++;
    return true;
}

/* Tries the library named after the model, since people rename both files but not the "mtllib"
 * line. */
static bool open_by_model_name(const rs_reader *reader, rs_bytes *file, char **path,
                               rs_error *cause) {
    const char *slash = strrchr(reader->path, '/'), *model = slash ? slash + 1 : reader->path;
    const char *dot = strrchr(model, '.');
    if (!dot || cause->status == RS_ERR_MEMORY) return false;
    char name[NAME_MAX + 1];
    (void)snprintf(name, sizeof name, "%.*s.mtl", (int)(dot - model), model);
    rs_error err;
    if (!rs_reader_search(reader, name, file, path, &err)) {
        if (err.status == RS_ERR_MEMORY) *cause = err;
        return false;
    }
    rs_warn(reader, "%s; using %s instead", cause->message, name);
    return true;
}

static bool read_file(parser *p, const char *reference) {
    rs_error cause;
    rs_bytes file;
    char *path;
    if (!rs_reader_search(p->model->reader, reference, &file, &path, &cause) &&
        !(p->set->libraries.count == 0 &&
          open_by_model_name(p->model->reader, &file, &path, &cause)))
        return warn_and_skip(p, &cause);
    bool ok = RS_LIST_PUSH(&p->set->libraries, path, p->model->reader->err);
    rs_text text;
    if (!ok) {
        free(path);
    } else if (rs_text_open(file, &text, &cause)) {
        ok = parse_library(p, text, path);
    } else {
        rs_error_prefix(&cause, "%s", path);
        ok = warn_and_skip(p, &cause);
    }
    rs_file_free(&file);
    return ok;
}

static bool read_library(parser *p, rs_text name) {
    rs_error *err = p->model->reader->err;
    const uint32_t known = p->references.count;
    uint32_t number;
    if (!rs_names_number(&p->references, name.at, rs_text_size(name), &number, err)) return false;
    if (number < known || name.at == name.end) return true;
    char *reference = rs_text_copy(name, err);
    const bool ok = reference && read_file(p, reference);
    free(reference);
    return ok;
}

/* Spaces both separate names and occur within them, so a name runs to its ".mtl". */
static rs_text next_library(rs_text *names) {
    const char *start = names->at;
    while (rs_text_skip_blanks(names)) {
        rs_text word = rs_text_word(names);
        if (rs_text_is(word, "#")) names->at = names->end;
        if (word.end[-1] == '"') word.end--;
        if (rs_text_size(word) >= 4 &&
            rs_text_is_any_case((rs_text){word.end - 4, word.end}, ".mtl"))
            break;
    }
    return rs_obj_name((rs_text){start, names->at});
}

static bool read_libraries(parser *p) {
    for (size_t i = 0; i < p->model->libraries.count; i++)
        for (rs_text names = p->model->libraries.items[i]; rs_obj_has_more(&names);)
            if (!read_library(p, next_library(&names))) return false;
    return true;
}

/* The text around a name has been released, so its lines cannot be counted again. */
static size_t line_of_name(const rs_obj_model *model, rs_text name) {
    size_t line = 1;
    for (size_t i = 0; i < model->chunk_count; i++) {
        const rs_obj_chunk *chunk = &model->chunks[i];
        for (size_t j = 0; j < chunk->settings.count; j++)
            if (chunk->settings.items[j].name.at == name.at)
                return line + chunk->settings.items[j].line;
        line += chunk->line_count;
    }
    return line;
}

static void warn_of_undefined(const rs_obj_model *model, const rs_mtl_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        const rs_text name = model->materials.items[i];
        if (set->materials[i].library || name.at == name.end) continue;
        rs_warn(model->reader, "line %zu: material \"%.*s\" is drawn plain grey, since %s",
                line_of_name(model, name), RS_TEXT_QUOTE(name),
                set->libraries.count ? "no MTL file defines it" : "no \"mtllib\" names its file");
        return;
    }
}

static void settle_ranges(const rs_obj_model *model, rs_mtl_set *set) {
    bool in_bytes = false;
    for (size_t i = 0; i < set->count; i++)
        in_bytes = in_bytes || rs_color_implies_bytes(set->materials[i].diffuse);
    for (size_t i = 0; i < set->count; i++) {
        rs_mtl *material = &set->materials[i];
        rs_settle_unbounded_color(material->emission, in_bytes);
        if (!rs_settle_color(material->diffuse, in_bytes))
            rs_warn(model->reader,
                    "%s: a Kd of %g is drawn as 1, since it is not clearly from 0 to 255; write Kd "
                    "from 0 to 1",
                    material->library, rs_brightest(material->diffuse));
    }
}

bool rs_mtl_read(const rs_obj_model *model, rs_mtl_set *set) {
    set->materials = rs_alloc(model->materials.count, sizeof *set->materials, model->reader->err);
    if (!set->materials) return false;
    set->count = model->materials.count;
    for (size_t i = 0; i < set->count; i++) reset(&set->materials[i]);

    parser p = {.model = model, .set = set};
    const bool ok = read_libraries(&p);
    if (ok) settle_ranges(model, set);
    if (ok && p.candidates > 1)
        rs_warn(
            model->reader,
            "the model is drawn plain grey, since no \"usemtl\" chooses among its %zu materials",
            p.candidates);
    if (ok && !p.incomplete) warn_of_undefined(model, set);
    rs_names_free(&p.references);
    return ok;
}

void rs_mtl_set_free(rs_mtl_set *set) {
    for (size_t i = 0; i < set->count; i++) reset(&set->materials[i]);
    for (size_t i = 0; i < set->libraries.count; i++) free(set->libraries.items[i]);
    free(set->libraries.items);
    free(set->materials);
    *set = (rs_mtl_set){0};
}
