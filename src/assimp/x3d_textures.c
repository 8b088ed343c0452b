/* An X3D texture's url is a list of quoted alternatives. Assimp splits it at blanks, keeps the
 * quotes, and in 5.2 refuses an odd number of pieces. It also inverts repeatS and repeatT. So
 * textures are read here, and Assimp is given a number that stands for each. */
#include <expat.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/3mf/attributes.h"
#include "model.h"

#define TAG "<ImageTexture"
#define MARK "url:"

typedef struct rewriter {
    rs_assimp_model *model;
    XML_Parser parser;
    rs_bytes file;
    size_t copied;
    FILE *output;
    bool failed;
} rewriter;

/* Consumes a quoted string, in which a backslash escapes a quote, or all of an unquoted list. */
static bool take_url(const char **list, char *url) {
    const char *at = *list + strspn(*list, " ,\t\r\n");
    if (!*at) return false;
    const bool quoted = *at == '"';
    for (at += quoted; *at && *at != '"'; at++) {
        if (quoted && at[0] == '\\' && (at[1] == '"' || at[1] == '\\')) at++;
        *url++ = *at;
    }
    *url = 0;
    *list = at + (*at != 0);
    return true;
}

static bool has_image(const char *name) {
    rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_FIND_IMAGE}, name);
    return rs_parent_receive_file().data;
}

/* The first that is there, or else the first, for the warning to name. */
static void choose_url(const char *list, char *url) {
    const char *rest = list;
    if (take_url(&rest, url) && strchr(rest, '"'))
        for (rest = list; take_url(&rest, url);)
            if (!strstr(url, "://") && has_image(url)) return;
    (void)take_url(&list, url);
}

static rs_wrap wrap_of(const char **attributes, const char *name) {
    const char *repeats = rs_xml_attribute(attributes, name);
    return repeats && rs_text_is_any_case(rs_xml_text(repeats), "false") ? RS_WRAP_CLAMP
                                                                         : RS_WRAP_REPEAT;
}

/* Assimp takes the first of two attributes with one name. */
static void on_element(void *user, const char *name, const char **attributes) {
    rewriter *r = user;
    if (r->failed || strcmp(name, &TAG[1]) != 0) return;
    const char *list = rs_xml_attribute(attributes, "url");
    const size_t start = (size_t)XML_GetCurrentByteIndex(r->parser), end = start + strlen(TAG);
    if (!list || end > r->file.size || memcmp(r->file.data + start, TAG, strlen(TAG)) != 0) return;
    const size_t number = r->model->x3d_textures.count, size = end - r->copied;
    char *url = rs_alloc(strlen(list) + 1, 1, NULL);
    if (url) choose_url(list, url);
    const rs_x3d_texture texture = {url, wrap_of(attributes, "repeatS"),
                                    wrap_of(attributes, "repeatT")};
    r->failed = !url || !RS_LIST_PUSH(&r->model->x3d_textures, texture, NULL) ||
                fwrite(r->file.data + r->copied, 1, size, r->output) != size ||
                fprintf(r->output, " url='" MARK "%zu " MARK "%zu'", number, number) < 0;
    if (r->failed) free(url);
    r->copied = end;
}

bool rs_assimp_prepare_x3d(rs_assimp_model *model, rs_bytes *file) {
    if (file->size > INT32_MAX || !memmem(file->data, file->size, TAG, strlen(TAG))) return true;
    char *text = NULL;
    size_t size = 0;
    rewriter r = {.model = model,
                  .parser = XML_ParserCreate(NULL),
                  .file = *file,
                  .output = open_memstream(&text, &size)};
    bool ok = r.parser && r.output;
    if (ok) {
        XML_SetUserData(r.parser, &r);
        XML_SetStartElementHandler(r.parser, on_element);
        /* Assimp reports what is malformed. */
        (void)XML_Parse(r.parser, (const char *)file->data, (int)file->size, true);
        const size_t rest = file->size - r.copied;
        ok = !r.failed && fwrite(file->data + r.copied, 1, rest, r.output) == rest;
    }
    XML_ParserFree(r.parser);
    ok = r.output && fclose(r.output) == 0 && ok;
    *file = (rs_bytes){(const uint8_t *)text, size};
    return ok || rs_fail(model->err, RS_ERR_MEMORY, "out of memory for the textures' names");
}

const rs_x3d_texture *rs_assimp_x3d_texture(const rs_assimp_model *model, const char *name) {
    if (strncmp(name, MARK, strlen(MARK)) != 0) return NULL;
    const unsigned long number = strtoul(name + strlen(MARK), NULL, 10);
    return number < model->x3d_textures.count ? &model->x3d_textures.items[number] : NULL;
}
