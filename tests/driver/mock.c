/* A libcuda.so.1 that supports the CUDA version in MOCK_CUDA_VERSION, and whose cuInit returns
 * MOCK_CUDA_STATUS. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum { SUCCESS = 0 }; /* of CUresult */

typedef void function(void);

EXPORTED int cuInit(unsigned flags);
EXPORTED int cuDriverGetVersion(int *version);
EXPORTED int cuGetProcAddress_v2(const char *name, function **address, int version, uint64_t flags,
                                 int *missing);

static int setting(const char *name) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

int cuDriverGetVersion(int *version) {
    *version = setting("MOCK_CUDA_VERSION");
    return SUCCESS;
}

int cuInit(unsigned flags) {
    (void)flags;
    return setting("MOCK_CUDA_STATUS");
}

int cuGetProcAddress_v2(const char *name, function **address, int version, uint64_t flags,
                        int *missing) {
    (void)version, (void)flags;
    *address = NULL;
    if (strcmp(name, "cuInit") == 0) *address = (function *)cuInit;
    if (strcmp(name, "cuDriverGetVersion") == 0) *address = (function *)cuDriverGetVersion;
    if (strcmp(name, "cuGetProcAddress") == 0) *address = (function *)cuGetProcAddress_v2;
    if (missing) *missing = !*address;
    return SUCCESS;
}
