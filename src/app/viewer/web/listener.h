/* The listening socket, and who may use it. */
#ifndef RASTRUM_VIEWER_WEB_LISTENER_H
#define RASTRUM_VIEWER_WEB_LISTENER_H

#include <stdbool.h>
#include <stdint.h>

enum { TOKEN_LENGTH = 32, MAX_HOST = 256, WEB_TEXT_SIZE = 640 };

typedef struct web_address {
    char url[WEB_TEXT_SIZE];
    char tunnel[WEB_TEXT_SIZE]; /* the ssh command that reaches it, or empty if none is needed */
} web_address;

typedef struct listener {
    int socket;
    uint32_t port;
    bool loopback;
    char name[MAX_HOST]; /* as the URL has it */
    char machine[MAX_HOST];
    char token[TOKEN_LENGTH + 1];
} listener;

/* Reports a failure. After success, the socket is the caller's to close. */
bool listener_open(listener *self, const char *address, uint32_t port);
void listener_describe(const listener *self, web_address *reached_at);

/* Why a request is refused, or NULL. What the request lacks is an empty string. */
const char *listener_refusal(const listener *self, const char *token, const char *host,
                             const char *origin);

#endif
