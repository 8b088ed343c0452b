/* The costliest objects, materials and lights of a frame. */
#ifndef RASTRUM_APP_PROFILE_CAUSES_H
#define RASTRUM_APP_PROFILE_CAUSES_H

#include "rastrum.h"

typedef enum cause_kind { CAUSE_OBJECT, CAUSE_MATERIAL, CAUSE_LIGHT, CAUSE_KINDS } cause_kind;

extern const char *const cause_titles[CAUSE_KINDS];

enum { MAX_CAUSES = 20 };

/* An object is all the instances that have one file, name and mesh, as a grid's copies do. */
typedef struct cause {
    uint32_t index;     /* an object's first instance, a material's id, or a light's number */
    uint32_t instances; /* of an object */
    const char *name;   /* the scene's; for a light, its type */
    char *label;        /* for people: UTF-8 with no control characters */
    rs_cost cost;
} cause;

/* Costliest first. What costs nothing is left out. */
typedef struct ranking {
    cause items[MAX_CAUSES];
    size_t count;
} ranking;

/* Reports its failure. Call causes_free afterwards either way. */
bool causes_rank(const rs_scene *scene, const rs_costs *costs, ranking ranked[CAUSE_KINDS]);
void causes_free(ranking ranked[CAUSE_KINDS]);

#endif
