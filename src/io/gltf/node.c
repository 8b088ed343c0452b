/* The node hierarchy, flattened into a list with world transforms. Nothing here recurses, so a
 * hierarchy may have any depth. */
#include <stdlib.h>

#include "io/gltf/property.h"

typedef struct node_links {
    const json_t *json, *children;
    bool has_parent, was_walked;
    size_t parent;
    size_t climb; /* 1 + the node whose climb to a root first passed here */
} node_links;

typedef struct hierarchy {
    rs_gltf *gltf;
    node_links *links;
    size_t count;
    bool rigged;                   /* the file has skins or animations */
    bool outside_scene;            /* the nodes being walked are not of the scene */
    RS_LIST(rs_gltf_node) waiting; /* a stack; each has its parent's transform and visibility */
} hierarchy;

static bool link_children(const hierarchy *tree, size_t parent) {
    const rs_gltf *gltf = tree->gltf;
    node_links *links = &tree->links[parent];
    rs_gltf_item node, child;
    if (!rs_gltf_element(gltf, rs_gltf_list(gltf, "nodes"), parent, &node) ||
        !rs_gltf_array(gltf, node.json, "children", &links->children))
        return false;
    links->json = node.json;
    for (size_t i = 0; i < json_array_size(links->children); i++) {
        if (!rs_gltf_follow_element(gltf, links->children, i, "nodes", &child)) return false;
        node_links *below = &tree->links[child.index];
        if (below->has_parent)
            return rs_gltf_fail(gltf, links->children, NULL,
                                "nodes[%zu] is already a child of nodes[%zu]; nodes must form "
                                "trees, with no cycle and no second parent",
                                child.index, below->parent);
        below->has_parent = true;
        below->parent = parent;
    }
    return true;
}

/* Climbs from each node until it meets a root or an earlier climb. Meeting its own is a cycle. */
static bool check_for_cycles(const hierarchy *tree) {
    for (size_t start = 0; start < tree->count; start++) {
        node_links *at = &tree->links[start];
        for (; at->has_parent && !at->climb; at = &tree->links[at->parent]) at->climb = start + 1;
        if (at->climb == start + 1)
            return rs_gltf_fail(tree->gltf, at->json, NULL,
                                "the node is its own ancestor: the hierarchy has a cycle");
    }
    return true;
}

static bool read_matrix(const rs_gltf *gltf, const json_t *node, rs_transform *local) {
    double *m = local->m;
    if (!rs_gltf_doubles(gltf, node, "matrix", m, 16)) return false;
    const double rounding = 1e-4; /* an exporter that inverts in floats leaves some */
    if (fabs(m[3]) + fabs(m[7]) + fabs(m[11]) + fabs(m[15] - 1) > rounding)
        return rs_gltf_fail(gltf, node, "matrix",
                            "its last row is %g %g %g %g, not 0 0 0 1; was it written row by row?",
                            m[3], m[7], m[11], m[15]);
    m[3] = m[7] = m[11] = 0;
    m[15] = 1;
    return true;
}

static bool read_transform(const rs_gltf *gltf, const json_t *node, rs_rig_node *local) {
    local->rest = RS_IDENTITY_TRS;
    local->has_matrix = rs_gltf_get(node, "matrix") != NULL;
    if (local->has_matrix) return read_matrix(gltf, node, &local->matrix);
    if (!rs_gltf_doubles(gltf, node, "translation", local->rest.values[RS_TRANSLATION], 3) ||
        !rs_gltf_doubles(gltf, node, "rotation", local->rest.values[RS_ROTATION], 4) ||
        !rs_gltf_doubles(gltf, node, "scale", local->rest.values[RS_SCALE], 3))
        return false;
    local->matrix = rs_transform_of_trs(&local->rest);
    return true;
}

static bool read_visibility(const rs_gltf *gltf, const json_t *node, rs_rig_node *local) {
    const json_t *extension = NULL;
    bool visible = true;
    const bool ok = rs_gltf_extension(gltf, node, "KHR_node_visibility", &extension) &&
                    rs_gltf_flag(gltf, extension, "visible", &visible);
    local->hidden_at_rest = !visible;
    return ok;
}

static bool add_to_rig(const hierarchy *tree, size_t index, rs_rig_node node) {
    const rs_gltf *gltf = tree->gltf;
    const node_links *links = &tree->links[index];
    node.parent = links->has_parent ? gltf->roles[links->parent].rig_node : 0;
    gltf->roles[index].rig_node = gltf->scene->rig.nodes.count + 1;
    return RS_LIST_PUSH(&gltf->scene->rig.nodes, node, gltf->err);
}

/* Lists the node on top of the stack, and stacks its children with the first on top. */
static bool visit_next(hierarchy *tree) {
    rs_gltf *gltf = tree->gltf;
    rs_gltf_node node = tree->waiting.items[--tree->waiting.count];
    rs_rig_node local = {0};
    if (!read_transform(gltf, node.item.json, &local) ||
        !read_visibility(gltf, node.item.json, &local) ||
        !rs_gltf_string(gltf, node.item.json, "name", &node.name) ||
        (tree->rigged && !add_to_rig(tree, node.item.index, local)))
        return false;
    node.world = rs_transform_multiply(&node.world, &local.matrix);
    node.hidden |= local.hidden_at_rest;

    const json_t *children = tree->links[node.item.index].children;
    for (size_t i = json_array_size(children); i-- > 0;) {
        rs_gltf_node child = {.world = node.world, .hidden = node.hidden};
        if (!rs_gltf_follow_element(gltf, children, i, "nodes", &child.item) ||
            !RS_LIST_PUSH(&tree->waiting, child, gltf->err))
            return false;
    }
    return tree->outside_scene || RS_LIST_PUSH(&gltf->nodes, node, gltf->err);
}

static bool walk_from(hierarchy *tree, size_t root) {
    node_links *links = &tree->links[root];
    if (links->was_walked) return true;
    links->was_walked = true;
    const rs_gltf_node node = {.item = {links->json, root}, .world = RS_IDENTITY};
    if (!RS_LIST_PUSH(&tree->waiting, node, tree->gltf->err)) return false;
    while (tree->waiting.count)
        if (!visit_next(tree)) return false;
    return true;
}

static bool walk_scene(hierarchy *tree, const json_t *scene) {
    const rs_gltf *gltf = tree->gltf;
    const json_t *roots = NULL;
    if (!rs_gltf_array(gltf, scene, "nodes", &roots)) return false;
    for (size_t i = 0; i < json_array_size(roots); i++) {
        rs_gltf_item root;
        if (!rs_gltf_follow_element(gltf, roots, i, "nodes", &root)) return false;
        if (tree->links[root.index].has_parent)
            return rs_gltf_fail(gltf, roots, NULL,
                                "nodes[%zu] cannot be a root: it is a child of nodes[%zu]",
                                root.index, tree->links[root.index].parent);
        if (!walk_from(tree, root.index)) return false;
    }
    return true;
}

static bool walk_all_roots(hierarchy *tree) {
    for (size_t i = 0; i < tree->count; i++)
        if (!tree->links[i].has_parent && !walk_from(tree, i)) return false;
    return true;
}

static bool walk_chosen_scene(hierarchy *tree) {
    rs_gltf_item scene;
    if (!rs_gltf_choose_scene(tree->gltf, &scene)) return false;
    return scene.json ? walk_scene(tree, scene.json) : walk_all_roots(tree);
}

bool rs_gltf_walk_nodes(rs_gltf *gltf) {
    const json_t *nodes = NULL;
    if (!rs_gltf_array(gltf, gltf->root, "nodes", &nodes)) return false;
    const bool has_skins = json_array_size(rs_gltf_list(gltf, "skins")) > 0;
    hierarchy tree = {.gltf = gltf,
                      .count = json_array_size(nodes),
                      .rigged = has_skins || json_array_size(rs_gltf_list(gltf, "animations"))};
    tree.links = rs_alloc(tree.count, sizeof *tree.links, gltf->err);
    bool ok = tree.links != NULL;
    for (size_t i = 0; ok && i < tree.count; i++) ok = link_children(&tree, i);
    ok = ok && check_for_cycles(&tree) && walk_chosen_scene(&tree);
    tree.outside_scene = true; /* some exporters leave the skeleton out of the scene */
    ok = ok && (!has_skins || walk_all_roots(&tree));
    free(tree.links);
    free(tree.waiting.items);
    return ok;
}
