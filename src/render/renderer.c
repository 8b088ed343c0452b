/* The renderer: a back end, the scene that it holds, and the last frame. */
#include "render/renderer.h"

#include <stdlib.h>

#include "render/draw.h"
#include "render/scene/pose.h"
#include "render/scene/vertex_update.h"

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
    renderer->context.heap.limit = wanted.memory_limit;
    renderer->context.heap.queue_capacity = wanted.queue_capacity;
    renderer->context.heap.device = open_device(&wanted, &renderer->why_cpu, err);
    if (!renderer->context.heap.device) {
        free(renderer);
        return NULL;
    }
    renderer->state.tile_samples = choose_tile_samples(&wanted, renderer->context.heap.device);
    return renderer;
}

void rs_renderer_destroy(rs_renderer *renderer) {
    if (!renderer) return;
    rs_resident_release(&renderer->context.resident, &renderer->context.heap);
    rs_poses_release(&renderer->poses, &renderer->context.heap);
    rs_vertex_updates_release(&renderer->vertex_updates, &renderer->context.heap);
    rs_render_state_release(&renderer->state, &renderer->context.heap);
    for (int kind = 0; kind < RS_RUN_KINDS; kind++)
        rs_pool_release(&renderer->context.workspaces[kind].pool, &renderer->context.heap);
    renderer->context.heap.device->destroy(renderer->context.heap.device);
    free(renderer);
}

rs_context *rs_renderer_context(rs_renderer *renderer) {
    return &renderer->context;
}

rs_renderer_info rs_renderer_describe(const rs_renderer *renderer) {
    const rs_resident *resident = &renderer->context.resident;
    const uint64_t scene_bytes =
        resident->pool.capacity + rs_resource_cache_bytes(&resident->cache);
    return (rs_renderer_info){.backend = renderer->context.heap.device->backend,
                              .device = renderer->context.heap.device->info,
                              .why_cpu =
                                  renderer->why_cpu.status ? renderer->why_cpu.message : NULL,
                              .scene_bytes = scene_bytes,
                              .frame_bytes = renderer->context.heap.in_use - scene_bytes,
                              .allocations = renderer->context.heap.allocations,
                              .uploads = resident->uploads,
                              .peak_bytes = renderer->context.heap.peak};
}

bool rs_renderer_upload(rs_renderer *renderer, const rs_scene *scene, rs_error *err) {
    return rs_given(renderer, err) && rs_given(scene, err) &&
           rs_vertex_updates_upload(&renderer->vertex_updates, &renderer->context, scene, err);
}

bool rs_renderer_set_vertices(rs_renderer *renderer, const rs_scene *scene,
                              const rs_vertices_desc *desc, rs_error *err) {
    return rs_given(renderer, err) && rs_given(desc, err) &&
           rs_vertex_updates_set(&renderer->vertex_updates, &renderer->context.heap, scene, desc,
                                 err);
}

static bool render(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                   const rs_camera *cameras, uint32_t count, rs_error *err) {
    if (!rs_given(renderer, err)) return false;
    renderer->state.outputs.kinds = 0;
    if (count == 0) return rs_fail(err, RS_ERR_ARGUMENT, "there are no cameras");
    if (count > RS_MAX_VIEWS)
        return rs_fail(err, RS_ERR_LIMIT, "there are %u views; the limit is %d", count,
                       RS_MAX_VIEWS);
    if (!rs_given(cameras, err)) return false;
    rs_view resolved = view ? *view : (rs_view){0};
    resolved.camera = count == 1 ? cameras[0] : (rs_camera){0};
    if (!rs_view_resolve(&resolved, err) || !rs_renderer_upload(renderer, scene, err)) return false;

    rs_context *context = &renderer->context;
    rs_device *device = context->heap.device;
    rs_timing_start(&device->timing, resolved.time_kernels);
    /* Preparing an environment is no part of the frame's time. */
    if (!rs_environment_cache_update(&renderer->state.environment, &context->heap, &resolved,
                                     err) ||
        !device->begin_frame(device, err))
        return false;
    const bool enqueued =
        rs_poses_update(&renderer->poses, context, scene, err) &&
        rs_draw_views(&renderer->state, context, scene, &resolved, cameras, count, err);
    const bool ok = device->end_frame(device, enqueued ? err : NULL) &&
                    device->wait(device, enqueued ? err : NULL) && enqueued;
    if (!ok) renderer->state.outputs.kinds = 0;
    return ok;
}

bool rs_render(rs_renderer *renderer, const rs_scene *scene, const rs_view *view, rs_error *err) {
    const rs_camera camera = view ? view->camera : (rs_camera){0};
    return render(renderer, scene, view, &camera, 1, err);
}

bool rs_render_views(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                     const rs_camera *cameras, uint32_t count, rs_error *err) {
    if (!render(renderer, scene, view, cameras, count, err)) return false;
    renderer->state.outputs.batch_of_one = count == 1;
    return true;
}

bool rs_render_async(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                     const rs_camera *cameras, uint32_t count, void *stream, rs_error *err) {
    (void)stream;
    return cameras || count ? rs_render_views(renderer, scene, view, cameras, count, err)
                            : rs_render(renderer, scene, view, err);
}

bool rs_renderer_wait(rs_renderer *renderer, rs_error *err) {
    if (!rs_given(renderer, err)) return false;
    rs_device *device = renderer->context.heap.device;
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
    rs_device *device = renderer->context.heap.device;
    return device->read(device, destination, buffer.data, buffer.bytes, err);
}

rs_outputs *rs_renderer_take(rs_renderer *renderer, rs_outputs *spent, rs_error *err) {
    if (rs_given(renderer, err))
        return rs_outputs_take(&renderer->state.outputs, &renderer->context.heap, spent, err);
    rs_outputs_destroy(spent);
    return NULL;
}

bool rs_renderer_start_copy(rs_renderer *renderer, rs_error *err) {
    rs_buffer color;
    if (!rs_renderer_output(renderer, RS_OUTPUT_COLOR, &color, err)) return false;
    rs_device *device = renderer->context.heap.device;
    renderer->copy = (rs_buffer){0};
    if (!device->start_copy(device, color.data, color.bytes, err)) return false;
    renderer->copy = (rs_buffer){
        .bytes = color.bytes, .width = color.width, .height = color.height, .views = color.views};
    return true;
}

bool rs_renderer_finish_copy(rs_renderer *renderer, rs_buffer *pixels, rs_error *err) {
    if (!rs_given(renderer, err) || !rs_given(pixels, err)) return false;
    if (renderer->copy.bytes == 0) return rs_fail(err, RS_ERR_ARGUMENT, "no copy was started");
    *pixels = renderer->copy;
    pixels->data = renderer->context.heap.device->finish_copy(renderer->context.heap.device, err);
    return pixels->data != NULL;
}

rs_frame_report rs_renderer_report(const rs_renderer *renderer) {
    const rs_timing *timing = &renderer->context.heap.device->timing;
    return (rs_frame_report){.frame_ms = timing->frame_ms,
                             .kernels = timing->kernels,
                             .kernel_count = timing->kernel_count,
                             .work = renderer->state.work};
}
