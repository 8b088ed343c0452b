/* Survives a large file's being shortened, as an exporter does, while the library has it mapped.
 * The library cannot see to this, since signals belong to the program. */
#ifndef RASTRUM_APP_LOST_PAGES_H
#define RASTRUM_APP_LOST_PAGES_H

#include <stdbool.h>

/* Until lost_pages_end, a page that has left its file reads as zeros. For one load at a time. */
void lost_pages_begin(void);

/* Whether that has happened since. What was read is then worthless. */
bool lost_pages_seen(void);

void lost_pages_end(void);

#endif
