/* cameras.txt and images.txt, as COLMAP writes them and as scripts and people do. */
#include <math.h>
#include <stdio.h>

#include "io/cameras/colmap.h"

#define COUNT_COMMENT "# Number of images:"

static bool expected(rs_text line, const char *what, rs_error *err) {
    const rs_text word = rs_text_word(&line);
    if (rs_text_size(word) == 0)
        return rs_fail(err, RS_ERR_FORMAT, "the line ends before %s", what);
    return rs_fail(err, RS_ERR_FORMAT, "expected %s, not \"%.*s\"", what, RS_TEXT_QUOTE(word));
}

/* NumPy's savetxt writes whole numbers with a point. */
static bool read_whole(rs_text *line, const char *what, uint32_t *value, rs_error *err) {
    const rs_text start = *line;
    double number;
    if (!rs_text_number(line, &number) || !(number >= 0 && number <= UINT32_MAX) ||
        number != floor(number))
        return expected(start, what, err);
    *value = (uint32_t)number;
    return true;
}

static bool read_camera(rs_text line, rs_colmap *self, rs_error *err) {
    uint32_t id = 0, width = 0, height = 0;
    if (!read_whole(&line, "a camera's id", &id, err)) return false;
    const rs_text word = rs_text_word(&line);
    char model[81];
    (void)snprintf(model, sizeof model, "%.*s", RS_TEXT_QUOTE(word));
    if (!read_whole(&line, "the width", &width, err) ||
        !read_whole(&line, "the height", &height, err))
        return false;
    double parameters[RS_COLMAP_MAX_PARAMETERS];
    size_t count = 0;
    for (double value; rs_text_skip_blanks(&line) && *line.at != '#'; count++) {
        if (!rs_text_number(&line, &value)) return expected(line, "a parameter", err);
        if (count < RS_COLMAP_MAX_PARAMETERS) parameters[count] = value;
    }
    return rs_colmap_add_camera(self, id, model, (uint64_t[]){width, height}, parameters, count,
                                err);
}

bool rs_read_colmap_text_cameras(rs_bytes file, rs_colmap *self, rs_error *err) {
    rs_text text;
    if (!rs_text_open(file, &text, err)) return false;
    for (size_t number = 1; text.at < text.end; number++) {
        rs_text line = rs_text_line(&text);
        if (rs_text_skip_blanks(&line) && *line.at != '#' && !read_camera(line, self, err))
            return rs_fail_in(err, "line %zu", number);
    }
    return true;
}

/* The name is the rest of the line, since it may have spaces. */
static bool read_image(rs_text line, rs_colmap *self, rs_error *err) {
    rs_colmap_image image = {0};
    if (!read_whole(&line, "an image's id", &image.id, err)) return false;
    for (size_t i = 0; i < RS_COUNT_OF(image.pose); i++)
        if (!rs_text_number(&line, &image.pose[i]))
            return expected(line, "a number of the pose", err);
    if (!read_whole(&line, "a camera's id", &image.camera, err)) return false;
    if (!rs_text_skip_blanks(&line)) return expected(line, "the image's name", err);
    while ((unsigned char)line.end[-1] <= ' ') line.end--;
    image.name = line;
    return rs_colmap_add_image(self, image, err);
}

/* The line of points after an image may be empty, so scripts and editors often drop it. Points come
 * in threes, where an image has nine numbers and a name. A dozen tell them apart. */
static bool holds_points(rs_text line) {
    int count = 0;
    for (double value; count < 12 && rs_text_number(&line, &value);) count++;
    return count == 12 || (count % 3 == 0 && !rs_text_skip_blanks(&line));
}

/* People delete images and leave the count, so only a last line with no end proves a cut. */
static bool check_count(rs_text whole, int64_t stated, const rs_colmap *self, rs_error *err) {
    const size_t count = self->images.count;
    if (stated <= (int64_t)count) return true;
    if (whole.end[-1] != '\n' && whole.end[-1] != '\r')
        return rs_fail(err, RS_ERR_FORMAT, "the file is cut off after %zu of its %lld images",
                       count, (long long)stated);
    rs_views_warn(self->views, "it has %zu images, and its header counts %lld", count,
                  (long long)stated);
    return true;
}

bool rs_read_colmap_text_images(rs_bytes file, rs_colmap *self, rs_error *err) {
    rs_text whole;
    if (!rs_text_open(file, &whole, err)) return false;
    int64_t stated = 0;
    bool after_image = false;
    size_t number = 1;
    for (rs_text text = whole; text.at < text.end; number++) {
        rs_text line = rs_text_line(&text);
        if (!rs_text_skip_blanks(&line)) continue;
        if (rs_text_starts_any_case(line, COUNT_COMMENT)) {
            line.at += strlen(COUNT_COMMENT);
            if (rs_text_skip_blanks(&line)) (void)rs_text_integer(&line, &stated);
        } else if (*line.at != '#') {
            after_image = !(after_image && holds_points(line));
            if (after_image && !read_image(line, self, err))
                return rs_fail_in(err, "line %zu", number);
        }
    }
    return check_count(whole, stated, self, err);
}
