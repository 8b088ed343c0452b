/* The CUDA runtime decides which drivers will do: any of its own major version or a later one,
 * though PTX needs its minor version too. This file only words the refusals. */
#include "device/cuda/driver.h"

#include <cuda.h>
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CUDA_MAJOR = CUDART_VERSION / 1000, CUDA_MINOR = CUDART_VERSION % 1000 / 10 };
enum { OLDEST_CAPABILITY = 75 }; /* Turing */

/* From NVIDIA's "CUDA Compatibility", Minor Version Compatibility. */
#if CUDART_VERSION / 1000 == 12
#define NEEDED_DRIVER "driver 525 or later"
#elif CUDART_VERSION / 1000 == 13
#define NEEDED_DRIVER "driver 580 or later"
#else
#define NEEDED_DRIVER "a driver for that"
#endif

/* 1000 * major + 10 * minor of the newest CUDA that the driver supports, or 0 with no driver. */
static int supported_cuda(void) {
    int version = 0;
    return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

/* CUDA has no call for the driver's release, but libcuda.so.1 is a link to a file such as
 * libcuda.so.535.104.05. The result points into `path`, or is NULL. */
static const char *find_release(char path[PATH_MAX]) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!library) return NULL;
    struct link_map *map = NULL;
    const bool found = dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 && realpath(map->l_name, path);
    (void)dlclose(library);
    const char *suffix = found ? strstr(strrchr(path, '/'), ".so.") : NULL;
    const char *release = suffix ? suffix + strlen(".so.") : "";
    return strspn(release, "0123456789") >= 3 ? release : NULL;
}

typedef struct phrase {
    char text[128];
} phrase;

static phrase describe_driver(void) {
    char path[PATH_MAX];
    const char *release = find_release(path);
    const int cuda = supported_cuda();
    phrase driver;
    (void)snprintf(driver.text, sizeof driver.text, "%s %.32s is too old: it supports CUDA %d.%d",
                   release ? "NVIDIA driver" : "the NVIDIA", release ? release : "driver",
                   cuda / 1000, cuda % 1000 / 10);
    return driver;
}

rs_any_function *rs_driver_function(const char *name) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NODELETE);
    if (!library) return NULL;
    const void *symbol = dlsym(library, name);
    (void)dlclose(library);
    rs_any_function *function;
    memcpy((void *)&function, (const void *)&symbol, sizeof function);
    return function;
}

bool rs_means_no_gpu(cudaError_t status) {
    /* The stub hides the driver, but not the device file of its kernel module. */
    if (status == cudaErrorStubLibrary) return access("/dev/nvidiactl", F_OK) != 0;
    if (status != cudaErrorInsufficientDriver)
        return status == cudaSuccess || status == cudaErrorNoDevice;
    /* The runtime refuses an old driver before it looks for devices, so the driver is asked. */
    CUresult (*init)(unsigned) = (CUresult(*)(unsigned))rs_driver_function("cuInit");
    return !init || init(0) == CUDA_ERROR_NO_DEVICE;
}

void rs_explain_no_device(cudaError_t status, rs_error *why) {
    if (status == cudaErrorStubLibrary) {
        rs_error_set(why, RS_ERR_DEVICE,
                     "libcuda.so.1 is the CUDA toolkit's stub, not an NVIDIA driver; take its "
                     "folder off the library path");
    } else if (status == cudaErrorInsufficientDriver && supported_cuda() == 0) {
        /* CUDA's own message would blame the driver's version. */
        rs_error_set(why, RS_ERR_DEVICE, "no NVIDIA driver is installed");
    } else if (status == cudaErrorInsufficientDriver) {
        rs_error_set(why, RS_ERR_DEVICE, "%s, and this build uses CUDA %d and needs " NEEDED_DRIVER,
                     describe_driver().text, CUDA_MAJOR);
    } else if (status == cudaSuccess || status == cudaErrorNoDevice) {
        rs_error_set(why, RS_ERR_DEVICE, "no CUDA device is visible");
    } else {
        (void)rs_cuda(status, "start", why);
    }
}

bool rs_kernels_loaded(cudaError_t status, const rs_device_info *device, rs_error *err) {
    const uint32_t major = device->compute_major, minor = device->compute_minor;
    if (status == cudaErrorUnsupportedPtxVersion)
        return rs_fail(err, RS_ERR_DEVICE,
                       "%s, and for the %s this build has only PTX of CUDA %d.%d; update the "
                       "driver, or build with -DCMAKE_CUDA_ARCHITECTURES=%u%u",
                       describe_driver().text, device->name, CUDA_MAJOR, CUDA_MINOR, major, minor);
    if (status != cudaErrorNoKernelImageForDevice && status != cudaErrorInvalidDeviceFunction)
        return rs_cuda(status, "load the kernels", err);
    if (10 * major + minor < OLDEST_CAPABILITY)
        return rs_fail(err, RS_ERR_DEVICE,
                       "the %s is too old: its compute capability is %u.%u; use a GPU of 7.5 "
                       "(Turing) or later",
                       device->name, major, minor);
    return rs_fail(err, RS_ERR_DEVICE,
                   "this build has no kernels for the %s, of compute capability %u.%u; build with "
                   "-DCMAKE_CUDA_ARCHITECTURES=%u%u",
                   device->name, major, minor, major, minor);
}
