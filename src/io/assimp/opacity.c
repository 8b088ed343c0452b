/* An opacity map becomes the alpha of a copy of the colour map. */
#include <stdlib.h>

#include "base/parallel.h"
#include "io/assimp/import.h"

typedef struct merge {
    const rs_image_data *color, *opacity;
    rs_image_data result; /* as large as the larger of them */
} merge;

static const uint8_t *texel_of(const merge *job, const rs_image_data *image, size_t x, size_t y) {
    return image->texels + 4 * (y * image->height / job->result.height * image->width +
                                x * image->width / job->result.width);
}

static void merge_row(void *context, size_t y) {
    const merge *job = context;
    for (size_t x = 0; x < job->result.width; x++) {
        uint8_t *texel = job->result.texels + 4 * (y * job->result.width + x);
        const uint8_t *opacity = texel_of(job, job->opacity, x, y);
        memcpy(texel, texel_of(job, job->color, x, y), 3);
        texel[3] = job->opacity->opaque ? (uint8_t)((opacity[0] + opacity[1] + opacity[2]) / 3)
                                        : opacity[3];
    }
}

static rs_image add_merged(const rs_reader *reader, rs_image color, rs_image opacity) {
    const rs_image_data *images = reader->scene->images.items;
    const rs_image_data white = {
        .width = 1, .height = 1, .texels = (uint8_t[]){255, 255, 255, 255}};
    merge job = {color.id ? &images[color.id - 1] : &white, &images[opacity.id - 1], {0}};
    job.result.width =
        job.color->width > job.opacity->width ? job.color->width : job.opacity->width;
    job.result.height =
        job.color->height > job.opacity->height ? job.color->height : job.opacity->height;
    if (!rs_image_data_allocate(&job.result, reader->err)) return (rs_image){0};
    rs_parallel_for(0, job.result.height, merge_row, &job);
    rs_image_data_finish(&job.result);
    return rs_scene_adopt_image(reader->scene, &job.result, reader->err);
}

bool rs_import_opacity(rs_import *import, rs_texture opacity, rs_texture *color) {
    const rs_reader *reader = import->reader;
    if (color->image.id == opacity.image.id) return true; /* then only its alpha counts */
    if (color->image.id && color->uv_set != opacity.uv_set) {
        rs_warn(reader,
                "material \"%s\": the opacity map is on another UV set than the colour map; "
                "drawing without it",
                import->text);
        reader->scene->missing_textures++;
        return true;
    }
    const rs_image pair[2] = {color->image, opacity.image};
    uint32_t number;
    if (!rs_names_number(&import->merged_numbers, pair, sizeof pair, &number, reader->err))
        return false;
    if (number == import->merged.count) {
        const rs_image merged = add_merged(reader, pair[0], pair[1]);
        if (!merged.id || !RS_LIST_PUSH(&import->merged, merged, reader->err)) return false;
    }
    if (!color->image.id) *color = opacity;
    color->image = import->merged.items[number];
    return true;
}
