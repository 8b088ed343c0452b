#include "io/scene_file/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_COMPARED = 48 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, const char *b) {
    const size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) cost[i][0] = (uint8_t)i;
    for (size_t j = 0; j <= columns; j++) cost[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= rows; i++) {
        for (size_t j = 1; j <= columns; j++) {
            int best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                           cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

void rs_spelling_offer(rs_spelling *spelling, const char *name) {
    const size_t distance = edit_distance(spelling->typed, name);
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = name;
        spelling->distance = distance;
    }
    const size_t used = strlen(spelling->names);
    (void)snprintf(spelling->names + used, sizeof spelling->names - used, "%s\"%s\"",
                   spelling->offered++ ? ", " : "", name);
}

const char *rs_spelling_advice(rs_spelling *spelling) {
    if (!spelling->nearest) return "the file defines none";
    if (spelling->distance <= (strnlen(spelling->typed, LONGEST_COMPARED) + 1) / 3)
        (void)snprintf(spelling->advice, sizeof spelling->advice, "did you mean \"%s\"?",
                       spelling->nearest);
    else
        (void)snprintf(spelling->advice, sizeof spelling->advice, "use one of %s", spelling->names);
    return spelling->advice;
}
