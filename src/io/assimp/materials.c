/* The images and the materials of an import. */
#include <stdlib.h>
#include <string.h>

#include "io/assimp/import.h"
#include "io/files/path.h"

/* ---- Images --------------------------------------------------------------------------------- */

/* An image that cannot be used is a warning. Running out of memory is still a failure. */
static bool warn_and_skip(const rs_reader *reader, rs_imported_image *image, const rs_error *why) {
    if (why->status == RS_ERR_MEMORY) return rs_fail(reader->err, why->status, "%s", why->message);
    image->missing = true;
    rs_reader_reject(reader, image->path);
    reader->scene->missing_textures++;
    rs_warn(reader, "texture %s: %s; drawing without it", image->name, why->message);
    return true;
}

static bool open_image(rs_import *import, rs_imported_image *image, rs_image_job *job) {
    const uint64_t width = image->header.width, height = image->header.height;
    if (width || height) {
        image->embedded = height ? rs_child_receive_array(&import->child, width * height, 4)
                                 : rs_child_receive_array(&import->child, width, 1);
        if (!height) job->encoded = (rs_bytes){image->embedded, width};
        return image->embedded != NULL;
    }
    rs_error why;
    if (!rs_reader_search_image(import->reader, image->name, &image->file, &image->path, &why))
        return warn_and_skip(import->reader, image, &why);
    job->encoded = image->file;
    return true;
}

bool rs_import_image(rs_import *import) {
    if (import->materials.count) return rs_child_fail_protocol(&import->child);
    rs_error *err = import->reader->err;
    const rs_assimp_image header = import->message.image;
    const size_t index = import->images.count;
    if (!RS_LIST_PUSH(&import->images, (rs_imported_image){.header = header}, err) ||
        !RS_LIST_PUSH(&import->jobs, (rs_image_job){.linear = header.linear != 0}, err))
        return false;
    rs_imported_image *image = &import->images.items[index];
    image->name = rs_duplicate(import->text, strlen(import->text) + 1, 1, err);
    return image->name && open_image(import, image, &import->jobs.items[index]);
}

static void use_texels(const rs_imported_image *image, rs_image_job *job) {
    const rs_image_desc desc = {.width = image->header.width,
                                .height = image->header.height,
                                .rgba = image->embedded,
                                .linear = job->linear};
    job->error = (rs_error){0};
    if (!rs_image_data_create(&desc, &job->image, &job->error)) job->image = (rs_image_data){0};
}

static bool add_images(const rs_import *import) {
    const rs_reader *reader = import->reader;
    if (!rs_decode_images(reader->scene, import->jobs.items, import->jobs.count,
                          rs_percent(reader->progress, 15), reader->err))
        return false;
    for (size_t i = 0; i < import->jobs.count; i++) {
        rs_image_job *job = &import->jobs.items[i];
        rs_imported_image *image = &import->images.items[i];
        if (image->missing) continue;
        if (image->header.height) use_texels(image, job);
        if (job->error.status != RS_OK) {
            if (!warn_and_skip(reader, image, &job->error)) return false;
            continue;
        }
        image->handle = rs_scene_adopt_image(reader->scene, &job->image, reader->err);
        if (!image->handle.id) return false;
    }
    return true;
}

void rs_import_free_images(rs_import *import) {
    for (size_t i = 0; i < import->jobs.count; i++)
        rs_scene_discard_image(import->reader->scene, &import->jobs.items[i].image);
    for (size_t i = 0; i < import->images.count; i++) {
        rs_imported_image *image = &import->images.items[i];
        rs_file_free(&image->file);
        free(image->embedded);
        free(image->path);
        free(image->name);
    }
    rs_names_free(&import->merged_numbers);
    free(import->merged.items);
    free(import->jobs.items);
    free(import->images.items);
}

/* ---- Materials ------------------------------------------------------------------------------ */

static bool read_map(const rs_import *import, rs_assimp_map map, rs_texture *texture) {
    if (map.image > import->images.count) return rs_child_fail_protocol(&import->child);
    if (map.image)
        *texture = (rs_texture){.image = import->images.items[map.image - 1].handle,
                                .wrap_u = (rs_wrap)map.wrap_u,
                                .wrap_v = (rs_wrap)map.wrap_v,
                                .uv_set = map.uv_set};
    return true;
}

/* rs_scene_add_material checks the numbers, the wrap modes and the UV sets. */
bool rs_import_material(rs_import *import) {
    rs_scene *scene = import->reader->scene;
    const rs_assimp_material *from = &import->message.material;
    rs_material_desc desc = rs_default_material();
    rs_texture opacity = {0};
    if ((import->materials.count == 0 && !add_images(import)) ||
        !read_map(import, from->opacity, &opacity) ||
        !read_map(import, from->color, &desc.textures[RS_SLOT_BASE_COLOR]) ||
        !read_map(import, from->normal, &desc.textures[RS_SLOT_NORMAL]) ||
        !read_map(import, from->emission, &desc.textures[RS_SLOT_EMISSIVE]))
        return false;
    desc.name = import->text;
    desc.two_sided = true;
    desc.metallic = from->metallic;
    desc.roughness = from->roughness;
    memcpy(desc.base_color, from->base_color, sizeof from->base_color);
    memcpy(desc.emissive, from->emissive, sizeof from->emissive);

    /* In these formats a map, or vertex colours, replace a colour and do not multiply it. */
    const rs_image color = desc.textures[RS_SLOT_BASE_COLOR].image;
    for (int i = 0; i < 3; i++) {
        if (color.id || from->has_vertex_colors) desc.base_color[i] = 1;
        if (from->emission.image)
            desc.emissive[i] = desc.textures[RS_SLOT_EMISSIVE].image.id ? 1 : 0;
    }
    rs_texture *map = &desc.textures[RS_SLOT_BASE_COLOR];
    if (opacity.image.id && !rs_import_opacity(import, opacity, map)) return false;
    const bool has_cut_outs =
        from->opacity.image && map->image.id && !scene->images.items[map->image.id - 1].opaque;
    if (desc.base_color[3] < 1 || has_cut_outs) desc.alpha_mode = RS_ALPHA_BLEND;
    const rs_material handle = rs_scene_add_material(scene, &desc, import->reader->err);
    return handle.id && RS_LIST_PUSH(&import->materials, handle, import->reader->err);
}
