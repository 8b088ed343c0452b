/* The formats that Assimp reads. */
#include "io/reader.h"

#ifdef RS_WITH_ASSIMP
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "io/assimp/import.h"
#include "io/stand_in.h"
#include "io/text.h"

/* Assimp takes memory for the counts in an OFF header before it looks at what follows. */
static bool check_off_counts(const rs_reader *reader) {
    const char *extension = strrchr(reader->path, '.');
    if (!rs_text_is_any_case((rs_text){extension, extension + strlen(extension)}, ".off"))
        return true;
    const rs_bytes file = reader->bytes;
    rs_text text = {(const char *)file.data, (const char *)file.data + file.size};
    for (int found = 0; found < 2 && text.at < text.end;) {
        int64_t count;
        if (*text.at == '#') {
            (void)rs_text_line(&text);
        } else if (!rs_text_integer(&text, &count)) {
            text.at++;
        } else if (!rs_text_take(&text, 'O')) { /* not the 4 of "4OFF" */
            if (count > (int64_t)file.size / 2)
                return rs_fail(reader->err, RS_ERR_FORMAT,
                               "the file is truncated: %zu bytes cannot hold the %" PRId64
                               " %s that its header states",
                               file.size, count, found ? "faces" : "vertices");
            found++;
        }
    }
    return true;
}

bool rs_built_with_assimp(void) {
    return true;
}

bool rs_read_with_assimp(const rs_reader *reader) {
    if (strcasecmp(strrchr(reader->path, '.'), ".3mf") == 0 && !rs_is_archive(reader->bytes))
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "byte 0: a 3MF file is a ZIP archive, and this is none; it is damaged or of "
                       "another kind");
    return check_off_counts(reader) && rs_assimp_import(reader);
}
#else
bool rs_built_with_assimp(void) {
    return false;
}

bool rs_read_with_assimp(const rs_reader *reader) {
    return rs_fail(reader->err, RS_ERR_FORMAT,
                   "this format needs Assimp, and rastrum was built without it; install "
                   "libassimp-dev and build it again");
}
#endif
