#include "app/viewer/web/mailbox.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "app/util/text.h"

bool mailbox_init(mailbox *self, uint32_t width, uint32_t height) {
    *self = (mailbox){.doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .picture_version = UINT64_MAX,
                      .overlay_version = UINT64_MAX,
                      .shape = {width, height, .pixel_ratio = 1, .refresh_ms = 1000.0 / 60}};
    return self->doorbell >= 0 || fail("cannot start the server: %s", strerror(errno));
}

void mailbox_free(mailbox *self) {
    if (self->doorbell >= 0) (void)close(self->doorbell);
    free(self->frame.picture.pixels);
    free(self->frame.overlay.pixels);
}

static bool copy_pixels(picture *to, const uint32_t *pixels, uint32_t width, uint32_t height) {
    const size_t bytes = pixels ? sizeof *pixels * width * height : 0;
    if (bytes > to->capacity) {
        free(to->pixels);
        *to = (picture){.pixels = malloc(bytes)};
        if (!to->pixels) return false;
        to->capacity = bytes;
    }
    to->width = bytes ? width : 0;
    to->height = bytes ? height : 0;
    if (bytes) memcpy(to->pixels, pixels, bytes);
    return true;
}

bool mailbox_post_frame(mailbox *self, const display_frame *frame) {
    const picture *shown = frame->picture;
    const layer *overlay = frame->overlay;
    posted_frame *posted = &self->frame;
    bool ok = true;
    pthread_mutex_lock(&self->lock);
    if (frame->picture_version != self->picture_version) {
        ok = copy_pixels(&posted->picture, shown->pixels, shown->width, shown->height);
        posted->has_picture = true;
    }
    if (ok && overlay->version != self->overlay_version) {
        ok = copy_pixels(&posted->overlay, overlay->pixels, overlay->width, overlay->height);
        posted->has_overlay = true;
    }
    self->picture_version = frame->picture_version;
    self->overlay_version = overlay->version;
    posted->state.area = frame->area;
    pthread_mutex_unlock(&self->lock);
    return ok;
}

void mailbox_post_title(mailbox *self, const char *title) {
    pthread_mutex_lock(&self->lock);
    (void)snprintf(self->frame.state.title, MAX_TITLE, "%s", title);
    pthread_mutex_unlock(&self->lock);
}

void mailbox_post_full_screen(mailbox *self) {
    pthread_mutex_lock(&self->lock);
    self->frame.state.full_screen_toggles++;
    pthread_mutex_unlock(&self->lock);
}

static bool take_picture(bool *is_new, picture *posted, picture *taken) {
    if (!*is_new) return false;
    const picture old = *taken;
    *taken = *posted;
    *posted = old;
    *is_new = false;
    return true;
}

void mailbox_take_frame(mailbox *self, posted_frame *frame) {
    posted_frame *posted = &self->frame;
    pthread_mutex_lock(&self->lock);
    frame->has_picture = take_picture(&posted->has_picture, &posted->picture, &frame->picture);
    frame->has_overlay = take_picture(&posted->has_overlay, &posted->overlay, &frame->overlay);
    frame->state = posted->state;
    pthread_mutex_unlock(&self->lock);
}

static bool merge_moves(event *last, const event *next) {
    if (last->kind != EVENT_POINTER_MOVE || next->kind != EVENT_POINTER_MOVE ||
        last->held != next->held || last->modifiers != next->modifiers)
        return false;
    const double dx = last->dx, dy = last->dy;
    *last = *next;
    last->dx += dx;
    last->dy += dy;
    return true;
}

void mailbox_post_event(mailbox *self, const queued_event *input) {
    pthread_mutex_lock(&self->lock);
    const uint32_t end = self->first_event + self->event_count;
    event *last = &self->events[(end + MAX_EVENTS - 1) % MAX_EVENTS].event;
    if (self->event_count == MAX_EVENTS) {
        *last = (event){.kind = EVENT_BLUR}; /* what is lost may have released a key */
    } else if (!self->event_count || !merge_moves(last, &input->event)) {
        self->events[end % MAX_EVENTS] = *input;
        self->event_count++;
    }
    pthread_mutex_unlock(&self->lock);
    (void)eventfd_write(self->doorbell, 1);
}

bool mailbox_take_event(mailbox *self, queued_event *next) {
    pthread_mutex_lock(&self->lock);
    const bool found = self->event_count > 0;
    if (found) {
        *next = self->events[self->first_event];
        self->first_event = (self->first_event + 1) % MAX_EVENTS;
        self->event_count--;
    }
    pthread_mutex_unlock(&self->lock);
    return found;
}

void mailbox_post_shape(mailbox *self, display_shape shape) {
    pthread_mutex_lock(&self->lock);
    const display_shape old = self->shape;
    self->shape = shape;
    pthread_mutex_unlock(&self->lock);
    if (shape.width != old.width || shape.height != old.height ||
        shape.pixel_ratio != old.pixel_ratio || shape.visible != old.visible)
        mailbox_post_event(self, &(queued_event){.event.kind = EVENT_REDRAW});
}

display_shape mailbox_shape(mailbox *self) {
    pthread_mutex_lock(&self->lock);
    const display_shape shape = self->shape;
    pthread_mutex_unlock(&self->lock);
    return shape;
}
