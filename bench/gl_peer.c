/* All meshes share one pair of buffers, and a frame is one indirect multi-draw. Several views are
 * further instances, each of which picks its layer of an array texture. */
#include "gl_peer.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "gl_context.h"

/* Reversed float depth is as precise with any near plane, so it only has to be near enough. */
static const double DEFAULT_NEAR = 0.01;

/* As the vertex shader reads it. A pixel holds first_id + its triangle, or 0 where empty. */
typedef struct gl_instance {
    float to_clip[16];
    uint32_t first_id, layer;
    uint32_t padding[2];
} gl_instance;

/* Consecutive instances of a mesh, as glMultiDrawElementsIndirect reads them. */
typedef struct gl_command {
    uint32_t index_count, instance_count, first_index, first_vertex, first_instance;
} gl_command;

/* Consecutive commands that wind the same way. */
typedef struct gl_batch {
    size_t first, count;
    bool mirrored;
} gl_batch;

enum { POSITIONS, INDICES, INSTANCES, COMMANDS, BUFFER_COUNT };

struct gl_peer {
    gl_driver driver;
    gl_context context;
    GLuint vertex_array, framebuffer, timer, program;
    GLuint id_target, depth_target, buffers[BUFFER_COUNT];
    RS_LIST(gl_batch) batches;
    RS_LIST(gl_command) commands;
    RS_LIST(gl_instance) instances;
    GLsizei width, height, layers;
    double depth_scale, depth_offset; /* window depth = depth_scale / distance - depth_offset */
};

enum { POSITION_BINDING, INSTANCE_BINDING };
enum { POSITION_ATTRIBUTE = 0, MATRIX_ATTRIBUTE = 1, ID_ATTRIBUTE = 5 };

static const char ONE_VIEW[] = "#version 450\n";
static const char MANY_VIEWS[] = "#version 450\n"
                                 "#extension GL_ARB_shader_viewport_layer_array : require\n"
                                 "#define LAYERED\n";

static const char VERTEX_SHADER[] = "layout(location = 0) in vec3 position;\n"
                                    "layout(location = 1) in mat4 to_clip;\n"
                                    "layout(location = 5) in uvec2 first_id_and_layer;\n"
                                    "flat out uint base;\n"
                                    "void main() {\n"
                                    "    gl_Position = to_clip * vec4(position, 1);\n"
                                    "    base = first_id_and_layer.x;\n"
                                    "#ifdef LAYERED\n"
                                    "    gl_Layer = int(first_id_and_layer.y);\n"
                                    "#endif\n"
                                    "}\n";

static const char FRAGMENT_SHADER[] = "flat in uint base;\n"
                                      "out uint id;\n"
                                      "void main() { id = base + uint(gl_PrimitiveID); }\n";

static bool check_gl(const char *action, rs_error *err) {
    const GLenum code = glGetError();
    return code == GL_NO_ERROR ||
           rs_fail(err, RS_ERR_DEVICE, "OpenGL cannot %s (error 0x%x)", action, code);
}

static void attach_shader(GLuint program, GLenum kind, const char *preamble, const char *source) {
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 2, (const char *[]){preamble, source}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static bool use_program(gl_peer *peer, rs_error *err) {
    const GLuint program = peer->program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, peer->layers > 1 ? MANY_VIEWS : ONE_VIEW,
                  VERTEX_SHADER);
    attach_shader(program, GL_FRAGMENT_SHADER, ONE_VIEW, FRAGMENT_SHADER);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char text[512] = "";
        glGetProgramInfoLog(program, sizeof text, NULL, text);
        return rs_fail(err, RS_ERR_DEVICE, "OpenGL cannot build the shaders: %s", text);
    }
    glUseProgram(program);
    return true;
}

static void describe_vertices(void) {
    glVertexAttribFormat(POSITION_ATTRIBUTE, 3, GL_FLOAT, GL_FALSE, 0);
    for (GLuint column = 0; column < 4; column++)
        glVertexAttribFormat(MATRIX_ATTRIBUTE + column, 4, GL_FLOAT, GL_FALSE,
                             (GLuint)sizeof(float[4]) * column);
    glVertexAttribIFormat(ID_ATTRIBUTE, 2, GL_UNSIGNED_INT, offsetof(gl_instance, first_id));
    for (GLuint i = 0; i <= ID_ATTRIBUTE; i++) {
        glVertexAttribBinding(i, i == POSITION_ATTRIBUTE ? POSITION_BINDING : INSTANCE_BINDING);
        glEnableVertexAttribArray(i);
    }
    glVertexBindingDivisor(INSTANCE_BINDING, 1);
}

static bool set_up(gl_peer *peer, rs_error *err) {
    glCreateQueries(GL_TIME_ELAPSED, 1, &peer->timer);
    glCreateFramebuffers(1, &peer->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, peer->framebuffer);
    glCreateVertexArrays(1, &peer->vertex_array);
    glBindVertexArray(peer->vertex_array);
    describe_vertices();
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_GEQUAL); /* the later triangle wins a tie */
    return check_gl("set up its state", err);
}

gl_peer *gl_peer_open(gl_driver driver, rs_error *err) {
    gl_peer *peer = rs_alloc(1, sizeof *peer, err);
    if (!peer) return NULL;
    peer->driver = driver;
    if (gl_context_open(&peer->context, driver, err) && set_up(peer, err)) return peer;
    gl_peer_close(peer);
    return NULL;
}

void gl_peer_close(gl_peer *peer) {
    if (!peer) return;
    gl_context_close(&peer->context); /* and with it every OpenGL object */
    free(peer->batches.items);
    free(peer->commands.items);
    free(peer->instances.items);
    free(peer);
}

const char *gl_peer_name(const gl_peer *peer) {
    (void)peer;
    return (const char *)glGetString(GL_RENDERER);
}

static void unload(gl_peer *peer) {
    glDeleteProgram(peer->program);
    glDeleteBuffers(BUFFER_COUNT, peer->buffers);
    glDeleteTextures(1, &peer->id_target);
    glDeleteTextures(1, &peer->depth_target);
    memset(peer->buffers, 0, sizeof peer->buffers);
    peer->program = peer->id_target = peer->depth_target = 0;
    peer->batches.count = peer->commands.count = peer->instances.count = 0;
}

static GLuint create_buffer(const void *items, size_t count, size_t item_size) {
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, (GLsizeiptr)(count * item_size), items, GL_STATIC_DRAW);
    return buffer;
}

static GLuint attach_target(const gl_peer *peer, GLenum attachment, GLenum format) {
    GLuint target = 0;
    glCreateTextures(peer->layers > 1 ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D, 1, &target);
    if (peer->layers > 1)
        glTextureStorage3D(target, 1, format, peer->width, peer->height, peer->layers);
    else
        glTextureStorage2D(target, 1, format, peer->width, peer->height);
    glNamedFramebufferTexture(peer->framebuffer, attachment, target, 0);
    return target;
}

static bool is_mirrored(const rs_transform *transform) {
    const double *m = transform->m;
    return rs_ddot(rs_dvec3_load(m), rs_dcross(rs_dvec3_load(m + 4), rs_dvec3_load(m + 8))) < 0;
}

/* `starts` receives a command for each mesh, with no instances. */
static bool load_meshes(gl_peer *peer, const rs_scene *scene, gl_command *starts, rs_error *err) {
    const rs_mesh_data *meshes = scene->meshes.items;
    size_t vertices = 0, corners = 0;
    for (size_t i = 0; i < scene->meshes.count; i++) {
        starts[i] = (gl_command){3 * meshes[i].triangle_count, .first_index = (uint32_t)corners,
                                 .first_vertex = (uint32_t)vertices};
        vertices += meshes[i].vertex_count;
        corners += 3 * (size_t)meshes[i].triangle_count;
    }
    if (vertices > INT32_MAX || corners > INT32_MAX)
        return rs_fail(err, RS_ERR_LIMIT, "the scene has more indices than OpenGL draws at once");

    /* Joined here, since a driver may move a buffer that is often written to host memory. */
    float(*positions)[3] = rs_alloc(vertices, sizeof *positions, err);
    uint32_t *indices = rs_alloc(corners, sizeof *indices, err);
    const bool ok = positions && indices;
    for (size_t i = 0; ok && i < scene->meshes.count; i++) {
        memcpy(positions + starts[i].first_vertex, meshes[i].positions,
               meshes[i].vertex_count * sizeof *positions);
        memcpy(indices + starts[i].first_index, meshes[i].indices,
               starts[i].index_count * sizeof *indices);
    }
    if (ok) {
        peer->buffers[POSITIONS] = create_buffer(positions, vertices, sizeof *positions);
        peer->buffers[INDICES] = create_buffer(indices, corners, sizeof *indices);
    }
    free(positions);
    free(indices);
    return ok;
}

/* Joins the last command and the last batch, if it can. */
static bool add_instance(gl_peer *peer, const gl_instance *instance, gl_command mesh, bool mirrored,
                         rs_error *err) {
    const bool new_batch =
        !peer->batches.count || peer->batches.items[peer->batches.count - 1].mirrored != mirrored;
    if (new_batch &&
        !RS_LIST_PUSH(&peer->batches, ((gl_batch){peer->commands.count, 0, mirrored}), err))
        return false;
    if (new_batch ||
        peer->commands.items[peer->commands.count - 1].first_index != mesh.first_index) {
        mesh.first_instance = (uint32_t)peer->instances.count;
        if (!RS_LIST_PUSH(&peer->commands, mesh, err)) return false;
        peer->batches.items[peer->batches.count - 1].count++;
    }
    peer->commands.items[peer->commands.count - 1].instance_count++;
    return RS_LIST_PUSH(&peer->instances, *instance, err);
}

/* Y points down. The image's top row is then OpenGL's row 0, which makes its bottom-left fill rule
 * a top-left one, and front faces clockwise. */
static bool add_view(gl_peer *peer, const peer_frame *frame, uint32_t layer,
                     const gl_command *meshes, rs_error *err) {
    const rs_transform projection = peer_world_to_clip(frame->view, &frame->cameras[layer],
                                                       peer->depth_scale, peer->depth_offset);
    uint64_t next_id = 1;
    for (size_t i = 0; i < frame->scene->instances.count; i++) {
        const rs_instance_data *source = &frame->scene->instances.items[i];
        gl_instance instance = {.first_id = (uint32_t)next_id, .layer = layer};
        const rs_transform to_clip = rs_transform_multiply(&projection, &source->transform);
        for (int k = 0; k < 16; k++) instance.to_clip[k] = (float)to_clip.m[k];
        if (!add_instance(peer, &instance, meshes[source->mesh.id - 1],
                          is_mirrored(&source->transform), err))
            return false;
        next_id += rs_mesh_of(frame->scene, source)->triangle_count;
        if (next_id > UINT32_MAX)
            return rs_fail(err, RS_ERR_LIMIT, "the scene has more triangles than 32-bit ids hold");
    }
    return true;
}

static bool load_scene(gl_peer *peer, const peer_frame *frame, rs_error *err) {
    gl_command *meshes = rs_alloc(frame->scene->meshes.count, sizeof *meshes, err);
    bool ok = meshes && load_meshes(peer, frame->scene, meshes, err);
    for (uint32_t i = 0; ok && i < frame->count; i++) ok = add_view(peer, frame, i, meshes, err);
    free(meshes);
    if (!ok) return false;

    GLuint *buffers = peer->buffers;
    buffers[INSTANCES] =
        create_buffer(peer->instances.items, peer->instances.count, sizeof(gl_instance));
    buffers[COMMANDS] =
        create_buffer(peer->commands.items, peer->commands.count, sizeof(gl_command));
    glBindVertexBuffer(POSITION_BINDING, buffers[POSITIONS], 0, sizeof(float[3]));
    glBindVertexBuffer(INSTANCE_BINDING, buffers[INSTANCES], 0, sizeof(gl_instance));
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[INDICES]);
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, buffers[COMMANDS]);
    return true;
}

static bool load(void *self, const peer_frame *frame, rs_error *err) {
    gl_peer *peer = self;
    unload(peer);
    peer->width = (GLsizei)frame->view->width;
    peer->height = (GLsizei)frame->view->height;
    peer->layers = (GLsizei)frame->count;
    peer->id_target = attach_target(peer, GL_COLOR_ATTACHMENT0, GL_R32UI);
    peer->depth_target = attach_target(peer, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    glViewport(0, 0, peer->width, peer->height);
    if (frame->view->cull == RS_CULL_NONE)
        glDisable(GL_CULL_FACE);
    else
        glEnable(GL_CULL_FACE);

    const rs_camera *camera = frame->cameras;
    const double near = camera->near_distance > 0 ? camera->near_distance : DEFAULT_NEAR;
    peer->depth_offset = camera->far_distance > 0 ? near / (camera->far_distance - near) : 0;
    peer->depth_scale = near * (1 + peer->depth_offset);
    return use_program(peer, err) && load_scene(peer, frame, err) &&
           check_gl("load the scene", err);
}

static bool draw(void *self, double *ms, rs_error *err) {
    const gl_peer *peer = self;
    const GLuint no_id[4] = {0};
    const GLfloat farthest = 0;
    const double start = rs_clock_ms();
    glBeginQuery(GL_TIME_ELAPSED, peer->timer);
    glClearBufferuiv(GL_COLOR, 0, no_id);
    glClearBufferfv(GL_DEPTH, 0, &farthest);
    for (size_t i = 0; i < peer->batches.count; i++) {
        const gl_batch *batch = &peer->batches.items[i];
        glFrontFace(batch->mirrored ? GL_CCW : GL_CW);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer */
        const void *offset = (const void *)(batch->first * sizeof(gl_command));
        glMultiDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_INT, offset, (GLsizei)batch->count,
                                    0);
    }
    glEndQuery(GL_TIME_ELAPSED);
    glFinish();
    GLuint64 nanoseconds = 0;
    glGetQueryObjectui64v(peer->timer, GL_QUERY_RESULT, &nanoseconds);
    /* llvmpipe's timer queries miss most of its work. */
    *ms = peer->driver == GL_PEER_MESA ? rs_clock_ms() - start : (double)nanoseconds / 1e6;
    return check_gl("draw", err);
}

static size_t pixel_count(const gl_peer *peer) {
    return (size_t)peer->width * (size_t)peer->height * (size_t)peer->layers;
}

static bool read_numbers(void *self, uint32_t *numbers, rs_error *err) {
    const gl_peer *peer = self;
    glGetTextureImage(peer->id_target, 0, GL_RED_INTEGER, GL_UNSIGNED_INT,
                      (GLsizei)(pixel_count(peer) * sizeof *numbers), numbers);
    return check_gl("read the frame", err);
}

const peer_driver GL_PEER = {"OpenGL", 256, true, load, draw, read_numbers};

bool gl_peer_read_depth(gl_peer *peer, float *depth, rs_error *err) {
    const size_t pixels = pixel_count(peer);
    glGetTextureImage(peer->depth_target, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                      (GLsizei)(pixels * sizeof *depth), depth);
    for (size_t i = 0; i < pixels; i++)
        if (depth[i] > 0) depth[i] = (float)(peer->depth_scale / (depth[i] + peer->depth_offset));
    return check_gl("read the depth", err);
}
