#include "context.h"

#include <dlfcn.h>
#include <string.h>

/* Where no one has loaded the driver, there are no contexts. */
static void call_driver(const char *name, void *argument) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!driver) return;
    const void *symbol = dlsym(driver, name);
    int (*function)(void *);
    memcpy(&function, &symbol, sizeof function);
    if (function) function(argument);
    dlclose(driver);
}

void *rs_python_get_context(void) {
    void *context = NULL;
    call_driver("cuCtxGetCurrent", &context);
    return context;
}

void rs_python_set_context(void *context) {
    if (context) call_driver("cuCtxSetCurrent", context);
}
