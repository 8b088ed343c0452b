/* The scene's tree, and the inspector of what is selected. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "app/scene/primitives.h"
#include "app/viewer/actions.h"
#include "app/viewer/panels/contents.h"

static const float TREE_SHARE = 0.52F; /* of the height; the inspector has the rest */

static void step(const panel_context *context, bool backwards) {
    if (!files_open_next(context->files, context->overlay, (up_axis)context->session->opts.model_up,
                         backwards))
        overlay_notice(context->overlay, "the file could not be opened");
}

void file_row(const panel_context *context) {
    const model *loaded = context->session->model;
    const playlist *list = &context->files->playlist;
    char name[GUI_NAME_SIZE];
    if (loaded && loaded->paths.count > 1)
        (void)snprintf(name, sizeof name, "%zu files", loaded->paths.count);
    else
        (void)snprintf(name, sizeof name, "%s",
                       basename(loaded ? loaded->paths.items[0] : list->current));
    if (playlist_can_step(list)) {
        if (gui_icon_button(GUI_PREVIOUS)) step(context, true);
        gui_same_line();
        if (gui_icon_button(GUI_NEXT)) step(context, false);
        gui_same_line();
    }
    gui_text(GUI_BRIGHT, name, gui_width_left());
}

static const char *name_of(const rs_scene *scene, part node, char room[GUI_NAME_SIZE]) {
    rs_instance_info instance;
    if (!rs_scene_instance(scene, node.first, &instance, NULL)) return "";
    if (node.level == LEVEL_FILE) return *instance.file ? basename(instance.file) : "scene";
    const char *name =
        node.level == LEVEL_OBJECT && *instance.name ? instance.name : instance.material;
    (void)snprintf(room, GUI_NAME_SIZE, "instance %u", node.first);
    return *name ? name : room;
}

/* An object of one instance is that instance. */
static bool is_same_part(part a, part b) {
    return a.first == b.first && a.count == b.count &&
           (a.level == LEVEL_FILE) == (b.level == LEVEL_FILE);
}

static void tree_row(void *user, uint32_t index) {
    const panel_context *context = user;
    session *shown = context->session;
    parts *tree = &shown->parts;
    const part node = tree->rows[index];
    const uint32_t hidden = parts_hidden_in(tree, node);
    char room[GUI_NAME_SIZE], note[16] = "";
    if (node.count > 1) (void)snprintf(note, sizeof note, "%u", node.count);
    if (node.level == LEVEL_INSTANCE) (void)snprintf(note, sizeof note, "#%u", node.first);
    const gui_node row = {.text = name_of(shown->model->scene, node, room),
                          .note = note,
                          .depth = (int)node.level,
                          .has_children = node.count > 1 || node.level == LEVEL_FILE,
                          .open = parts_is_open(tree, node),
                          .selected = is_same_part(node, shown->selected),
                          .checked = hidden == 0,
                          .mixed = hidden > 0 && hidden < node.count};
    switch (gui_tree_row(&row)) {
    case GUI_NO_PART: break;
    case GUI_ARROW: parts_toggle_open(tree, node); break;
    case GUI_CHECK: parts_show(tree, node, hidden > 0); break;
    case GUI_NAME:
        if (context->double_click && row.selected) action_frame_part(shown, node);
        session_select(shown, node);
        break;
    }
}

static void scene_tree(const panel_context *context) {
    session *shown = context->session;
    parts *tree = &shown->parts;
    tree->rows_are_stale |=
        gui_text_field("Filter by name or material", tree->filter, sizeof tree->filter);
    parts_list_rows(tree, shown->model->scene);
    uint32_t revealed = UINT32_MAX;
    if (shown->reveals_hit && shown->hit.found)
        revealed = parts_reveal(tree, shown->model->scene, shown->hit.instance);
    gui_begin_scrolling("tree", TREE_SHARE);
    shown->reveals_hit = false;
    if (tree->row_count == 0 && *tree->filter) gui_text(GUI_DIM, "Nothing has that name.", 0);
    gui_list(tree->row_count, revealed, tree_row, (void *)context);
    gui_end_scrolling();
}

static void part_buttons(const panel_context *context) {
    session *shown = context->session;
    const part all = {.count = shown->parts.instances}, node = shown->selected;
    const float width = gui_column_width(4, 0);
    const bool hide = gui_button("Hide", width, false);
    gui_same_line();
    const bool isolate = gui_button("Isolate", width, false);
    gui_same_line();
    if (gui_button("Show all", width, false)) parts_show(&shown->parts, all, true);
    gui_same_line();
    if (gui_button("Frame", width, false)) {
        if (node.count)
            action_frame_part(shown, node);
        else
            action_frame_scene(shown);
    }
    if ((hide || isolate) && !node.count) overlay_notice(context->overlay, "first select a part");
    if (hide && node.count) parts_show(&shown->parts, node, false);
    if (isolate && node.count) parts_isolate(&shown->parts, node);
}

/* Map coordinates need more digits, and what rounding leaves of a zero needs none. */
static void vector_property(const char *label, const double value[3], double scene_size) {
    const double unit = pow(10, floor(log10(scene_size)) - 5);
    double rounded[3];
    for (int i = 0; i < 3; i++) rounded[i] = round(value[i] / unit) * unit + 0;
    gui_property(label, "%.12g, %.12g, %.12g", rounded[0], rounded[1], rounded[2]);
}

static void size_property(const session *shown, const box *around) {
    double size[3];
    for (int i = 0; i < 3; i++) size[i] = around->high[i] - around->low[i];
    vector_property("Size", size, shown->controls.scene_size);
}

static void inspect_scene(const session *shown) {
    const rs_scene_info *info = &shown->info;
    gui_paragraph(GUI_DIM, "Click the model or the tree to select.");
    gui_property("Instances", "%u", info->instances);
    gui_property("Triangles", "%llu", (unsigned long long)info->triangles);
    if (info->lines) gui_property("Lines", "%llu", (unsigned long long)info->lines);
    if (info->points) gui_property("Points", "%llu", (unsigned long long)info->points);
    if (info->splats) gui_property("Splats", "%llu", (unsigned long long)info->splats);
    gui_property("Materials", "%u", info->materials);
    gui_property("Images", "%u", info->images);
    size_property(shown, &shown->guides.scene);
}

static void inspect_material(const rs_scene *scene, const rs_instance_info *instance) {
    static const char *const alpha_modes[] = {"opaque", "mask", "blend"};
    rs_material_desc material;
    if (!rs_scene_material(scene, instance->material_handle, &material, NULL)) return;
    int textures = 0;
    for (int i = 0; i < RS_SLOT_CAPACITY; i++) textures += material.textures[i].image.id != 0;
    const float *color = material.base_color;
    gui_property("Material", "%s", instance->material);
    gui_property("Base colour", "%.3g, %.3g, %.3g, %.3g", color[0], color[1], color[2], color[3]);
    gui_property("Metallic", "%.3g", material.metallic);
    gui_property("Roughness", "%.3g", material.roughness);
    gui_property("Alpha", "%s%s", alpha_modes[material.alpha_mode],
                 material.two_sided ? ", two-sided" : "");
    gui_property("Textures", "%d", textures);
}

static void inspect_selection(session *shown) {
    const rs_scene *scene = shown->model->scene;
    const part node = shown->selected;
    rs_instance_info instance;
    if (!rs_scene_instance(scene, node.first, &instance, NULL)) return;
    if (node.level != LEVEL_FILE) gui_property("Name", "%s", instance.name);
    if (node.count == 1) {
        gui_property("Instance", "%u", node.first);
        const uint32_t count = instance.splats ? (uint32_t)instance.splats : instance.triangles;
        const char *kind = primitive_name(&shown->info, &instance);
        char label[16];
        (void)snprintf(label, sizeof label, "%c%s%s", toupper(*kind), kind + 1,
                       shown->hit.found ? "" : "s");
        if (shown->hit.found)
            gui_property(label, "%u of %u", shown->hit.triangle, count);
        else
            gui_property(label, "%u", count);
    } else {
        gui_property("Instances", "%u to %u", node.first, node.first + node.count - 1);
    }
    if (shown->hit.found) vector_property("Position", shown->hit.point, shown->controls.scene_size);
    const box *around = session_selection_box(shown);
    if (around) size_property(shown, around);
    if (node.count == 1 && !instance.splats) inspect_material(scene, &instance);
    gui_property("File", "%s", instance.file);
}

void describe_ruler(const session *shown, char *text, size_t size) {
    const uint32_t points = shown->guides.ruler_points;
    if (points == 2)
        (void)snprintf(text, size, "distance: %.6g", session_ruler_length(shown));
    else
        (void)snprintf(text, size, "click the %s point", points ? "second" : "first");
}

static void ruler(session *shown) {
    if (gui_button("Measure a distance", gui_width_left(), shown->measuring))
        action_toggle_ruler(shown);
    if (shown->guides.ruler_points < 2) return;
    double along[3];
    for (int i = 0; i < 3; i++)
        along[i] = fabs(shown->guides.ruler[1][i] - shown->guides.ruler[0][i]);
    gui_property("Distance", "%.6g", session_ruler_length(shown));
    vector_property("Along X, Y, Z", along, shown->controls.scene_size);
}

void scene_panel(const panel_context *context) {
    session *shown = context->session;
    scene_tree(context);
    part_buttons(context);
    ruler(shown);
    gui_begin_scrolling("inspector", 1);
    gui_heading(shown->selected.count ? "Selection" : "Whole scene");
    if (shown->selected.count)
        inspect_selection(shown);
    else
        inspect_scene(shown);
    gui_end_scrolling();
}
