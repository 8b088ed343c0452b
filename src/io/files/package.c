#include "io/files/package.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <zip.h>

enum {
    MAX_NAME_BYTES = 1024,
    FREE_BYTES = 1 << 26, /* what any archive may unpack to */
    MAX_RATIO = 200       /* meshes pack by 5 to 30, and deflate by up to 1032 */
};

/* ---- Names ---------------------------------------------------------------------------------- */

/* One spelling for all that name the same part. Returns its length. */
static size_t normalize(const char *name, char key[MAX_NAME_BYTES]) {
    size_t size = 0;
    if (strncmp(name, "./", 2) == 0) name++;
    for (name += strspn(name, "/\\"); *name && size < MAX_NAME_BYTES; name++) {
        int byte = (unsigned char)*name;
        if (byte == '%' && isxdigit((unsigned char)name[1]) && isxdigit((unsigned char)name[2])) {
            byte = (int)strtol((char[]){name[1], name[2], 0}, NULL, 16);
            name += 2;
        }
        if (byte >= 'A' && byte <= 'Z') byte += 'a' - 'A';
        key[size++] = (char)(byte == '\\' ? '/' : byte);
    }
    return size;
}

bool rs_package_find(const rs_package *package, const char *name, uint32_t *part, rs_error *err) {
    char key[MAX_NAME_BYTES];
    return rs_names_find(&package->names, key, normalize(name, key), part) ||
           rs_fail(err, RS_ERR_FORMAT, "the archive has no part %s", name);
}

const char *rs_package_name(const rs_package *package, uint32_t part) {
    const char *name = zip_get_name(package->archive, package->members.items[part], ZIP_FL_ENC_RAW);
    return name ? name : "";
}

/* ---- The archive ---------------------------------------------------------------------------- */

static bool zip_failed(zip_error_t *why, rs_error *err) {
    const int code = zip_error_code_zip(why);
    if (code == ZIP_ER_MEMORY) return rs_fail(err, RS_ERR_MEMORY, "out of memory for the archive");
    return rs_fail(err, RS_ERR_FORMAT, "the ZIP archive is damaged or cannot be unpacked: %s",
                   zip_error_strerror(why));
}

static bool list_parts(rs_package *package) {
    rs_error *err = package->reader->err;
    const int64_t count = zip_get_num_entries(package->archive, 0);
    for (uint64_t i = 0; (int64_t)i < count; i++) {
        const char *name = zip_get_name(package->archive, i, ZIP_FL_ENC_RAW);
        if (!name) return zip_failed(zip_get_error(package->archive), err);
        char key[MAX_NAME_BYTES];
        uint32_t part;
        if (!rs_names_number(&package->names, key, normalize(name, key), &part, err) ||
            (part == package->members.count && !RS_LIST_PUSH(&package->members, i, err)))
            return false;
    }
    return true;
}

bool rs_package_open(rs_package *package, const rs_reader *reader, const char *format) {
    *package = (rs_package){.reader = reader};
    zip_error_t why;
    zip_error_init(&why);
    zip_source_t *source =
        zip_source_buffer_create(reader->bytes.data, reader->bytes.size, 0, &why);
    if (source) package->archive = zip_open_from_source(source, ZIP_RDONLY, &why);
    if (!package->archive) zip_source_free(source);
    const bool ok = package->archive ? list_parts(package) : zip_failed(&why, reader->err);
    if (!package->archive && zip_error_code_zip(&why) == ZIP_ER_NOZIP)
        rs_error_set(reader->err, RS_ERR_FORMAT,
                     "a %s file is a ZIP archive, and this has no ZIP directory at its end; it is "
                     "damaged, cut off (truncated) or of another kind",
                     format);
    zip_error_fini(&why);
    return ok;
}

void rs_package_close(rs_package *package) {
    if (package->archive) zip_discard(package->archive);
    rs_names_free(&package->names);
    free(package->members.items);
}

zip_file_t *rs_package_open_part(const rs_package *package, uint32_t part, rs_error *err) {
    zip_file_t *file = zip_fopen_index(package->archive, package->members.items[part], 0);
    if (!file) (void)zip_failed(zip_get_error(package->archive), err);
    return file;
}

/* Counts the bytes that come, since the sizes that an archive states may be false. */
bool rs_package_unpack_block(rs_package *package, zip_file_t *file, void *block, size_t *size,
                             rs_error *err) {
    const int64_t result = zip_fread(file, block, RS_PACKAGE_BLOCK);
    if (result < 0) return zip_failed(zip_file_get_error(file), err);
    *size = (size_t)result;
    package->unpacked += *size;
    const uint64_t limit = FREE_BYTES + MAX_RATIO * (uint64_t)package->reader->bytes.size;
    return package->unpacked <= limit ||
           rs_fail(err, RS_ERR_LIMIT,
                   "the archive unpacks to more than %" PRIu64 " bytes, the limit for its size",
                   limit);
}

bool rs_package_read(rs_package *package, uint32_t part, rs_bytes *bytes, rs_error *err) {
    RS_LIST(uint8_t) all = {0};
    zip_file_t *file = rs_package_open_part(package, part, err);
    bool ok = file;
    for (size_t size = 1; ok && size; all.count += size)
        ok = RS_LIST_RESERVE(&all, all.count + RS_PACKAGE_BLOCK, err) &&
             rs_package_unpack_block(package, file, all.items + all.count, &size, err);
    if (file) (void)zip_fclose(file); /* it repeats the error of a read */
    *bytes = (rs_bytes){all.items, ok ? all.count : 0};
    return ok;
}
