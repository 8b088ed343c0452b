/* The formats that Assimp reads. */
#include "io/reader.h"

#ifdef RS_WITH_ASSIMP
#include "io/assimp/import.h"

bool rs_built_with_assimp(void) {
    return true;
}

bool rs_read_with_assimp(const rs_reader *reader) {
    return rs_assimp_import(reader);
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
