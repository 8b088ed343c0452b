#include "app/viewer/render/guides.h"

#include <math.h>
#include <string.h>

static const uint32_t GRID = 0x9098A4, SELECTION = 0x6CB8FF, RULER = 0xF2B84B;
static const uint32_t AXES[3] = {0xF0605A, 0x7BD15C, 0x5A9BFF};

typedef struct drawing {
    picture *onto;
    rs_opencv_camera camera;
    double near;
    const float *depth; /* NULL draws over everything */
    uint32_t color;
    double alpha, width;
    double bias; /* the share of its depth by which a surface must be nearer to hide a line */
} drawing;

/* In pixels. `nearness` is linear on the screen: 1 / depth or, if orthographic, -depth. */
typedef struct screen_point {
    double x, y, nearness;
} screen_point;

double box_diagonal(const box *self) {
    const double *low = self->low, *high = self->high;
    return hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
}

double guides_grid_step(const box *scene) {
    const double diagonal = box_diagonal(scene), wanted = (diagonal > 0 ? diagonal : 1) / 8;
    const double decade = pow(10, floor(log10(wanted)));
    return decade * (wanted >= 5 * decade ? 5 : wanted >= 2 * decade ? 2 : 1);
}

static bool camera_of(const rs_view *view, rs_opencv_camera *camera, rs_error *err) {
    rs_view fitted = *view;
    return rs_view_resolve(&fitted, err) &&
           rs_camera_to_opencv(&fitted.camera, view->width, view->height, camera, err);
}

bool unproject(const rs_view *view, uint32_t x, uint32_t y, double depth, double point[3],
               rs_error *err) {
    rs_opencv_camera camera;
    if (!camera_of(view, &camera, err)) return false;
    const double spread = camera.orthographic ? 1 : depth, down = (y - camera.cy) / camera.fy;
    const double seen[3] = {(x - camera.cx - camera.skew * down) / camera.fx * spread,
                            down * spread, depth};
    for (size_t i = 0; i < 3; i++) {
        const double *column = &camera.world_to_camera[4 * i];
        point[i] =
            view->camera.eye[i] + column[0] * seen[0] + column[1] * seen[1] + column[2] * seen[2];
    }
    return true;
}

static void plot(const drawing *pen, int x, int y, double nearness, double coverage) {
    picture *onto = pen->onto;
    if (x < 0 || y < 0 || x >= (int)onto->width || y >= (int)onto->height || !(coverage > 0))
        return;
    const size_t index = (size_t)y * onto->width + (size_t)x;
    const double surface = pen->depth ? pen->depth[index] * (1 + pen->bias) : 0;
    if (surface != 0 && (pen->camera.orthographic ? -surface : 1 / surface) > nearness) return;
    onto->pixels[index] = picture_blend(onto->pixels[index], pen->color,
                                        (uint32_t)(255 * pen->alpha * fmin(coverage, 1)));
}

/* Steps along the longer axis, and spreads each step's coverage across the line (after Wu, 1991).
 */
static void stroke(const drawing *pen, screen_point a, screen_point b) {
    const bool steep = fabs(b.y - a.y) > fabs(b.x - a.x);
    if (steep) {
        a = (screen_point){a.y, a.x, a.nearness};
        b = (screen_point){b.y, b.x, b.nearness};
    }
    const double slope = (b.y - a.y) / (b.x - a.x), reach = pen->width * hypot(1, slope) / 2 + 0.5;
    if (!isfinite(slope + a.x + a.y)) return;
    const double length = steep ? pen->onto->height : pen->onto->width,
                 breadth = steep ? pen->onto->width : pen->onto->height;
    const int end = (int)ceil(fmax(0, fmin(length, fmax(a.x, b.x))));
    for (int along = (int)ceil(fmin(length, fmax(0, fmin(a.x, b.x)))); along < end; along++) {
        const double middle = a.y + slope * (along - a.x);
        if (middle < -reach || middle > breadth + reach) continue;
        const double nearness =
            a.nearness + (b.nearness - a.nearness) * (along - a.x) / (b.x - a.x);
        for (int across = (int)ceil(middle - reach); across <= middle + reach; across++)
            plot(pen, steep ? across : along, steep ? along : across, nearness,
                 reach - fabs(across - middle));
    }
}

static void to_camera(const drawing *pen, const double point[3], double seen[3]) {
    const double *m = pen->camera.world_to_camera;
    for (int i = 0; i < 3; i++)
        seen[i] = m[i] * point[0] + m[4 + i] * point[1] + m[8 + i] * point[2] + m[12 + i];
}

static screen_point project(const drawing *pen, const double seen[3]) {
    const rs_opencv_camera *camera = &pen->camera;
    const double scale = camera->orthographic ? 1 : 1 / seen[2];
    return (screen_point){(camera->fx * seen[0] + camera->skew * seen[1]) * scale + camera->cx,
                          camera->fy * seen[1] * scale + camera->cy,
                          camera->orthographic ? -seen[2] : scale};
}

static void draw_line(const drawing *pen, const double from[3], const double to[3]) {
    double ends[2][3];
    to_camera(pen, from, ends[0]);
    to_camera(pen, to, ends[1]);
    double *nearer = ends[ends[1][2] < ends[0][2]], *farther = ends[ends[1][2] >= ends[0][2]];
    if (!pen->camera.orthographic && nearer[2] < pen->near) {
        if (farther[2] <= pen->near) return;
        const double share = (pen->near - nearer[2]) / (farther[2] - nearer[2]);
        for (int i = 0; i < 3; i++) nearer[i] += share * (farther[i] - nearer[i]);
    }
    stroke(pen, project(pen, nearer), project(pen, farther));
}

/* A disc that fades outwards. It lies just under the scene, so that a floor hides it cleanly. */
static void draw_grid(drawing pen, const guides *self) {
    const box *scene = &self->scene;
    const double step = guides_grid_step(scene), radius = fmax(box_diagonal(scene), 8 * step);
    const int cells = (int)ceil(radius / step);
    const double level = self->is_inverted ? scene->high[self->vertical] + 1e-3 * radius
                                           : scene->low[self->vertical] - 1e-3 * radius;
    pen.color = GRID;
    for (int turn = 0; turn < 2; turn++) {
        const int u = (self->vertical + 1 + turn) % 3, v = (self->vertical + 2 - turn) % 3;
        const double middle_u = round((scene->low[u] + scene->high[u]) / 2 / step),
                     middle_v = round((scene->low[v] + scene->high[v]) / 2 / step);
        double from[3], to[3];
        from[self->vertical] = to[self->vertical] = level;
        for (int line = -cells; line <= cells; line++) {
            from[u] = to[u] = (middle_u + line) * step;
            const double strength = fmod(middle_u + line, 5) == 0 ? 0.8 : 0.4;
            for (int cell = -cells; cell < cells; cell++) {
                from[v] = (middle_v + cell) * step;
                to[v] = (middle_v + cell + 1) * step;
                pen.alpha = strength * (1 - hypot(line, cell + 0.5) / cells);
                if (pen.alpha > 0) draw_line(&pen, from, to);
            }
        }
    }
}

static void draw_axes(drawing pen, const guides *self) {
    pen.bias = 5e-3; /* they often lie in a floor */
    pen.width *= 1.5;
    for (int axis = 0; axis < 3; axis++) {
        double tip[3] = {0};
        tip[axis] = fmax(0, self->scene.high[axis]) + 2 * guides_grid_step(&self->scene);
        pen.color = AXES[axis];
        draw_line(&pen, (double[3]){0}, tip);
    }
}

/* The axes' directions, in the top right corner. */
static void draw_compass(drawing pen, double scale) {
    static const signed char letters[3][3][4] = {{{-3, -4, 3, 4}, {3, -4, -3, 4}},
                                                 {{-3, -4, 0, 0}, {3, -4, 0, 0}, {0, 0, 0, 5}},
                                                 {{-3, -4, 3, -4}, {3, -4, -3, 4}, {-3, 4, 3, 4}}};
    const screen_point center = {pen.onto->width - 52 * scale, 52 * scale, 0};
    pen.width *= 1.5;
    for (size_t axis = 0; axis < 3; axis++) {
        const double *seen = &pen.camera.world_to_camera[4 * axis];
        const double x = seen[0] * scale, y = seen[1] * scale;
        pen.color = AXES[axis];
        stroke(&pen, center, (screen_point){center.x + 28 * x, center.y + 28 * y, 0});
        const double letter_x = center.x + 38 * x, letter_y = center.y + 38 * y;
        for (int i = 0; i < 3; i++) {
            const signed char *line = letters[axis][i];
            stroke(&pen, (screen_point){letter_x + line[0] * scale, letter_y + line[1] * scale, 0},
                   (screen_point){letter_x + line[2] * scale, letter_y + line[3] * scale, 0});
        }
    }
}

static void draw_box(drawing pen, const box *around) {
    pen.color = SELECTION;
    for (int corner = 0; corner < 8; corner++) {
        double from[3], to[3];
        for (int i = 0; i < 3; i++) from[i] = (corner >> i & 1 ? around->high : around->low)[i];
        for (int i = 0; i < 3; i++) {
            memcpy(to, from, sizeof to);
            to[i] = around->high[i];
            if (!(corner >> i & 1)) draw_line(&pen, from, to);
        }
    }
}

static void draw_dot(const drawing *pen, const double point[3], double radius) {
    double seen[3];
    to_camera(pen, point, seen);
    if (!pen->camera.orthographic && seen[2] < pen->near) return;
    const screen_point at = project(pen, seen);
    if (!(fabs(at.x) + fabs(at.y) < 4 * RS_MAX_IMAGE_SIZE)) return;
    for (int y = (int)(at.y - radius - 1); y <= at.y + radius + 1; y++)
        for (int x = (int)(at.x - radius - 1); x <= at.x + radius + 1; x++)
            plot(pen, x, y, 0, radius + 0.5 - hypot(x - at.x, y - at.y));
}

static void draw_ruler(drawing pen, const guides *self) {
    pen.color = RULER;
    pen.width *= 2;
    for (uint32_t i = 0; i < self->ruler_points; i++)
        draw_dot(&pen, self->ruler[i], 4 * self->scale);
    if (self->ruler_points == 2) draw_line(&pen, self->ruler[0], self->ruler[1]);
}

void guides_draw(const guides *self, const rs_view *view, const float *depth, picture *onto) {
    drawing pen = {onto, .near = 1e-6 * guides_grid_step(&self->scene), .alpha = 1,
                   .width = self->scale};
    const bool any = guides_need_depth(self) || self->has_selection || self->ruler_points;
    if (!any || !camera_of(view, &pen.camera, NULL)) return;
    if (!view->camera.lens) {
        drawing hidden = pen;
        hidden.depth = depth;
        if (self->grid) draw_grid(hidden, self);
        if (self->axes) draw_axes(hidden, self);
        if (self->has_selection) draw_box(pen, &self->selection);
        draw_ruler(pen, self);
    }
    if (self->axes) draw_compass(pen, self->scale);
}
