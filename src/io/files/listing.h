/* Finds a name in a folder, however it is spelled there. */
#ifndef RS_IO_FILES_LISTING_H
#define RS_IO_FILES_LISTING_H

#include <limits.h>

#include "base/error.h"

/* Gives the entry that rs_names_match takes for `name`, or "". Of several the first in byte order
 * wins, so that the order of the folder does not matter. It fails only when memory runs out. */
bool rs_folder_find(const char *folder, const char *name, char found[NAME_MAX + 1], rs_error *err);

#endif
