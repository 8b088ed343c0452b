/* The JSON messages that a page sends. */
#ifndef RASTRUM_VIEWER_WEB_MESSAGE_H
#define RASTRUM_VIEWER_WEB_MESSAGE_H

#include "app/viewer/web/mailbox.h"

enum { MAX_MESSAGE_BYTES = 2048, MAX_PAGE_SIDE = 8192, MAX_PAGE_PIXELS = 4096 * 2304 };

typedef enum message_kind { MESSAGE_INPUT, MESSAGE_SHAPE, MESSAGE_SHOWN } message_kind;

typedef struct message {
    message_kind kind;
    queued_event input;
    display_shape shape;
    double held_ms; /* from an update's arrival until it was shown */
} message;

/* False if it is malformed, or a value is out of range. */
bool message_parse(const char *text, size_t size, message *parsed);

#endif
