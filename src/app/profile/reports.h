/* The forms of a finished record, each in a file of its name. */
#ifndef RASTRUM_APP_PROFILE_REPORTS_H
#define RASTRUM_APP_PROFILE_REPORTS_H

#include <jansson.h>
#include <stdio.h>

#include "app/profile/record.h"

/* A failed write shows in ferror(out), which the caller checks once. */
#define emit(out, ...) ((void)fprintf(out, __VA_ARGS__))

enum { JSON_DIGITS = 9, MEBIBYTE = 1 << 20 };

void print_table(const record *run);
void print_latest_snapshot(const record *run);
void print_comparison(FILE *out, const comparison *compared);

/* Phrases that the table, the plot and the page share. They hold no names, and so no markup. */
void print_primitives(FILE *out, const record *run);
void print_settings(FILE *out, const record *run);
void print_worst(FILE *out, const record *run);
void print_noise(FILE *out, const comparison *compared);

/* False if memory is exhausted. */
bool write_json(FILE *out, const record *run);
bool write_csv(FILE *out, const record *run);
bool write_trace(FILE *out, const record *run);
bool write_plot(FILE *out, const record *run);
bool write_chart(FILE *out, const record *run); /* the plot without its heading */
bool write_html(FILE *out, const record *run);

/* What must match for two runs to compare, under its JSON keys. NULL if memory is exhausted. */
json_t *conditions_to_json(const record *run);

#endif
