/* rastrum-bench-load: the time and the memory that it takes to get from a file to a picture. */
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "jobs.h"

enum { EXIT_USAGE = 2, RUNS = 3, PATIENCE = 10 /* times rastrum's time */ };

static const double DENSE_TRIANGLES = 1e8, MODEL_TRIANGLES = 5e6, NODES = 2e5, POINTS = 1e8;
static const double SPLATS = 6e6;
static const double ENOUGH_SECONDS = 4; /* of runs, after which no more is started */

typedef struct options {
    const char *folder, *program, *helmet;
    char picture[1024];
    double scale;
    bool keep, help;
    uint32_t named; /* a bit for each part */
} options;

static void discard(const options *chosen, const char *path) {
    if (!chosen->keep) (void)remove(path);
}

/* Runs `report` while the file exists, and prints a failure. */
static bool with_input(const options *chosen, input_kind kind, double count,
                       bool (*report)(const options *, const input *, rs_error *)) {
    const input file = input_in(chosen->folder, kind, count * chosen->scale);
    rs_error err;
    const bool ok = job_write(&file, &err) && report(chosen, &file, &err);
    if (!ok) printf("  %-11s FAILED: %s\n", input_name(kind), err.message);
    discard(chosen, file.path);
    return ok;
}

/* Of rs_scene_load, or of the whole program if one is given. */
static bool fastest(const options *chosen, const char *program, const char *model, cost *best,
                    rs_error *err) {
    *best = (cost){.seconds = INFINITY};
    double total = 0;
    for (int run = 0; run < RUNS && total < ENOUGH_SECONDS; run++) {
        cost spent;
        if (program ? !job_render(program, model, chosen->picture, &spent, err)
                    : !job_load(model, &spent, err))
            return false;
        if (spent.seconds < best->seconds) *best = spent;
        total += spent.seconds;
    }
    return true;
}

static bool report_dense_file(const options *chosen, const input *file, rs_error *err) {
    cost spent;
    struct stat status;
    if (stat(file->path, &status) != 0) return rs_fail(err, RS_ERR_IO, "%s is gone", file->path);
    if (!fastest(chosen, chosen->program, file->path, &spent, err)) return false;
    const double ratio = spent.peak_bytes / (double)status.st_size;
    printf("  %-11s %.2f s, %.1f s of CPU; peak %.0f MB, %.2f times the file\n",
           input_name(file->kind), spent.seconds, spent.cpu_seconds, spent.peak_bytes / 1e6, ratio);
    return job_print_steps(file->path, chosen->picture, err);
}

static bool report_dense(const options *chosen) {
    printf("dense: %.3g triangles to a PNG\n", DENSE_TRIANGLES * chosen->scale);
    if (!chosen->program) return puts("  skipped: it needs --program PATH") >= 0;
    const bool ok = with_input(chosen, INPUT_GLB, DENSE_TRIANGLES, report_dense_file);
    return with_input(chosen, INPUT_PLY, DENSE_TRIANGLES, report_dense_file) && ok;
}

static bool report_points(const options *chosen) {
    printf("points: %.3g coloured points to a PNG\n", POINTS * chosen->scale);
    if (!chosen->program) return puts("  skipped: it needs --program PATH") >= 0;
    return with_input(chosen, INPUT_LAS, POINTS, report_dense_file);
}

static bool report_splats(const options *chosen) {
    printf("splats: %.3g Gaussian splats of degree 3 to a PNG\n", SPLATS * chosen->scale);
    if (!chosen->program) return puts("  skipped: it needs --program PATH") >= 0;
    return with_input(chosen, INPUT_SPLATS, SPLATS, report_dense_file);
}

static bool report_helmet(const options *chosen) {
    printf("helmet: to a PNG\n");
    if (!chosen->program || !chosen->helmet)
        return puts("  skipped: it needs --program PATH and --helmet FILE") >= 0;
    cost spent;
    rs_error err;
    bool ok = fastest(chosen, chosen->program, chosen->helmet, &spent, &err);
    if (ok) printf("  %.2f s; peak %.0f MB\n", spent.seconds, spent.peak_bytes / 1e6);
    ok = ok && job_print_steps(chosen->helmet, chosen->picture, &err);
    if (!ok) printf("  FAILED: %s\n", err.message);
    return ok;
}

static bool report_import(const input *file, bool prepare, cost ours, rs_error *err) {
    cost theirs;
    /* Prepared, it takes most of a minute, so it is stopped early. */
    const unsigned timeout = prepare ? (unsigned)ceil(PATIENCE * ours.seconds) : 0;
    if (!job_import(file->path, prepare, timeout, &theirs, err)) return false;
    if (isinf(theirs.seconds))
        return printf("    Assimp prepared stopped after %u s: over %.1f times as long\n", timeout,
                      timeout / ours.seconds) > 0;
    const double speedup = theirs.seconds / ours.seconds;
    printf("    Assimp %-8s %6.3f s, %5.0f MB: %.1f times as long\n", prepare ? "prepared" : "bare",
           theirs.seconds, theirs.peak_bytes / 1e6, speedup);
    return true;
}

static bool report_beside_assimp(const options *chosen, const input *file, rs_error *err) {
    cost ours;
    if (!fastest(chosen, NULL, file->path, &ours, err)) return false;
    printf("  %-17s %6.3f s, %5.0f MB, %.2f s of CPU\n", input_name(file->kind), ours.seconds,
           ours.peak_bytes / 1e6, ours.cpu_seconds);
    if (!assimp_is_installed()) return puts("    Assimp skipped: it is not installed") >= 0;
    return report_import(file, false, ours, err) && report_import(file, true, ours, err);
}

static bool report_assimp(const options *chosen) {
    printf("assimp: %.3g triangles, beside aiImportFile (run once)\n"
           "  rastrum reads, generates normals and builds clusters, on all cores. Assimp has one\n"
           "  thread. Bare, it only reads; prepared, it also joins vertices and generates the\n"
           "  normals that it finds missing.\n",
           MODEL_TRIANGLES * chosen->scale);
    bool ok = true;
    for (input_kind kind = INPUT_PLY; kind <= INPUT_OBJ; kind++)
        ok = with_input(chosen, kind, MODEL_TRIANGLES, report_beside_assimp) && ok;
    return ok;
}

static bool report_growth(const options *chosen, const input *large, rs_error *err) {
    const input small = input_in(chosen->folder, large->kind, large->count / 10);
    cost before, after;
    const bool ok = job_write(&small, err) && fastest(chosen, NULL, small.path, &before, err) &&
                    fastest(chosen, NULL, large->path, &after, err);
    discard(chosen, small.path);
    if (!ok) return false;
    const double time = after.seconds / before.seconds;
    const double memory = after.peak_bytes / before.peak_bytes;
    printf("  %-11s %.3g to %.3g: %.3f to %.3f s, %.1f times; %.0f to %.0f MB, %.1f times\n",
           input_name(large->kind), small.count, large->count, before.seconds, after.seconds, time,
           before.peak_bytes / 1e6, after.peak_bytes / 1e6, memory);
    return true;
}

static bool report_scaling(const options *chosen) {
    printf("scaling: the time and memory to load ten times the triangles or nodes\n");
    bool ok = true;
    for (input_kind kind = INPUT_GLB; kind <= INPUT_NODES; kind++)
        ok = with_input(chosen, kind, kind == INPUT_NODES ? NODES : MODEL_TRIANGLES,
                        report_growth) &&
             ok;
    return ok;
}

static const struct {
    const char *name;
    bool (*report)(const options *chosen);
} PARTS[] = {{"dense", report_dense},   {"points", report_points},   {"splats", report_splats},
             {"helmet", report_helmet}, {"scaling", report_scaling}, {"assimp", report_assimp}};

static void print_help(void) {
    printf("Usage: rastrum-bench-load --folder DIR [OPTION]... [PART]...\n"
           "Times loading from the page cache, as the fastest of up to %d runs.\n\n"
           "  --folder DIR    where the input files are written, one at a time; it needs 3 GB\n"
           "  --program PATH  the rastrum program, or its name on the PATH, to make PNGs\n"
           "  --helmet FILE   DamagedHelmet.glb\n"
           "  --scale X       multiplies the size of every input (1)\n"
           "  --keep          leave the input files and the last picture in the folder\n\nParts:\n",
           RUNS);
    for (size_t i = 0; i < RS_COUNT_OF(PARTS); i++) printf("  %s\n", PARTS[i].name);
}

static bool parse_scale(const char *text, double *scale, rs_error *err) {
    char *end = NULL;
    *scale = strtod(text, &end);
    return (!*end && *scale >= 1e-4 && *scale <= 2) || /* a GLB holds 4 GB */
           rs_fail(err, RS_ERR_ARGUMENT, "--scale is '%s'; use 0.0001 to 2", text);
}

static bool parse_part(const char *name, uint32_t *named, rs_error *err) {
    for (size_t i = 0; i < RS_COUNT_OF(PARTS); i++) {
        if (strcmp(name, PARTS[i].name) != 0) continue;
        *named |= 1U << i;
        return true;
    }
    return rs_fail(err, RS_ERR_ARGUMENT, "there is no part '%s'; --help lists them", name);
}

static bool parse_options(int argc, char **argv, options *chosen, rs_error *err) {
    static const struct option flags[] = {{"folder", required_argument, NULL, 'f'},
                                          {"program", required_argument, NULL, 'p'},
                                          {"helmet", required_argument, NULL, 'm'},
                                          {"scale", required_argument, NULL, 's'},
                                          {"keep", no_argument, NULL, 'k'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    bool ok = true;
    for (int flag; ok && (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'f': chosen->folder = optarg; break;
        case 'p': chosen->program = optarg; break;
        case 'm': chosen->helmet = optarg; break;
        case 's': ok = parse_scale(optarg, &chosen->scale, err); break;
        case 'k': chosen->keep = true; break;
        case 'h': chosen->help = true; break;
        default: ok = rs_fail(err, RS_ERR_ARGUMENT, "--help lists the options");
        }
    }
    for (int i = optind; ok && i < argc; i++) ok = parse_part(argv[i], &chosen->named, err);
    return ok && (chosen->folder || chosen->help ||
                  rs_fail(err, RS_ERR_ARGUMENT, "--folder DIR is needed, for the input files"));
}

int main(int argc, char **argv) {
    options chosen = {.scale = 1};
    rs_error err;
    if (!parse_options(argc, argv, &chosen, &err)) {
        (void)fprintf(stderr, "rastrum-bench-load: %s\n", err.message);
        return EXIT_USAGE;
    }
    if (chosen.help) {
        print_help();
        return EXIT_SUCCESS;
    }
    setlinebuf(stdout); /* so that a child inherits no pending text, and loses none */
    (void)snprintf(chosen.picture, sizeof chosen.picture, "%s/load.png", chosen.folder);
    bool ok = job_print_host(&err);
    if (!ok) printf("FAILED: %s\n", err.message);
    for (size_t i = 0; i < RS_COUNT_OF(PARTS); i++)
        if ((!chosen.named || chosen.named >> i & 1) && !PARTS[i].report(&chosen)) ok = false;
    discard(&chosen, chosen.picture);
    return ok && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
