/* Compares file names across Unicode normal forms, letter case and encodings. A byte that is not
 * part of UTF-8 is taken for Latin-1, which is what older exporters on Windows mostly write. */
#ifndef RS_IO_FILES_UNICODE_H
#define RS_IO_FILES_UNICODE_H

#include "io/reader.h"

/* Whether they differ at most in encoding, in letter case, and in whether accents follow their
 * letters, as macOS stores them. */
bool rs_names_match(const char *a, const char *b);

/* The same for names that match. */
uint64_t rs_name_hash(const char *name);

/* A copy to be freed, or NULL if memory is exhausted. */
uint8_t *rs_to_utf8(rs_bytes text, size_t *size, rs_error *err);

#endif
