/* The kinds of image that a frame can give. */
#ifndef RASTRUM_APP_CLI_OUTPUTS_H
#define RASTRUM_APP_CLI_OUTPUTS_H

#include "rastrum.h"

enum {
    OUTPUT_COLOR,
    OUTPUT_DEPTH,
    OUTPUT_NORMALS,
    OUTPUT_IDS,
    OUTPUT_LINEAR,
    OUTPUT_ALBEDO,
    OUTPUT_POSITION,
    OUTPUT_UV,
    OUTPUT_BARYCENTRICS,
    OUTPUT_ROUGHNESS,
    OUTPUT_METALLIC,
    OUTPUT_EMISSION,
    OUTPUT_MASK,
    OUTPUT_MAPPED_NORMALS,
    OUTPUT_CAMERA_NORMALS,
    OUTPUT_CAMERA_MAPPED_NORMALS,
    OUTPUT_FLOW,
    OUTPUT_ATTRIBUTE,
    OUTPUT_COUNT
};

typedef struct output_kind {
    rs_output bit;
    const char *name, *flag, *extension; /* the last is that of the usual format */
    size_t pixel_bytes;                  /* for each channel of the attribute */
} output_kind;

extern const output_kind output_kinds[OUTPUT_COUNT];

/* The rs_output bits of those that have a name. */
uint32_t outputs_named(const char *const names[OUTPUT_COUNT]);

#endif
