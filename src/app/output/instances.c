#include "app/output/instances.h"

#include <stdlib.h>

#include "app/util/text.h"

/* Row by row, as there can be millions. */
bool instances_print(const rs_scene *scene, FILE *stream) {
    rs_instance_info instance;
    (void)fputs("  \"instance_list\": [", stream);
    for (uint32_t i = 0; rs_scene_instance(scene, i, &instance, NULL); i++) {
        json_t *row =
            json_pack("{sI sI so so so}", "id", (json_int_t)i, "triangles",
                      (json_int_t)instance.triangles, "file", name_to_json(instance.file), "name",
                      name_to_json(instance.name), "material", name_to_json(instance.material));
        char *text = dump_json(row, 0);
        json_decref(row);
        if (!text) return false;
        (void)fprintf(stream, "%s\n    %s", i ? "," : "", text);
        free(text);
    }
    (void)fputs("\n  ]", stream);
    return true;
}

bool instances_save(const rs_scene *scene, const char *path, rs_error *err) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool made = stream && fputs("{\n  \"version\": 1,\n", stream) >= 0 &&
                instances_print(scene, stream) && fputs("\n}\n", stream) >= 0 && !ferror(stream);
    if (stream && fclose(stream) != 0) made = false;
    const bool ok = made ? rs_save_bytes(text, size, path, err)
                         : fail_with(err, RS_ERR_MEMORY, "cannot write %s: out of memory", path);
    free(text);
    return ok;
}
