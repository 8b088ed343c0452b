/* What the loading benchmark measures. Each job runs in a process of its own, so that none inherits
 * another's heap, peak memory or CUDA context. */
#ifndef RS_BENCH_LOAD_JOBS_H
#define RS_BENCH_LOAD_JOBS_H

#include "inputs.h"

typedef struct cost {
    double seconds, cpu_seconds, peak_bytes;
} cost;

bool job_write(const input *file, rs_error *err);

/* `program render model -o picture`, from its start to its exit. */
bool job_render(const char *program, const char *model, const char *picture, cost *spent,
                rs_error *err);

/* The same work through the library, which prints the seconds of each step: one after another,
 * and then with the upload beside the load. */
bool job_print_steps(const char *model, const char *picture, rs_error *err);

/* Their seconds are those of the one call. `prepare` asks Assimp for what a renderer needs. An
 * import that outlasts its `timeout`, in seconds, is stopped, and its seconds are infinite. */
bool job_load(const char *model, cost *spent, rs_error *err);
bool job_import(const char *model, bool prepare, unsigned timeout, cost *spent, rs_error *err);

bool assimp_is_installed(void);

/* Prints how fast all cores get fresh memory, which varies severalfold between hosts. */
bool job_print_host(rs_error *err);

#endif
