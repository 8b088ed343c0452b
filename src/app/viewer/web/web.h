/* The display that is a page in a browser. docs/contributing/web-viewer.md has its protocol. */
#ifndef RASTRUM_VIEWER_WEB_WEB_H
#define RASTRUM_VIEWER_WEB_WEB_H

#include "app/viewer/display/display.h"
#include "app/viewer/web/listener.h"

typedef struct web_options {
    const char *address;    /* to listen on; NULL is 127.0.0.1 */
    uint32_t port;          /* 0 takes a free one */
    uint32_t width, height; /* until a page gives its own */
    bool quits_on_signals;  /* SIGINT and SIGTERM become EVENT_QUIT; for one display at a time */
} web_options;

display *web_open(const web_options *options, web_address *reached_at); /* reports a failure */

#endif
