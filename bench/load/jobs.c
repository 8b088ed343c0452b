#include "jobs.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "scene/clusters/clusters.h"
#include "scene/mesh/normals.h"

/* Of aiPostProcessSteps. */
enum { JOIN_IDENTICAL_VERTICES = 0x2, TRIANGULATE = 0x8, GEN_SMOOTH_NORMALS = 0x40 };

/* Shared with the child. */
typedef struct job {
    const input *file;
    const char *program, *model, *picture;
    unsigned assimp_steps, timeout;
    double seconds; /* unless the child sets it, its whole life counts */
    rs_error error;
} job;

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static double lap(double *since_ms) {
    const double before = *since_ms;
    *since_ms = rs_clock_ms();
    return (*since_ms - before) / 1e3;
}

static bool run_child(bool (*work)(job *), job *shared, cost *spent, rs_error *err) {
    double clock = rs_clock_ms();
    const pid_t child = fork();
    if (child == 0) _exit(work(shared) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        return rs_fail(err, RS_ERR_IO, "cannot start a process: %s", strerror(errno));
    *spent = (cost){shared->seconds > 0 ? shared->seconds : lap(&clock),
                    seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
                    1024.0 * (double)usage.ru_maxrss};
    const bool stopped = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    if (stopped) spent->seconds = INFINITY;
    if (status == 0 || stopped) return true;
    if (shared->error.status == RS_OK)
        return rs_fail(err, RS_ERR_IO, "a process ended with wait status %d", status);
    *err = shared->error;
    return false;
}

static bool run_apart(bool (*work)(job *), const job *wanted, cost *spent, rs_error *err) {
    job *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return rs_fail(err, RS_ERR_MEMORY, "out of memory");
    *shared = *wanted;
    const bool ok = run_child(work, shared, spent, err);
    munmap(shared, sizeof *shared);
    return ok;
}

static bool write_file(job *self) {
    return input_write(self->file, &self->error);
}

bool job_write(const input *file, rs_error *err) {
    return run_apart(write_file, &(job){.file = file}, &(cost){0}, err);
}

static bool become_program(job *self) {
    execlp(self->program, self->program, "render", self->model, "--no-ao", "-o", self->picture,
           (char *)NULL);
    return rs_fail(&self->error, RS_ERR_IO, "cannot run %s: %s", self->program, strerror(errno));
}

bool job_render(const char *program, const char *model, const char *picture, cost *spent,
                rs_error *err) {
    return run_apart(become_program, &(job){.program = program, .model = model, .picture = picture},
                     spent, err);
}

/* A load is one call, so its last steps are timed by doing them again. */
static bool print_load_steps(rs_scene *scene, bool generates_normals, rs_error *err) {
    for (size_t i = 0; i < scene->meshes.count; i++)
        rs_cluster_bvh_free(&scene->meshes.items[i].bvh);
    double clock = rs_clock_ms();
    for (size_t i = 0; generates_normals && i < scene->meshes.count; i++)
        if (!rs_mesh_generate_normals(&scene->meshes.items[i], RS_DEFAULT_CREASE_DEGREES,
                                      RS_NO_PROGRESS, err))
            return false;
    printf(" (normals %.2f,", lap(&clock));
    if (!rs_scene_finish(scene, err)) return false;
    printf(" clusters %.2f, and reading the rest)", lap(&clock));
    return true;
}

static bool draw_in_steps(const job *self, rs_renderer *renderer, rs_scene *scene, rs_error *err) {
    const bool is_scan = strcmp(strrchr(self->model, '.'), ".ply") == 0;
    if (!rs_scene_describe(scene).splats && !print_load_steps(scene, is_scan, err)) return false;
    double clock = rs_clock_ms();
    if (!rs_renderer_upload(renderer, scene, err)) return false;
    printf(", upload %.2f", lap(&clock));
    if (!rs_render(renderer, scene, NULL, err)) return false;
    printf(", first frame %.2f", lap(&clock));
    if (!rs_renderer_save(renderer, RS_OUTPUT_COLOR, self->picture, err)) return false;
    printf(", PNG %.2f", lap(&clock));
    return true;
}

static bool print_steps(job *self) {
    double clock = rs_clock_ms();
    rs_renderer *renderer = rs_renderer_create(NULL, &self->error);
    printf("    in turn: renderer %.2f", lap(&clock));
    rs_scene *scene = renderer ? rs_scene_load(self->model, NULL, &self->error) : NULL;
    printf(", load %.2f", lap(&clock));
    const bool ok = scene && draw_in_steps(self, renderer, scene, &self->error);
    clock = rs_clock_ms();
    rs_renderer_destroy(renderer);
    rs_scene_destroy(scene);
    printf(", release %.2f\n", lap(&clock));
    return ok;
}

static bool print_overlapped(job *self) {
    rs_renderer *renderer = rs_renderer_create(NULL, &self->error);
    double clock = rs_clock_ms();
    rs_scene *scene =
        renderer ? rs_renderer_load(renderer, &self->model, 1, NULL, &self->error) : NULL;
    const double loading = lap(&clock);
    const bool ok = scene && rs_renderer_upload(renderer, scene, &self->error);
    if (ok) printf("    at once: load %.2f, the rest of the upload %.2f\n", loading, lap(&clock));
    rs_renderer_destroy(renderer);
    rs_scene_destroy(scene);
    return ok;
}

bool job_print_steps(const char *model, const char *picture, rs_error *err) {
    const job wanted = {.model = model, .picture = picture};
    return run_apart(print_steps, &wanted, &(cost){0}, err) &&
           run_apart(print_overlapped, &wanted, &(cost){0}, err);
}

static bool load(job *self) {
    double clock = rs_clock_ms();
    rs_scene *scene = rs_scene_load(self->model, NULL, &self->error);
    self->seconds = lap(&clock);
    const bool ok = scene;
    rs_scene_destroy(scene);
    return ok;
}

bool job_load(const char *model, cost *spent, rs_error *err) {
    return run_apart(load, &(job){.model = model}, spent, err);
}

static bool open_assimp(job *self, const void *(**import_file)(const char *, unsigned)) {
    void *library = dlopen("libassimp.so.5", RTLD_NOW);
    const void *symbol = library ? dlsym(library, "aiImportFile") : NULL;
    memcpy((void *)import_file, (const void *)&symbol, sizeof symbol);
    return symbol || rs_fail(&self->error, RS_ERR_IO, "Assimp is not installed");
}

/* Without a model, it only looks for the library. The process's end releases the import. */
static bool import(job *self) {
    const void *(*import_file)(const char *, unsigned) = NULL;
    if (!open_assimp(self, &import_file)) return false;
    if (!self->model) return true;
    alarm(self->timeout);
    double clock = rs_clock_ms();
    const bool ok = import_file(self->model, self->assimp_steps);
    self->seconds = lap(&clock);
    return ok || rs_fail(&self->error, RS_ERR_FORMAT, "Assimp cannot import %s", self->model);
}

bool job_import(const char *model, bool prepare, unsigned timeout, cost *spent, rs_error *err) {
    const unsigned steps = prepare ? JOIN_IDENTICAL_VERTICES | TRIANGULATE | GEN_SMOOTH_NORMALS : 0;
    return run_apart(import, &(job){.model = model, .assimp_steps = steps, .timeout = timeout},
                     spent, err);
}

static void touch_megabyte(void *block, size_t index) {
    memset((char *)block + (index << 20), 1, 1 << 20);
}

static bool print_host(job *self) {
    const size_t megabytes = 512;
    double clock = rs_clock_ms();
    void *block = rs_alloc(megabytes, 1 << 20, &self->error);
    if (!block ||
        !rs_parallel_step(0, megabytes, touch_megabyte, block, RS_NO_PROGRESS, &self->error))
        return false;
    const double gigabytes = (double)(megabytes << 20) / 1e9, filling = lap(&clock);
    rs_free_large(block);
    printf("%u cores fill fresh memory at %.1f GB/s, and give it back at %.0f GB/s\n",
           rs_core_count(), gigabytes / filling, gigabytes / lap(&clock));
    return true;
}

bool job_print_host(rs_error *err) {
    return run_apart(print_host, &(job){0}, &(cost){0}, err);
}

bool assimp_is_installed(void) {
    return job_import(NULL, false, 0, &(cost){0}, &(rs_error){0});
}
