/* Groups of neighbouring instances: the level of the hierarchy above the meshes' own BVHs. */
#ifndef RS_GEOMETRY_GROUP_H
#define RS_GEOMETRY_GROUP_H

#include "kernels/geometry/cull.h"
#include "kernels/geometry/transform.h"

/* Groups are numbered through all views. */
RS_SHARED rs_cull_result rs_cull_group(const rs_cull_args *cull, uint32_t item,
                                       rs_screen_box *outline) {
    const rs_draw *draw = &cull->draw;
    const rs_scene_tables *scene = &draw->scene;
    const uint32_t view = item / scene->group_count;
    const rs_node box = scene->groups[item % scene->group_count];
    if (box.extent[0] == INFINITY) { /* a member differs from world to world */
        memset(outline, 0, sizeof *outline);
        return rs_camera_of(draw, view)->idle ? RS_CULLED_FRUSTUM : RS_VISIBLE;
    }
    double axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, origin[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        origin[i] = scene->group_origin[i] - rs_camera_of(draw, view)->eye[i];
    rs_view_instance world = rs_view_transform(draw, view, axes, origin, &box);
    world.two_sided = true;
    if (scene->stroke_passes) world.primitive = RS_PRIMITIVE_LINE;
    world.slack_xy *= 2; /* for the members' own rounding */
    world.slack_d *= 2;
    return rs_cull_node(cull, &world, &box, outline);
}

/* Culls a group, and records where it can show. */
RS_SHARED bool rs_test_group(const rs_cull_args *cull, uint32_t item) {
    rs_screen_box outline;
    const bool visible = rs_cull_group(cull, item, &outline) == RS_VISIBLE;
    const rs_rect none = {0, 0, 0, 0};
    cull->group_bounds[item] = visible ? rs_pixels_of_box(&cull->draw.target, &outline) : none;
    return visible;
}

/* The first of a member's traversal roots, which are all the nodes of one level. */
RS_SHARED rs_subtree rs_member_root(const rs_draw *draw, uint32_t view, uint32_t instance) {
    const rs_cluster_bvh *bvh = &rs_instance_in(draw, view, instance)->mesh->bvh;
    const rs_subtree root = {bvh, view * draw->scene.instance_count + instance,
                             rs_root_level(bvh, RS_BVH_MAX_LEVELS), 0};
    return root;
}

/* Sets up a member of a visible group. Returns the number of its roots, and gives the first. */
RS_SHARED uint32_t rs_set_up_member(const rs_cull_args *cull, uint32_t item, uint32_t member,
                                    rs_subtree *root) {
    const rs_scene_tables *scene = &cull->draw.scene;
    const uint32_t view = item / scene->group_count,
                   index = item % scene->group_count * RS_GROUP + member;
    if (index >= scene->member_count) return 0;
    *root = rs_member_root(&cull->draw, view, scene->members[index]);
    rs_set_up_instance(&cull->draw, &cull->state, view, scene->members[index]);
    return rs_bvh_level_size(root->bvh, root->level);
}

#endif
