/* The table that says what each instance id stands for, as JSON. */
#ifndef RASTRUM_APP_OUTPUT_INSTANCES_H
#define RASTRUM_APP_OUTPUT_INSTANCES_H

#include <stdio.h>

#include "rastrum.h"

/* Writes the member "instance_list". False if memory is exhausted. */
bool instances_print(const rs_scene *scene, FILE *stream);

/* Writes a file that holds it. */
bool instances_save(const rs_scene *scene, const char *path, rs_error *err);

#endif
