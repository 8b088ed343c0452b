#include "app/viewer/model/model.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "app/util/text.h"

bool path_list_add(path_list *list, const char *path) {
    char **items = reallocarray(list->items, list->count + 1, sizeof *items);
    if (!items) return fail("out of memory");
    list->items = items;
    items[list->count] = strdup(path);
    if (!items[list->count]) return fail("out of memory");
    list->count++;
    return true;
}

bool path_list_copy(path_list *list, const char *const *paths, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!path_list_add(list, paths[i])) return false;
    return true;
}

void path_list_free(path_list *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free(list->items);
    *list = (path_list){0};
}

model *model_borrow(rs_scene *scene, const rs_renderer_desc *device) {
    rs_error err = {RS_ERR_MEMORY, "out of memory"};
    model *self = malloc(sizeof *self);
    if (self)
        *self = (model){.posed = {RS_REST_POSE, 0},
                        .borrowed = true,
                        .scene = scene,
                        .renderer = rs_renderer_create(device, &err)};
    if (!self || !self->renderer)
        say("%s", err.message);
    else if (path_list_add(&self->paths, "scene"))
        return self;
    model_destroy(self);
    return NULL;
}

void model_destroy(model *self) {
    if (!self) return;
    rs_renderer_destroy(self->renderer);
    if (!self->borrowed) rs_scene_destroy(self->scene);
    path_list_free(&self->paths);
    path_list_free(&self->warnings);
    free(self->variant);
    free(self);
    malloc_trim(0); /* else each thread that ever loaded keeps its high-water mark */
}
