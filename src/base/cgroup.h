/* The limits that Linux's control groups put on this process. */
#ifndef RS_BASE_CGROUP_H
#define RS_BASE_CGROUP_H

#include <stdint.h>

/* UINT64_MAX stands for no limit. */
typedef struct rs_cgroup_limits {
    uint64_t cores; /* the CPU quota, rounded up */
    uint64_t memory_bytes;
} rs_cgroup_limits;

/* The tightest limits, in cgroup v1 or v2, of the process's own groups and their ancestors as far
 * as those are mounted. What cannot be read sets no limit. `root` goes before every path, and is ""
 * for this system. */
rs_cgroup_limits rs_cgroup_read(const char *root);

#endif
