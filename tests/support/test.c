#include "support/test.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

static char *scratch_folder;
static RS_LIST(char *) paths;

void check_ok(bool ok, const rs_error *err, const char *file, int line) {
    if (ok) return;
    print_error("%s\n", err->message);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part)) return;
    print_error("\"%s\" is not in \"%s\"\n", part, text);
    _fail(file, line);
}

void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (fabs(value - expected) <= tolerance) return;
    print_error("%.9g is not within %g of %.9g\n", value, tolerance, expected);
    _fail(file, line);
}

uint32_t random_bits(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U; /* Knuth's MMIX constants */
    return (uint32_t)(*seed >> 32);
}

double random_between(uint64_t *seed, double low, double high) {
    return low + (high - low) * ldexp(random_bits(seed), -32);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void clean_up(void) {
    if (scratch_folder) nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    for (size_t i = 0; i < paths.count; i++) free(paths.items[i]);
    free(paths.items);
}

static char *lasting_path(const char *folder, const char *name) {
    if (paths.count == 0) assert_int_equal(atexit(clean_up), 0);
    char *path = NULL;
    assert_true(asprintf(&path, "%s/%s", folder, name) > 0);
    assert_true(RS_LIST_PUSH(&paths, path, NULL));
    return path;
}

const char *scratch_path(const char *name) {
    if (!scratch_folder) scratch_folder = mkdtemp(lasting_path(P_tmpdir, "rastrum-test-XXXXXX"));
    assert_non_null(scratch_folder);
    return lasting_path(scratch_folder, name);
}

const char *scratch_file(const char *name, const void *data, size_t size) {
    char *path = (char *)scratch_path(name);
    for (char *slash = path; *slash; slash++) {
        if (*slash != '/') continue;
        *slash = '\0';
        mkdir(path, 0700); /* if this matters, fopen fails below */
        *slash = '/';
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *scratch_text(const char *name, const char *text) {
    return scratch_file(name, text, strlen(text));
}

const char *corpus_path(const char *name) {
    const char *corpus = getenv("RASTRUM_CORPUS");
    if (!corpus) skip();
    return lasting_path(corpus, name);
}
