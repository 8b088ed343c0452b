#include "support/fbx_writer.h"

#include <stdio.h>
#include <string.h>

static void put(fbx_writer *w, const void *bytes, size_t size) {
    assert_true(w->size + size <= sizeof w->data);
    memcpy(w->data + w->size, bytes, size);
    w->size += size;
}

__attribute__((format(printf, 2, 3))) static void print(fbx_writer *w, const char *format, ...) {
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    put(w, text, (size_t)vsnprintf(text, sizeof text, format, arguments));
    va_end(arguments);
}

static size_t field_size(const fbx_writer *w) {
    return w->version < 7500 ? 4 : 8;
}

static void set_field(fbx_writer *w, size_t field, uint64_t value) {
    memcpy(w->data + w->starts[w->depth - 1] + field * field_size(w), &value, field_size(w));
}

/* A binary record's end, its properties' count and size, and the length of its name. */
static void put_empty_header(fbx_writer *w) {
    put(w, (char[25]){0}, 3 * field_size(w) + 1);
}

static void put_number(fbx_writer *w, char type, double value) {
    const int64_t whole = (int64_t)value;
    if (!w->version)
        print(w, "%.17g", value);
    else if (type == 'D')
        put(w, &value, 8);
    else if (type == 'F')
        put(w, &(float){(float)value}, 4);
    else
        put(w, &whole, type == 'I' ? 4 : 8);
}

static void put_array(fbx_writer *w, char type, uint32_t count, const double *items) {
    if (w->version)
        put(w, (uint32_t[]){count, 0, count * (type == 'i' || type == 'f' ? 4 : 8)}, 12);
    if (!w->version) print(w, "*%u {\na: ", count);
    for (uint32_t i = 0; i < count; i++) {
        put_number(w, (char)(type - 'a' + 'A'), items[i]);
        if (!w->version) print(w, i + 1 < count ? "," : "\n}");
    }
}

static void put_property(fbx_writer *w, char type, va_list *values) {
    if (w->version) put(w, &type, 1);
    if (type == 'S') {
        const char *text = va_arg(*values, const char *);
        if (w->version) put(w, &(uint32_t){(uint32_t)strlen(text)}, 4);
        print(w, w->version ? "%s" : "\"%s\"", text);
    } else if (type == 'R') {
        const uint32_t size = (uint32_t)va_arg(*values, int);
        put(w, &size, 4);
        put(w, va_arg(*values, const char *), size);
    } else if (type >= 'a') {
        const uint32_t count = (uint32_t)va_arg(*values, int);
        put_array(w, type, count, va_arg(*values, const double *));
    } else {
        put_number(w, type, type == 'F' ? va_arg(*values, double) : va_arg(*values, int));
    }
}

static void end_record(fbx_writer *w) {
    if (w->version) set_field(w, 0, w->size);
    w->depth--;
}

void fbx_record(fbx_writer *w, const char *name, const char *types, ...) {
    w->starts[w->depth++] = w->size;
    if (w->version) {
        put_empty_header(w);
        w->data[w->size - 1] = (char)strlen(name);
    }
    print(w, w->version ? "%s" : "%s: ", name);
    const size_t count = strcspn(types, "{"), start = w->size;
    va_list values;
    va_start(values, types);
    for (size_t i = 0; i < count; i++) {
        if (i && !w->version) print(w, ", ");
        put_property(w, types[i], &values);
    }
    va_end(values);
    if (w->version) {
        set_field(w, 1, count);
        set_field(w, 2, w->size - start);
    } else {
        print(w, " %s\n", types + count);
    }
    if (!types[count]) end_record(w);
}

void fbx_close(fbx_writer *w) {
    if (w->version) put_empty_header(w);
    if (!w->version) print(w, "}\n");
    end_record(w);
}

void fbx_begin(fbx_writer *w, uint32_t version, int centimetres) {
    *w = (fbx_writer){.version = version};
    if (version) put(w, "Kaydara FBX Binary  \0\x1a", 23);
    if (version) put(w, &version, 4);
    fbx_record(w, "FBXHeaderExtension", "{");
    fbx_record(w, "FBXVersion", "I", 7400);
    fbx_close(w);
    fbx_record(w, "GlobalSettings", "{");
    fbx_record(w, "Properties70", "{");
    fbx_record(w, "P", "SSSSD", "UnitScaleFactor", "double", "Number", "", centimetres);
    fbx_close(w);
    fbx_close(w);
}

const char *fbx_save(fbx_writer *w, const char *name) {
    if (w->version) put_empty_header(w);
    return scratch_file(name, w->data, w->size);
}
