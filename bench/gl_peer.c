#include "gl_peer.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <stdlib.h>

#include "base/clock.h"
#include "gl_context.h"

/* Reversed float depth is as precise with any near plane, so it only has to be near enough. */
static const double DEFAULT_NEAR = 0.01;

/* As the vertex shader reads it. A pixel holds first_id + its triangle, or 0 where empty. */
typedef struct gl_instance {
    float to_clip[16];
    uint32_t first_id;
    uint32_t padding[3];
} gl_instance;

/* One instanced draw: consecutive instances of a mesh. */
typedef struct gl_batch {
    GLuint positions, indices;
    GLsizei index_count, instance_count;
    GLuint first_instance;
    bool mirrored;
} gl_batch;

struct gl_peer {
    gl_driver driver;
    gl_context context;
    GLuint vertex_array, framebuffer, timer;
    GLuint id_target, depth_target, instance_buffer;
    RS_LIST(gl_batch) batches;
    RS_LIST(gl_instance) instances;
    GLsizei width, height;
    double depth_scale, depth_offset; /* window depth = depth_scale / distance - depth_offset */
};

enum { POSITION_BINDING, INSTANCE_BINDING };
enum { POSITION_ATTRIBUTE = 0, MATRIX_ATTRIBUTE = 1, ID_ATTRIBUTE = 5 };

static const char VERTEX_SHADER[] = "#version 450\n"
                                    "layout(location = 0) in vec3 position;\n"
                                    "layout(location = 1) in mat4 to_clip;\n"
                                    "layout(location = 5) in uint first_id;\n"
                                    "flat out uint base;\n"
                                    "void main() {\n"
                                    "    gl_Position = to_clip * vec4(position, 1);\n"
                                    "    base = first_id;\n"
                                    "}\n";

static const char FRAGMENT_SHADER[] = "#version 450\n"
                                      "flat in uint base;\n"
                                      "out uint id;\n"
                                      "void main() { id = base + uint(gl_PrimitiveID); }\n";

static bool check_gl(const char *action, rs_error *err) {
    const GLenum code = glGetError();
    return code == GL_NO_ERROR ||
           rs_fail(err, RS_ERR_DEVICE, "OpenGL cannot %s (error 0x%x)", action, code);
}

static void attach_shader(GLuint program, GLenum kind, const char *source) {
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static bool use_program(rs_error *err) {
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, VERTEX_SHADER);
    attach_shader(program, GL_FRAGMENT_SHADER, FRAGMENT_SHADER);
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
    glVertexAttribIFormat(ID_ATTRIBUTE, 1, GL_UNSIGNED_INT, offsetof(gl_instance, first_id));
    for (GLuint i = 0; i <= ID_ATTRIBUTE; i++) {
        glVertexAttribBinding(i, i == POSITION_ATTRIBUTE ? POSITION_BINDING : INSTANCE_BINDING);
        glEnableVertexAttribArray(i);
    }
    glVertexBindingDivisor(INSTANCE_BINDING, 1);
}

static bool set_up(gl_peer *peer, rs_error *err) {
    if (!use_program(err)) return false;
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
    free(peer->instances.items);
    free(peer);
}

const char *gl_peer_name(const gl_peer *peer) {
    (void)peer;
    return (const char *)glGetString(GL_RENDERER);
}

static void unload(gl_peer *peer) {
    for (size_t i = 0; i < peer->batches.count; i++) {
        glDeleteBuffers(1, &peer->batches.items[i].positions);
        glDeleteBuffers(1, &peer->batches.items[i].indices);
    }
    glDeleteBuffers(1, &peer->instance_buffer);
    glDeleteRenderbuffers(1, &peer->id_target);
    glDeleteRenderbuffers(1, &peer->depth_target);
    peer->instance_buffer = peer->id_target = peer->depth_target = 0;
    peer->batches.count = peer->instances.count = 0;
}

static GLuint create_buffer(const void *items, size_t count, size_t item_size) {
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, (GLsizeiptr)(count * item_size), items, GL_STATIC_DRAW);
    return buffer;
}

static GLuint attach_target(const gl_peer *peer, GLenum attachment, GLenum format) {
    GLuint target = 0;
    glCreateRenderbuffers(1, &target);
    glNamedRenderbufferStorage(target, format, peer->width, peer->height);
    glNamedFramebufferRenderbuffer(peer->framebuffer, attachment, GL_RENDERBUFFER, target);
    return target;
}

/* Y points down. The image's top row is then OpenGL's row 0, which makes its bottom-left fill rule
 * a top-left one, and front faces clockwise. */
static rs_transform world_to_clip(const gl_peer *peer, const rs_camera *camera) {
    const rs_dvec3 eye = rs_dvec3_load(camera->eye);
    const rs_dvec3 forward = rs_dnormalize(rs_dsub(rs_dvec3_load(camera->target), eye));
    const rs_dvec3 right = rs_dnormalize(rs_dcross(forward, rs_dvec3_load(camera->up)));
    const double zoom = 1 / tan(rs_radians(camera->fov_degrees) / 2);
    const rs_dvec3 rows[4] = {rs_dscale(right, zoom * peer->height / peer->width),
                              rs_dscale(rs_dcross(forward, right), zoom),
                              rs_dscale(forward, -peer->depth_offset), forward};
    rs_transform matrix;
    for (int i = 0; i < 4; i++) {
        matrix.m[i] = rows[i].x;
        matrix.m[4 + i] = rows[i].y;
        matrix.m[8 + i] = rows[i].z;
        matrix.m[12 + i] = -rs_ddot(rows[i], eye);
    }
    matrix.m[14] += peer->depth_scale;
    return matrix;
}

static bool is_mirrored(const rs_transform *transform) {
    const double *m = transform->m;
    return rs_ddot(rs_dvec3_load(m), rs_dcross(rs_dvec3_load(m + 4), rs_dvec3_load(m + 8))) < 0;
}

static bool start_batch(gl_peer *peer, const rs_mesh_data *mesh, bool mirrored, rs_error *err) {
    if (mesh->triangle_count > INT32_MAX / 3)
        return rs_fail(err, RS_ERR_LIMIT, "a mesh has more indices than OpenGL draws at once");
    const gl_batch batch = {
        .positions = create_buffer(mesh->positions, mesh->vertex_count, sizeof(float[3])),
        .indices = create_buffer(mesh->indices, mesh->triangle_count, sizeof(uint32_t[3])),
        .index_count = (GLsizei)(3 * mesh->triangle_count),
        .first_instance = (GLuint)peer->instances.count,
        .mirrored = mirrored};
    return RS_LIST_PUSH(&peer->batches, batch, err);
}

static bool load_instances(gl_peer *peer, const rs_scene *scene, const rs_camera *camera,
                           rs_error *err) {
    const rs_transform projection = world_to_clip(peer, camera);
    uint64_t next_id = 1;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const rs_instance_data *source = &scene->instances.items[i];
        const rs_mesh_data *mesh = rs_mesh_of(scene, source);
        const bool mirrored = is_mirrored(&source->transform);
        const bool continues = i > 0 && source[-1].mesh.id == source->mesh.id &&
                               is_mirrored(&source[-1].transform) == mirrored;
        if (!continues && !start_batch(peer, mesh, mirrored, err)) return false;
        peer->batches.items[peer->batches.count - 1].instance_count++;

        gl_instance instance = {.first_id = (uint32_t)next_id};
        const rs_transform to_clip = rs_transform_multiply(&projection, &source->transform);
        for (int k = 0; k < 16; k++) instance.to_clip[k] = (float)to_clip.m[k];
        if (!RS_LIST_PUSH(&peer->instances, instance, err)) return false;
        next_id += mesh->triangle_count;
        if (next_id > UINT32_MAX)
            return rs_fail(err, RS_ERR_LIMIT, "the scene has more triangles than 32-bit ids hold");
    }
    peer->instance_buffer =
        create_buffer(peer->instances.items, peer->instances.count, sizeof(gl_instance));
    glBindVertexBuffer(INSTANCE_BINDING, peer->instance_buffer, 0, sizeof(gl_instance));
    return true;
}

bool gl_peer_load(gl_peer *peer, const rs_scene *scene, const rs_view *view, rs_error *err) {
    unload(peer);
    peer->width = (GLsizei)view->width;
    peer->height = (GLsizei)view->height;
    peer->id_target = attach_target(peer, GL_COLOR_ATTACHMENT0, GL_R32UI);
    peer->depth_target = attach_target(peer, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    glViewport(0, 0, peer->width, peer->height);
    if (view->cull == RS_CULL_NONE)
        glDisable(GL_CULL_FACE);
    else
        glEnable(GL_CULL_FACE);

    const rs_camera *camera = &view->camera;
    const double near = camera->near_distance > 0 ? camera->near_distance : DEFAULT_NEAR;
    peer->depth_offset = camera->far_distance > 0 ? near / (camera->far_distance - near) : 0;
    peer->depth_scale = near * (1 + peer->depth_offset);
    return load_instances(peer, scene, camera, err) && check_gl("load the scene", err);
}

bool gl_peer_draw(gl_peer *peer, double *ms, rs_error *err) {
    const GLuint no_id[4] = {0};
    const GLfloat farthest = 0;
    const double start = rs_clock_ms();
    glBeginQuery(GL_TIME_ELAPSED, peer->timer);
    glClearBufferuiv(GL_COLOR, 0, no_id);
    glClearBufferfv(GL_DEPTH, 0, &farthest);
    for (size_t i = 0; i < peer->batches.count; i++) {
        const gl_batch *batch = &peer->batches.items[i];
        glFrontFace(batch->mirrored ? GL_CCW : GL_CW);
        glBindVertexBuffer(POSITION_BINDING, batch->positions, 0, sizeof(float[3]));
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, batch->indices);
        glDrawElementsInstancedBaseInstance(GL_TRIANGLES, batch->index_count, GL_UNSIGNED_INT, NULL,
                                            batch->instance_count, batch->first_instance);
    }
    glEndQuery(GL_TIME_ELAPSED);
    glFinish();
    GLuint64 nanoseconds = 0;
    glGetQueryObjectui64v(peer->timer, GL_QUERY_RESULT, &nanoseconds);
    /* llvmpipe's timer queries miss most of its work. */
    *ms = peer->driver == GL_PEER_MESA ? rs_clock_ms() - start : (double)nanoseconds / 1e6;
    return check_gl("draw", err);
}

static size_t instance_of(const gl_peer *peer, uint32_t id) {
    size_t low = 0, high = peer->instances.count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (peer->instances.items[middle].first_id <= id)
            low = middle;
        else
            high = middle;
    }
    return low;
}

bool gl_peer_read(gl_peer *peer, int32_t *ids, float *depth, rs_error *err) {
    const size_t pixels = (size_t)peer->width * (size_t)peer->height;
    uint32_t *drawn = rs_alloc(pixels, sizeof *drawn, err);
    if (!drawn) return false;
    glReadPixels(0, 0, peer->width, peer->height, GL_RED_INTEGER, GL_UNSIGNED_INT, drawn);
    if (depth) glReadPixels(0, 0, peer->width, peer->height, GL_DEPTH_COMPONENT, GL_FLOAT, depth);

    for (size_t i = 0; i < pixels; i++) {
        ids[2 * i] = ids[2 * i + 1] = -1;
        if (drawn[i] == 0) continue;
        const size_t instance = instance_of(peer, drawn[i]);
        ids[2 * i] = (int32_t)instance;
        ids[2 * i + 1] = (int32_t)(drawn[i] - peer->instances.items[instance].first_id);
        if (depth) depth[i] = (float)(peer->depth_scale / (depth[i] + peer->depth_offset));
    }
    free(drawn);
    return check_gl("read the frame", err);
}
