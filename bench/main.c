/* rastrum-bench: times rastrum and its peers on the same scenes, and checks that they agree. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "gl_peer.h"
#include "nvdiffrast_peer.h"
#include "report.h"

enum { EXIT_USAGE = 2, DEFAULT_FRAMES = 21 };

static const workload ENVIRONMENT = {.name = "environment"};

static const peer_driver *const DRIVERS[PEER_COUNT] = {&GL_PEER, &NVDIFFRAST_PEER};

static const char *const MODEL_FLAGS[MODEL_COUNT] = {"", "--bunny", "--sponza", "--capture"};

typedef struct options {
    const char *model_paths[MODEL_COUNT], *environment_path, *json_path;
    rs_renderer_desc renderer;
    uint32_t frames;
    bool no_peer, kernels, orbit, shuffle, help;
    rs_occlusion occlusion;
    uint64_t named; /* a bit for each workload */
} options;

/* What lasts for the whole run. */
typedef struct bench {
    options chosen;
    void *peers[PEER_COUNT]; /* NULL for one that is left out */
    double bandwidth;        /* bytes a second; 0 on the CPU */
    report report;
} bench;

static void print_help(void) {
    printf("Usage: rastrum-bench [OPTION]... [WORKLOAD]...\n"
           "Times rastrum beside OpenGL and, if python3 can import it, nvdiffrast, and checks\n"
           "that they cover the same pixels.\n\n"
           "  --bunny FILE             stanford-bunny.obj, for bunny, crowd and the like\n"
           "  --sponza FILE            Sponza.glb, which is shaded with 4 samples\n"
           "  --capture FILE           Gaussian splats, seen from the default camera\n"
           "  --env FILE.hdr           also time how long this environment takes to prepare\n"
           "  --backend auto|cuda|cpu  OpenGL is NVIDIA's beside cuda, and Mesa's beside cpu\n"
           "  --frames N               frames in a median, or fewer if they are slow (%d)\n"
           "  --memory-limit MIB       on the device; what does not fit is streamed\n"
           "  --json FILE              also write every figure there, for bench/chart.py\n"
           "  --kernels                also print the median milliseconds of each kernel\n"
           "  --orbit                  circle the scene in jumps, and leave the peers out\n"
           "  --shuffle                put each mesh's triangles in a random order\n"
           "  --occlusion, --no-occlusion  rather than where the renderer finds that it pays\n"
           "  --no-peer                leave the peers out\n\nWorkloads:\n",
           DEFAULT_FRAMES);
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        printf("  %s%s\n", WORKLOADS[i].name,
               WORKLOADS[i].heavy ? " (on the CPU, only when named)" : "");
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

static bool parse_memory_limit(const char *text, uint64_t *bytes, rs_error *err) {
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    if (*end || value < 1 || value > INT32_MAX)
        return rs_fail(err, RS_ERR_ARGUMENT, "--memory-limit is '%s'; use a count of MiB", text);
    *bytes = (uint64_t)value << 20;
    return true;
}

static bool parse_workload(const char *name, uint64_t *named, rs_error *err) {
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        if (strcmp(name, WORKLOADS[i].name) != 0) continue;
        *named |= (uint64_t)1 << i;
        return true;
    }
    return rs_fail(err, RS_ERR_ARGUMENT, "there is no workload '%s'; --help lists them", name);
}

static bool parse_options(int argc, char **argv, options *chosen, rs_error *err) {
    static const struct option flags[] = {
        {"bunny", required_argument, NULL, 'b'},   {"sponza", required_argument, NULL, 's'},
        {"backend", required_argument, NULL, 'e'}, {"frames", required_argument, NULL, 'f'},
        {"json", required_argument, NULL, 'j'},    {"kernels", no_argument, NULL, 'k'},
        {"no-peer", no_argument, NULL, 'n'},       {"env", required_argument, NULL, 'v'},
        {"orbit", no_argument, NULL, 'o'},         {"shuffle", no_argument, NULL, 'u'},
        {"occlusion", no_argument, NULL, 'c'},     {"no-occlusion", no_argument, NULL, 'C'},
        {"capture", required_argument, NULL, 'p'}, {"memory-limit", required_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},          {0}};
    bool ok = true;
    for (int flag; ok && (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'b': chosen->model_paths[MODEL_BUNNY] = optarg; break;
        case 's': chosen->model_paths[MODEL_SPONZA] = optarg; break;
        case 'p': chosen->model_paths[MODEL_CAPTURE] = optarg; break;
        case 'e': ok = parse_backend(optarg, &chosen->renderer.backend, err); break;
        case 'f': ok = parse_frames(optarg, &chosen->frames, err); break;
        case 'm': ok = parse_memory_limit(optarg, &chosen->renderer.memory_limit, err); break;
        case 'j': chosen->json_path = optarg; break;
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
static bool choose_backend(bench *run, rs_error *err) {
    rs_renderer_desc *desc = &run->chosen.renderer;
    rs_renderer *renderer = rs_renderer_create(desc, err);
    if (!renderer) return false;
    const rs_renderer_info info = rs_renderer_describe(renderer);
    desc->backend = info.backend;
    if (info.backend == RS_BACKEND_CUDA) run->bandwidth = floor_bandwidth(desc->device);
    report_begin(&run->report, &info, run->bandwidth, run->chosen.orbit);
    rs_renderer_destroy(renderer);
    return true;
}

static bool is_wanted(const options *chosen, size_t index) {
    if (chosen->named) return chosen->named >> index & 1;
    return !WORKLOADS[index].heavy || chosen->renderer.backend == RS_BACKEND_CUDA;
}

static void open_peers(bench *run) {
    bool needed = false;
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        needed |= is_wanted(&run->chosen, i) && WORKLOADS[i].with_peers;
    if (!needed || run->chosen.no_peer) return;

    const bool on_gpu = run->chosen.renderer.backend == RS_BACKEND_CUDA;
    rs_error err;
    gl_peer *gl = gl_peer_open(on_gpu ? GL_PEER_NVIDIA : GL_PEER_MESA, &err);
    report_peer(&run->report, GL_PEER.name, gl ? gl_peer_name(gl) : NULL, &err);
    run->peers[PEER_OPENGL] = gl;
    if (!on_gpu) return;
    nvdiffrast_peer *python = nvdiffrast_peer_open(&err);
    report_peer(&run->report, NVDIFFRAST_PEER.name, python ? nvdiffrast_peer_name(python) : NULL,
                &err);
    run->peers[PEER_NVDIFFRAST] = python;
}

static bool run_peer(const frame_job *job, const peer_driver *driver, void *peer,
                     peer_result *out) {
    out->name = driver->name;
    if (!measure_peer(job, driver, peer, &out->ms, &out->differs, &out->failure)) {
        out->ms = 0; /* a time whose picture is unchecked says nothing */
        return false;
    }
    return out->differs.coverage <= out->differs.allowed ||
           rs_fail(&out->failure, RS_ERR_LIMIT,
                   "coverage differs in %zu pixels, and rounding explains at most %zu",
                   out->differs.coverage, out->differs.allowed);
}

static bool run_rastrum(const bench *run, const frame_job *job, result *out) {
    rs_error *err = &out->failure;
    if (!measure_rastrum(job, &out->ms, err)) return false;
    const rs_scene_info scene = rs_scene_describe(job->scene);
    const rs_renderer_info renderer = rs_renderer_describe(job->renderer);
    const uint32_t views = job->views ? job->views : 1;
    out->primitives = (scene.triangles + scene.lines + scene.points + scene.splats) * views;
    if (run->chosen.kernels && !measure_kernels(job, &out->kernels, err)) return false;
    if (renderer.backend != RS_BACKEND_CUDA) return true;

    out->device_bytes = renderer.scene_bytes + renderer.frame_bytes;
    out->bytes_per_triangle =
        (double)(renderer.scene_bytes + renderer.streamed_bytes) /
        (double)(scene.unique_triangles + scene.lines + scene.points + scene.unique_splats);
    if (scene.splats) return true; /* the floor is that of triangles */
    rs_work work;
    if (!measure_work(job, &work, err)) return false;
    out->floor = floor_of(&job->view, views, &work, run->bandwidth);
    return true;
}

/* With a renderer of its own, so that no workload inherits another's queues. */
static bool run_workload(const bench *run, const workload *work, result *out) {
    const options *chosen = &run->chosen;
    rs_error *err = &out->failure;
    const double start = rs_clock_ms();
    frame_job job = {.frames = chosen->frames,
                     .jitter = work->jitter,
                     .pans = work->pans,
                     .orbit = chosen->orbit,
                     .frontal = work->frontal,
                     .views = work->views};
    job.scene = workload_create(work, chosen->model_paths[work->model], &job.view, err);
    if (!job.scene) return false;
    job.view.occlusion = chosen->occlusion;
    job.renderer = rs_renderer_create(&chosen->renderer, err);
    const bool loaded = job.renderer && (!chosen->shuffle || workload_shuffle(job.scene, err)) &&
                        rs_renderer_upload(job.renderer, job.scene, err);
    out->load_seconds = (rs_clock_ms() - start) / 1e3;

    bool ok = loaded && run_rastrum(run, &job, out);
    for (size_t i = 0; out->ms > 0 && work->with_peers && i < PEER_COUNT; i++)
        if (run->peers[i] && !run_peer(&job, DRIVERS[i], run->peers[i], &out->peers[i])) ok = false;
    rs_renderer_destroy(job.renderer);
    rs_scene_destroy(job.scene);
    return ok;
}

static bool report_workload(bench *run, const workload *work) {
    if (work->model && !run->chosen.model_paths[work->model]) {
        printf("%-12s skipped: it needs %s FILE\n", work->name, MODEL_FLAGS[work->model]);
        return true;
    }
    result row = {0};
    const bool ok = run_workload(run, work, &row);
    report_row(&run->report, work, &row);
    return ok;
}

static bool report_environment(bench *run) {
    result row = {0};
    const bool ok = measure_environment(&run->chosen.renderer, run->chosen.environment_path,
                                        &row.ms, &row.failure);
    report_row(&run->report, &ENVIRONMENT, &row);
    return ok;
}

static int complain(const rs_error *err, int status) {
    (void)fprintf(stderr, "rastrum-bench: %s\n", err->message);
    return status;
}

int main(int argc, char **argv) {
    bench run = {.chosen.frames = DEFAULT_FRAMES};
    rs_error err;
    if (!parse_options(argc, argv, &run.chosen, &err)) return complain(&err, EXIT_USAGE);
    if (run.chosen.help) {
        print_help();
        return EXIT_SUCCESS;
    }
    setlinebuf(stdout); /* rows appear as they finish, through a pipe too */
    if (!choose_backend(&run, &err)) return complain(&err, EXIT_FAILURE);
    open_peers(&run);

    report_heading(&run.report);
    bool ok = true;
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        if (is_wanted(&run.chosen, i) && !report_workload(&run, &WORKLOADS[i])) ok = false;
    if (run.chosen.environment_path && !report_environment(&run)) ok = false;
    gl_peer_close(run.peers[PEER_OPENGL]);
    nvdiffrast_peer_close(run.peers[PEER_NVDIFFRAST]);
    if (!report_end(&run.report, run.chosen.json_path, &err)) return complain(&err, EXIT_FAILURE);
    return ok && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
