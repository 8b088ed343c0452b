#include "app/profile/markup.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "app/profile/reports.h"
#include "app/util/text.h"

/* XML also forbids U+FFFE and U+FFFF. */
void write_escaped(FILE *out, const char *text) {
    while (*text) {
        const bool forbidden =
            strncmp(text, "\xEF\xBF\xBE", 3) == 0 || strncmp(text, "\xEF\xBF\xBF", 3) == 0;
        if (forbidden)
            emit(out, "?");
        else
            emit(out, strchr("<>&", *text) ? "&#%d;" : "%c", *text);
        text += forbidden ? 3 : 1;
    }
}

/* RFC 4648. */
static void write_base64(FILE *out, FILE *in) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t count = 3; count == 3;) {
        uint8_t bytes[3] = {0};
        count = fread(bytes, 1, 3, in);
        const uint32_t bits = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
        for (size_t i = 0; count > 0 && i < 4; i++)
            (void)putc(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=', out);
    }
}

/* The library encodes only to a path, so it is given that of a file in memory. */
bool write_png_url(FILE *out, const rs_buffer *picture) {
    const int descriptor = memfd_create("picture", MFD_CLOEXEC);
    FILE *png = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    if (!png) {
        say("cannot encode a picture: %s", strerror(errno));
        if (descriptor >= 0) close(descriptor);
        return false;
    }
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    rs_error err;
    bool ok = rs_buffer_save(picture, RS_OUTPUT_COLOR, path, NULL, &err) || fail("%s", err.message);
    if (ok) {
        emit(out, "data:image/png;base64,");
        write_base64(out, png);
        ok = !ferror(png);
    }
    (void)fclose(png);
    return ok;
}
