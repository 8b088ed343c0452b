#include "support/samples.h"

#include <limits.h>
#include <stdio.h>

#include "base/memory.h"

const sample samples[] = {
    {"textured.glb", "textured.glb"},
    {"instanced.gltf", "instanced.gltf"},
    {"skinned.gltf", "skinned.gltf"},
    {"skinned.bin", "skinned.gltf"},
    {"parts.obj", "parts.obj"},
    {"parts.mtl", "parts.obj"},
    {"dots.png", "parts.obj"},
    {"text.ply", "text.ply"},
    {"little.ply", "little.ply"},
    {"big.ply", "big.ply"},
    {"text.stl", "text.stl"},
    {"binary.stl", "binary.stl"},
    {"scene.json", "scene.json"},
    {"rows.hdr", "scene.json"},
    {"mixed.off", "mixed.off"},
    {"zip64.3mf", "zip64.3mf"},
    {"packed.gltf", "packed.gltf"},
    {"parts.obj.gz", "parts.obj.gz"},
    {"text.utf16.stl", "text.utf16.stl"},
    {"text.xyz", "text.xyz"},
    {"text.pts", "text.pts"},
    {"text.pcd", "text.pcd"},
    {"binary.pcd", "binary.pcd"},
    {"packed.pcd", "packed.pcd"},
    {"format7.las", "format7.las"},
    {"format3.laz", "format3.laz"},
    {"format7.laz", "format7.laz"},
    {"splats/trained.ply", "splats/trained.ply"},
    {"splats/compressed.ply", "splats/compressed.ply"},
    {"splats/plain.splat", "splats/plain.splat"},
    {"splats/version2.spz", "splats/version2.spz"},
    {"splats/version4.spz", "splats/version4.spz"},
    {"splats/version1.sog", "splats/version1.sog"},
    {"splats/meta.json", "splats/meta.json"},
    {"splats/splats.glb", "splats/splats.glb"},
    {"splats/means_l.webp", "splats/meta.json"},
    {"splats/means_u.webp", "splats/meta.json"},
    {"splats/quats.webp", "splats/meta.json"},
    {"splats/scales.webp", "splats/meta.json"},
    {"splats/sh0.webp", "splats/meta.json"},
    {"splats/shN_centroids.webp", "splats/meta.json"},
    {"splats/shN_labels.webp", "splats/meta.json"},
};
const size_t sample_count = RS_COUNT_OF(samples);

const char *const camera_samples[] = {
    "views/cameras.txt",     "views/images.txt",   "views/cameras.bin", "views/images.bin",
    "views/transforms.json", "views/cameras.json", "views/views.json",  NULL};

const char *sample_path(const char *name) {
    static char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "tests/samples/%s", name);
    return path;
}
