#include "app/viewer/web/web.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/web/server.h"

enum { LONGEST_WAIT_MS = 60000 };

typedef struct web {
    display base;
    mailbox mail;
    server *server;
    queued_event taken;
    bool quits_on_signals;
} web;

static volatile sig_atomic_t signalled, signal_doorbell = -1;

static void on_signal(int number) {
    (void)number;
    const int cause = errno;
    signalled = 1;
    (void)eventfd_write(signal_doorbell, 1); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
    errno = cause;
}

/* A second signal ends the program at once. */
static void catch_signals(web *self) {
    self->quits_on_signals = true;
    signal_doorbell = self->mail.doorbell;
    const struct sigaction action = {.sa_handler = on_signal,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    (void)sigaction(SIGINT, &action, NULL);
    (void)sigaction(SIGTERM, &action, NULL);
}

static display_shape measure(display *base) {
    return mailbox_shape(&((web *)base)->mail);
}

static bool present(display *base, const display_frame *frame) {
    web *self = (web *)base;
    if (!mailbox_post_frame(&self->mail, frame))
        return fail("out of memory for the page's picture");
    server_wake(self->server);
    return true;
}

static void wait_for_event(display *base, double until) {
    struct pollfd doorbell = {((web *)base)->mail.doorbell, POLLIN, 0};
    const double ms = fmin(fmax(0, until - clock_ms()), LONGEST_WAIT_MS);
    eventfd_t rings;
    if (poll(&doorbell, 1, (int)ceil(ms)) > 0) (void)eventfd_read(doorbell.fd, &rings);
}

static bool take_event(display *base, event *next) {
    web *self = (web *)base;
    if (self->quits_on_signals && signalled) {
        signalled = 0;
        *next = (event){.kind = EVENT_QUIT};
        return true;
    }
    if (!mailbox_take_event(&self->mail, &self->taken)) return false;
    *next = self->taken.event;
    next->text = self->taken.text;
    return true;
}

static void wake(display *base) {
    (void)eventfd_write(((web *)base)->mail.doorbell, 1);
}

static void set_title(display *base, const char *name) {
    web *self = (web *)base;
    mailbox_post_title(&self->mail, name);
    server_wake(self->server);
}

static void toggle_full_screen(display *base) {
    web *self = (web *)base;
    mailbox_post_full_screen(&self->mail);
    server_wake(self->server);
}

static void resize(display *base, uint32_t width, uint32_t height) {
    (void)base, (void)width, (void)height;
}

static void want_text(display *base, bool wanted) {
    (void)base, (void)wanted; /* a page always sends it */
}

static void hide(display *base) {
    web *self = (web *)base;
    server_stop(self->server);
    self->server = NULL;
}

static void close_web(display *base) {
    web *self = (web *)base;
    hide(base);
    if (self->quits_on_signals) signal_doorbell = -1;
    mailbox_free(&self->mail);
    free(self);
}

display *web_open(const web_options *options, web_address *reached_at) {
    web *self = calloc(1, sizeof *self);
    if (!self) {
        say("out of memory");
        return NULL;
    }
    self->base = (display){.measure = measure,
                           .present = present,
                           .wait = wait_for_event,
                           .take_event = take_event,
                           .wake = wake,
                           .set_title = set_title,
                           .toggle_full_screen = toggle_full_screen,
                           .resize = resize,
                           .want_text = want_text,
                           .hide = hide,
                           .close = close_web};
    listener socket;
    if (mailbox_init(&self->mail, options->width, options->height) &&
        listener_open(&socket, options->address, options->port)) {
        listener_describe(&socket, reached_at);
        self->server = server_start(&socket, &self->mail);
    }
    if (!self->server) {
        close_web(&self->base);
        return NULL;
    }
    if (options->quits_on_signals) catch_signals(self);
    return display_register(&self->base);
}
