/* What each instance, material, light and pixel adds to a frame's time. rastrum.h includes this.
 *
 * One kernel serves all objects, so none can be timed alone. These figures are estimates: the time
 * of each stage of each phase, shared out by counts of work. docs/profiler.md has the model. */
#ifndef RASTRUM_COSTS_H
#define RASTRUM_COSTS_H

typedef struct rs_cost {
    double ms; /* the sum of the next five */
    double geometry_ms, raster_ms;
    double shade_ms;        /* blending too */
    double shadows_ms;      /* drawing an instance into shadow maps, or drawing a light's maps */
    double transmission_ms; /* that phase, which goes to what is transmissive */
    uint64_t primitives;    /* the triangles, lines and points of clusters that were not culled */
    uint64_t fragments;     /* that were shaded, or that a light reached */
    uint64_t reserved[4];
} rs_cost;

/* Each list divides the frame in its own way, so they overlap. A material has the shading and the
 * transmission of its instances, and a light has its part of that shading. */
typedef struct rs_costs {
    rs_cost *instances;
    rs_cost *lights;    /* the scene's, then any sun or key of the studio that casts shadows */
    rs_cost *materials; /* the first has the id 1 */
    float *pixel_ms;    /* top row first; without shadow maps */
    uint32_t instance_count, light_count, material_count;
    uint32_t width, height;
    uint64_t reserved[9];
} rs_costs;

/* Draws the view's colour twice with counters, and shares out `times`, which are the
 * rs_frame_report.phases of such a frame or a median of several. The frame that the renderer drew
 * last decides which shadow maps are still current. Release the result with rs_costs_free. */
RS_API bool rs_estimate_costs(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                              const rs_phase_times *times, rs_costs *costs, rs_error *err);
RS_API void rs_costs_free(rs_costs *costs); /* accepts a zeroed value */

#endif
