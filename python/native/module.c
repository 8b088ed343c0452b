/* rastrum._native: frames, buffers and DLPack tensors. _native.pyi describes its functions. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <math.h>

#include "buffer.h"
#include "dlpack.h"

enum { MAX_RANK = 5 };

static const char CACHE[] = "rastrum.buffer_cache", BUFFER[] = "rastrum.buffer";
static const char UNVERSIONED[] = "dltensor", VERSIONED[] = "dltensor_versioned";

/* ---- Buffers ---- */

static void drop_cache(PyObject *capsule) {
    buffer_cache_close(PyCapsule_GetPointer(capsule, CACHE));
}

static void drop_buffer(PyObject *capsule) {
    buffer_release(PyCapsule_GetPointer(capsule, BUFFER));
}

static PyObject *wrap_buffer(shared_buffer *buffer) {
    if (!buffer) return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(buffer, BUFFER, drop_buffer);
    if (!capsule) buffer_release(buffer);
    return capsule;
}

static PyObject *create_cache(PyObject *module, PyObject *no_arguments) {
    (void)module, (void)no_arguments;
    buffer_cache *cache = buffer_cache_create();
    if (!cache) return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(cache, CACHE, drop_cache);
    if (!capsule) buffer_cache_close(cache);
    return capsule;
}

static int to_address(PyObject *number, void *address) {
    *(void **)address = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static PyObject *hold_outputs(PyObject *module, PyObject *arguments) {
    (void)module;
    void *outputs;
    PyObject *capsule;
    if (!PyArg_ParseTuple(arguments, "O&O", to_address, &outputs, &capsule)) return NULL;
    buffer_cache *cache = PyCapsule_GetPointer(capsule, CACHE);
    return cache ? wrap_buffer(buffer_of_outputs(outputs, cache)) : NULL;
}

static PyObject *hold_host_memory(PyObject *module, PyObject *number) {
    (void)module;
    const size_t bytes = PyLong_AsSize_t(number);
    void *memory;
    PyObject *capsule =
        PyErr_Occurred() ? NULL : wrap_buffer(buffer_of_host_memory(bytes, &memory));
    return capsule ? Py_BuildValue("NN", capsule, PyLong_FromVoidPtr(memory)) : NULL;
}

/* ---- Frames ---- */

typedef struct frame_request {
    void *renderer, *scene, *view, *worlds, *stream, *err;
    const void *cameras;
    uint32_t count;
    int wait;
} frame_request;

static bool enqueue(const frame_request *r) {
    if (r->worlds)
        return rs_render_worlds_async(r->renderer, r->scene, r->view, r->worlds, r->stream, r->err);
    return rs_render_async(r->renderer, r->scene, r->view, r->cameras, r->count, r->stream, r->err);
}

/* Only a frame that waits on the renderer's own stream is timed. */
static bool draw(const frame_request *r, double *milliseconds) {
    if (!r->wait || r->stream)
        return enqueue(r) && (!r->wait || rs_renderer_wait(r->renderer, r->err));
    if (!(r->worlds
              ? rs_render_worlds(r->renderer, r->scene, r->view, r->worlds, r->err)
              : rs_render_views(r->renderer, r->scene, r->view, r->cameras, r->count, r->err)))
        return false;
    *milliseconds = rs_renderer_report(r->renderer).frame_ms;
    return true;
}

/* One call in place of several through ctypes, which would cost as much as a small frame. */
static PyObject *render(PyObject *module, PyObject *arguments) {
    (void)module;
    frame_request request;
    PyObject *capsule;
    const char *cameras;
    Py_ssize_t bytes;
    if (!PyArg_ParseTuple(arguments, "O&OO&O&y#O&pO&O&", to_address, &request.renderer, &capsule,
                          to_address, &request.scene, to_address, &request.view, &cameras, &bytes,
                          to_address, &request.stream, &request.wait, to_address, &request.err,
                          to_address, &request.worlds))
        return NULL;
    buffer_cache *cache = PyCapsule_GetPointer(capsule, CACHE);
    if (!cache) return NULL;
    const size_t count = (size_t)bytes / sizeof(rs_camera);
    request.cameras = cameras;
    request.count = count < UINT32_MAX ? (uint32_t)count : UINT32_MAX; /* past RS_MAX_VIEWS */

    PyThreadState *thread = PyEval_SaveThread();
    rs_outputs *outputs = NULL;
    double milliseconds = NAN;
    if (draw(&request, &milliseconds))
        outputs = rs_renderer_take(request.renderer, buffer_cache_take(cache), request.err);
    PyEval_RestoreThread(thread);

    if (!outputs) Py_RETURN_NONE;
    PyObject *owner = wrap_buffer(buffer_of_outputs(outputs, cache));
    return owner ? Py_BuildValue("NNd", PyLong_FromVoidPtr(outputs), owner, milliseconds) : NULL;
}

/* ---- Tensors out ---- */

/* A consumer sees one of the two forms. */
typedef struct exported {
    dl_unversioned unversioned;
    dl_versioned versioned;
    int64_t shape[MAX_RANK], strides[MAX_RANK];
    shared_buffer *buffer;
} exported;

static void free_exported(exported *self) {
    buffer_release(self->buffer);
    free(self);
}

static void delete_unversioned(dl_unversioned *self) {
    free_exported(self->owner);
}

static void delete_versioned(dl_versioned *self) {
    free_exported(self->owner);
}

static void drop_unconsumed(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, UNVERSIONED))
        delete_unversioned(PyCapsule_GetPointer(capsule, UNVERSIONED));
    if (PyCapsule_IsValid(capsule, VERSIONED))
        delete_versioned(PyCapsule_GetPointer(capsule, VERSIONED));
}

static bool read_shape(PyObject *shape, exported *out, int32_t *rank) {
    if (PyTuple_Size(shape) > MAX_RANK) {
        PyErr_SetString(PyExc_ValueError, "the shape has too many axes");
        return false;
    }
    *rank = (int32_t)PyTuple_Size(shape);
    for (int32_t i = *rank - 1; i >= 0; i--) {
        out->shape[i] = PyLong_AsLongLong(PyTuple_GetItem(shape, i));
        out->strides[i] = i == *rank - 1 ? 1 : out->strides[i + 1] * out->shape[i + 1];
    }
    return !PyErr_Occurred();
}

static PyObject *to_dlpack(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *owner, *shape;
    dl_tensor tensor = {.type_lanes = 1};
    int versioned, copied;
    exported draft = {0};
    if (!PyArg_ParseTuple(arguments, "OO&(ii)(bb)O!pp", &owner, to_address, &tensor.data,
                          &tensor.device_type, &tensor.device_id, &tensor.type_code,
                          &tensor.type_bits, &PyTuple_Type, &shape, &versioned, &copied) ||
        !read_shape(shape, &draft, &tensor.rank))
        return NULL;
    draft.buffer = PyCapsule_GetPointer(owner, BUFFER);
    if (!draft.buffer) return NULL;
    exported *out = malloc(sizeof *out);
    if (!out) return PyErr_NoMemory();

    *out = draft;
    buffer_retain(out->buffer);
    tensor.shape = out->shape;
    tensor.strides = out->strides;
    out->unversioned = (dl_unversioned){tensor, out, delete_unversioned};
    out->versioned =
        (dl_versioned){1, 0, out, delete_versioned, copied ? DL_FLAG_COPIED : 0, tensor};
    PyObject *capsule = versioned ? PyCapsule_New(&out->versioned, VERSIONED, drop_unconsumed)
                                  : PyCapsule_New(&out->unversioned, UNVERSIONED, drop_unconsumed);
    if (!capsule) free_exported(out);
    return capsule;
}

/* ---- Tensors in ---- */

static const dl_tensor *tensor_in(PyObject *capsule) {
    if (!PyCapsule_IsValid(capsule, VERSIONED)) {
        const dl_unversioned *unversioned = PyCapsule_GetPointer(capsule, UNVERSIONED);
        return unversioned ? &unversioned->tensor : NULL;
    }
    const dl_versioned *versioned = PyCapsule_GetPointer(capsule, VERSIONED);
    if (versioned->major == 1) return &versioned->tensor;
    PyErr_SetString(PyExc_BufferError, "the tensor's DLPack version is not 1");
    return NULL;
}

/* None for NULL. */
static PyObject *tuple_of(const int64_t *numbers, int32_t count) {
    if (!numbers && count > 0) Py_RETURN_NONE;
    PyObject *tuple = PyTuple_New(count);
    for (int32_t i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) != 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *describe_dlpack(PyObject *module, PyObject *capsule) {
    (void)module;
    const dl_tensor *tensor = tensor_in(capsule);
    if (!tensor) return NULL;
    if (tensor->type_lanes != 1) {
        PyErr_SetString(PyExc_BufferError, "the tensor's items are vectors; give those an axis");
        return NULL;
    }
    return Py_BuildValue(
        "K(ii)NN", (unsigned long long)(uintptr_t)tensor->data + tensor->byte_offset,
        tensor->type_code, tensor->type_bits, tuple_of(tensor->shape, tensor->rank),
        tuple_of(tensor->strides, tensor->rank));
}

PyMODINIT_FUNC PyInit__native(void); // NOLINT(bugprone-reserved-identifier)

PyMODINIT_FUNC PyInit__native(void) {
    static PyMethodDef functions[] = {{"create_cache", create_cache, METH_NOARGS, NULL},
                                      {"render", render, METH_VARARGS, NULL},
                                      {"hold_outputs", hold_outputs, METH_VARARGS, NULL},
                                      {"hold_host_memory", hold_host_memory, METH_O, NULL},
                                      {"to_dlpack", to_dlpack, METH_VARARGS, NULL},
                                      {"describe_dlpack", describe_dlpack, METH_O, NULL},
                                      {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "rastrum._native", .m_methods = functions};
    return PyModuleDef_Init(&module);
}
