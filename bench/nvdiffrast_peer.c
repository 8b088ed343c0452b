#include "nvdiffrast_peer.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, STAGED_ITEMS = 1 << 16 };

static const double NEAREST = 0.01; /* scene units */

static const char SCRIPT[] = {
#include "nvdiffrast_peer.py.inc"
    0};

/* These three are the script's too. */
typedef enum action { ACTION_LOAD, ACTION_DRAW, ACTION_READ } action;

typedef struct request {
    uint32_t action, width, height, views, vertices, triangles;
} request;

typedef struct reply {
    double ms;
    uint32_t failed;
    char text[500];
} reply;

/* A position or a triangle. */
typedef union triple {
    float position[3];
    uint32_t corners[3];
} triple;

struct nvdiffrast_peer {
    pid_t process; /* 0 while there is none */
    int socket;    /* the script's standard input, which it also writes to */
    reply greeting;
    size_t pixels;
    size_t staged_count;
    triple staged[STAGED_ITEMS];
};

static void stop(nvdiffrast_peer *peer) {
    if (!peer->process) return;
    close(peer->socket);
    kill(peer->process, SIGKILL);
    waitpid(peer->process, NULL, 0);
    peer->process = 0;
}

static bool lose(nvdiffrast_peer *peer, bool timed_out, rs_error *err) {
    stop(peer);
    if (timed_out)
        return rs_fail(err, RS_ERR_DEVICE, "python3 gave no answer in %d s", PATIENCE_SECONDS);
    return rs_fail(err, RS_ERR_DEVICE, "python3 ended without an answer");
}

static bool receive(nvdiffrast_peer *peer, void *data, size_t bytes, rs_error *err) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t got = recv(peer->socket, (char *)data + done, bytes - done, 0);
        if (got <= 0) return lose(peer, got < 0 && errno == EAGAIN, err);
        done += (size_t)got;
    }
    return true;
}

static bool transmit(nvdiffrast_peer *peer, const void *data, size_t bytes, rs_error *err) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t sent =
            send(peer->socket, (const char *)data + done, bytes - done, MSG_NOSIGNAL);
        if (sent < 0) return lose(peer, errno == EAGAIN, err);
        done += (size_t)sent;
    }
    return true;
}

static bool await(nvdiffrast_peer *peer, reply *answer, rs_error *err) {
    if (!receive(peer, answer, sizeof *answer, err)) return false;
    answer->text[sizeof answer->text - 1] = '\0';
    if (!answer->failed) return true;
    stop(peer);
    return rs_fail(err, RS_ERR_DEVICE, "%s", answer->text);
}

/* Returns an error number. What Python prints goes to standard error, out of the table. */
static int spawn(pid_t *process, int input) {
    char *const arguments[] = {"python3", "-c", (char *)SCRIPT, NULL};
    posix_spawn_file_actions_t files;
    int code = posix_spawn_file_actions_init(&files);
    if (code) return code;
    code = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    if (!code) code = posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    if (!code) code = posix_spawnp(process, arguments[0], &files, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    return code;
}

static bool start(nvdiffrast_peer *peer, rs_error *err) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return rs_fail(err, RS_ERR_IO, "cannot make a socket: %s", strerror(errno));
    const struct timeval timeout = {.tv_sec = PATIENCE_SECONDS};
    const bool limited =
        setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0 &&
        setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) == 0;
    pid_t process = 0;
    const int code = limited ? spawn(&process, ends[1]) : errno;
    close(ends[1]);
    if (code) {
        close(ends[0]);
        return rs_fail(err, RS_ERR_IO, "cannot run python3: %s", strerror(code));
    }
    peer->process = process;
    peer->socket = ends[0];
    return await(peer, &peer->greeting, err);
}

nvdiffrast_peer *nvdiffrast_peer_open(rs_error *err) {
    nvdiffrast_peer *peer = rs_alloc(1, sizeof *peer, err);
    if (peer && start(peer, err)) return peer;
    free(peer);
    return NULL;
}

void nvdiffrast_peer_close(nvdiffrast_peer *peer) {
    if (peer) stop(peer);
    free(peer);
}

const char *nvdiffrast_peer_name(const nvdiffrast_peer *peer) {
    return peer->greeting.text;
}

/* Its depth is fixed-point, from -1 at the near plane to 1 at infinity, so that plane is as far
 * away as the scene allows. */
static bool send_camera(nvdiffrast_peer *peer, const rs_view *view, const rs_camera *camera,
                        const rs_scene_info *scene, rs_error *err) {
    const rs_transform flat = peer_world_to_clip(view, camera, 0, 0);
    double near = flat.m[15];
    for (int axis = 0; axis < 3; axis++) {
        const double forward = flat.m[4 * axis + 3];
        near += fmin(forward * scene->bounds_min[axis], forward * scene->bounds_max[axis]);
    }
    const rs_transform exact = peer_world_to_clip(view, camera, -2 * fmax(0.9 * near, NEAREST), -1);
    float matrix[16];
    for (int i = 0; i < 16; i++) matrix[i] = (float)exact.m[i];
    return transmit(peer, matrix, sizeof matrix, err);
}

static bool flush(nvdiffrast_peer *peer, rs_error *err) {
    const size_t count = peer->staged_count;
    peer->staged_count = 0;
    return transmit(peer, peer->staged, count * sizeof(triple), err);
}

static bool stage(nvdiffrast_peer *peer, triple item, rs_error *err) {
    peer->staged[peer->staged_count++] = item;
    return peer->staged_count < STAGED_ITEMS || flush(peer, err);
}

/* It has no instancing within an image, so it is given one mesh in world space. */
static bool send_geometry(nvdiffrast_peer *peer, const rs_scene *scene, rs_error *err) {
    const rs_instance_data *first = scene->instances.items, *end = first + scene->instances.count;
    for (const rs_instance_data *instance = first; instance < end; instance++) {
        const rs_mesh_data *mesh = rs_mesh_of(scene, instance);
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            const float *own = mesh->positions + 3 * i;
            const rs_dvec3 p =
                rs_transform_point(&instance->transform, (rs_dvec3){own[0], own[1], own[2]});
            if (!stage(peer, (triple){.position = {(float)p.x, (float)p.y, (float)p.z}}, err))
                return false;
        }
    }
    uint32_t base = 0;
    for (const rs_instance_data *instance = first; instance < end; instance++) {
        const rs_mesh_data *mesh = rs_mesh_of(scene, instance);
        for (size_t i = 0; i < mesh->triangle_count; i++) {
            const uint32_t *own = mesh->indices + 3 * i;
            if (!stage(peer, (triple){.corners = {base + own[0], base + own[1], base + own[2]}},
                       err))
                return false;
        }
        base += mesh->vertex_count;
    }
    return flush(peer, err);
}

static bool load(void *self, const peer_frame *frame, rs_error *err) {
    nvdiffrast_peer *peer = self;
    const rs_scene *scene = frame->scene;
    const rs_scene_info info = rs_scene_describe(scene);
    uint64_t vertices = 0, triangles = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        vertices += rs_mesh_of(scene, &scene->instances.items[i])->vertex_count;
        triangles += rs_mesh_of(scene, &scene->instances.items[i])->triangle_count;
    }
    if (vertices > INT32_MAX || triangles > INT32_MAX)
        return rs_fail(err, RS_ERR_LIMIT, "the scene is too large for 32-bit indices");
    if (!peer->process && !start(peer, err)) return false;

    const rs_view *view = frame->view;
    const request sizes = {ACTION_LOAD,  view->width,        view->height,
                           frame->count, (uint32_t)vertices, (uint32_t)triangles};
    peer->pixels = (size_t)view->width * view->height * frame->count;
    bool ok = transmit(peer, &sizes, sizeof sizes, err);
    for (uint32_t i = 0; ok && i < frame->count; i++)
        ok = send_camera(peer, view, &frame->cameras[i], &info, err);
    return ok && send_geometry(peer, scene, err) && await(peer, &(reply){0}, err);
}

static bool ask(nvdiffrast_peer *peer, action wanted, reply *answer, rs_error *err) {
    return transmit(peer, &(request){.action = wanted}, sizeof(request), err) &&
           await(peer, answer, err);
}

static bool draw(void *self, double *ms, rs_error *err) {
    reply answer = {0};
    const bool ok = ask(self, ACTION_DRAW, &answer, err);
    *ms = answer.ms;
    return ok;
}

static bool read_numbers(void *self, uint32_t *numbers, rs_error *err) {
    nvdiffrast_peer *peer = self;
    return ask(peer, ACTION_READ, &(reply){0}, err) &&
           receive(peer, numbers, peer->pixels * sizeof *numbers, err);
}

const peer_driver NVDIFFRAST_PEER = {"nvdiffrast", 16, false, load, draw, read_numbers};
