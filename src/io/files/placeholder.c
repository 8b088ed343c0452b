#include "io/files/placeholder.h"

#include "io/common/text.h"
#include "io/reader.h"

enum { HEAD_BYTES = 1024 };

/* Whether markup has the tag near its start, where comments and declarations may come first. */
static bool has_tag(rs_text head, const char *tag) {
    if (!rs_text_starts_any_case(head, "<")) return false;
    for (; head.at < head.end; head.at++)
        if (rs_text_starts_any_case(head, tag)) return true;
    return false;
}

static const char *describe_placeholder(rs_bytes file) {
    if (file.size == 0) return NULL;
    file = rs_skip_byte_order_mark(file);
    const char *start = (const char *)file.data;
    rs_text head = {start, start + (file.size < HEAD_BYTES ? file.size : HEAD_BYTES)};
    rs_text_skip_blanks(&head);
    if (rs_text_starts_any_case(head, "version https://git-lfs"))
        return "this is a Git LFS pointer, not the file itself; fetch it with `git lfs pull`";
    if (has_tag(head, "<!doctype html") || has_tag(head, "<html"))
        return "this is a saved HTML page, not the file itself; download the raw file";
    if (has_tag(head, "<Error>") || rs_text_starts_any_case(head, "404: Not Found") ||
        rs_text_starts_any_case(head, "Entry not found"))
        return "this is a web server's error message, not the file itself; download it again";
    return NULL;
}

bool rs_check_not_placeholder(rs_bytes file, const char *path, rs_error *err) {
    const char *stand_in = describe_placeholder(file);
    return !stand_in || rs_fail(err, RS_ERR_FORMAT, "%s: %s", path, stand_in);
}

bool rs_is_archive(rs_bytes file) {
    return file.size >= 4 &&
           (memcmp(file.data, "PK\3\4", 4) == 0 || memcmp(file.data, "\x1f\x8b\x08", 3) == 0);
}
