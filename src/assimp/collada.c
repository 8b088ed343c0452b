/* What Assimp loses of a COLLADA file. It takes an orthographic camera for a perspective one, and
 * drops a yfov that comes alone, as SketchUp's does. It also gives each <animation> separately,
 * though they play together unless there are clips. */
#include <expat.h>
#include <jansson.h>
#include <stdlib.h>

#include "model.h"

typedef struct scanner {
    rs_error *err;
    bool failed, has_clips, in_camera;
    char text[64]; /* since the last start tag */
    size_t length;
    RS_LIST(rs_assimp_optics) cameras;
    json_t *numbers; /* of `cameras`, by id, counted from 1 */
    /* The URLs of the cameras in the nodes that are open, with a null at the start of each node.
     * They are placed as it ends, which is Assimp's order. */
    json_t *waiting, *placed;
} scanner;

static const char *attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0) return attributes[1];
    return "";
}

static void on_start(void *user, const char *name, const char **attributes) {
    scanner *s = user;
    s->length = 0;
    if (strcmp(name, "animation_clip") == 0) {
        s->has_clips = true;
    } else if (strcmp(name, "node") == 0) {
        s->failed |= json_array_append_new(s->waiting, json_null()) != 0;
    } else if (strcmp(name, "instance_camera") == 0) {
        s->failed |=
            json_array_append_new(s->waiting, json_string(attribute(attributes, "url"))) != 0;
    } else if (strcmp(name, "camera") == 0) {
        s->in_camera = RS_LIST_PUSH(&s->cameras, (rs_assimp_optics){0}, s->err);
        s->failed |=
            !s->in_camera || json_object_set_new(s->numbers, attribute(attributes, "id"),
                                                 json_integer((json_int_t)s->cameras.count)) != 0;
    }
}

static void on_text(void *user, const char *text, int size) {
    scanner *s = user;
    for (int i = 0; s->in_camera && i < size && s->length + 1 < sizeof s->text; i++)
        if (text[i] > ' ') s->text[s->length++] = text[i];
}

static void end_node(scanner *s) {
    size_t first = json_array_size(s->waiting);
    while (json_is_string(json_array_get(s->waiting, first - 1))) first--;
    for (size_t i = first; i < json_array_size(s->waiting); i++)
        s->failed |= json_array_append(s->placed, json_array_get(s->waiting, i)) != 0;
    while (first && json_array_size(s->waiting) >= first)
        json_array_remove(s->waiting, json_array_size(s->waiting) - 1);
}

static void on_end(void *user, const char *name) {
    scanner *s = user;
    if (strcmp(name, "node") == 0) end_node(s);
    if (strcmp(name, "technique_common") == 0 || strcmp(name, "camera") == 0) s->in_camera = false;
    if (!s->in_camera) return;
    rs_assimp_optics *optics = &s->cameras.items[s->cameras.count - 1];
    s->text[s->length] = 0;
    const double value = strtod(s->text, NULL);
    if (strcmp(name, "xfov") == 0) optics->xfov = value;
    if (strcmp(name, "yfov") == 0) optics->yfov = value;
    if (strcmp(name, "xmag") == 0) optics->xmag = value;
    if (strcmp(name, "ymag") == 0) optics->ymag = value;
    if (strcmp(name, "aspect_ratio") == 0) optics->aspect_ratio = value;
    if (strcmp(name, "znear") == 0) optics->znear = value;
    if (strcmp(name, "zfar") == 0) optics->zfar = value;
}

/* False for an archive, and for XML that only Assimp accepts. */
static bool parse(scanner *s, rs_bytes file) {
    enum { PIECE = 1 << 20 };
    XML_Parser parser = XML_ParserCreate(NULL);
    bool ok = parser != NULL;
    s->failed |= !ok;
    XML_SetUserData(parser, s);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    for (size_t at = 0; ok && !s->failed && at < file.size; at += PIECE) {
        const bool is_last = file.size - at <= PIECE;
        ok = XML_Parse(parser, (const char *)file.data + at,
                       is_last ? (int)(file.size - at) : PIECE, is_last) == XML_STATUS_OK;
    }
    XML_ParserFree(parser);
    return ok;
}

static bool list_optics(const scanner *s, rs_assimp_model *model) {
    for (size_t i = 0; i < json_array_size(s->placed); i++) {
        const char *url = json_string_value(json_array_get(s->placed, i));
        const json_int_t number =
            json_integer_value(json_object_get(s->numbers, url + (*url == '#')));
        if (number && !RS_LIST_PUSH(&model->collada_optics, s->cameras.items[number - 1], s->err))
            return false;
    }
    /* Assimp has placed others, through <instance_node> or in only one of several scenes. */
    if (model->collada_optics.count != model->source->mNumCameras) return true;
    for (size_t i = 0; i < model->collada_optics.count; i++) {
        const char *name = rs_assimp_text(&model->source->mCameras[i]->mName);
        rs_assimp_node *node = rs_assimp_find_node(model, name);
        if (node) node->collada_optics = &model->collada_optics.items[i];
    }
    return true;
}

bool rs_assimp_scan_collada(rs_assimp_model *model, rs_bytes file) {
    if (!model->source->mNumCameras && !rs_assimp_is_animated(model)) return true;
    scanner s = {.err = model->err,
                 .numbers = json_object(),
                 .waiting = json_array(),
                 .placed = json_array()};
    if (parse(&s, file) && !s.failed) {
        model->has_one_animation = !s.has_clips;
        s.failed = !list_optics(&s, model);
    }
    free(s.cameras.items);
    json_decref(s.numbers);
    json_decref(s.waiting);
    json_decref(s.placed);
    return !s.failed || rs_fail(model->err, RS_ERR_MEMORY, "out of memory for the file's XML");
}
