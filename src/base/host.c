/* The share of the host that this process may use. */
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "rastrum.h"

/* The kernel refuses a mask that is smaller than its own, and one cpu_set_t holds 1024 CPUs. */
enum { CPU_SETS = 32 };

static rs_cgroup_limits limits;

static void read_limits(void) {
    limits = rs_cgroup_read("");
}

/* The limits are read once, since every parallel loop needs them. */
static rs_cgroup_limits cgroup_limits(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, read_limits);
    return limits;
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

uint32_t rs_core_count(void) {
    cpu_set_t allowed[CPU_SETS];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0) return 1;
    return (uint32_t)least((uint64_t)CPU_COUNT_S(sizeof allowed, allowed), cgroup_limits().cores);
}

uint64_t rs_host_memory_bytes(void) {
    const long pages = sysconf(_SC_PHYS_PAGES);
    return least(pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : UINT64_MAX,
                 cgroup_limits().memory_bytes);
}
