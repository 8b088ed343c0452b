#include "io/assimp/child.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "io/assimp/protocol.h"

#define PROGRAM_NAME "rastrum-assimp"

enum {
    LARGE_BYTES = 1 << 20,
    POLL_MS = 50,
    WAIT_FACTOR = 60 /* times the CPU limit, for a child that is stuck without using the CPU */
};

/* ---- Waiting -------------------------------------------------------------------------------- */

/* The exit status is never used, because a host that ignores SIGCHLD or reaps children loses it. */
static bool is_running(rs_child *child) {
    if (child->pid && waitpid(child->pid, NULL, WNOHANG) != 0) child->pid = 0;
    return child->pid != 0;
}

static bool fail_ended(const rs_child *child) {
    return rs_fail(child->reader->err, RS_ERR_FORMAT,
                   "Assimp crashed or was killed; the file may be damaged or truncated");
}

/* The limit is on CPU time, so that a busy machine fails no import. */
static bool check_time(const rs_child *child) {
    const double limit = rs_assimp_cpu_seconds(child->input_bytes);
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(child->pid, &clock) == 0) (void)clock_gettime(clock, &used);
    if ((double)used.tv_sec + 1e-9 * (double)used.tv_nsec < limit &&
        child->waited_seconds < WAIT_FACTOR * limit)
        return true;
    return rs_fail(child->reader->err, RS_ERR_LIMIT,
                   "Assimp did not finish within its time limit, %.0f s for a file of this size; "
                   "the file may be damaged or truncated",
                   limit);
}

/* Returns when the socket may be ready. The socket alone does not tell that the child has ended:
 * a fork of the host may hold a copy of the child's end. */
static bool wait_for(rs_child *child, short event) {
    if (!child->pid) return fail_ended(child);
    const int ready = poll(&(struct pollfd){.fd = child->socket, .events = event}, 1, POLL_MS);
    if (ready > 0) return true;
    if (ready == 0) child->waited_seconds += POLL_MS / 1e3;
    return rs_progress_poll(child->reader->progress, child->reader->err) &&
           (!is_running(child) || check_time(child));
}

/* Handles a send or a receive that moved nothing. */
static bool recover(rs_child *child, ssize_t result, short event) {
    if (result == 0 || errno == EPIPE || errno == ECONNRESET) return fail_ended(child);
    if (errno == EAGAIN || errno == EINTR) return wait_for(child, event);
    if (errno == EFAULT)
        return rs_fail(child->reader->err, RS_ERR_IO, "a file changed while it was read");
    return rs_fail(child->reader->err, RS_ERR_IO, "cannot reach " PROGRAM_NAME ": %s",
                   strerror(errno));
}

/* ---- Sending and receiving ------------------------------------------------------------------ */

static bool send_bytes(rs_child *child, const void *from, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t sent = send(child->socket, (const char *)from + done, size - done,
                                  MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent > 0)
            done += (size_t)sent;
        else if (!recover(child, sent, POLLOUT))
            return false;
    }
    return true;
}

bool rs_child_send_file(rs_child *child, const rs_bytes *file) {
    const uint64_t size = file ? file->size : RS_ASSIMP_NO_FILE;
    if (file) child->input_bytes += size;
    return send_bytes(child, &size, sizeof size) &&
           (!file || send_bytes(child, file->data, file->size));
}

bool rs_child_fail_memory(const rs_child *child) {
    return rs_fail(child->reader->err, RS_ERR_LIMIT,
                   "Assimp ran out of memory, of which its limit is %.0f MB for a file of this "
                   "size; the file may be damaged or truncated",
                   (double)rs_assimp_memory_bytes(child->input_bytes) / 1e6);
}

bool rs_child_fail_protocol(const rs_child *child) {
    return rs_fail(child->reader->err, RS_ERR_FORMAT,
                   PROGRAM_NAME " sent invalid data; the file may be damaged");
}

/* The child may send as much as it may hold. */
static bool check_room(const rs_child *child, uint64_t count, size_t item_size) {
    const uint64_t room = rs_assimp_memory_bytes(child->input_bytes) - child->output_bytes;
    return count <= room / item_size || rs_child_fail_memory(child);
}

bool rs_child_receive(rs_child *child, void *to, size_t size) {
    if (!check_room(child, size, 1)) return false;
    child->output_bytes += size;
    for (size_t done = 0; done < size;) {
        if (child->at == child->end) {
            const ssize_t got =
                recv(child->socket, child->buffer, sizeof child->buffer, MSG_DONTWAIT);
            if (got <= 0 && !recover(child, got, POLLIN)) return false;
            child->at = 0;
            child->end = got > 0 ? (size_t)got : 0;
        }
        const size_t held = child->end - child->at, part = held < size - done ? held : size - done;
        memcpy((char *)to + done, child->buffer + child->at, part);
        child->at += part;
        done += part;
    }
    return true;
}

void *rs_child_receive_array(rs_child *child, uint64_t count, size_t item_size) {
    if (!check_room(child, count, item_size)) return NULL;
    void *items = rs_alloc(count, item_size, child->reader->err);
    if (items && rs_child_receive(child, items, count * item_size)) return items;
    free(items);
    return NULL;
}

/* ---- Starting and stopping ------------------------------------------------------------------ */

static char program[PATH_MAX + sizeof PROGRAM_NAME];

/* The program is beside the file that holds this code. That file's name may be relative, so it is
 * resolved as the library loads, before the host can change its working folder. */
__attribute__((constructor)) static void find_program(void) {
    Dl_info library;
    if (dladdr(program, &library) && realpath(library.dli_fname, program))
        memcpy(strrchr(program, '/') + 1, PROGRAM_NAME, sizeof PROGRAM_NAME);
    else
        program[0] = 0;
}

/* The host's environment; to be freed. Page faults in a new process would be a third of the time of
 * a large import, so its allocator is told to keep freed memory and to use huge pages. */
static char **make_environment(const rs_reader *reader) {
    size_t count = 0;
    while (environ && environ[count]) count++;
    char **variables = rs_alloc(count + 2, sizeof *variables, reader->err);
    if (!variables) return NULL;
    char **next = variables;
    if (reader->bytes.size >= LARGE_BYTES)
        *next++ = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=0x1000000:"
                  "glibc.malloc.trim_threshold=0x10000000";
    for (size_t i = 0; i < count; i++) next[i] = environ[i];
    return variables;
}

/* Returns an errno value. The child has its own process group, so that the host alone decides what
 * Ctrl-C does. Its standard error is the socket until it has started. */
static int spawn(rs_child *child, int socket, char *const *environment) {
    const char *path = child->reader->path, *slash = strrchr(path, '/');
    char *const arguments[] = {program, (char *)(slash ? slash + 1 : path), NULL};
    posix_spawnattr_t settings;
    posix_spawn_file_actions_t actions;
    int cause = posix_spawnattr_init(&settings);
    if (cause) return cause;
    cause = posix_spawn_file_actions_init(&actions);
    if (!cause) {
        cause = posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP);
        if (!cause) cause = posix_spawn_file_actions_adddup2(&actions, socket, STDERR_FILENO);
        if (!cause) cause = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDIN_FILENO);
        if (!cause)
            cause =
                posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        if (!cause)
            cause = posix_spawn(&child->pid, program, &actions, &settings, arguments, environment);
        posix_spawn_file_actions_destroy(&actions);
    }
    posix_spawnattr_destroy(&settings);
    return cause;
}

static bool cannot_start(const rs_child *child, const char *why) {
    return rs_fail(child->reader->err, RS_ERR_IO,
                   "this format needs Assimp, but cannot start %s: %.*s",
                   *program ? program : PROGRAM_NAME, (int)strcspn(why, "\n"), why);
}

static bool await_start(rs_child *child) {
    char said[512] = "", next;
    for (size_t length = 0; rs_child_receive(child, &next, 1); length++) {
        if (!next) return true;
        if (length + 1 < sizeof said) said[length] = next;
    }
    if (child->reader->err->status == RS_ERR_CANCELLED) return false;
    return cannot_start(child, *said ? said : "it gave no answer");
}

bool rs_child_start(rs_child *child, const rs_reader *reader) {
    *child = (rs_child){.reader = reader, .socket = -1};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_start(child, strerror(errno));
    child->socket = ends[0];
    char **environment = make_environment(reader);
    const int cause = environment ? spawn(child, ends[1], environment) : 0;
    close(ends[1]);
    if (!environment) return false;
    free(environment);
    if (!cause) return await_start(child) && rs_child_send_file(child, &reader->bytes);
    child->pid = 0;
    return cannot_start(child, strerror(cause));
}

void rs_child_stop(rs_child *child) {
    if (is_running(child) && kill(child->pid, SIGKILL) == 0)
        (void)TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0));
    if (child->socket >= 0) close(child->socket);
}
