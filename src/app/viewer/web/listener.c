#include "app/viewer/web/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

#include "app/util/text.h"

enum { BACKLOG = 64 };

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static bool make_token(listener *self) {
    uint8_t bytes[TOKEN_LENGTH / 2];
    if (getentropy(bytes, sizeof bytes) != 0)
        return fail("cannot make a random token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        (void)snprintf(self->token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

static bool is_loopback(const socket_address *address) {
    return address->any.sa_family == AF_INET
               ? ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

static bool is_wildcard(const socket_address *address) {
    return address->any.sa_family == AF_INET ? address->v4.sin_addr.s_addr == INADDR_ANY
                                             : IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}

static bool bind_socket(listener *self, const struct addrinfo *found, const char *address) {
    const int on = 1;
    socket_address bound = {0};
    socklen_t size = sizeof bound;
    self->socket = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (self->socket < 0 || setsockopt(self->socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) ||
        bind(self->socket, found->ai_addr, found->ai_addrlen) || listen(self->socket, BACKLOG) ||
        getsockname(self->socket, &bound.any, &size)) {
        const int cause = errno;
        if (self->socket >= 0) (void)close(self->socket);
        return fail("cannot listen on port %u of %s: %s%s", self->port, address, strerror(cause),
                    cause == EADDRINUSE ? "; leave the port out to take a free one" : "");
    }
    self->port = ntohs(bound.any.sa_family == AF_INET ? bound.v4.sin_port : bound.v6.sin6_port);
    self->loopback = is_loopback(&bound);
    if (is_wildcard(&bound))
        memcpy(self->name, self->machine, MAX_HOST);
    else
        (void)snprintf(self->name, MAX_HOST, strchr(address, ':') ? "[%s]" : "%s", address);
    return true;
}

bool listener_open(listener *self, const char *address, uint32_t port) {
    *self = (listener){.port = port};
    if (gethostname(self->machine, MAX_HOST - 1) != 0) strcpy(self->machine, "localhost");
    if (!make_token(self)) return false;
    if (!address) address = "127.0.0.1";
    char service[16];
    (void)snprintf(service, sizeof service, "%u", port);
    const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    const int cause = getaddrinfo(address, service, &hints, &found);
    if (cause) return fail("cannot listen on %s: %s", address, gai_strerror(cause));
    const bool ok = bind_socket(self, found, address);
    freeaddrinfo(found);
    return ok;
}

void listener_describe(const listener *self, web_address *reached_at) {
    (void)snprintf(reached_at->url, WEB_TEXT_SIZE, "http://%s:%u/?token=%s", self->name, self->port,
                   self->token);
    struct passwd entry, *user = NULL;
    char strings[4096];
    (void)getpwuid_r(getuid(), &entry, strings, sizeof strings, &user);
    reached_at->tunnel[0] = '\0';
    if (self->loopback)
        (void)snprintf(reached_at->tunnel, WEB_TEXT_SIZE, "ssh -L %u:%s:%u %.64s%s%s", self->port,
                       self->name, self->port, user ? user->pw_name : "", user ? "@" : "",
                       self->machine);
}

/* The time that it takes tells nothing of where they differ. */
static bool is_token(const listener *self, const char *token) {
    if (strlen(token) != TOKEN_LENGTH) return false;
    volatile unsigned difference = 0;
    for (int i = 0; i < TOKEN_LENGTH; i++) difference |= (unsigned)(token[i] ^ self->token[i]);
    return difference == 0;
}

static bool parse_address(const char *name, socket_address *address) {
    char inner[MAX_HOST];
    const size_t length = strlen(name);
    address->any.sa_family =
        length > 2 && *name == '[' && name[length - 1] == ']' ? AF_INET6 : AF_INET;
    if (address->any.sa_family == AF_INET)
        return inet_pton(AF_INET, name, &address->v4.sin_addr) == 1;
    (void)snprintf(inner, sizeof inner, "%.*s", (int)length - 2, name + 1);
    return inet_pton(AF_INET6, inner, &address->v6.sin6_addr) == 1;
}

/* Another site's name could have been rebound to this address. Any port will do, since a tunnel
 * has its own. */
static bool is_our_host(const listener *self, const char *host) {
    const char *colon = strrchr(host, ':');
    const bool has_port = colon && !colon[1 + strspn(colon + 1, "0123456789")];
    const size_t length = has_port ? (size_t)(colon - host) : strlen(host);
    char name[MAX_HOST];
    if (length >= MAX_HOST) return false;
    (void)snprintf(name, sizeof name, "%.*s", (int)length, host);
    socket_address address = {0};
    if (parse_address(name, &address)) return !self->loopback || is_loopback(&address);
    return !strcasecmp(name, "localhost") || !strcasecmp(name, self->name) ||
           (!self->loopback && !strcasecmp(name, self->machine));
}

static bool is_same_origin(const char *origin, const char *host) {
    const size_t scheme = !strncmp(origin, "http://", 7)    ? 7
                          : !strncmp(origin, "https://", 8) ? 8
                                                            : 0;
    return scheme && !strcasecmp(origin + scheme, host);
}

const char *listener_refusal(const listener *self, const char *token, const char *host,
                             const char *origin) {
    if (!is_token(self, token))
        return "The token is wrong or missing. Open the whole address that rastrum printed; each "
               "run has a new one.";
    if (!is_our_host(self, host))
        return "This is not a name that rastrum listens on. Open the address that it printed.";
    if (*origin && !is_same_origin(origin, host)) return "Pages of other sites may not connect.";
    return NULL;
}
