#include "io/3mf/package.h"

#include <ctype.h>
#include <expat.h>
#include <inttypes.h>
#include <stdlib.h>
#include <zip.h>

enum {
    BLOCK_BYTES = 1 << 18,
    MAX_NAME_BYTES = 1024,
    MAX_TAG_BYTES = 1 << 24, /* Expat holds a tag whole, and scans it again with each block */
    MAX_DEPTH = 256,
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
    if (code == ZIP_ER_NOZIP)
        return rs_fail(err, RS_ERR_FORMAT,
                       "a 3MF file is a ZIP archive, and this has no ZIP directory at its end; it "
                       "is damaged, cut off (truncated) or of another kind");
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

bool rs_package_open(rs_package *package, const rs_reader *reader) {
    *package = (rs_package){.reader = reader};
    zip_error_t why;
    zip_error_init(&why);
    zip_source_t *source =
        zip_source_buffer_create(reader->bytes.data, reader->bytes.size, 0, &why);
    if (source) package->archive = zip_open_from_source(source, ZIP_RDONLY, &why);
    if (!package->archive) zip_source_free(source);
    const bool ok = package->archive ? list_parts(package) : zip_failed(&why, reader->err);
    zip_error_fini(&why);
    return ok;
}

void rs_package_close(rs_package *package) {
    if (package->archive) zip_discard(package->archive);
    rs_names_free(&package->names);
    free(package->members.items);
}

static zip_file_t *open_part(const rs_package *package, uint32_t part, rs_error *err) {
    zip_file_t *file = zip_fopen_index(package->archive, package->members.items[part], 0);
    if (!file) (void)zip_failed(zip_get_error(package->archive), err);
    return file;
}

/* Counts the bytes that come, since the sizes that an archive states may be false. */
static bool unpack_block(rs_package *package, zip_file_t *file, void *block, size_t *size,
                         rs_error *err) {
    const int64_t result = zip_fread(file, block, BLOCK_BYTES);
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
    zip_file_t *file = open_part(package, part, err);
    bool ok = file;
    for (size_t size = 1; ok && size; all.count += size)
        ok = RS_LIST_RESERVE(&all, all.count + BLOCK_BYTES, err) &&
             unpack_block(package, file, all.items + all.count, &size, err);
    if (file) (void)zip_fclose(file); /* it repeats the error of a read */
    *bytes = (rs_bytes){all.items, ok ? all.count : 0};
    return ok;
}

/* ---- XML ------------------------------------------------------------------------------------ */

typedef struct xml_stream {
    XML_Parser parser;
    const rs_xml_handlers *handlers;
    void *user;
    rs_error *err;
    int depth;
    size_t bytes_since_tag;
    uint64_t failed_line; /* zero until a handler fails; Expat may call a few more after that */
} xml_stream;

static void stop(xml_stream *stream) {
    stream->failed_line = XML_GetCurrentLineNumber(stream->parser);
    (void)XML_StopParser(stream->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes) {
    xml_stream *stream = context;
    if (stream->failed_line) return;
    stream->bytes_since_tag = 0;
    const bool ok = ++stream->depth <= MAX_DEPTH
                        ? stream->handlers->start(stream->user, name, attributes)
                        : rs_fail(stream->err, RS_ERR_LIMIT,
                                  "elements are nested past the limit of %d levels", MAX_DEPTH);
    if (!ok) stop(stream);
}

static void on_end(void *context, const char *name) {
    (void)name;
    xml_stream *stream = context;
    stream->depth--;
    if (!stream->failed_line && stream->handlers->end) stream->handlers->end(stream->user);
}

static void on_namespace(void *context, const char *prefix, const char *uri) {
    xml_stream *stream = context;
    if (!stream->failed_line && stream->handlers->declare && prefix && uri &&
        !stream->handlers->declare(stream->user, prefix, uri))
        stop(stream);
}

/* Entities are declared only there, so none can expand or name a file. */
static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_subset) {
    (void)name, (void)system_id, (void)public_id;
    xml_stream *stream = context;
    if (!has_subset) return;
    rs_error_set(stream->err, RS_ERR_FORMAT, "it has a DTD (DOCTYPE), which 3MF forbids");
    stop(stream);
}

static bool xml_failed(const xml_stream *stream) {
    if (stream->failed_line) return false;
    const enum XML_Error code = XML_GetErrorCode(stream->parser);
    return rs_fail(stream->err, code == XML_ERROR_NO_MEMORY ? RS_ERR_MEMORY : RS_ERR_FORMAT,
                   "the XML cannot be read: %s", XML_ErrorString(code));
}

/* Progress takes the XML to be eight times the size of the archive. */
static bool report(const rs_package *package, size_t size) {
    const rs_reader *reader = package->reader;
    const double guess = 8 * (double)reader->bytes.size;
    const double amount = (double)package->unpacked <= guess ? (double)size : 0;
    return rs_progress_spend(rs_progress_part(rs_percent(reader->progress, 60), amount, guess),
                             reader->err);
}

static bool feed(rs_package *package, zip_file_t *file, xml_stream *stream) {
    for (size_t size = 1; size;) {
        void *block = XML_GetBuffer(stream->parser, BLOCK_BYTES);
        if (!block) return xml_failed(stream);
        if (!unpack_block(package, file, block, &size, stream->err)) return false;
        stream->bytes_since_tag += size;
        if (stream->bytes_since_tag > MAX_TAG_BYTES)
            return rs_fail(stream->err, RS_ERR_LIMIT,
                           "a tag or a text is past the limit of %d bytes", MAX_TAG_BYTES);
        if (XML_ParseBuffer(stream->parser, (int)size, size == 0) != XML_STATUS_OK)
            return xml_failed(stream);
        if (!report(package, size)) return false;
    }
    return true;
}

bool rs_package_parse(rs_package *package, uint32_t part, const rs_xml_handlers *handlers,
                      void *user) {
    rs_error *err = package->reader->err;
    xml_stream stream = {
        .parser = XML_ParserCreateNS(NULL, ' '), .handlers = handlers, .user = user, .err = err};
    if (!stream.parser) return rs_fail(err, RS_ERR_MEMORY, "out of memory for the XML parser");
    XML_SetUserData(stream.parser, &stream);
    XML_SetElementHandler(stream.parser, on_start, on_end);
    XML_SetStartNamespaceDeclHandler(stream.parser, on_namespace);
    XML_SetStartDoctypeDeclHandler(stream.parser, on_doctype);
    zip_file_t *file = open_part(package, part, err);
    const bool ok = file && feed(package, file, &stream);
    if (!ok)
        rs_error_prefix(err, "%s: line %" PRIu64, rs_package_name(package, part),
                        stream.failed_line ? stream.failed_line
                                           : XML_GetCurrentLineNumber(stream.parser));
    if (file) (void)zip_fclose(file);
    XML_ParserFree(stream.parser);
    return ok;
}
