/* The values of flags, from text. */
#ifndef RASTRUM_APP_CLI_VALUES_H
#define RASTRUM_APP_CLI_VALUES_H

#include "rastrum.h"

typedef struct value_type {
    bool (*parse)(const char *text, void *value);
    const char *expected; /* completes "use ..." in the message for text that does not parse */
} value_type;

typedef struct background_value {
    rs_background kind;
    uint8_t color[3];
    const char *path; /* of a photograph */
} background_value;

typedef struct environment_value {
    const char *path; /* or NULL, for `lighting` */
    rs_lighting lighting;
} environment_value;

typedef struct sun_value {
    double azimuth, elevation, lux; /* 0 lux is no sun */
} sun_value;

/* In the order of flow_type's choices. */
typedef enum flow_goal {
    FLOW_NEXT_FRAME,
    FLOW_PREVIOUS_FRAME,
    FLOW_NEXT_VIEW,
    FLOW_PREVIOUS_VIEW,
    FLOW_TIME
} flow_goal;

typedef struct flow_value {
    flow_goal goal;
    double seconds; /* for FLOW_TIME */
} flow_value;

static inline bool flows_to_view(flow_goal goal) {
    return goal == FLOW_NEXT_VIEW || goal == FLOW_PREVIOUS_VIEW;
}

enum { MAX_DEVICES = 32 };

typedef struct device_list {
    bool all;
    uint32_t count, indices[MAX_DEVICES];
} device_list;

enum { MAX_NUMBERS = 12 }; /* a lens's parameters */

typedef struct number_list {
    uint32_t count;
    double values[MAX_NUMBERS];
} number_list;

extern const value_type text_type;                             /* const char * */
extern const value_type index_type, count_type, sample_type;   /* uint32_t */
extern const value_type percent_type, port_type;               /* uint32_t */
extern const value_type size_type, shard_type;                 /* uint32_t[2] */
extern const value_type positive_type, fov_type, fisheye_type; /* double */
extern const value_type duration_type, time_type;              /* double, in seconds */
extern const value_type rate_type, stroke_type;                /* double */
extern const value_type threshold_type;                        /* double, in percent */
extern const value_type azimuth_type, elevation_type;          /* double */
extern const value_type point_type, direction_type;            /* double[3] */
extern const value_type plane_type;                            /* double[2][3] */
extern const value_type numbers_type;                          /* number_list */
extern const value_type lens_type;                             /* rs_lens_model */
extern const value_type devices_type;                          /* device_list */
extern const value_type background_type;                       /* background_value */
extern const value_type environment_type;                      /* environment_value */
extern const value_type shadow_sample_type;                    /* uint32_t */
extern const value_type height_type;                           /* double */
extern const value_type sun_type;                              /* sun_value */
extern const value_type flow_type;                             /* flow_value */

/* Takes "5" or "8-12", and a comma that leads to another, from the start of `*text`. */
bool read_range(const char **text, uint32_t *first, uint32_t *last);

/* Finds the place of `text` among `choices`, such as "auto|cuda|cpu". */
bool parse_choice(const char *text, const char *choices, uint32_t *index);

#endif
