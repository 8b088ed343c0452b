/* Answers to HTTP requests: the page, or a refusal. No request reaches a file. */
#ifndef RASTRUM_VIEWER_WEB_HTTP_H
#define RASTRUM_VIEWER_WEB_HTTP_H

#include <libwebsockets.h>

#include "app/viewer/web/listener.h"

/* page.html with page.js in it, from cmake/Viewer.cmake. */
extern const unsigned char web_page[];

typedef struct response {
    unsigned status;
    const char *body; /* static */
} response;

/* For the request whose headers `socket` holds. HTTP_STATUS_OK comes with the page. */
response http_choose_response(const listener *gate, struct lws *socket);

/* The caller then closes the connection. */
bool http_send(struct lws *socket, response answer);

#endif
