#include "x3d.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdlib.h>

size_t rs_x3d_position(const rs_x3d_rewriter *r) {
    return (size_t)XML_GetCurrentByteIndex(r->parser);
}

size_t rs_x3d_tag_end(const rs_x3d_rewriter *r) {
    return rs_x3d_position(r) + (size_t)XML_GetCurrentByteCount(r->parser);
}

bool rs_x3d_out_of_memory(rs_x3d_rewriter *r) {
    r->failed = true;
    return rs_fail(r->model->err, RS_ERR_MEMORY, "out of memory for the file's XML");
}

void rs_x3d_copy_to(rs_x3d_rewriter *r, size_t end) {
    if (end <= r->copied) return;
    const size_t size = end - r->copied;
    if (fwrite(r->file.data + r->copied, 1, size, r->output) != size) rs_x3d_out_of_memory(r);
    r->copied = end;
}

void rs_x3d_print(rs_x3d_rewriter *r, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (vfprintf(r->output, format, arguments) < 0) rs_x3d_out_of_memory(r);
    va_end(arguments);
}

/* An element that comes from an entity, or is in UTF-16, cannot be rewritten in place. */
static bool is_spelled_out(const rs_x3d_rewriter *r, const char *name) {
    const size_t start = rs_x3d_position(r), size = strlen(name);
    return start + size < r->file.size && r->file.data[start] == '<' &&
           memcmp(r->file.data + start + 1, name, size) == 0;
}

static void stop(rs_x3d_rewriter *r) {
    r->failed = true;
    rs_error_prefix(r->model->err, "line %lu", (unsigned long)XML_GetCurrentLineNumber(r->parser));
}

static void on_start(void *user, const char *name, const char **attributes) {
    rs_x3d_rewriter *r = user;
    r->depth++;
    if (r->failed || !is_spelled_out(r, name)) return;
    if (!(strcmp(name, "ImageTexture") == 0 ? rs_x3d_start_texture(r, attributes)
                                            : rs_x3d_start_geometry(r, name, attributes)))
        stop(r);
}

static void on_end(void *user, const char *name) {
    (void)name;
    rs_x3d_rewriter *r = user;
    if (!r->failed && !rs_x3d_end_geometry(r)) stop(r);
    r->depth--;
}

bool rs_assimp_prepare_x3d(rs_assimp_model *model, rs_bytes *file) {
    if (file->size > INT32_MAX) return true;
    char *text = NULL;
    size_t size = 0;
    rs_x3d_rewriter r = {.model = model,
                         .parser = XML_ParserCreate(NULL),
                         .file = *file,
                         .output = open_memstream(&text, &size),
                         .arrays = json_object()};
    if ((r.parser && r.output && r.arrays) || rs_x3d_out_of_memory(&r)) {
        XML_SetUserData(r.parser, &r);
        XML_SetElementHandler(r.parser, on_start, on_end);
        /* Assimp reports what is malformed. */
        (void)XML_Parse(r.parser, (const char *)file->data, (int)file->size, true);
        if (r.copied) rs_x3d_copy_to(&r, file->size);
    }
    XML_ParserFree(r.parser);
    json_decref(r.arrays);
    if (r.output && fclose(r.output) != 0) rs_x3d_out_of_memory(&r);
    if (r.copied)
        *file = (rs_bytes){(const uint8_t *)text, size};
    else
        free(text);
    return !r.failed;
}
