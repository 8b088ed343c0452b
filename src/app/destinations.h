/* Checks on the paths that a command will write, made before it does any work. */
#ifndef RASTRUM_APP_DESTINATIONS_H
#define RASTRUM_APP_DESTINATIONS_H

#include "app/options.h"

typedef struct destination {
    const char *flag;
    const char *path;      /* NULL if it was not asked for */
    const char *extension; /* of the format that is written; NULL if the name picks that */
    bool binary;
} destination;

bool is_standard_output(const char *path);

/* Whether writing one would spoil the other. Any number of outputs may share /dev/null. */
bool same_file(const char *a, const char *b);

/* Reports a name that promises another format, or that is an input or another destination. */
bool destinations_check_usage(const destination *list, size_t count, const options *opts);

/* Report a destination that is `input`, or any file that was read for the scene. */
bool destinations_spare_input(const destination *list, size_t count, const char *input);
bool destinations_spare_scene(const destination *list, size_t count, const rs_scene *scene);

/* Reports a path that cannot be written. It creates and changes nothing. */
bool destinations_check_access(const destination *list, size_t count);

/* Makes the folders up to the last slash of `path`. A failure is left in errno. */
bool make_folders_for(const char *path);

#endif
