#include "io/3mf/xml.h"

#include <expat.h>
#include <inttypes.h>
#include <zip.h>

enum {
    MAX_TAG_BYTES = 1 << 24, /* Expat holds a tag whole, and scans it again with each block */
    MAX_DEPTH = 256
};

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
        void *block = XML_GetBuffer(stream->parser, RS_PACKAGE_BLOCK);
        if (!block) return xml_failed(stream);
        if (!rs_package_unpack_block(package, file, block, &size, stream->err)) return false;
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
    zip_file_t *file = rs_package_open_part(package, part, err);
    const bool ok = file && feed(package, file, &stream);
    if (!ok)
        rs_error_prefix(err, "%s: line %" PRIu64, rs_package_name(package, part),
                        stream.failed_line ? stream.failed_line
                                           : XML_GetCurrentLineNumber(stream.parser));
    if (file) (void)zip_fclose(file);
    XML_ParserFree(stream.parser);
    return ok;
}
