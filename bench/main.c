/* rastrum-bench: times rastrum and OpenGL on the same scenes, and checks that they agree. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "measure.h"
#include "workloads.h"

enum {
    EXIT_USAGE = 2,
    DEFAULT_FRAMES = 21,
    ENVIRONMENT_TARGET_MS = 30, /* for 1024x512 on an H100 */
    /* Of 2 million. The two round vertices differently, which moves a few silhouette pixels. */
    COVERAGE_TOLERANCE = 100
};

static const char *const MODEL_FLAGS[MODEL_COUNT] = {"", "--bunny", "--sponza"};

typedef struct options {
    const char *model_paths[MODEL_COUNT], *environment_path;
    rs_renderer_desc renderer;
    uint32_t frames;
    bool no_peer, kernels, orbit, shuffle, help;
    rs_occlusion occlusion;
    uint32_t named; /* a bit for each workload */
} options;

typedef struct result {
    uint64_t primitives; /* triangles, lines and points, as drawn */
    double load_seconds, ms, bytes_per_triangle;
    double peer_ms; /* 0 without the peer */
    disagreement differs;
    kernel_medians kernels;
} result;

static void print_help(void) {
    printf("Usage: rastrum-bench [OPTION]... [WORKLOAD]...\n"
           "Times rastrum and OpenGL at 1920x1080, and checks that they cover the same pixels.\n\n"
           "  --bunny FILE             stanford-bunny.obj, for bunny and crowd\n"
           "  --sponza FILE            Sponza.glb, which is shaded with 4 samples\n"
           "  --env FILE.hdr           also time how long this environment takes to prepare\n"
           "  --backend auto|cuda|cpu  OpenGL is NVIDIA's beside cuda, and Mesa's beside cpu\n"
           "  --frames N               frames in a median, or fewer if they are slow (%d)\n"
           "  --kernels                also print the median milliseconds of each kernel\n"
           "  --orbit                  circle the scene in jumps, and leave OpenGL out\n"
           "  --shuffle                put each mesh's triangles in a random order\n"
           "  --occlusion, --no-occlusion  rather than where the renderer finds that it pays\n"
           "  --no-peer                leave OpenGL out\n\nWorkloads:\n",
           DEFAULT_FRAMES);
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        printf("  %s%s\n", WORKLOADS[i].name,
               WORKLOADS[i].only_when_named ? " (only when named)" : "");
}

static bool parse_backend(const char *text, rs_backend *backend, rs_error *err) {
    static const char *const names[] = {
        [RS_BACKEND_AUTO] = "auto", [RS_BACKEND_CUDA] = "cuda", [RS_BACKEND_CPU] = "cpu"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        *backend = (rs_backend)i;
        if (strcmp(text, names[i]) == 0) return true;
    }
    return rs_fail(err, RS_ERR_ARGUMENT, "--backend is '%s'; use auto, cuda or cpu", text);
}

static bool parse_frames(const char *text, uint32_t *frames, rs_error *err) {
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    if (*end || value < 1 || value > MAX_FRAMES)
        return rs_fail(err, RS_ERR_ARGUMENT, "--frames is '%s'; use 1 to %d", text, MAX_FRAMES);
    *frames = (uint32_t)value;
    return true;
}

static bool parse_workload(const char *name, uint32_t *named, rs_error *err) {
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        if (strcmp(name, WORKLOADS[i].name) != 0) continue;
        *named |= 1U << i;
        return true;
    }
    return rs_fail(err, RS_ERR_ARGUMENT, "there is no workload '%s'; --help lists them", name);
}

static bool parse_options(int argc, char **argv, options *chosen, rs_error *err) {
    static const struct option flags[] = {{"bunny", required_argument, NULL, 'b'},
                                          {"sponza", required_argument, NULL, 's'},
                                          {"backend", required_argument, NULL, 'e'},
                                          {"frames", required_argument, NULL, 'f'},
                                          {"kernels", no_argument, NULL, 'k'},
                                          {"no-peer", no_argument, NULL, 'n'},
                                          {"env", required_argument, NULL, 'v'},
                                          {"orbit", no_argument, NULL, 'o'},
                                          {"shuffle", no_argument, NULL, 'u'},
                                          {"occlusion", no_argument, NULL, 'c'},
                                          {"no-occlusion", no_argument, NULL, 'C'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    bool ok = true;
    for (int flag; ok && (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'b': chosen->model_paths[MODEL_BUNNY] = optarg; break;
        case 's': chosen->model_paths[MODEL_SPONZA] = optarg; break;
        case 'e': ok = parse_backend(optarg, &chosen->renderer.backend, err); break;
        case 'f': ok = parse_frames(optarg, &chosen->frames, err); break;
        case 'k': chosen->kernels = true; break;
        case 'n': chosen->no_peer = true; break;
        case 'v': chosen->environment_path = optarg; break;
        case 'o': chosen->orbit = chosen->no_peer = true; break;
        case 'u': chosen->shuffle = true; break;
        case 'c': chosen->occlusion = RS_OCCLUSION_ON; break;
        case 'C': chosen->occlusion = RS_OCCLUSION_OFF; break;
        case 'h': chosen->help = true; break;
        default: ok = rs_fail(err, RS_ERR_ARGUMENT, "--help lists the options");
        }
    }
    for (int i = optind; ok && i < argc; i++) ok = parse_workload(argv[i], &chosen->named, err);
    return ok;
}

/* Settles what `auto` means, and names the device. */
static bool choose_backend(rs_renderer_desc *desc, rs_error *err) {
    rs_renderer *renderer = rs_renderer_create(desc, err);
    if (!renderer) return false;
    const rs_renderer_info info = rs_renderer_describe(renderer);
    desc->backend = info.backend;
    printf("rastrum %s: %s, %u %s\n", rs_version(), info.device.name, info.device.processors,
           info.backend == RS_BACKEND_CUDA ? "multiprocessors" : "threads");
    if (info.why_cpu) printf("  on the CPU: %s\n", info.why_cpu);
    rs_renderer_destroy(renderer);
    return true;
}

static gl_peer *open_peer(rs_backend backend) {
    rs_error err;
    gl_peer *peer = gl_peer_open(backend == RS_BACKEND_CUDA ? GL_PEER_NVIDIA : GL_PEER_MESA, &err);
    if (peer)
        printf("OpenGL: %s\n", gl_peer_name(peer));
    else
        printf("Going on without OpenGL: %s\n", err.message);
    return peer;
}

/* With a renderer of its own, so that no workload inherits another's queues. */
static bool run_workload(const workload *work, const options *chosen, gl_peer *peer, result *out,
                         rs_error *err) {
    const double start = rs_clock_ms();
    frame_job job = {.frames = chosen->frames,
                     .restless = work->restless,
                     .orbit = chosen->orbit,
                     .views = work->views};
    rs_scene *scene = workload_create(work, chosen->model_paths[work->model], &job.view, err);
    if (!scene) return false;
    job.scene = scene;
    job.view.occlusion = chosen->occlusion;
    job.renderer = rs_renderer_create(&chosen->renderer, err);
    bool ok = job.renderer && (!chosen->shuffle || workload_shuffle(scene, err)) &&
              rs_renderer_upload(job.renderer, scene, err);
    out->load_seconds = (rs_clock_ms() - start) / 1e3;

    ok = ok && measure_rastrum(&job, &out->ms, err);
    if (ok) {
        const rs_scene_info info = rs_scene_describe(scene);
        out->primitives = info.triangles + info.lines + info.points;
        out->bytes_per_triangle = (double)rs_renderer_describe(job.renderer).scene_bytes /
                                  (double)(info.unique_triangles + info.lines + info.points);
    }
    if (ok && chosen->kernels) ok = measure_kernels(&job, &out->kernels, err);
    if (ok && peer && !work->without_peer)
        ok = measure_peer(&job, peer, &out->peer_ms, &out->differs, err);
    rs_renderer_destroy(job.renderer);
    rs_scene_destroy(scene);
    return ok;
}

static void print_heading(void) {
    printf("\nTimes are median milliseconds; the target is an H100's. 'cover' counts the pixels "
           "that only\none of the two draws, and 'id' those where they draw different triangles.\n"
           "\n%-12s %12s %9s %12s %9s %7s %6s %7s %9s %6s\n",
           "workload", "primitives", "rastrum", "target", "OpenGL", "ratio", "cover", "id",
           "bytes/tri", "load s");
}

static const char *verdict(double ms, double target_ms, bool on_gpu) {
    if (!on_gpu || target_ms == 0) return "";
    return ms <= target_ms ? "met" : "missed";
}

static void print_row(const workload *work, const result *row, bool on_gpu) {
    printf("%-12s %12llu %9.3f %5.3g %-6s  ", work->name, (unsigned long long)row->primitives,
           row->ms, work->target_ms, verdict(row->ms, work->target_ms, on_gpu));
    if (row->peer_ms > 0)
        printf("%9.3f %6.1fx %6zu %7zu", row->peer_ms, row->peer_ms / row->ms,
               row->differs.coverage, row->differs.triangle);
    else
        printf("%9s %7s %6s %7s", "-", "-", "-", "-");
    if (on_gpu)
        printf(" %9.1f", row->bytes_per_triangle);
    else
        printf(" %9s", "-"); /* the CPU reads the scene where it lies */
    printf(" %6.2f\n", row->load_seconds);

    for (uint32_t i = 0; i < row->kernels.count; i++)
        printf("  %s %.3f", row->kernels.names[i], row->kernels.ms[i]);
    if (row->kernels.count) printf("\n");
}

static bool report_workload(const workload *work, const options *chosen, gl_peer *peer) {
    if (work->model && !chosen->model_paths[work->model]) {
        printf("%-12s skipped: it needs %s FILE\n", work->name, MODEL_FLAGS[work->model]);
        return true;
    }
    result row = {0};
    rs_error err;
    bool ok = run_workload(work, chosen, peer, &row, &err);
    if (row.primitives) print_row(work, &row, chosen->renderer.backend == RS_BACKEND_CUDA);
    if (ok && row.differs.coverage > COVERAGE_TOLERANCE)
        ok = rs_fail(&err, RS_ERR_LIMIT, "coverage differs from OpenGL's in more than %d pixels",
                     COVERAGE_TOLERANCE);
    if (!ok) printf("%-12s FAILED: %s\n", work->name, err.message);
    return ok;
}

static bool report_environment(const options *chosen) {
    double ms = 0;
    rs_error err;
    const bool ok = measure_environment(&chosen->renderer, chosen->environment_path, &ms, &err);
    if (ok)
        printf("%-12s %12s %9.3f %5d %s\n", "environment", "-", ms, ENVIRONMENT_TARGET_MS,
               verdict(ms, ENVIRONMENT_TARGET_MS, chosen->renderer.backend == RS_BACKEND_CUDA));
    else
        printf("%-12s FAILED: %s\n", "environment", err.message);
    return ok;
}

static int complain(const rs_error *err, int status) {
    (void)fprintf(stderr, "rastrum-bench: %s\n", err->message);
    return status;
}

int main(int argc, char **argv) {
    options chosen = {.frames = DEFAULT_FRAMES};
    rs_error err;
    if (!parse_options(argc, argv, &chosen, &err)) return complain(&err, EXIT_USAGE);
    if (chosen.help) {
        print_help();
        return EXIT_SUCCESS;
    }
    setlinebuf(stdout); /* rows appear as they finish, through a pipe too */
    if (!choose_backend(&chosen.renderer, &err)) return complain(&err, EXIT_FAILURE);
    gl_peer *peer = chosen.no_peer ? NULL : open_peer(chosen.renderer.backend);

    print_heading();
    bool ok = true;
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        const bool wanted = chosen.named ? chosen.named >> i & 1 : !WORKLOADS[i].only_when_named;
        if (wanted && !report_workload(&WORKLOADS[i], &chosen, peer)) ok = false;
    }
    if (chosen.environment_path && !report_environment(&chosen)) ok = false;
    gl_peer_close(peer);
    return ok && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
