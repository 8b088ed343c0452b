#include "app/viewer/display/display.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static display *open_displays;

display *display_register(display *self) {
    if (!self) return NULL;
    pthread_mutex_lock(&lock);
    self->next = open_displays;
    open_displays = self;
    pthread_mutex_unlock(&lock);
    return self;
}

void display_close(display *self) {
    if (!self) return;
    pthread_mutex_lock(&lock);
    display **link = &open_displays;
    while (*link && *link != self) link = &(*link)->next;
    if (*link) *link = self->next;
    pthread_mutex_unlock(&lock);
    self->close(self);
}

void display_wake(void) {
    pthread_mutex_lock(&lock);
    for (display *each = open_displays; each; each = each->next) each->wake(each);
    pthread_mutex_unlock(&lock);
}
