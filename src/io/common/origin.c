#include "io/common/origin.h"

#include <stdlib.h>
#include <string.h>

/* A model that lies within a few of its own sizes of zero would gain little, and stays as it is. */
void rs_choose_origin(const double low[3], const double high[3], double origin[3]) {
    double size = 0, distance = 0;
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = (low[axis] + high[axis]) / 2;
        size = fmax(size, high[axis] - low[axis]);
        distance = fmax(distance, fabs(origin[axis]));
    }
    if (!(distance > 4 * size)) origin[0] = origin[1] = origin[2] = 0;
}

bool rs_add_mesh_at(const rs_reader *reader, rs_mesh_data *mesh, const double origin[3],
                    rs_material material, rs_text name) {
    memcpy(mesh->origin, origin, sizeof mesh->origin);
    const rs_mesh handle = rs_scene_adopt_mesh(reader->scene, mesh, reader->err);
    char *copy = handle.id ? rs_text_copy(name, reader->err) : NULL;
    const rs_instance_desc desc = {.mesh = handle, .material = material, .name = copy};
    const bool ok = copy && rs_scene_add_instance(reader->scene, &desc, reader->err);
    free(copy);
    return ok;
}
