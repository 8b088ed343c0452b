#include "io/files/utf16.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* `text` has room for three bytes to a code unit. Returns an errno value. */
static int convert(rs_bytes file, char *text, size_t *read, size_t *written) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) return errno == EINVAL ? ENOTSUP : errno;
    char *from = (char *)file.data, *to = text;
    size_t left = file.size, room = file.size / 2 * 3;
    const int cause = iconv(converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
    (void)iconv_close(converter);
    *read = file.size - left;
    *written = (size_t)(to - text);
    return cause;
}

/* An XML declaration would still name UTF-16. Without one, XML is UTF-8. */
static void blank_xml_declaration(char *text, size_t size) {
    if (size < 6 || memcmp(text, "<?xml ", 6) != 0) return;
    const char *end = memchr(text, '>', size);
    if (end) memset(text, ' ', (size_t)(end + 1 - text));
}

bool rs_has_utf16_mark(rs_bytes file) {
    return file.size >= 2 &&
           (memcmp(file.data, "\xff\xfe", 2) == 0 || memcmp(file.data, "\xfe\xff", 2) == 0);
}

bool rs_decode_utf16(rs_bytes *file, rs_error *err) {
    if (!rs_has_utf16_mark(*file)) return true;
    char *text = rs_alloc(file->size / 2, 3, err);
    if (!text) return false;
    size_t read = 0, size = 0;
    const int cause = convert(*file, text, &read, &size);
    rs_file_free(file);
    if (!cause && size) {
        blank_xml_declaration(text, size);
        *file = (rs_bytes){(const uint8_t *)text, size};
        return true;
    }
    rs_free_large(text);
    *file = (rs_bytes){(const uint8_t *)"", 0};
    if (cause == EILSEQ || cause == EINVAL)
        return rs_fail(err, RS_ERR_FORMAT, "byte %zu: the UTF-16 text %s", read,
                       cause == EILSEQ ? "is damaged" : "has been cut off (truncated)");
    return !cause || rs_fail(err, cause == ENOMEM ? RS_ERR_MEMORY : RS_ERR_IO,
                             "cannot convert UTF-16 text: %s; save it as UTF-8", strerror(cause));
}
