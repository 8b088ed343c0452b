/* The library's loaders, as every command calls them: one at a time, on any thread. */
#ifndef RASTRUM_APP_LOADING_H
#define RASTRUM_APP_LOADING_H

#include "rastrum.h"

/* Prints warnings, in place of loading->on_warning, and shows progress. */
rs_scene *load_files(const char *const *files, size_t count, const rs_load_options *loading,
                     rs_error *err);

rs_environment *load_environment_file(const char *path, rs_error *err);

#endif
