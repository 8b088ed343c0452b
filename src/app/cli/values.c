#include "app/cli/values.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The readers advance `text` past what they take. */

static bool read_whole(const char **text, uint32_t low, uint32_t high, uint32_t *value) {
    if (!isdigit((unsigned char)**text)) return false;
    char *end;
    const unsigned long long number = strtoull(*text, &end, 10);
    *text = end;
    *value = (uint32_t)number;
    return number >= low && number <= high;
}

static bool read_real(const char **text, double *value) {
    char *end;
    *value = strtod(*text, &end);
    if (end == *text) return false;
    *text = end + strspn(end, " ");
    return isfinite(*value);
}

static bool read_separator(const char **text, char separator) {
    if (tolower((unsigned char)**text) != separator) return false;
    ++*text;
    return true;
}

static bool parse_real(const char *text, double low, double high, double *value) {
    return read_real(&text, value) && !*text && *value >= low && *value <= high;
}

static bool parse_text(const char *text, void *value) {
    *(const char **)value = text;
    return *text != '\0';
}

static bool parse_index(const char *text, void *value) {
    return read_whole(&text, 0, UINT32_MAX, value) && !*text;
}

static bool parse_count(const char *text, void *value) {
    return read_whole(&text, 1, 1000000, value) && !*text;
}

static bool parse_percent(const char *text, void *value) {
    return read_whole(&text, 1, 100, value) && !*text;
}

static bool parse_port(const char *text, void *value) {
    return read_whole(&text, 0, UINT16_MAX, value) && !*text;
}

static bool parse_samples(const char *text, void *value) {
    uint32_t *samples = value;
    return parse_index(text, samples) && (*samples == 1 || *samples == 4 || *samples == 8);
}

static bool parse_size(const char *text, void *value) {
    uint32_t *size = value;
    return read_whole(&text, 1, RS_MAX_IMAGE_SIZE, &size[0]) && read_separator(&text, 'x') &&
           read_whole(&text, 1, RS_MAX_IMAGE_SIZE, &size[1]) && !*text;
}

static bool parse_shard(const char *text, void *value) {
    uint32_t *shard = value;
    return read_whole(&text, 0, UINT32_MAX, &shard[0]) && read_separator(&text, '/') &&
           read_whole(&text, 1, UINT32_MAX, &shard[1]) && !*text && shard[0] <= shard[1];
}

static bool parse_devices(const char *text, void *value) {
    device_list *list = value;
    *list = (device_list){.all = strcasecmp(text, "all") == 0};
    if (list->all) return true;
    do {
        if (list->count == MAX_DEVICES ||
            !read_whole(&text, 0, UINT32_MAX, &list->indices[list->count++]))
            return false;
    } while (read_separator(&text, ','));
    return !*text;
}

/* The range keeps it above zero and finite as a float too. */
static bool parse_positive(const char *text, void *value) {
    return parse_real(text, 1e-30, 1e30, value);
}

static bool parse_threshold(const char *text, void *value) {
    char number[64];
    const size_t length = strcspn(text, "%");
    if (length >= sizeof number || (text[length] && text[length + 1])) return false;
    memcpy(number, text, length);
    number[length] = '\0';
    return parse_real(number, 0, 1e6, value);
}

static bool parse_fov(const char *text, void *value) {
    return parse_positive(text, value) && *(double *)value < 180;
}

static bool parse_fisheye(const char *text, void *value) {
    return parse_real(text, 1, 360, value);
}

static bool parse_numbers(const char *text, void *value) {
    number_list *list = value;
    *list = (number_list){0};
    do {
        if (list->count == MAX_NUMBERS || !read_real(&text, &list->values[list->count++]))
            return false;
    } while (read_separator(&text, ','));
    return !*text;
}

static bool parse_plane(const char *text, void *value) {
    number_list list;
    if (!parse_numbers(text, &list) || list.count != 6) return false;
    memcpy(value, list.values, 6 * sizeof *list.values);
    return list.values[3] != 0 || list.values[4] != 0 || list.values[5] != 0;
}

static bool parse_lens(const char *text, void *value) {
    rs_lens_model *model = value;
    const char *name;
    for (*model = RS_LENS_PINHOLE; (name = rs_lens_model_name(*model, NULL)); ++*model)
        if (strcasecmp(text, name) == 0) return true;
    return false;
}

static bool parse_duration(const char *text, void *value) {
    return parse_real(text, 0.001, 1000000, value);
}

static bool parse_time(const char *text, void *value) {
    return parse_real(text, 0, INFINITY, value);
}

static bool parse_stroke(const char *text, void *value) {
    return parse_real(text, 1e-30, RS_MAX_STROKE, value);
}

static bool parse_azimuth(const char *text, void *value) {
    return parse_real(text, -INFINITY, INFINITY, value);
}

static bool parse_elevation(const char *text, void *value) {
    return parse_real(text, -90, 90, value);
}

static bool parse_height(const char *text, void *value) {
    return parse_real(text, -1e30, 1e30, value);
}

static bool parse_shadow_samples(const char *text, void *value) {
    return read_whole(&text, 1, RS_MAX_SHADOW_SAMPLES, value) && !*text;
}

static bool parse_sun(const char *text, void *value) {
    sun_value *sun = value;
    *sun = (sun_value){0};
    if (strcasecmp(text, "none") == 0) return true;
    sun->lux = RS_DEFAULT_SUN_LUX;
    return read_real(&text, &sun->azimuth) && read_separator(&text, ',') &&
           read_real(&text, &sun->elevation) && fabs(sun->elevation) <= 90 &&
           (!*text || (read_separator(&text, ',') && parse_positive(text, &sun->lux)));
}

static bool parse_point(const char *text, void *value) {
    double *point = value;
    return read_real(&text, &point[0]) && read_separator(&text, ',') &&
           read_real(&text, &point[1]) && read_separator(&text, ',') &&
           read_real(&text, &point[2]) && !*text;
}

static bool parse_direction(const char *text, void *value) {
    double *direction = value;
    return parse_point(text, direction) &&
           (direction[0] != 0 || direction[1] != 0 || direction[2] != 0);
}

static bool parse_background(const char *text, void *value) {
    background_value *background = value;
    if (strcasecmp(text, "transparent") == 0) {
        *background = (background_value){.kind = RS_BACKGROUND_TRANSPARENT};
        return true;
    }
    if (strcasecmp(text, "env") == 0) {
        *background = (background_value){.kind = RS_BACKGROUND_ENVIRONMENT};
        return true;
    }
    if (strpbrk(text, "./")) { /* a bare word is more likely a colour's name than a file */
        *background = (background_value){.kind = RS_BACKGROUND_IMAGE, .path = text};
        return true;
    }
    (void)read_separator(&text, '#'); /* optional, because a shell takes it for a comment */
    if (strspn(text, "0123456789abcdefABCDEF") != 6 || text[6]) return false;
    const unsigned long rgb = strtoul(text, NULL, 16);
    *background = (background_value){
        RS_BACKGROUND_COLOR, .color = {(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb}};
    return true;
}

static bool parse_environment(const char *text, void *value) {
    environment_value *environment = value;
    uint32_t lighting;
    if (parse_choice(text, "studio|none|even", &lighting)) {
        *environment = (environment_value){.lighting = (rs_lighting)lighting};
        return true;
    }
    /* A bare word is more likely a misspelt choice than a file. */
    *environment = (environment_value){.path = text};
    return strpbrk(text, "./") != NULL;
}

static bool parse_flow(const char *text, void *value) {
    flow_value *flow = value;
    uint32_t goal;
    const bool named =
        parse_choice(text, "next-frame|previous-frame|next-view|previous-view", &goal);
    *flow = (flow_value){.goal = named ? (flow_goal)goal : FLOW_TIME};
    return named || parse_time(text, &flow->seconds);
}

bool read_range(const char **text, uint32_t *first, uint32_t *last) {
    *text += strspn(*text, " ");
    if (!read_whole(text, 0, UINT32_MAX, first)) return false;
    *last = *first;
    if (read_separator(text, '-') && !read_whole(text, *first, UINT32_MAX, last)) return false;
    return !**text || (read_separator(text, ',') && **text);
}

bool parse_choice(const char *text, const char *choices, uint32_t *index) {
    for (*index = 0;; ++*index) {
        const size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncasecmp(text, choices, length) == 0) return true;
        if (!choices[length]) return false;
        choices += length + 1;
    }
}

_Static_assert(RS_MAX_IMAGE_SIZE == 16384, "size_type states the limit");
_Static_assert(RS_MAX_SHADOW_SAMPLES == 4096, "shadow_sample_type states the limit");
_Static_assert(RS_MAX_STROKE == 256, "stroke_type states the limit");

const value_type text_type = {parse_text, "a name that is not empty"};
const value_type index_type = {parse_index, "a whole number from 0"};
const value_type count_type = {parse_count, "a whole number from 1 to 1000000"};
const value_type port_type = {parse_port, "a port from 1 to 65535, or none for a free one"};
const value_type percent_type = {parse_percent, "a whole number from 1 to 100"};
const value_type threshold_type = {parse_threshold, "a percentage, such as 10"};
const value_type sample_type = {parse_samples, "1, 4 or 8"};
const value_type size_type = {parse_size, "WxH, such as 1280x720, with sides from 1 to 16384"};
const value_type shard_type = {parse_shard, "I/N, such as 0/8, with I from 0 to N"};
const value_type devices_type = {parse_devices, "all, or up to 32 numbers such as 0,1"};
const value_type positive_type = {parse_positive, "a positive number, from 1e-30 to 1e30"};
const value_type fov_type = {parse_fov, "degrees above 0 and below 180"};
const value_type fisheye_type = {parse_fisheye, "degrees from 1 to 360"};
const value_type numbers_type = {parse_numbers, "up to 12 numbers, such as -0.2,0.05"};
const value_type lens_type = {
    parse_lens, "pinhole, opencv, polynomial, fisheye, thin_prism_fisheye, fisheye_624, fov, "
                "division, eucm, f_theta, equirectangular or equal_area"};
const value_type duration_type = {parse_duration, "a number of seconds from 0.001 to 1000000"};
const value_type time_type = {parse_time, "a number of seconds from 0"};
const value_type rate_type = {parse_duration, "a number of frames from 0.001 to 1000000"};
const value_type stroke_type = {parse_stroke, "a number of pixels above 0, up to 256"};
const value_type azimuth_type = {parse_azimuth, "a number of degrees"};
const value_type elevation_type = {parse_elevation, "degrees from -90 to 90"};
const value_type height_type = {parse_height, "a number, in the scene's units"};
const value_type shadow_sample_type = {parse_shadow_samples, "a whole number from 1 to 4096"};
const value_type sun_type = {parse_sun, "AZIMUTH,ELEVATION such as -40,50, with an elevation from "
                                        "-90 to 90, and then a positive ,LUX if you like; or none"};
const value_type point_type = {parse_point, "three numbers, such as 0,1.5,-4"};
const value_type direction_type = {parse_direction, "three numbers that are not all zero"};
const value_type plane_type = {parse_plane, "a point and a normal, such as 0,1.5,0,0,-1,0"};
const value_type background_type = {parse_background, "'#RRGGBB', transparent, env or PHOTO.jpg"};
const value_type flow_type = {
    parse_flow, "next-frame, previous-frame, next-view, previous-view or a time in seconds"};
const value_type environment_type = {parse_environment, "FILE.hdr, FILE.exr, studio, even or none"};
