/* What users are told when their driver or their GPU does not suit the build. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "cuda/driver.h"
#include "support/process.h"

/* What `rastrum devices` prints when libcuda.so.1 links to a mock that is named `file`. */
static const char *devices_with(const char *file, int cuda_version) {
    rs_error err;
    rs_bytes mock;
    assert_ok(rs_file_map(MOCK_DRIVER, &mock, &err), &err);
    const char *target = scratch_file(file, mock.data, mock.size);
    rs_file_unmap(&mock);
    const char *link = scratch_path("libcuda.so.1");
    (void)unlink(link);
    assert_int_equal(symlink(target, link), 0);

    char text[16];
    assert_true(snprintf(text, sizeof text, "%d", cuda_version) > 0);
    assert_int_equal(setenv("MOCK_CUDA_VERSION", text, 1), 0);
    const outcome result = run_rastrum("devices");
    assert_status(result, 0);
    return result.out;
}

static void an_old_driver_is_named_with_the_one_that_is_needed(void **state) {
    (void)state;
    const char *said = devices_with("libcuda.so.470.57.02", 11040);
    assert_contains(said, "NVIDIA driver 470.57.02 is too old: it supports CUDA 11.4");
    assert_contains(said, CUDART_VERSION < 13000 ? "needs driver 525" : "needs driver 580");
}

static void a_file_name_without_a_release_is_not_taken_for_one(void **state) {
    (void)state;
    assert_contains(devices_with("libcuda.so.1.1", 11080), /* as on WSL */
                    "the NVIDIA driver is too old: it supports CUDA 11.8");
}

static void the_first_driver_of_the_major_version_is_accepted(void **state) {
    (void)state;
    assert_contains(devices_with("first.so", CUDART_VERSION / 1000 * 1000),
                    "no CUDA device is visible");
}

static void no_driver_is_not_called_an_old_one(void **state) {
    (void)state;
    assert_contains(devices_with("none.so", 0), "no NVIDIA driver is installed");
    rs_error why;
    rs_explain_no_device(cudaErrorStubLibrary, &why);
    assert_contains(why.message, "stub");
}

static void kernels_that_do_not_load_have_a_cause_and_a_cure(void **state) {
    (void)state;
    const rs_device_info ada = {.name = "L4", .compute_major = 8, .compute_minor = 9};
    const rs_device_info volta = {.name = "V100", .compute_major = 7};
    rs_error err;
    assert_true(rs_kernels_loaded(cudaSuccess, &ada, &err));

    assert_false(rs_kernels_loaded(cudaErrorNoKernelImageForDevice, &ada, &err));
    assert_int_equal(err.status, RS_ERR_DEVICE);
    assert_contains(err.message, "no kernels for the L4");
    assert_contains(err.message, "-DCMAKE_CUDA_ARCHITECTURES=89");

    assert_false(rs_kernels_loaded(cudaErrorNoKernelImageForDevice, &volta, &err));
    assert_contains(err.message, "V100 is too old: its compute capability is 7.0");

    assert_false(rs_kernels_loaded(cudaErrorUnsupportedPtxVersion, &ada, &err));
    assert_contains(err.message, "only PTX");
    assert_contains(err.message, "update the driver, or build with -DCMAKE_CUDA_ARCHITECTURES=89");

    assert_false(rs_kernels_loaded(cudaErrorMemoryAllocation, &ada, &err));
    assert_int_equal(err.status, RS_ERR_MEMORY);
}

/* Programs that the tests start then find the mock before any real driver. */
static int search_scratch_first(void **state) {
    (void)state;
    const char *others = getenv("LD_LIBRARY_PATH");
    char *path = NULL;
    if (asprintf(&path, "%s:%s", scratch_path(""), others ? others : "") < 0) return -1;
    const int status = setenv("LD_LIBRARY_PATH", path, 1);
    free(path);
    return status;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_old_driver_is_named_with_the_one_that_is_needed),
        cmocka_unit_test(a_file_name_without_a_release_is_not_taken_for_one),
        cmocka_unit_test(the_first_driver_of_the_major_version_is_accepted),
        cmocka_unit_test(no_driver_is_not_called_an_old_one),
        cmocka_unit_test(kernels_that_do_not_load_have_a_cause_and_a_cure),
    };
    return cmocka_run_group_tests(tests, search_scratch_first, NULL);
}
