/* Groups of neighbouring instances: the level of the hierarchy above the meshes' own trees. */
#ifndef RS_GEOMETRY_GROUP_H
#define RS_GEOMETRY_GROUP_H

#include "kernels/geometry/cull.h"
#include "kernels/geometry/transform.h"

/* Groups are numbered through all views. */
RS_SHARED rs_cull_result rs_cull_group(const rs_frame *frame, uint32_t item) {
    const rs_scene_tables *scene = &frame->scene;
    const uint32_t view = item / scene->group_count;
    const rs_node box = scene->groups[item % scene->group_count];
    double axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, origin[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        origin[i] = scene->group_origin[i] - rs_camera_of(frame, view)->eye[i];
    rs_view_instance world = rs_view_transform(frame, view, axes, origin, &box);
    world.two_sided = true;
    if (scene->stroke_passes) world.primitive = RS_PRIMITIVE_LINE;
    world.slack_xy *= 2; /* for the members' own rounding */
    world.slack_d *= 2;
    rs_screen_box outline;
    return rs_cull_node(frame, &world, &box, &outline);
}

/* The first of a member's seeds, which are all the nodes of one level. */
RS_SHARED rs_subtree rs_member_root(const rs_frame *frame, uint32_t view, uint32_t instance) {
    const rs_cluster_bvh *bvh = &frame->scene.instances[instance].mesh->bvh;
    const rs_subtree root = {bvh, view * frame->scene.instance_count + instance,
                             rs_root_level(bvh, RS_BVH_MAX_LEVELS), 0};
    return root;
}

/* Places a member of a group that is in view. Returns the number of its seeds, and gives the first.
 */
RS_SHARED uint32_t rs_admit_member(const rs_frame *frame, uint32_t item, uint32_t member,
                                   rs_subtree *root) {
    const rs_scene_tables *scene = &frame->scene;
    const uint32_t view = item / scene->group_count,
                   index = item % scene->group_count * RS_GROUP + member;
    if (index >= scene->member_count) return 0;
    *root = rs_member_root(frame, view, scene->members[index]);
    rs_set_up_instance(frame, view, scene->members[index]);
    return rs_bvh_level_size(root->bvh, root->level);
}

#endif
