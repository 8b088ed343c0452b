#include "app/viewer/web/server.h"

#include <math.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/web/http.h"
#include "app/viewer/web/message.h"
#include "app/viewer/web/stream.h"

enum {
    MAX_PAGES = 8,
    MAX_CONNECTIONS = 64,
    MAX_HEADER_BYTES = 32768, /* a browser sends the cookies of every other server on localhost */
    REQUEST_SECONDS = 5,
    SILENCE_MS = 30000, /* with an update unacknowledged */
    MESSAGES_PER_SECOND = 1000,
    MESSAGE_BURST = 4000,
    PACKET_BYTES = 1 << 22,
    FAREWELL_MS = 200,
    CLOSE_ENDED = 4000 /* tells the page not to reconnect */
};

typedef struct page {
    struct lws *socket; /* NULL in a free slot */
    display_shape shape;
    double used_at;
    stream updates;
    char received[MAX_MESSAGE_BYTES];
    size_t received_size;
    double allowance, allowance_at; /* a token bucket of messages */
} page;

struct server {
    listener gate;
    mailbox *mail;
    struct lws_context *context;
    struct lws_vhost *host;
    pthread_t thread;
    atomic_bool stopping;
    screen shown;
    page pages[MAX_PAGES];
};

static page *find_page(server *self, const struct lws *socket) {
    for (page *each = self->pages; each < self->pages + MAX_PAGES; each++)
        if (each->socket == socket) return each;
    return NULL;
}

static page *leading_page(server *self) {
    page *leader = NULL;
    for (page *each = self->pages; each < self->pages + MAX_PAGES; each++)
        if (each->socket && each->shape.visible && (!leader || each->used_at > leader->used_at))
            leader = each;
    return leader;
}

static void post_shape(server *self) {
    const page *leader = leading_page(self);
    display_shape shape = leader ? leader->shape : mailbox_shape(self->mail);
    shape.visible = leader != NULL;
    if (leader) shape.refresh_ms = congestion_period_ms(&leader->updates.link);
    mailbox_post_shape(self->mail, shape);
}

static int close_with(struct lws *socket, int code, const char *reason) {
    lws_close_reason(socket, (enum lws_close_status)code, (unsigned char *)reason, strlen(reason));
    return -1;
}

static bool may_send_message(page *from, double now) {
    const double earned = (now - from->allowance_at) * MESSAGES_PER_SECOND / 1000;
    from->allowance = fmin(from->allowance + earned, MESSAGE_BURST) - 1;
    from->allowance_at = now;
    return from->allowance >= 0;
}

/* A pointer that only passes over a page does not give it the lead. */
static bool takes_lead(const event *input) {
    return input->down || input->kind == EVENT_WHEEL || input->kind == EVENT_PINCH;
}

static bool act_on_message(server *self, page *from, double now) {
    message parsed;
    if (!message_parse(from->received, from->received_size, &parsed)) return false;
    if (parsed.kind == MESSAGE_SHOWN &&
        !congestion_acknowledged(&from->updates.link, parsed.held_ms, now))
        return false;
    if (parsed.kind == MESSAGE_SHAPE) from->shape = parsed.shape;
    if (parsed.kind == MESSAGE_SHAPE || takes_lead(&parsed.input.event)) from->used_at = now;
    post_shape(self);
    if (parsed.kind != MESSAGE_INPUT)
        lws_callback_on_writable(from->socket);
    else if (from == leading_page(self))
        mailbox_post_event(self->mail, &parsed.input);
    return true;
}

static int receive(server *self, page *from, const void *data, size_t size) {
    const double now = clock_ms();
    if (!may_send_message(from, now))
        return close_with(from->socket, LWS_CLOSE_STATUS_POLICY_VIOLATION, "too many messages");
    if (size > MAX_MESSAGE_BYTES - from->received_size)
        return close_with(from->socket, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE,
                          "a message is too long");
    if (size) memcpy(from->received + from->received_size, data, size);
    from->received_size += size;
    if (!lws_is_final_fragment(from->socket)) return 0;
    const bool ok = act_on_message(self, from, now);
    from->received_size = 0;
    return ok ? 0 : close_with(from->socket, LWS_CLOSE_STATUS_INVALID_PAYLOAD, "a bad message");
}

static double next_update_due(const server *self, const page *to) {
    return to->shape.visible ? stream_due(&to->updates, &self->shown) : INFINITY;
}

static double gives_up_at(const page *to) {
    const congestion *link = &to->updates.link;
    return link->in_flight_count ? link->in_flight[0].sent_at + SILENCE_MS : INFINITY;
}

static int send_update(server *self, page *to) {
    if (self->stopping) return close_with(to->socket, CLOSE_ENDED, "the viewer has ended");
    if (next_update_due(self, to) <= clock_ms()) {
        if (to != leading_page(self))
            to->updates.full_screen_toggles = self->shown.state.full_screen_toggles;
        update next;
        if (!stream_next(&to->updates, &self->shown, LWS_PRE, &next))
            return close_with(to->socket, LWS_CLOSE_STATUS_UNEXPECTED_CONDITION, "out of memory");
        const int sent = lws_write(to->socket, next.memory + LWS_PRE, next.size, LWS_WRITE_BINARY);
        free(next.memory);
        if (sent < 0) return -1;
    }
    const double due = fmin(next_update_due(self, to), gives_up_at(to));
    if (isfinite(due))
        lws_set_timer_usecs(to->socket, (lws_usec_t)(1000 * fmax(due - clock_ms(), 0.1)));
    return 0;
}

static int serve_page(server *self, page *each, enum lws_callback_reasons reason, void *data,
                      size_t size) {
    switch (reason) {
    case LWS_CALLBACK_RECEIVE: return receive(self, each, data, size);
    case LWS_CALLBACK_SERVER_WRITEABLE: return send_update(self, each);
    case LWS_CALLBACK_TIMER:
        lws_callback_on_writable(each->socket);
        return clock_ms() >= gives_up_at(each) ? -1 : 0;
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        if (each == leading_page(self))
            mailbox_post_event(self->mail, &(queued_event){.event.kind = EVENT_BLUR});
        each->socket = NULL;
        post_shape(self);
        return 0;
    default: return 0;
    }
}

/* libwebsockets closes a connection for which it has no room. */
static void accept_connection(server *self) {
    const int on = 1, socket = accept4(self->gate.socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0) return;
    (void)setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    /* After lws_adopt_socket_vhost, version 4.0 waits for a TLS handshake that never starts. */
    (void)lws_adopt_descriptor_vhost(self->host, LWS_ADOPT_SOCKET | LWS_ADOPT_HTTP,
                                     (lws_sock_file_fd_type){.sockfd = socket}, NULL, NULL);
}

static int confirm_upgrade(server *self, struct lws *socket, const char *protocol) {
    response answer = http_choose_response(&self->gate, socket);
    if (answer.status == HTTP_STATUS_OK && strcasecmp(protocol, "websocket") == 0) {
        if (find_page(self, NULL)) return 0;
        answer = (response){HTTP_STATUS_SERVICE_UNAVAILABLE, "Too many pages are open."};
    }
    (void)http_send(socket, answer);
    return -1;
}

static int add_page(server *self, struct lws *socket) {
    page *added = find_page(self, NULL);
    if (!added || self->stopping) return -1;
    *added = (page){socket, .updates.full_screen_toggles = self->shown.state.full_screen_toggles};
    return 0;
}

static int on_callback(struct lws *socket, enum lws_callback_reasons reason, void *session,
                       void *data, size_t size) {
    (void)session;
    if (!socket) return 0;
    server *self = lws_context_user(lws_get_context(socket));
    page *known = find_page(self, socket);
    if (known) return serve_page(self, known, reason, data, size);
    switch (reason) {
    case LWS_CALLBACK_RAW_RX_FILE: accept_connection(self); return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return confirm_upgrade(self, socket, data);
    case LWS_CALLBACK_ESTABLISHED: return add_page(self, socket);
    case LWS_CALLBACK_HTTP:
        (void)http_send(socket, http_choose_response(&self->gate, socket));
        return -1;
    default: return 0;
    }
}

/* Returns whether there are any. */
static bool wake_pages(server *self) {
    bool any = false;
    for (page *each = self->pages; each < self->pages + MAX_PAGES; each++) {
        if (each->socket) lws_callback_on_writable(each->socket);
        any |= each->socket != NULL;
    }
    return any;
}

static void *serve(void *argument) {
    server *self = argument;
    while (!self->stopping) {
        if (screen_update(&self->shown, self->mail)) (void)wake_pages(self);
        if (lws_service(self->context, 0) < 0) break;
    }
    if (!self->stopping) {
        say("the server has failed");
        mailbox_post_event(self->mail, &(queued_event){.event.kind = EVENT_QUIT});
    }
    /* A negative timeout does not wait. */
    for (const double end = clock_ms() + FAREWELL_MS; wake_pages(self) && clock_ms() < end;) {
        (void)lws_service(self->context, -1);
        (void)usleep(1000);
    }
    return NULL;
}

/* The socket is ours, so that a failure to bind names its cause. */
static bool create_context(server *self) {
    static const struct lws_protocols protocols[] = {
        {.name = "rastrum", .callback = on_callback, .tx_packet_size = PACKET_BYTES}, {0}};
    const struct lws_context_creation_info info = {.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                                   .protocols = protocols,
                                                   .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
                                                   .user = self,
                                                   .gid = (gid_t)-1,
                                                   .uid = (uid_t)-1,
                                                   .fd_limit_per_thread = MAX_CONNECTIONS,
                                                   .max_http_header_data = MAX_HEADER_BYTES,
                                                   .timeout_secs = REQUEST_SECONDS,
                                                   .timeout_secs_ah_idle = REQUEST_SECONDS};
    lws_set_log_level(0, NULL);
    self->context = lws_create_context(&info);
    self->host = self->context ? lws_create_vhost(self->context, &info) : NULL;
    if (!self->host) {
        (void)close(self->gate.socket);
        return false;
    }
    return lws_adopt_descriptor_vhost(self->host, LWS_ADOPT_RAW_FILE_DESC,
                                      (lws_sock_file_fd_type){.filefd = self->gate.socket},
                                      protocols[0].name, NULL);
}

static void destroy(server *self) {
    if (self->context) lws_context_destroy(self->context);
    screen_free(&self->shown);
    free(self);
}

server *server_start(const listener *gate, mailbox *mail) {
    server *self = calloc(1, sizeof *self);
    if (self) {
        self->gate = *gate;
        self->mail = mail;
        if (create_context(self) && pthread_create(&self->thread, NULL, serve, self) == 0)
            return self;
        destroy(self);
    } else {
        (void)close(gate->socket);
    }
    say("cannot start the server");
    return NULL;
}

void server_wake(server *self) {
    if (self) lws_cancel_service(self->context);
}

void server_stop(server *self) {
    if (!self) return;
    self->stopping = true;
    server_wake(self);
    pthread_join(self->thread, NULL);
    destroy(self);
}
