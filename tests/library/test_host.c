/* Cores and memory, on mock trees laid out as the kernel's cgroup documentation has them. */
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <sys/sysinfo.h>

#include "base/cgroup.h"
#include "support/test.h"

#define NO_LIMIT UINT64_MAX
#define V2_MOUNT "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

static char tree[16]; /* the current test's folder */

static int start_tree(void **state) {
    (void)state;
    static int count;
    return snprintf(tree, sizeof tree, "%d", count++) < 0;
}

static void put_in(const char *folder, const char *name, const char *text) {
    char path[256];
    assert_in_range(snprintf(path, sizeof path, "%s/%s/%s", tree, folder, name), 1, 255);
    scratch_text(path, text);
}

static void put(const char *name, const char *text) {
    put_in("sys/fs/cgroup", name, text);
}

static void put_process(const char *groups, const char *mounts) {
    put_in("proc/self", "cgroup", groups);
    put_in("proc/self", "mountinfo", mounts);
}

#define assert_limits(expected_cores, expected_bytes)                                              \
    (assert_int_equal(rs_cgroup_read(scratch_path(tree)).cores, expected_cores),                   \
     assert_int_equal(rs_cgroup_read(scratch_path(tree)).memory_bytes, expected_bytes))

static void a_namespace_has_its_limits_at_the_mount_point(void **state) {
    (void)state;
    put_process("0::/\n", V2_MOUNT);
    put("cpu.max", "400000 100000\n");
    put("memory.max", "8589934592\n");
    put("memory.high", "max\n");
    put("../memory.max", "1\n"); /* above the mount */
    assert_limits(4, 8589934592);
    put("memory.high", "6000000000\n");
    assert_limits(4, 6000000000);
}

static void a_quota_rounds_up_to_whole_cores(void **state) {
    (void)state;
    put_process("0::/\n", V2_MOUNT);
    put("cpu.max", "1000 100000\n");
    assert_limits(1, NO_LIMIT);
    put("cpu.max", "125000 50000\n");
    assert_limits(3, NO_LIMIT);
}

static void the_tightest_group_on_the_path_decides(void **state) {
    (void)state;
    put_process("0::/kubepods/pod/cri:box\n", V2_MOUNT);
    put("kubepods/cpu.max", "6400000 100000\n");
    put("kubepods/memory.max", "3000\n");
    put("kubepods/pod/cpu.max", "200000 100000\n");
    put("kubepods/pod/cri:box/cpu.max", "max 100000\n");
    put("kubepods/pod/cri:box/memory.max", "5000\n");
    put("kubepods/other/cpu.max", "100000 100000\n");
    assert_limits(2, 3000);
    put("kubepods/pod/cri:box/memory.max", "2000\n");
    assert_limits(2, 2000);
}

static void v1_without_a_namespace_mounts_the_containers_own_group(void **state) {
    (void)state;
    put_process("5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n",
                "1 0 0:1 /docker/abc /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
                "2 0 0:2 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup "
                "rw,cpu,cpuacct\n"
                "3 0 0:3 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
    put("cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
    put("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("memory/memory.limit_in_bytes", "536870912\n");
    put("memory/docker/abc/memory.limit_in_bytes", "1\n"); /* a group within the container's */
    assert_limits(2, 536870912);
}

static void a_slurm_step_has_its_jobs_limit_where_v1_and_v2_are_both_mounted(void **state) {
    (void)state;
    put_process("4:memory:/slurm/uid_7/job_9/step_0\n2:cpu:/\n1:name=systemd:/a\n0::/a\n",
                "1 0 0:1 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
                "2 0 0:2 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n"
                "3 0 0:3 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n");
    put("cpu/cpu.cfs_quota_us", "-1\n");
    put("cpu/cpu.cfs_period_us", "100000\n");
    put("memory/slurm/uid_7/job_9/memory.limit_in_bytes", "4294967296\n");
    put("memory/slurm/uid_7/job_9/step_0/memory.limit_in_bytes", "9223372036854771712\n");
    assert_limits(NO_LIMIT, 4294967296);
}

static void escaped_paths_are_found_after_a_very_long_line(void **state) {
    (void)state;
    static char mounts[32768];
    assert_true(snprintf(mounts, sizeof mounts,
                         "1 0 0:1 / / rw - overlay overlay rw,lowerdir=%020000d\n"
                         "2 1 0:2 /a\\134x2db.scope /my\\040groups rw - cgroup2 none rw\n",
                         0) > 0);
    put_process("0::/a\\x2db.scope/job\n", mounts);
    put_in("my groups", "job/memory.max", "7000\n");
    assert_limits(NO_LIMIT, 7000);
}

static void a_mount_of_other_groups_sets_no_limit(void **state) {
    (void)state;
    put("memory.max", "1000\n");
    put_process("0::/jobs/12\n", "1 0 0:1 /jobs/1 /sys/fs/cgroup rw - cgroup2 none rw\n");
    assert_limits(NO_LIMIT, NO_LIMIT);
    put_process("0::/../outside\n", V2_MOUNT);
    assert_limits(NO_LIMIT, NO_LIMIT);
}

static void missing_or_malformed_files_set_no_limit(void **state) {
    (void)state;
    assert_limits(NO_LIMIT, NO_LIMIT);
    put_process("\n0\n0:\n0::/\n", "\n1 2\n - cgroup2 \n" V2_MOUNT);
    put("cpu.max", "100000 0\n");
    put("memory.max", "");
    put("memory.high", "12kB\n");
    assert_limits(NO_LIMIT, NO_LIMIT);
}

enum { HOST_CPUS = 4096 };
static int allowed_cpus; /* the host's last */

/* Takes the place of libc's, and answers as the kernel of a large host does. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *set) {
    (void)process;
    if (size < CPU_ALLOC_SIZE(HOST_CPUS)) {
        errno = EINVAL;
        return -1;
    }
    CPU_ZERO_S(size, set);
    for (int i = 1; i <= allowed_cpus; i++) CPU_SET_S(HOST_CPUS - i, size, set);
    return 0;
}

static void cores_follow_affinity_and_quota_on_a_host_of_4096(void **state) {
    (void)state;
    const uint64_t quota = rs_cgroup_read("").cores;
    for (allowed_cpus = 1; allowed_cpus <= HOST_CPUS; allowed_cpus *= 8)
        assert_int_equal(rs_core_count(),
                         quota < (uint64_t)allowed_cpus ? quota : (uint64_t)allowed_cpus);
}

static void memory_is_the_lesser_of_the_hosts_and_the_limit(void **state) {
    (void)state;
    struct sysinfo host;
    assert_int_equal(sysinfo(&host), 0);
    const uint64_t installed = (uint64_t)host.totalram * host.mem_unit;
    const uint64_t limit = rs_cgroup_read("").memory_bytes;
    assert_int_equal(rs_host_memory_bytes(), limit < installed ? limit : installed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_namespace_has_its_limits_at_the_mount_point, start_tree),
        cmocka_unit_test_setup(a_quota_rounds_up_to_whole_cores, start_tree),
        cmocka_unit_test_setup(the_tightest_group_on_the_path_decides, start_tree),
        cmocka_unit_test_setup(v1_without_a_namespace_mounts_the_containers_own_group, start_tree),
        cmocka_unit_test_setup(a_slurm_step_has_its_jobs_limit_where_v1_and_v2_are_both_mounted,
                               start_tree),
        cmocka_unit_test_setup(escaped_paths_are_found_after_a_very_long_line, start_tree),
        cmocka_unit_test_setup(a_mount_of_other_groups_sets_no_limit, start_tree),
        cmocka_unit_test_setup(missing_or_malformed_files_set_no_limit, start_tree),
        cmocka_unit_test(cores_follow_affinity_and_quota_on_a_host_of_4096),
        cmocka_unit_test(memory_is_the_lesser_of_the_hosts_and_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
