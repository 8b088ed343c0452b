/* Survives a large file's being shortened, as an exporter does, while the library has it mapped.
 * The library cannot see to this, since signals belong to the program. */
#ifndef RASTRUM_APP_LOST_PAGES_H
#define RASTRUM_APP_LOST_PAGES_H

/* Until lost_pages_end, a page that has left its file reads as zeros. Calls do not nest. */
void lost_pages_begin(void);

/* How often that has happened since. What was being read is then worthless. */
unsigned lost_pages_seen(void);

void lost_pages_end(void);

#endif
