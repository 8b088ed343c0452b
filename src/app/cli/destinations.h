/* Checks on the paths that a command will write, made before it does any work. */
#ifndef RASTRUM_APP_CLI_DESTINATIONS_H
#define RASTRUM_APP_CLI_DESTINATIONS_H

#include "app/cli/options.h"
#include "app/util/paths.h"

typedef struct destination {
    const char *flag;
    const char *path;      /* NULL if it was not asked for */
    const char *extension; /* of the format that is written; NULL if the name picks that */
    bool binary;
} destination;

bool is_standard_output(const char *path);
bool is_stream(const char *path); /* standard output, a descriptor, a device or a pipe */

/* Its path, with "-" under the name that the file system has for it. */
const char *target_of(const destination *output);

/* Reports a name that promises another format, or that is an input or another destination. */
bool destinations_check_usage(const destination *list, size_t count, const options *opts);

/* Report a destination that is `input`, or any path that the scene's files name. */
bool destinations_spare_input(const destination *list, size_t count, const char *input);
bool destinations_spare_scene(const destination *list, size_t count, const rs_scene *scene);

/* Reports that `flag` would write to a path that the scene names. Always false. */
bool refuse_reference(const char *flag, const char *path);

/* Reports a path that cannot be written. It creates and changes nothing. */
bool destinations_check_access(const destination *list, size_t count);

#endif
