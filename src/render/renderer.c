/* The renderer: a back end, the scene that it holds, and the last frame. */
#include <stdlib.h>

#include "render/backdrop.h"
#include "render/frame_setup.h"
#include "render/lighting.h"
#include "render/pose.h"
#include "render/shadows.h"
#include "scene/camera.h"

struct rs_renderer {
    rs_context context;
    rs_poses poses;
    rs_lighting_cache lighting;
    rs_shadows shadows;
    rs_backdrop backdrop;
    rs_workspace picture, centers;
    rs_frame frame; /* the last, with the outputs of all its runs, or zero if it failed */
    rs_work work;
    rs_buffer copy; /* what the copy that was started last will give */
    rs_error why_cpu;
};

static rs_device *open_device(const rs_renderer_desc *desc, rs_error *why_cpu, rs_error *err) {
    if ((unsigned)desc->backend > RS_BACKEND_CPU) {
        rs_error_set(err, RS_ERR_ARGUMENT, "backend is not an rs_backend");
        return NULL;
    }
    if (desc->backend == RS_BACKEND_CUDA) return rs_cuda_open(desc->device, err);
    if (desc->backend == RS_BACKEND_AUTO) {
        rs_device *gpu = rs_cuda_open(desc->device, why_cpu);
        if (gpu) return gpu;
        if (why_cpu->status == RS_ERR_ARGUMENT) { /* there are GPUs, but not the one asked for */
            if (err) *err = *why_cpu;
            return NULL;
        }
    }
    return rs_cpu_open(desc->threads, err);
}

rs_renderer *rs_renderer_create(const rs_renderer_desc *desc, rs_error *err) {
    const rs_renderer_desc wanted = desc ? *desc : (rs_renderer_desc){0};
    rs_renderer *renderer = rs_alloc(1, sizeof *renderer, err);
    if (!renderer) return NULL;
    renderer->context.heap.limit = wanted.memory_limit;
    renderer->context.heap.queue_capacity = wanted.queue_capacity;
    renderer->context.heap.device = open_device(&wanted, &renderer->why_cpu, err);
    if (renderer->context.heap.device) return renderer;
    free(renderer);
    return NULL;
}

void rs_renderer_destroy(rs_renderer *renderer) {
    if (!renderer) return;
    rs_resident_release(&renderer->context.resident, &renderer->context.heap);
    rs_poses_release(&renderer->poses, &renderer->context.heap);
    rs_lighting_release(&renderer->lighting, &renderer->context.heap);
    rs_shadows_release(&renderer->shadows, &renderer->context.heap);
    rs_backdrop_release(&renderer->backdrop, &renderer->context.heap);
    rs_pool_release(&renderer->picture.pool, &renderer->context.heap);
    rs_pool_release(&renderer->centers.pool, &renderer->context.heap);
    renderer->context.heap.device->destroy(renderer->context.heap.device);
    free(renderer);
}

rs_renderer_info rs_renderer_describe(const rs_renderer *renderer) {
    const rs_resident *resident = &renderer->context.resident;
    const uint64_t scene_bytes = resident->pool.capacity + resident->image_bytes;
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
           rs_resident_update(&renderer->context.resident, &renderer->context.heap, scene, err);
}

/* Prepares what shading reads beside the scene. */
static bool light(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                  rs_frame *frame, rs_error *err) {
    rs_context *context = &renderer->context;
    const bool lit = frame->look == RS_LOOK_PBR;
    return (!(lit || frame->shows_environment) ||
            rs_lighting_update(&renderer->lighting, context, view, frame, err)) &&
           (!(lit && view->shadows) ||
            rs_shadows_update(&renderer->shadows, context, scene, view, frame, err)) &&
           (!(lit && frame->scene.has_transmission) ||
            rs_backdrop_update(&renderer->backdrop, context, view, frame, err));
}

/* Depth, normals and ids are taken at pixel centres, and never blended. Where the picture's keys
 * are not that, they get a run of their own. */
static bool draw(rs_renderer *renderer, const rs_scene *scene, const rs_view *view, rs_frame *frame,
                 rs_error *err) {
    rs_context *context = &renderer->context;
    rs_work *work = view->count_work ? &renderer->work : NULL;
    if (view->pass == RS_PASS_VISIBILITY)
        return rs_run_frame(context, &renderer->picture, 0, frame, work, err);

    rs_frame centers = *frame;
    uint32_t left = view->outputs;
    if (left & RS_OUTPUT_COLOR) {
        const bool keys_serve = frame->samples == 1 && frame->look != RS_LOOK_OVERDRAW &&
                                !rs_draws_in(frame, frame->scene.layers, RS_LAYER_BLENDED);
        const uint32_t outputs = keys_serve ? left : RS_OUTPUT_COLOR;
        if (!light(renderer, scene, view, frame, err) ||
            !rs_run_frame(context, &renderer->picture, outputs, frame, work, err))
            return false;
        left &= ~outputs;
        work = NULL;
    }
    if (!left) return true;
    centers.look = RS_LOOK_PBR;
    centers.blends = false;
    rs_frame_set_samples(&centers, 1);
    if (!rs_run_frame(context, &renderer->centers, left, &centers, work, err)) return false;
    frame->depth = centers.depth;
    frame->normals = centers.normals;
    frame->ids = centers.ids;
    return true;
}

bool rs_render(rs_renderer *renderer, const rs_scene *scene, const rs_view *view, rs_error *err) {
    if (!rs_given(renderer, err)) return false;
    renderer->frame = (rs_frame){0};
    rs_view resolved = view ? *view : (rs_view){0};
    if (!rs_view_resolve(&resolved, err) || !rs_renderer_upload(renderer, scene, err)) return false;
    if (!rs_camera_is_placed(&resolved.camera))
        rs_camera_frame(&resolved.camera, scene, (double)resolved.width / resolved.height,
                        RS_DEFAULT_AZIMUTH, RS_DEFAULT_ELEVATION);

    renderer->context.timing = (rs_timing){.by_kernel = resolved.time_kernels};
    renderer->work = (rs_work){0};
    if (!rs_poses_update(&renderer->poses, &renderer->context, scene, err)) return false;
    rs_frame frame;
    rs_frame_set_up(&frame, &renderer->context.resident, &resolved);
    if (!draw(renderer, scene, &resolved, &frame, err)) return false;
    renderer->frame = frame;
    return true;
}

bool rs_renderer_output(const rs_renderer *renderer, rs_output output, rs_buffer *buffer,
                        rs_error *err) {
    if (!rs_given(renderer, err) || !rs_given(buffer, err)) return false;
    const rs_frame *frame = &renderer->frame;
    const struct {
        rs_output output;
        const char *name;
        const void *data;
        size_t pixel_bytes;
    } outputs[] = {{RS_OUTPUT_COLOR, "colour", frame->color, sizeof *frame->color},
                   {RS_OUTPUT_DEPTH, "depth", frame->depth, sizeof *frame->depth},
                   {RS_OUTPUT_NORMALS, "normals", frame->normals, sizeof *frame->normals},
                   {RS_OUTPUT_IDS, "ids", frame->ids, 2 * sizeof *frame->ids}};
    for (size_t i = 0; i < RS_COUNT_OF(outputs); i++) {
        if (outputs[i].output != output) continue;
        if (!outputs[i].data)
            return rs_fail(err, RS_ERR_ARGUMENT,
                           "the last frame has no %s; ask for it in rs_view.outputs",
                           outputs[i].name);
        *buffer = (rs_buffer){.data = outputs[i].data,
                              .bytes = rs_pixel_count(frame) * outputs[i].pixel_bytes,
                              .width = (uint32_t)frame->width,
                              .height = (uint32_t)frame->height,
                              .on_device = !renderer->context.heap.device->reads_host_memory};
        return true;
    }
    return rs_fail(err, RS_ERR_ARGUMENT, "output is %u; use one rs_output", (unsigned)output);
}

bool rs_renderer_read(rs_renderer *renderer, rs_output output, void *destination, size_t bytes,
                      rs_error *err) {
    rs_buffer buffer;
    if (!rs_renderer_output(renderer, output, &buffer, err) || !rs_given(destination, err))
        return false;
    if (bytes < buffer.bytes)
        return rs_fail(err, RS_ERR_ARGUMENT, "the output has %zu bytes, and the destination %zu",
                       buffer.bytes, bytes);
    rs_device *device = renderer->context.heap.device;
    return device->read(device, destination, buffer.data, buffer.bytes, err);
}

bool rs_renderer_start_copy(rs_renderer *renderer, rs_error *err) {
    rs_buffer color;
    if (!rs_renderer_output(renderer, RS_OUTPUT_COLOR, &color, err)) return false;
    rs_device *device = renderer->context.heap.device;
    renderer->copy = (rs_buffer){0};
    if (!device->start_copy(device, color.data, color.bytes, err)) return false;
    renderer->copy =
        (rs_buffer){.bytes = color.bytes, .width = color.width, .height = color.height};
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
    return (rs_frame_report){.frame_ms = renderer->context.timing.frame_ms,
                             .kernels = renderer->context.timing.kernels,
                             .kernel_count = renderer->context.timing.kernel_count,
                             .work = renderer->work};
}
