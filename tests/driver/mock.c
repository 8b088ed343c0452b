/* A libcuda.so.1 with no GPU, that supports the CUDA version in MOCK_CUDA_VERSION. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum { SUCCESS = 0, ERROR_NO_DEVICE = 100 }; /* of CUresult */

typedef void function(void);

EXPORTED int cuDriverGetVersion(int *version);
EXPORTED int cuGetProcAddress_v2(const char *name, function **address, int version, uint64_t flags,
                                 int *missing);

int cuDriverGetVersion(int *version) {
    const char *text = getenv("MOCK_CUDA_VERSION");
    *version = text ? (int)strtol(text, NULL, 10) : 0;
    return SUCCESS;
}

static int init(unsigned flags) {
    (void)flags;
    return ERROR_NO_DEVICE;
}

int cuGetProcAddress_v2(const char *name, function **address, int version, uint64_t flags,
                        int *missing) {
    (void)version, (void)flags;
    *address = NULL;
    if (strcmp(name, "cuInit") == 0) *address = (function *)init;
    if (strcmp(name, "cuDriverGetVersion") == 0) *address = (function *)cuDriverGetVersion;
    if (strcmp(name, "cuGetProcAddress") == 0) *address = (function *)cuGetProcAddress_v2;
    if (missing) *missing = !*address;
    return SUCCESS;
}
