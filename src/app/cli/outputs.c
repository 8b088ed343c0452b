#include "app/cli/outputs.h"

const output_kind output_kinds[OUTPUT_COUNT] = {
    [OUTPUT_COLOR] = {RS_OUTPUT_COLOR, "color", "-o", "png", 4},
    [OUTPUT_DEPTH] = {RS_OUTPUT_DEPTH, "depth", "--depth", "npy", 4},
    [OUTPUT_NORMALS] = {RS_OUTPUT_NORMALS, "normals", "--normals", "npy", 12},
    [OUTPUT_IDS] = {RS_OUTPUT_IDS, "ids", "--ids", "npy", 8},
    [OUTPUT_LINEAR] = {RS_OUTPUT_LINEAR, "linear", "--linear", "npy", 16},
    [OUTPUT_ALBEDO] = {RS_OUTPUT_ALBEDO, "albedo", "--albedo", "npy", 12}};

uint32_t outputs_named(const char *const names[OUTPUT_COUNT]) {
    uint32_t bits = 0;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (names[i]) bits |= output_kinds[i].bit;
    return bits;
}
