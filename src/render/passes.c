#include "render/passes.h"

#include "device/cpu/passes.h"
#include "render/arguments.h"
#include "render/contours.h"
#include "render/light/ambient_occlusion.h"

typedef enum argument_kind {
    BEGIN,
    CULL,
    ASSEMBLY,
    RASTER,
    MASKED,
    OVERFLOW,
    ATTRIBUTE,
    SHADE,
    RESOLVE,
    SHADE_RESOLVE,
    BLEND
} argument_kind;

/* Whether a frame needs a pass, in a render pass that it draws. */
typedef bool condition(const rs_frame *frame, rs_render_pass pass);

typedef struct row {
    const char *names[RS_RENDER_PASSES];
    rs_stage stage;
    condition *applies; /* NULL is always */
    argument_kind arguments;
    rs_launch (*on_gpu[2])(const void *arguments); /* for pinholes, and for lenses */
    rs_cpu_pass *on_cpu;
} row;

typedef struct branched_row {
    rs_render_pass pass;
    rs_branch branch;
    row step;
} branched_row;

static bool has_groups(const rs_frame *frame, rs_render_pass pass) {
    (void)pass;
    return frame->draw.scene.group_count > 0;
}

static bool may_clip(const rs_frame *frame, rs_render_pass pass) {
    (void)pass;
    return frame->may_clip;
}

static bool tiles_first(const rs_frame *frame, rs_render_pass pass) {
    return frame->schedule.tiles_clear && pass == RS_PASS_OPAQUE;
}

static bool tiles_last(const rs_frame *frame, rs_render_pass pass) {
    return !tiles_first(frame, pass);
}

static bool has_attributes(const rs_frame *frame, rs_render_pass pass) {
    (void)pass;
    return frame->attributes.level != RS_ATTRIBUTES_NONE;
}

static bool has_medium_bins(const rs_frame *frame, rs_render_pass pass) {
    (void)pass;
    return frame->buffers.in_turn.bins.medium != NULL;
}

static bool keeps_fragments(const rs_frame *frame, rs_render_pass pass) {
    (void)pass;
    return frame->buffers.fragments != NULL;
}

static bool fuses(const rs_frame *frame, rs_render_pass pass) {
    return rs_has_color(frame) && !keeps_fragments(frame, pass);
}

static bool by_class(const rs_frame *frame, rs_render_pass pass) {
    (void)pass;
    return frame->buffers.extended_blocks != NULL;
}

static bool blends(const rs_frame *frame, rs_render_pass pass) {
    (void)pass;
    return rs_has_color(frame) && rs_draws_in(frame, RS_PASS_BLENDED);
}

#ifdef RS_WITH_CUDA
#define LAUNCHER(name) rs_##name##_launch
#else
#define LAUNCHER(name) NULL
#endif

/* A row runs in the render passes for which it has a name. */
// clang-format off
#define GPU(name)        {LAUNCHER(name), LAUNCHER(name)}
#define VARIANTS(name)   {LAUNCHER(name), LAUNCHER(lens_##name)}
#define NO_GPU           {NULL, NULL}
#define ONCE(name)       {name}
#define IN_EVERY(name)   {name, "late " name, "masked " name, "blended " name}
#define IN_OPAQUE(name)  {name, "late " name}
#define IN_LATE(name)    {[RS_PASS_LATE] = (name)}
#define IN_MASKED(name)  {[RS_PASS_MASKED] = "masked " name}
#define IN_BLENDED(name) {[RS_PASS_BLENDED] = "blended " name}

static const row CULLING[] = {
    {ONCE("clear"),        RS_STAGE_GEOMETRY, NULL,                CULL,      NO_GPU,             rs_cpu_clear},
    {ONCE("begin"),        RS_STAGE_GEOMETRY, NULL,                BEGIN,     GPU(begin),         rs_cpu_begin},
    {ONCE("groups"),       RS_STAGE_GEOMETRY, has_groups,          CULL,      VARIANTS(groups),   rs_cpu_groups},
    {ONCE("cull"),         RS_STAGE_GEOMETRY, NULL,                CULL,      VARIANTS(cull),     rs_cpu_cull}};

static const row RENDER_PASS[] = {
    {IN_LATE("pyramid"),   RS_STAGE_GEOMETRY, NULL,                CULL,      GPU(hiz),           rs_cpu_hiz},
    {IN_LATE("late cull"), RS_STAGE_GEOMETRY, NULL,                CULL,      VARIANTS(cull),     rs_cpu_cull},
    {IN_EVERY("clusters"), RS_STAGE_GEOMETRY, NULL,                ASSEMBLY,  GPU(clusters),      rs_cpu_clusters},
    {IN_EVERY("strokes"),  RS_STAGE_GEOMETRY, rs_draws_strokes_in, ASSEMBLY,  GPU(strokes),       rs_cpu_strokes},
    {IN_EVERY("clip"),     RS_STAGE_GEOMETRY, may_clip,            ASSEMBLY,  GPU(clip),          rs_cpu_clip},
    {IN_OPAQUE("bin"),     RS_STAGE_RASTER,   tiles_first,         RASTER,    GPU(bin),           NULL},
    {IN_OPAQUE("tiles"),   RS_STAGE_RASTER,   tiles_first,         RASTER,    GPU(tiles),         NULL},
    {IN_OPAQUE("medium"),  RS_STAGE_RASTER,   NULL,                RASTER,    GPU(medium),        NULL},
    {IN_OPAQUE("sorted bins"),
                           RS_STAGE_RASTER,   has_medium_bins,     RASTER,    GPU(sorted_bins),   NULL},
    {IN_OPAQUE("tiles"),   RS_STAGE_RASTER,   tiles_last,          RASTER,    GPU(tiles),         NULL},
    {IN_OPAQUE("bands"),   RS_STAGE_RASTER,   NULL,                RASTER,    NO_GPU,             rs_cpu_bands},
    {IN_MASKED("medium"),  RS_STAGE_RASTER,   NULL,                MASKED,    GPU(masked_medium), NULL},
    {IN_MASKED("tiles"),   RS_STAGE_RASTER,   NULL,                MASKED,    GPU(masked_tiles),  NULL},
    {IN_MASKED("bands"),   RS_STAGE_RASTER,   NULL,                MASKED,    NO_GPU,             rs_cpu_masked_bands},
    {IN_BLENDED("bin"),    RS_STAGE_RASTER,   NULL,                RASTER,    GPU(blended_bin),   NULL},
    {IN_BLENDED("sort"),   RS_STAGE_RASTER,   NULL,                RASTER,    GPU(blended_sort),  NULL}};

/* The opaque and masked passes of a GPU's schedule with `masks_beside`. Their first kernels are too
 * short to fill it, and their last ones end in a few long blocks. Only `tiles` has no atomics. */
static const branched_row SIDE_BY_SIDE[] = {
    {RS_PASS_MASKED, RS_BRANCH_B, {IN_EVERY("clusters"), RS_STAGE_GEOMETRY, NULL,     ASSEMBLY, GPU(clusters),      NULL}},
    {RS_PASS_MASKED, RS_BRANCH_B, {IN_EVERY("clip"),     RS_STAGE_GEOMETRY, may_clip, ASSEMBLY, GPU(clip),          NULL}},
    {RS_PASS_MASKED, RS_BRANCH_B, {IN_EVERY("bin"),      RS_STAGE_RASTER,   NULL,     RASTER,   GPU(bin),           NULL}},
    {RS_PASS_OPAQUE, RS_BRANCH_A, {IN_EVERY("clusters"), RS_STAGE_GEOMETRY, NULL,     ASSEMBLY, GPU(clusters),      NULL}},
    {RS_PASS_OPAQUE, RS_BRANCH_A, {IN_EVERY("clip"),     RS_STAGE_GEOMETRY, may_clip, ASSEMBLY, GPU(clip),          NULL}},
    {RS_PASS_OPAQUE, RS_BRANCH_A, {IN_EVERY("bin"),      RS_STAGE_RASTER,   NULL,     RASTER,   GPU(bin),           NULL}},
    {RS_PASS_OPAQUE, RS_TRUNK,    {IN_EVERY("tiles"),    RS_STAGE_RASTER,   NULL,     RASTER,   GPU(tiles),         NULL}},
    {RS_PASS_MASKED, RS_BRANCH_A, {IN_EVERY("tiles"),    RS_STAGE_RASTER,   NULL,     MASKED,   GPU(masked_tiles),  NULL}},
    {RS_PASS_MASKED, RS_BRANCH_B, {IN_EVERY("medium"),   RS_STAGE_RASTER,   NULL,     MASKED,   GPU(masked_medium), NULL}},
    {RS_PASS_OPAQUE, RS_BRANCH_C, {IN_EVERY("medium"),   RS_STAGE_RASTER,   NULL,     RASTER,   GPU(medium),        NULL}}};

#define IN_UNBLENDED(name) {name, "late " name, "masked " name}

static const row LENS_PASS[] = {
    {IN_LATE("pyramid"),     RS_STAGE_GEOMETRY, NULL,                CULL,     GPU(hiz),           rs_cpu_hiz},
    {IN_LATE("late cull"),   RS_STAGE_GEOMETRY, NULL,                CULL,     GPU(lens_cull),     rs_cpu_cull},
    {IN_EVERY("clusters"),   RS_STAGE_GEOMETRY, NULL,                ASSEMBLY, GPU(lens_clusters), rs_cpu_lens_clusters},
    {IN_EVERY("strokes"),    RS_STAGE_GEOMETRY, rs_draws_strokes_in, ASSEMBLY, GPU(lens_strokes),  rs_cpu_lens_strokes},
    {IN_UNBLENDED("medium"), RS_STAGE_RASTER,   NULL,                ASSEMBLY, GPU(lens_medium),   NULL},
    {IN_UNBLENDED("tiles"),  RS_STAGE_RASTER,   NULL,                ASSEMBLY, GPU(lens_tiles),    NULL},
    {IN_UNBLENDED("bands"),  RS_STAGE_RASTER,   NULL,                ASSEMBLY, NO_GPU,             rs_cpu_lens_bands},
    {IN_BLENDED("bin"),      RS_STAGE_RASTER,   NULL,                ASSEMBLY, GPU(lens_medium),   NULL},
    {IN_BLENDED("sort"),     RS_STAGE_RASTER,   NULL,                RASTER,   GPU(blended_sort),  NULL}};

static const row FINISHING[] = {
    {ONCE("overflow"),     RS_STAGE_RASTER,   NULL,                OVERFLOW,  VARIANTS(overflow), rs_cpu_report}};

static const row ATTRIBUTES[] = {
    {ONCE("attributes"),   RS_STAGE_SHADE,    has_attributes,      ATTRIBUTE, VARIANTS(attributes), rs_cpu_attributes}};

static const row SHADING[] = {
    {ONCE("shade"),        RS_STAGE_SHADE,    keeps_fragments,     SHADE,     VARIANTS(shade),    rs_cpu_shade},
    {ONCE("shade extended"),
                           RS_STAGE_SHADE,    by_class,            SHADE,     VARIANTS(shade_extended), NULL},
    {ONCE("shade and resolve"),
                           RS_STAGE_SHADE,    fuses,               SHADE_RESOLVE, VARIANTS(shade_resolve), NULL}};

static const row ROP[] = {
    {ONCE("resolve"),      RS_STAGE_ROP,      keeps_fragments,     RESOLVE,   VARIANTS(resolve),  rs_cpu_resolve},
    {ONCE("blend"),        RS_STAGE_ROP,      blends,              BLEND,     VARIANTS(blend),    rs_cpu_blend}};
// clang-format on

static bool enqueue_row(rs_device *device, const rs_frame *frame, const row *step,
                        rs_render_pass render_pass, rs_branch branch, rs_error *err) {
    const rs_compute_pass pass = {step->names[render_pass], step->stage,
                                  step->on_gpu[frame->lenses.used], step->on_cpu, branch};
#define ENQUEUE(type, value)                                                                       \
    device->enqueue(device, &pass, (const type[]){value}, sizeof(type), err)
    switch (step->arguments) {
    case BEGIN: return ENQUEUE(rs_begin_args, rs_begin_args_of(frame));
    case CULL: return ENQUEUE(rs_cull_args, rs_cull_args_of(frame, render_pass));
    case ASSEMBLY: return ENQUEUE(rs_assembly_args, rs_assembly_args_of(frame, render_pass));
    case RASTER: return ENQUEUE(rs_raster_args, rs_raster_args_of(frame, render_pass));
    case MASKED: return ENQUEUE(rs_masked_args, rs_masked_args_of(frame));
    case OVERFLOW: return ENQUEUE(rs_overflow_args, rs_overflow_args_of(frame));
    case ATTRIBUTE: return ENQUEUE(rs_attribute_args, rs_attribute_args_of(frame));
    case SHADE: return ENQUEUE(rs_shade_args, rs_shade_args_of(frame));
    case RESOLVE: return ENQUEUE(rs_resolve_args, rs_resolve_args_of(frame));
    case SHADE_RESOLVE: return ENQUEUE(rs_shade_resolve_args, rs_shade_resolve_args_of(frame));
    default: return ENQUEUE(rs_blend_args, rs_blend_args_of(frame));
    }
}

static bool enqueue_rows(rs_device *device, const rs_frame *frame, const row *rows, size_t count,
                         rs_render_pass pass, rs_branch branch, rs_error *err) {
    /* Shadows and transmission keep the time of all their render passes. */
    const rs_phase outer = device->timing.phase;
    for (const row *step = rows; step < rows + count; step++) {
        if (!step->names[pass] || (step->applies && !step->applies(frame, pass))) continue;
        if (outer == RS_PHASE_OPAQUE)
            device->timing.phase = rs_phase_of(step->arguments == BLEND ? RS_PASS_BLENDED : pass);
        const bool ok = enqueue_row(device, frame, step, pass, branch, err);
        device->timing.phase = outer;
        if (!ok) return false;
    }
    return true;
}

bool rs_enqueue_visibility(rs_device *device, const rs_frame *frame, rs_error *err) {
    if (!enqueue_rows(device, frame, CULLING, RS_COUNT_OF(CULLING), RS_PASS_OPAQUE, RS_TRUNK, err))
        return false;
    const row *rows = frame->lenses.used ? LENS_PASS : RENDER_PASS;
    const size_t count = frame->lenses.used ? RS_COUNT_OF(LENS_PASS) : RS_COUNT_OF(RENDER_PASS);
    for (size_t i = 0; frame->schedule.masks_beside && i < RS_COUNT_OF(SIDE_BY_SIDE); i++) {
        const branched_row *own = &SIDE_BY_SIDE[i];
        if (!enqueue_rows(device, frame, &own->step, 1, own->pass, own->branch, err)) return false;
    }
    for (rs_render_pass pass = frame->schedule.masks_beside ? RS_PASS_BLENDED : 0;
         pass < RS_RENDER_PASSES; pass++)
        if (rs_draws_in(frame, pass) &&
            !enqueue_rows(device, frame, rows, count, pass, RS_TRUNK, err))
            return false;
    return enqueue_rows(device, frame, FINISHING, RS_COUNT_OF(FINISHING), RS_PASS_OPAQUE, RS_TRUNK,
                        err);
}

bool rs_enqueue_outputs(rs_device *device, const rs_frame *frame, rs_error *err) {
    if (frame->lighting.ao.texels && !frame->ao.filled &&
        !(rs_ao_enqueue_gather(device, frame, err) && rs_ao_enqueue_map(device, frame, err)))
        return false;
    return enqueue_rows(device, frame, SHADING, RS_COUNT_OF(SHADING), RS_PASS_OPAQUE, RS_BRANCH_A,
                        err) &&
           enqueue_rows(device, frame, ATTRIBUTES, RS_COUNT_OF(ATTRIBUTES), RS_PASS_OPAQUE,
                        RS_BRANCH_B, err) &&
           rs_enqueue_contours(device, frame, err) &&
           enqueue_rows(device, frame, ROP, RS_COUNT_OF(ROP), RS_PASS_OPAQUE, RS_TRUNK, err);
}
