/* Reads a table of numbers from one of NumPy's .npy files. */
#ifndef RASTRUM_APP_UTIL_NPY_H
#define RASTRUM_APP_UTIL_NPY_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

typedef struct npy_table {
    size_t rows, columns;
    float *values;      /* row by row, for the caller to free */
    struct stat status; /* of the file, before it was read */
} npy_table;

/* Takes one or two axes of floats, integers or booleans, in either order of bytes and of axes.
 * Reports a failure, after which `values` is NULL. */
bool npy_read(const char *path, npy_table *table);

#endif
