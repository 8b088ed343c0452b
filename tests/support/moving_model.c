#include "support/moving_model.h"

#include "support/test.h"

void write_moving_model(void) {
    const struct {
        float corners[9], near_times[2], near_places[6], far_times[2], far_places[6];
    } data = {
        {-1, -1, 0, 1, -1, 0, 0, 1, 0}, {0, 2}, {0, 0, 0, 0, 0, 2}, {0, 1}, {0, 0, 0, 0, 0, -4}};
    scratch_file("moving.bin", &data, sizeof data);
    char text[] =
        "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}],"
        " 'extensionsUsed': ['KHR_materials_unlit', 'KHR_materials_variants'],"
        " 'extensions': {'KHR_materials_variants': {'variants': [{'name': 'jo\\u0027s'}]}},"
        " 'nodes': [{'mesh': 0, 'translation': [0, 0, -1]}],"
        " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0, 'extensions':"
        "   {'KHR_materials_variants': {'mappings': [{'material': 1, 'variants': [0]}]}}}]}],"
        " 'materials': [{'extensions': {'KHR_materials_unlit': {}}},"
        "   {'extensions': {'KHR_materials_unlit': {}},"
        "    'pbrMetallicRoughness': {'baseColorFactor': [1, 0, 0, 1]}}],"
        " 'animations': ["
        "   {'name': 'near', 'samplers': [{'input': 1, 'output': 2}],"
        "    'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}]},"
        "   {'name': 'far', 'samplers': [{'input': 3, 'output': 4}],"
        "    'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}]}],"
        " 'accessors': ["
        "   {'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3',"
        "    'min': [-1, -1, 0], 'max': [1, 1, 0]},"
        "   {'bufferView': 0, 'byteOffset': 36, 'componentType': 5126, 'count': 2,"
        "    'type': 'SCALAR', 'min': [0], 'max': [2]},"
        "   {'bufferView': 0, 'byteOffset': 44, 'componentType': 5126, 'count': 2, 'type': 'VEC3'},"
        "   {'bufferView': 0, 'byteOffset': 68, 'componentType': 5126, 'count': 2,"
        "    'type': 'SCALAR', 'min': [0], 'max': [1]},"
        "   {'bufferView': 0, 'byteOffset': 76, 'componentType': 5126, 'count': 2, 'type': "
        "'VEC3'}],"
        " 'bufferViews': [{'buffer': 0, 'byteLength': 100}],"
        " 'buffers': [{'uri': 'moving.bin', 'byteLength': 100}]}";
    for (char *at = text; *at; at++)
        if (*at == '\'') *at = '"';
    scratch_text("moving.gltf", text);
}
