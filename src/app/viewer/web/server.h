/* The thread that serves the page and its WebSockets. All pages show the same screen, in the shape
 * of the one that was last used. */
#ifndef RASTRUM_VIEWER_WEB_SERVER_H
#define RASTRUM_VIEWER_WEB_SERVER_H

#include "app/viewer/web/listener.h"
#include "app/viewer/web/mailbox.h"

typedef struct server server;

/* It takes over the listener's socket, even if it fails, which it reports. */
server *server_start(const listener *gate, mailbox *mail);
void server_wake(server *self); /* after posting to the mailbox; accepts NULL */
void server_stop(server *self); /* accepts NULL */

#endif
