#include "app/viewer/web/http.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FIELD = 320, MAX_HEADERS = 512 };

/* One that is too long to copy gives text that no check accepts. */
static const char *read_header(struct lws *socket, enum lws_token_indexes name, char *text) {
    *text = '\0';
    return lws_hdr_copy(socket, text, MAX_FIELD, name) < 0 ? "?" : text;
}

static const char *read_token(struct lws *socket, char *text) {
    static const char name[] = "token=";
    for (int i = 0; lws_hdr_copy_fragment(socket, text, MAX_FIELD, WSI_TOKEN_HTTP_URI_ARGS, i) > 0;
         i++)
        if (strncmp(text, name, strlen(name)) == 0) return text + strlen(name);
    return "";
}

response http_choose_response(const listener *gate, struct lws *socket) {
    char token[MAX_FIELD], host[MAX_FIELD], origin[MAX_FIELD], path[MAX_FIELD];
    const char *refusal =
        listener_refusal(gate, read_token(socket, token), read_header(socket, WSI_TOKEN_HOST, host),
                         read_header(socket, WSI_TOKEN_ORIGIN, origin));
    if (refusal) return (response){HTTP_STATUS_FORBIDDEN, refusal};
    if (strcmp(read_header(socket, WSI_TOKEN_GET_URI, path), "/") != 0)
        return (response){HTTP_STATUS_NOT_FOUND, "There is only the viewer's page, at /."};
    return (response){HTTP_STATUS_OK, (const char *)web_page};
}

bool http_send(struct lws *socket, response answer) {
    const size_t length = strlen(answer.body);
    char *memory = malloc(LWS_PRE + MAX_HEADERS + length);
    if (!memory) return false;
    const bool is_page = answer.status == HTTP_STATUS_OK;
    const int size = snprintf(
        memory + LWS_PRE, MAX_HEADERS + length,
        "HTTP/1.1 %u %s\r\n"
        "Content-Type: text/%s; charset=utf-8\r\n"
        "Content-Length: %zu\r\n"
        "Content-Security-Policy: default-src 'none'; script-src 'unsafe-inline'; "
        "style-src 'unsafe-inline'; img-src data:; connect-src 'self'\r\n"
        "Referrer-Policy: no-referrer\r\n"
        "X-Content-Type-Options: nosniff\r\n"
        "Cache-Control: no-store\r\n"
        "Connection: close\r\n\r\n%s",
        answer.status, is_page ? "OK" : "Refused", is_page ? "html" : "plain", length, answer.body);
    const bool ok = size > 0 && lws_write(socket, (unsigned char *)memory + LWS_PRE, (size_t)size,
                                          LWS_WRITE_HTTP_FINAL) == size;
    free(memory);
    return ok;
}
