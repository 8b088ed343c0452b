/* Each world's own instances and lights, from the caller's arrays, and its bounds. */
#ifndef RS_GEOMETRY_WORLDS_INSTANCE_JOBS_H
#define RS_GEOMETRY_WORLDS_INSTANCE_JOBS_H

#include "kernels/core/color.h"
#include "kernels/core/job.h"
#include "kernels/geometry/worlds/varying.h"

/* An item is a world. */
typedef struct rs_begin_world_args {
    rs_world_part part;
    rs_atomic_box shared_bounds; /* of the instances that do not vary */
    bool keeps_faults;
} rs_begin_world_args;

RS_SHARED void rs_begin_world(const rs_begin_world_args *args, uint32_t world) {
    args->part.bounds[world] = args->shared_bounds;
    if (!args->keeps_faults) args->part.faults[world] = 0;
}

/* An item is a varying instance of a world. */
typedef struct rs_place_instance_args {
    rs_world_part part;
    rs_varying_tables varying;
    rs_array_ref transforms, visible, colors, materials;
    const rs_instance_record *scene_instances;
    const rs_material_record *scene_materials;
    uint32_t material_count, meshes_per_world;
    const rs_mesh_record *meshes; /* [world][mesh] */
    rs_instance_record *instances;
    rs_material_record *tinted; /* for each item, if there are colours */
} rs_place_instance_args;

/* Reads the caller's transform. False if it cannot be drawn. */
RS_SHARED bool rs_take_transform(const rs_place_instance_args *args, uint32_t world,
                                 uint32_t column, rs_affine_map *map) {
    if (!rs_affine_map_at(&args->transforms, args->part.first + world, column, map)) {
        rs_report_fault(&args->part, world, RS_BAD_TRANSFORM);
        return false;
    }
    const rs_dvec3 x = map->columns[0], y = map->columns[1], z = map->columns[2];
    const double volume = fabs(rs_ddot(x, rs_dcross(y, z)));
    if (volume <= 1e-12 * rs_dlength(x) * rs_dlength(y) * rs_dlength(z))
        rs_report_fault(&args->part, world, RS_BAD_DETERMINANT);
    return true;
}

/* Returns the material's index in the scene. */
RS_SHARED uint32_t rs_take_material(const rs_place_instance_args *args, uint32_t world,
                                    uint32_t column, uint32_t own) {
    if (!args->materials.data) return own;
    const double id = rs_number_at(&args->materials, args->part.first + world, column, 0, 0);
    if (id >= 0 && id <= args->material_count && id == floor(id))
        return id == 0 ? own : (uint32_t)id - 1;
    rs_report_fault(&args->part, world, RS_BAD_MATERIAL);
    return own;
}

/* As for a material's own colour, 2 or more is taken for a slip of bytes for floats. */
RS_SHARED rs_vec4 rs_take_tint(const rs_place_instance_args *args, uint32_t world,
                               uint32_t column) {
    float tint[4];
    bool valid = true;
    for (uint32_t i = 0; i < 4; i++) {
        tint[i] = rs_channel_at(&args->colors, args->part.first + world, column, i, 0);
        valid &= tint[i] >= 0 && tint[i] < 2;
    }
    for (int i = 0; i < 3 && args->colors.type == RS_UINT8; i++) tint[i] = rs_srgb_decode(tint[i]);
    if (valid) return rs_v4(tint[0], tint[1], tint[2], tint[3]);
    rs_report_fault(&args->part, world, RS_BAD_COLOR);
    return rs_v4(1, 1, 1, 1);
}

/* A material whose alpha can do nothing is drawn as an opaque one, which is faster. */
RS_SHARED rs_render_pass rs_pass_for(rs_alpha_rule rule, const rs_instance_record *instance) {
    const bool may_be_clear = rule.clear_texels || instance->mesh->colors ||
                              instance->material->base_color.w < rule.opaque_alpha;
    return may_be_clear ? rule.pass : RS_PASS_OPAQUE;
}

/* The sums run in the order of src/scene/bounds.c, so a world's near plane is its scene's. */
RS_SHARED void rs_add_to_bounds(rs_atomic_box *bounds, const rs_affine_map *map, rs_dvec3 origin,
                                const rs_node *root) {
    double columns[3][3], offsets[3];
    for (int i = 0; i < 3; i++) rs_dvec3_store(columns[i], map->columns[i]);
    rs_dvec3_store(offsets, origin);
    for (int axis = 0; axis < 3; axis++) {
        double low = offsets[axis], high = low;
        for (int i = 0; i < 3; i++) {
            const double middle = columns[i][axis] * root->center[i],
                         reach = fabs(columns[i][axis]) * root->extent[i];
            low += middle - reach;
            high += middle + reach;
        }
        rs_extend_box(bounds, axis, low, high);
    }
}

/* The host has no posed BVH, so a scene goes by a wider box, and a world must too. */
RS_SHARED void rs_add_posed_to_bounds(rs_atomic_box *bounds, const rs_affine_map *map,
                                      rs_dvec3 origin, const rs_box *box) {
    double columns[3][3], offsets[3];
    for (int i = 0; i < 3; i++) rs_dvec3_store(columns[i], map->columns[i]);
    rs_dvec3_store(offsets, origin);
    for (int axis = 0; axis < 3; axis++) {
        double low = offsets[axis], high = low;
        for (int i = 0; i < 3; i++) {
            const double a = columns[i][axis] * box->low[i], b = columns[i][axis] * box->high[i];
            low += fmin(a, b);
            high += fmax(a, b);
        }
        rs_extend_box(bounds, axis, low, high);
    }
}

RS_SHARED void rs_place_instance(const rs_place_instance_args *args, uint32_t item) {
    const uint32_t world = item / args->varying.count;
    const rs_varying_instance *own = &args->varying.instances[item % args->varying.count];
    rs_instance_record record = args->scene_instances[own->instance];
    const bool named = own->column != RS_NOT_VARYING;
    bool visible = record.pass != RS_RENDER_PASSES || record.shows_splats;
    if (named && args->visible.data)
        visible = rs_number_at(&args->visible, args->part.first + world, own->column, 0, 0) != 0;
    if (own->mesh != RS_NOT_VARYING) {
        record.mesh = &args->meshes[world * args->meshes_per_world + own->mesh];
        visible &= !(rs_atomic_load32(&args->part.faults[world]) & RS_BAD_VERTEX);
    }

    /* A simulator may park what it hides at NaN, which is then no fault. */
    rs_affine_map map = own->transform;
    if (visible && named && args->transforms.data &&
        !rs_take_transform(args, world, own->column, &map)) {
        map = own->transform;
        visible = false;
    }
    const rs_dvec3 origin = rs_apply_affine_map(&map, own->mesh_origin);
    for (int i = 0; i < 3; i++) record.axes[i] = rs_narrow(map.columns[i]);
    rs_dvec3_store(record.origin, origin);

    uint32_t material = (uint32_t)(record.material - args->scene_materials);
    if (visible && named) material = rs_take_material(args, world, own->column, material);
    /* Splats, whose mesh is empty, ignore materials. One that is not their own is only a tint. */
    if (!own->is_empty) record.material = &args->scene_materials[material];
    if (visible && named && args->colors.data) {
        args->tinted[item] = *record.material;
        args->tinted[item].base_color =
            rs_mul4(own->is_empty ? rs_v4(1, 1, 1, 1) : record.material->base_color,
                    rs_take_tint(args, world, own->column));
        record.material = &args->tinted[item];
    }

    record.shows_splats = visible;
    visible &= !own->is_empty;
    if (args->colors.data || args->materials.data || record.pass == RS_RENDER_PASSES)
        record.pass = (uint8_t)rs_pass_for(args->varying.alpha_rules[material], &record);
    if (!visible) record.pass = RS_RENDER_PASSES;
    args->instances[item] = record;
    if (visible && own->deforms)
        rs_add_posed_to_bounds(&args->part.bounds[world], &map, origin, &own->box);
    else if (visible)
        rs_add_to_bounds(&args->part.bounds[world], &map, origin, rs_bvh_root(&record.mesh->bvh));
}

/* An item is a light of a world. */
typedef struct rs_place_light_args {
    rs_world_part part;
    rs_array_ref colors, positions, directions;
    const rs_light_record *scene_lights;
    uint32_t count;
    rs_light_record *lights;
} rs_place_light_args;

RS_SHARED void rs_place_light(const rs_place_light_args *args, uint32_t item) {
    const uint32_t world = item / args->count, index = item % args->count,
                   row = args->part.first + world;
    const rs_light_record *stored = &args->scene_lights[index];
    rs_light_record light = *stored;
    bool valid = true;
    if (args->colors.data) {
        const rs_dvec3 color = rs_vector_at(&args->colors, row, index);
        valid &= rs_is_in_reach(color) && color.x >= 0 && color.y >= 0 && color.z >= 0;
        light.color = rs_narrow(color);
    }
    if (args->positions.data && !light.directional) {
        const rs_dvec3 position = rs_vector_at(&args->positions, row, index);
        valid &= rs_is_in_reach(position);
        rs_dvec3_store(light.position, position);
    }
    if (args->directions.data && (light.directional || light.cone_scale > 0)) {
        const rs_dvec3 direction = rs_vector_at(&args->directions, row, index);
        valid &= rs_is_in_reach(direction) && rs_dlength(direction) > 0;
        rs_aim_light(&light, direction);
    }
    if (!valid) rs_report_fault(&args->part, world, RS_BAD_LIGHT);
    args->lights[item] = valid ? light : *stored;
}

RS_JOB(begin_world, rs_begin_world_args)
RS_JOB(place_instance, rs_place_instance_args)
RS_JOB(place_light, rs_place_light_args)

#endif
