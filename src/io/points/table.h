/* Text with a point on each line, read on all cores. */
#ifndef RS_IO_POINTS_TABLE_H
#define RS_IO_POINTS_TABLE_H

#include "io/points/cloud.h"

typedef struct rs_table_chunk {
    rs_text text; /* whole lines */
    size_t first, rows;
    uint64_t promised;
    rs_text bad_row;
} rs_table_chunk;

typedef struct rs_table {
    const rs_reader *reader;
    rs_text whole, body;
    rs_text header;  /* the line of names, which may come again where files were joined */
    char separator;  /* a space stands for any run of blanks */
    bool has_counts; /* a line of one integer is the size of the scan that follows */
    size_t columns;  /* that each row has, not counting words after its last number */
    rs_point_layout layout;

    /* Found by rs_table_scan. `promised` is the sum of the counts in the body. */
    RS_LIST(rs_table_chunk) chunks;
    size_t rows;
    uint64_t promised;
} rs_table;

/* Takes the next field of a line, without blanks or quotes around it. False at the line's end, and
 * at a comment. */
bool rs_table_field(rs_text *line, char separator, rs_text *field);

/* Whether the whole of a field is a number. */
bool rs_table_number(rs_text field, double *value);

/* Whether a line holds only an integer that is not negative. */
bool rs_table_count(rs_text line, uint64_t *count);

/* Takes lines up to the next that holds a point. The counts on the way are added to `promised`. */
bool rs_table_next_row(const rs_table *table, rs_text *text, rs_text *row, uint64_t *promised);

/* Cuts the body into chunks, and counts its rows. The caller frees `chunks.items`. */
bool rs_table_scan(rs_table *table);

/* Reads the rows by `layout`. Fewer than `promised` are an error, and more are a warning. */
bool rs_table_read(rs_table *table, bool is_promised, rs_raw_mesh *cloud);

#endif
