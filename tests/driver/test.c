/* What users are told when their driver or their GPU does not suit the build. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "device/cuda/commands.h"
#include "device/cuda/driver.h"
#include "support/obj.h"
#include "support/process.h"

static void set_number(const char *variable, int number) {
    char text[16];
    assert_true(snprintf(text, sizeof text, "%d", number) > 0);
    assert_int_equal(setenv(variable, text, 1), 0);
}

/* Links libcuda.so.1 to a mock that is named `file`. */
static void install_driver(const char *file, int cuda_version, CUresult init_status) {
    rs_error err;
    rs_bytes mock;
    assert_ok(rs_file_read(MOCK_DRIVER, &mock, &err), &err);
    const char *target = scratch_file(file, mock.data, mock.size);
    rs_file_free(&mock);
    const char *link = scratch_path("libcuda.so.1");
    (void)unlink(link);
    assert_int_equal(symlink(target, link), 0);
    set_number("MOCK_CUDA_VERSION", cuda_version);
    set_number("MOCK_CUDA_STATUS", (int)init_status);
}

/* What `rastrum devices` prints with a driver that has no GPU. */
static const char *devices_with(const char *file, int cuda_version) {
    install_driver(file, cuda_version, CUDA_ERROR_NO_DEVICE);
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

static const char *const DRAWING[] = {"render models/a.obj --size 8x8 -o a.png",
                                      "batch models --size 8x8 -o out"};

static void a_gpu_that_fails_is_an_error_that_names_the_cause_and_the_cpu(void **state) {
    (void)state;
    static const struct {
        int version;
        CUresult status;
        const char *cause;
    } cases[] = {{11040, CUDA_SUCCESS, "too old"},
                 {CUDART_VERSION, CUDA_ERROR_OUT_OF_MEMORY, "out of device memory"},
                 {CUDART_VERSION, CUDA_ERROR_DEVICE_UNAVAILABLE, "busy"},
                 {CUDART_VERSION, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, "driver"},
                 {CUDART_VERSION, CUDA_ERROR_NOT_INITIALIZED, "fork"}};
    scratch_text("models/a.obj", OBJ_TRIANGLE "f 1 2 3\n");
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        install_driver("failing.so", cases[i].version, cases[i].status);
        assert_refused(run_rastrum("devices"), 1, cases[i].cause);
        for (size_t j = 0; j < RS_COUNT_OF(DRAWING); j++) {
            const outcome result = run_rastrum("%s", DRAWING[j]);
            assert_refused(result, 1, cases[i].cause);
            assert_contains(result.err, "--backend cpu");
        }
        assert_status(run_rastrum("%s --backend cpu", DRAWING[0]), 0);
    }
}

static void no_gpu_is_one_warning_whatever_the_driver(void **state) {
    (void)state;
    static const int versions[] = {0, 11040, CUDART_VERSION};
    scratch_text("models/a.obj", OBJ_TRIANGLE "f 1 2 3\n");
    for (size_t i = 0; i < RS_COUNT_OF(versions); i++) {
        install_driver("idle.so", versions[i], CUDA_ERROR_NO_DEVICE);
        assert_refused(run_rastrum("%s", DRAWING[0]), 0, "rendering on the CPU: ");
    }
}

static void a_full_command_list_refuses_more(void **state) {
    (void)state;
    static const uint8_t arguments[4096];
    static rs_command_list list;
    for (uint32_t bytes = 16; bytes <= sizeof arguments; bytes *= 16) {
        list.count = list.bytes = 0;
        while (rs_commands_add(&list, (rs_command){.bytes = bytes}, arguments)) continue;
        assert_int_equal(list.count, bytes < 4096 ? RS_MAX_COMMANDS : RS_COMMAND_BYTES / 4096);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_old_driver_is_named_with_the_one_that_is_needed),
        cmocka_unit_test(a_file_name_without_a_release_is_not_taken_for_one),
        cmocka_unit_test(the_first_driver_of_the_major_version_is_accepted),
        cmocka_unit_test(no_driver_is_not_called_an_old_one),
        cmocka_unit_test(kernels_that_do_not_load_have_a_cause_and_a_cure),
        cmocka_unit_test(a_gpu_that_fails_is_an_error_that_names_the_cause_and_the_cpu),
        cmocka_unit_test(no_gpu_is_one_warning_whatever_the_driver),
        cmocka_unit_test(a_full_command_list_refuses_more),
    };
    return cmocka_run_group_tests(tests, search_scratch_first, NULL);
}
