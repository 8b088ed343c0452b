#include "app/cli/outputs.h"

const output_kind output_kinds[OUTPUT_COUNT] = {
    [OUTPUT_COLOR] = {RS_OUTPUT_COLOR, "color", "-o", "png", 4},
    [OUTPUT_DEPTH] = {RS_OUTPUT_DEPTH, "depth", "--depth", "npy", 4},
    [OUTPUT_NORMALS] = {RS_OUTPUT_NORMALS, "normals", "--normals", "npy", 12},
    [OUTPUT_IDS] = {RS_OUTPUT_IDS, "ids", "--ids", "npy", 8},
    [OUTPUT_LINEAR] = {RS_OUTPUT_LINEAR, "linear", "--linear", "npy", 16},
    [OUTPUT_ALBEDO] = {RS_OUTPUT_ALBEDO, "albedo", "--albedo", "npy", 12},
    [OUTPUT_POSITION] = {RS_OUTPUT_POSITION, "position", "--position", "npy", 12},
    [OUTPUT_UV] = {RS_OUTPUT_UV, "uv", "--uv", "npy", 8},
    [OUTPUT_BARYCENTRICS] = {RS_OUTPUT_BARYCENTRICS, "barycentrics", "--barycentrics", "npy", 12},
    [OUTPUT_ROUGHNESS] = {RS_OUTPUT_ROUGHNESS, "roughness", "--roughness", "npy", 4},
    [OUTPUT_METALLIC] = {RS_OUTPUT_METALLIC, "metallic", "--metallic", "npy", 4},
    [OUTPUT_EMISSION] = {RS_OUTPUT_EMISSION, "emission", "--emission", "npy", 12},
    [OUTPUT_MASK] = {RS_OUTPUT_MASK, "mask", "--mask", "png", 1},
    [OUTPUT_MAPPED_NORMALS] = {RS_OUTPUT_MAPPED_NORMALS, "mapped_normals", "--mapped-normals",
                               "npy", 12},
    [OUTPUT_CAMERA_NORMALS] = {RS_OUTPUT_CAMERA_NORMALS, "camera_normals", "--camera-normals",
                               "npy", 12},
    [OUTPUT_CAMERA_MAPPED_NORMALS] = {RS_OUTPUT_CAMERA_MAPPED_NORMALS, "camera_mapped_normals",
                                      "--camera-mapped-normals", "npy", 12},
    [OUTPUT_FLOW] = {RS_OUTPUT_FLOW, "flow", "--flow", "npy", 8},
    [OUTPUT_ATTRIBUTE] = {RS_OUTPUT_ATTRIBUTE, "attribute", "--attribute", "npy", 4}};

uint32_t outputs_named(const char *const names[OUTPUT_COUNT]) {
    uint32_t bits = 0;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (names[i]) bits |= output_kinds[i].bit;
    return bits;
}
