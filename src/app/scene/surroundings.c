#include "app/scene/surroundings.h"

#include "app/util/text.h"

bool surroundings_load(const options *opts, surroundings *self) {
    *self = (surroundings){0};
    rs_error err;
    const char *light = opts->environment.path, *photograph = opts->background.path;
    if (light) self->environment = rs_environment_load(light, &err);
    if (light && !self->environment) return fail("%s", err.message);
    return !photograph || rs_backdrop_load(photograph, &self->photograph, &err) ||
           fail("%s", err.message);
}

void surroundings_free(surroundings *self) {
    rs_environment_destroy(self->environment);
    rs_backdrop_free(&self->photograph);
    *self = (surroundings){0};
}
