/* What the viewer's thread and the server's exchange: frames one way, and input the other. A newer
 * frame replaces one that still waits. */
#ifndef RASTRUM_VIEWER_WEB_MAILBOX_H
#define RASTRUM_VIEWER_WEB_MAILBOX_H

#include <pthread.h>

#include "app/viewer/display/display.h"

enum { MAX_EVENTS = 512, MAX_EVENT_TEXT = 256, MAX_TITLE = 512 };

typedef struct queued_event {
    event event;
    char text[MAX_EVENT_TEXT];
} queued_event;

/* What a page is told besides pixels. */
typedef struct page_state {
    rectangle area;
    char title[MAX_TITLE];
    uint32_t full_screen_toggles;
} page_state;

typedef struct posted_frame {
    picture picture, overlay; /* copies; the overlay's pixels are a layer's */
    bool has_picture, has_overlay;
    page_state state;
} posted_frame;

typedef struct mailbox {
    int doorbell; /* an eventfd, written when the viewer has something to do */
    pthread_mutex_t lock;
    posted_frame frame;
    uint64_t picture_version, overlay_version; /* that were last posted */
    display_shape shape;
    queued_event events[MAX_EVENTS];
    uint32_t first_event, event_count;
} mailbox;

bool mailbox_init(mailbox *self, uint32_t width, uint32_t height); /* reports a failure */
void mailbox_free(mailbox *self);                                  /* after a failure too */

/* For the viewer's thread. Posting a frame fails if memory is exhausted. */
bool mailbox_post_frame(mailbox *self, const display_frame *frame);
void mailbox_post_title(mailbox *self, const char *title);
void mailbox_post_full_screen(mailbox *self);
bool mailbox_take_event(mailbox *self, queued_event *next);
display_shape mailbox_shape(mailbox *self);

/* For the server's thread. New pictures are exchanged for those in `frame`. */
void mailbox_take_frame(mailbox *self, posted_frame *frame);
void mailbox_post_event(mailbox *self, const queued_event *input);
void mailbox_post_shape(mailbox *self, display_shape shape);

#endif
