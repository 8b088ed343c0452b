#include "io/ply/textures.h"

#include <stdlib.h>

#include "io/files/path.h"
#include "io/image/read.h"

enum { MAX_TEXTURES = 1024 };

/* A missing or broken image is a warning, and leaves the model untextured. Other failures end the
 * load. */
static bool warn_and_skip(const rs_ply_file *file, size_t number, const rs_error *error) {
    if (error->status == RS_ERR_MEMORY || error->status == RS_ERR_ARGUMENT) {
        *file->reader->err = *error;
        return false;
    }
    file->reader->scene->missing_textures++;
    rs_warn(file->reader, "the texture \"%.*s\" is left out: %s",
            RS_TEXT_QUOTE(file->texture_names.items[number]), error->message);
    return true;
}

/* Leaves `encoded` zero if the file is skipped. */
static bool open_texture(const rs_ply_file *file, size_t number, rs_bytes *encoded, char **path) {
    char *name = rs_text_copy(file->texture_names.items[number], file->reader->err);
    rs_error error;
    const bool ok = name && (rs_reader_search_image(file->reader, name, encoded, path, &error) ||
                             warn_and_skip(file, number, &error));
    free(name);
    return ok;
}

bool rs_ply_mention_textures(const rs_ply_file *file) {
    bool ok = true;
    for (size_t i = 0; ok && i < file->texture_names.count; i++) {
        char *name = rs_text_copy(file->texture_names.items[i], file->reader->err);
        ok = name && rs_reader_mention(file->reader, name);
        free(name);
    }
    return ok;
}

bool rs_ply_load_textures(const rs_ply_file *file, rs_image *images, rs_progress progress) {
    const rs_reader *reader = file->reader;
    const size_t count = file->texture_names.count;
    if (count > MAX_TEXTURES)
        return rs_fail(reader->err, RS_ERR_LIMIT, "there are %zu textures; the limit is %d", count,
                       MAX_TEXTURES);
    rs_image_job *jobs = rs_alloc(count, sizeof *jobs, reader->err);
    if (!jobs) return false;
    char *paths[MAX_TEXTURES] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = open_texture(file, i, &jobs[i].encoded, &paths[i]);
    ok = ok && rs_decode_images(reader->scene, jobs, count, progress, reader->err);
    for (size_t i = 0; i < count; i++) {
        if (ok && jobs[i].image.texels) {
            images[i] = rs_scene_adopt_image(reader->scene, &jobs[i].image, reader->err);
            ok = images[i].id;
        } else if (ok && jobs[i].encoded.data) {
            rs_reader_reject(reader, paths[i]);
            ok = warn_and_skip(file, i, &jobs[i].error);
        }
        rs_scene_discard_image(reader->scene, &jobs[i].image);
        rs_file_free(&jobs[i].encoded);
        free(paths[i]);
    }
    free(jobs);
    return ok;
}
