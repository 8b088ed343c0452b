/* The renderer: a back end, the scene that it holds, and the last frame. */
#include "render/renderer.h"

#include <stdlib.h>

#include "render/draw.h"
#include "render/scene/pose.h"
#include "render/scene/vertex_update.h"
#include "scene/camera.h"

enum {
    GPU_TILE_SAMPLES = 1 << 26, /* about 1.6 GB */
    CPU_TILE_SAMPLES = 1 << 24,
    MEMORY_PER_SAMPLE = 128 /* so that a tile takes about a fifth of it */
};

struct rs_renderer {
    rs_context context;
    rs_poses poses;
    rs_vertex_updates vertex_updates;
    rs_render_state state;
    rs_buffer copy; /* what the copy that was started last will give */
    rs_error why_cpu;
};

static rs_device *open_device(const rs_renderer_desc *desc, rs_error *why_cpu, rs_error *err) {
    if ((unsigned)desc->backend > RS_BACKEND_CPU) {
        rs_error_set(err, RS_ERR_ARGUMENT, "backend is not an rs_backend");
        return NULL;
    }
    if (desc->backend == RS_BACKEND_CPU || (desc->backend == RS_BACKEND_AUTO && rs_no_gpu(why_cpu)))
        return rs_cpu_open(desc->threads, err);
    rs_error cause;
    rs_device *gpu = rs_cuda_open(desc->device, &cause);
    if (!gpu)
        rs_error_set(err, cause.status,
                     "%s; to draw on the CPU, use --backend cpu, backend=\"cpu\" or RS_BACKEND_CPU",
                     cause.message);
    return gpu;
}

static uint32_t choose_tile_samples(const rs_renderer_desc *desc, const rs_device *device) {
    const bool on_gpu = device->backend == RS_BACKEND_CUDA;
    const uint32_t most = on_gpu ? GPU_TILE_SAMPLES : CPU_TILE_SAMPLES;
    const uint64_t available = on_gpu ? device->info.memory_bytes : rs_host_memory_bytes();
    const uint64_t memory = desc->memory_limit ? desc->memory_limit : available;
    if (desc->tile_samples)
        return desc->tile_samples < INT32_MAX / 2 ? desc->tile_samples : INT32_MAX / 2;
    return memory && memory / MEMORY_PER_SAMPLE < most ? (uint32_t)(memory / MEMORY_PER_SAMPLE)
                                                       : most;
}

rs_renderer *rs_renderer_create(const rs_renderer_desc *desc, rs_error *err) {
    const rs_renderer_desc wanted = desc ? *desc : (rs_renderer_desc){0};
    rs_renderer *renderer = rs_alloc(1, sizeof *renderer, err);
    if (!renderer) return NULL;
    renderer->context.allocator.limit = wanted.memory_limit;
    renderer->context.allocator.queue_capacity = wanted.queue_capacity;
    renderer->context.allocator.device = open_device(&wanted, &renderer->why_cpu, err);
    if (!renderer->context.allocator.device) {
        free(renderer);
        return NULL;
    }
    renderer->state.tile_samples = choose_tile_samples(&wanted, renderer->context.allocator.device);
    return renderer;
}

void rs_renderer_destroy(rs_renderer *renderer) {
    if (!renderer) return;
    rs_resident_release(&renderer->context.resident, &renderer->context.allocator);
    rs_poses_release(&renderer->poses, &renderer->context.allocator);
    rs_vertex_updates_release(&renderer->vertex_updates, &renderer->context.allocator);
    rs_render_state_release(&renderer->state, &renderer->context.allocator);
    for (int kind = 0; kind < RS_RUN_KINDS; kind++) {
        rs_arena_release(&renderer->context.workspaces[kind].arena, &renderer->context.allocator);
        rs_arena_release(&renderer->context.ray_tables[kind].arena, &renderer->context.allocator);
    }
    rs_arena_release(&renderer->context.splats.arena, &renderer->context.allocator);
    renderer->context.allocator.device->destroy(renderer->context.allocator.device);
    free(renderer);
}

rs_context *rs_renderer_context(rs_renderer *renderer) {
    return &renderer->context;
}

const rs_shadows *rs_renderer_shadows(const rs_renderer *renderer) {
    return &renderer->state.shadows;
}

rs_renderer_info rs_renderer_describe(const rs_renderer *renderer) {
    const rs_resident *resident = &renderer->context.resident;
    const uint64_t scene_bytes =
        resident->arena.capacity + rs_resource_cache_bytes(&resident->cache);
    return (rs_renderer_info){.backend = renderer->context.allocator.device->backend,
                              .device = renderer->context.allocator.device->info,
                              .why_cpu =
                                  renderer->why_cpu.status ? renderer->why_cpu.message : NULL,
                              .scene_bytes = scene_bytes,
                              .frame_bytes = renderer->context.allocator.in_use - scene_bytes,
                              .allocations = renderer->context.allocator.allocations,
                              .uploads = resident->uploads,
                              .peak_bytes = renderer->context.allocator.peak,
                              .streamed_bytes = resident->cache.streamed.bytes};
}

static rs_device *device_of(const rs_renderer *renderer) {
    return renderer->context.allocator.device;
}

/* Keeps the first error. */
static bool leave(rs_device *device, bool ok, rs_error *err) {
    return device->leave(device, ok ? err : NULL) && ok;
}

static bool upload(rs_renderer *renderer, const rs_scene *scene, rs_error *err) {
    return rs_vertex_updates_upload(&renderer->vertex_updates, &renderer->context, scene, err);
}

bool rs_renderer_upload(rs_renderer *renderer, const rs_scene *scene, rs_error *err) {
    if (!rs_given(renderer, err) || !rs_given(scene, err)) return false;
    rs_device *device = device_of(renderer);
    return device->enter(device, NULL, err) && leave(device, upload(renderer, scene, err), err);
}

bool rs_renderer_set_vertices(rs_renderer *renderer, const rs_scene *scene,
                              const rs_vertices_desc *desc, rs_error *err) {
    if (!rs_given(renderer, err) || !rs_given(desc, err)) return false;
    rs_device *device = device_of(renderer);
    if (!device->enter(device, NULL, err)) return false;
    const bool ok = rs_vertex_updates_set(&renderer->vertex_updates, &renderer->context.allocator,
                                          scene, desc, err);
    return leave(device, ok, err);
}

typedef struct frame_request {
    rs_draw_request draw;
    bool is_batch, has_worlds, waits;
    void *stream;
} frame_request;

static frame_request one_view(const rs_scene *scene, const rs_view *view) {
    static const rs_view defaults = {0};
    if (!view) view = &defaults;
    return (frame_request){
        .draw = {.scene = scene, .view = *view, .cameras = &view->camera, .count = 1}};
}

static frame_request batch(const rs_scene *scene, const rs_view *view, const rs_camera *cameras,
                           uint32_t count) {
    frame_request request = one_view(scene, view);
    request.draw.cameras = cameras;
    request.draw.count = count;
    request.is_batch = true;
    return request;
}

static frame_request in_worlds(const rs_scene *scene, const rs_view *view,
                               const rs_worlds *worlds) {
    frame_request request = one_view(scene, view);
    request.draw.worlds = worlds;
    request.is_batch = request.has_worlds = true;
    return request;
}

static bool resolve_cameras(rs_draw_request *draw, rs_error *err) {
    if (draw->count == 0) return rs_fail(err, RS_ERR_ARGUMENT, "there are no cameras");
    if (draw->count > RS_MAX_VIEWS)
        return rs_fail(err, RS_ERR_LIMIT, "there are %u views; the limit is %d", draw->count,
                       RS_MAX_VIEWS);
    const rs_camera *cameras = draw->cameras;
    if (!rs_given(cameras, err)) return false;
    draw->view.camera = draw->count == 1 ? cameras[0] : (rs_camera){0};
    return true;
}

static bool resolve(frame_request *request, rs_error *err) {
    rs_draw_request *draw = &request->draw;
    const rs_scene *scene = draw->scene;
    if (request->has_worlds ? !rs_count_world_views(draw->worlds, &draw->count, err)
                            : !resolve_cameras(draw, err))
        return false;
    const bool uses_own_camera = request->has_worlds
                                     ? !draw->worlds->cameras && !draw->worlds->camera_poses.data
                                     : draw->count == 1;
    if (scene && uses_own_camera && !rs_camera_is_placed(&draw->view.camera))
        rs_camera_choose_up(&draw->view.camera, scene);
    return rs_view_resolve(&draw->view, err) && rs_given(scene, err);
}

/* A frame that waits has no stream of the caller's, so it reads device arrays in the default one.
 */
static void *stream_of(const frame_request *request) {
    const rs_view *view = &request->draw.view;
    const bool has_arrays =
        request->has_worlds || (view->background == RS_BACKGROUND_IMAGE && view->backdrop &&
                                view->backdrop->pixels.on_device);
    return request->waits && has_arrays ? RS_DEFAULT_STREAM : request->stream;
}

static bool can_capture(const rs_renderer *renderer, const frame_request *request, rs_error *err) {
    if (request->draw.view.time_kernels || request->draw.view.count_work)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "a frame with time_kernels or count_work cannot be captured in a CUDA "
                       "graph, as it waits; draw it outside the capture");
    const rs_resident *resident = &renderer->context.resident;
    const bool drawn = rs_resident_has_tables(resident, request->draw.scene) &&
                       renderer->poses.upload == resident->uploads;
    return drawn || rs_check_not_capturing(device_of(renderer), "a new or extended scene", err);
}

/* Replays come between other frames unseen, so neither kind can rely on the transforms and poses
 * that the last frame left, nor on what follows from them: group bounds and shadow maps. */
static void forget_placement(rs_renderer *renderer) {
    renderer->context.resident.transform_revision = UINT64_MAX;
    renderer->poses.revision = UINT64_MAX;
}

static bool enqueue_frame(rs_renderer *renderer, const frame_request *request, rs_error *err) {
    rs_context *context = &renderer->context;
    rs_device *device = device_of(renderer);
    const rs_scene *scene = request->draw.scene;
    const rs_view *view = &request->draw.view;
    if (device->capturing && !can_capture(renderer, request, err)) return false;
    if (device->capturing || device->captures) forget_placement(renderer);
    rs_timing_start(&device->timing, request->waits, view->time_kernels);
    /* Uploading a scene and preparing an environment are no part of the frame's time. */
    if (!upload(renderer, scene, err) ||
        !rs_environment_cache_update(&renderer->state.environment, &context->allocator, view,
                                     rs_key_stands_apart(scene, view), err) ||
        !device->begin_frame(device, err))
        return false;
    device->timing.phase = RS_PHASE_POSING;
    const bool posed =
        rs_poses_update(&renderer->poses, context, scene, err) &&
        rs_vertex_updates_find_spacings(&renderer->vertex_updates, context, scene, view, err);
    device->timing.phase = RS_PHASE_OPAQUE;
    const bool ok =
        posed && rs_draw_views(&renderer->state, context, &renderer->poses, &request->draw, err);
    return device->end_frame(device, ok ? err : NULL) && ok;
}

static bool render(rs_renderer *renderer, frame_request *request, rs_error *err) {
    if (!rs_given(renderer, err)) return false;
    rs_device *device = device_of(renderer);
    rs_outputs *outputs = &renderer->state.outputs;
    outputs->kinds = 0;
    if (!resolve(request, err) || !device->enter(device, stream_of(request), err)) return false;
    bool ok = enqueue_frame(renderer, request, err);
    /* Even a frame that failed may have passes under way. */
    if (request->waits)
        ok = device->wait(device, ok ? err : NULL) && ok;
    else if (outputs->acquired)
        ok = device->signal(device, outputs->block, ok ? err : NULL) && ok;
    ok = leave(device, ok, err);
    outputs->acquired = false;
    outputs->batch_of_one = request->is_batch && request->draw.count == 1;
    if (!ok) outputs->kinds = 0;
    return ok;
}

bool rs_render(rs_renderer *renderer, const rs_scene *scene, const rs_view *view, rs_error *err) {
    frame_request request = one_view(scene, view);
    request.waits = true;
    return render(renderer, &request, err);
}

bool rs_render_views(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                     const rs_camera *cameras, uint32_t count, rs_error *err) {
    frame_request request = batch(scene, view, cameras, count);
    request.waits = true;
    return render(renderer, &request, err);
}

bool rs_render_async(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                     const rs_camera *cameras, uint32_t count, void *stream, rs_error *err) {
    frame_request request =
        cameras || count ? batch(scene, view, cameras, count) : one_view(scene, view);
    request.stream = stream;
    return render(renderer, &request, err);
}

bool rs_render_worlds(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                      const rs_worlds *worlds, rs_error *err) {
    frame_request request = in_worlds(scene, view, worlds);
    request.waits = true;
    return render(renderer, &request, err);
}

bool rs_render_worlds_async(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                            const rs_worlds *worlds, void *stream, rs_error *err) {
    frame_request request = in_worlds(scene, view, worlds);
    request.stream = stream;
    return render(renderer, &request, err);
}

bool rs_renderer_wait(rs_renderer *renderer, rs_error *err) {
    if (!rs_given(renderer, err)) return false;
    rs_device *device = device_of(renderer);
    return device->wait(device, err);
}

bool rs_renderer_output(const rs_renderer *renderer, rs_output output, rs_buffer *buffer,
                        rs_error *err) {
    return rs_given(renderer, err) && rs_outputs_get(&renderer->state.outputs, output, buffer, err);
}

bool rs_renderer_read(rs_renderer *renderer, rs_output output, void *destination, size_t bytes,
                      rs_error *err) {
    rs_buffer buffer;
    if (!rs_given(renderer, err) ||
        !rs_outputs_check_read(&renderer->state.outputs, output, destination, bytes, &buffer, err))
        return false;
    rs_device *device = device_of(renderer);
    return device->read(device, destination, buffer.data, buffer.bytes, err);
}

rs_outputs *rs_renderer_take(rs_renderer *renderer, rs_outputs *spent, rs_error *err) {
    if (rs_given(renderer, err))
        return rs_outputs_take(&renderer->state.outputs, &renderer->context.allocator, spent, err);
    rs_outputs_destroy(spent);
    return NULL;
}

bool rs_renderer_start_copy(rs_renderer *renderer, rs_error *err) {
    rs_buffer color;
    if (!rs_renderer_output(renderer, RS_OUTPUT_COLOR, &color, err)) return false;
    rs_device *device = device_of(renderer);
    renderer->copy = (rs_buffer){0};
    if (!device->start_copy(device, color.data, color.bytes, err) ||
        !device->signal(device, renderer->state.outputs.block, err))
        return false;
    renderer->copy = (rs_buffer){
        .bytes = color.bytes, .width = color.width, .height = color.height, .views = color.views};
    return true;
}

bool rs_renderer_finish_copy(rs_renderer *renderer, rs_buffer *pixels, rs_error *err) {
    if (!rs_given(renderer, err) || !rs_given(pixels, err)) return false;
    if (renderer->copy.bytes == 0) return rs_fail(err, RS_ERR_ARGUMENT, "no copy was started");
    *pixels = renderer->copy;
    pixels->data = device_of(renderer)->finish_copy(device_of(renderer), err);
    return pixels->data != NULL;
}

rs_frame_report rs_renderer_report(const rs_renderer *renderer) {
    const rs_timing *timing = &device_of(renderer)->timing;
    return (rs_frame_report){.frame_ms = timing->frame_ms,
                             .kernels = timing->kernels,
                             .kernel_count = timing->kernel_count,
                             .work = renderer->state.work,
                             .phases = &timing->phases};
}
