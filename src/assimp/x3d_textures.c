/* An X3D texture's url is a list of quoted alternatives. Assimp splits it at blanks, keeps the
 * quotes, and in 5.2 refuses an odd number of pieces. It also inverts repeatS and repeatT. So
 * textures are read here, and Assimp is given a number that stands for each. */
#include <stdlib.h>

#include "x3d.h"

#define MARK "url:"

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
bool rs_x3d_start_texture(rs_x3d_rewriter *r, const char **attributes) {
    const char *list = rs_xml_attribute(attributes, "url");
    if (!list) return true;
    const size_t number = r->model->x3d_textures.count;
    char *url = rs_alloc(strlen(list) + 1, 1, r->model->err);
    if (!url) return false;
    choose_url(list, url);
    const rs_x3d_texture texture = {url, wrap_of(attributes, "repeatS"),
                                    wrap_of(attributes, "repeatT")};
    if (!RS_LIST_PUSH(&r->model->x3d_textures, texture, r->model->err)) {
        free(url);
        return false;
    }
    rs_x3d_copy_to(r, rs_x3d_position(r) + strlen("<ImageTexture"));
    rs_x3d_print(r, " url='" MARK "%zu " MARK "%zu'", number, number);
    return true;
}

const rs_x3d_texture *rs_assimp_x3d_texture(const rs_assimp_model *model, const char *name) {
    if (strncmp(name, MARK, strlen(MARK)) != 0) return NULL;
    const unsigned long number = strtoul(name + strlen(MARK), NULL, 10);
    return number < model->x3d_textures.count ? &model->x3d_textures.items[number] : NULL;
}
