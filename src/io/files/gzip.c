#include "io/files/gzip.h"

#include <libdeflate.h>
#include <stdlib.h>

#include "base/memory.h"
#include "io/common/little_endian.h"
#include "io/common/text.h"

/* A file may unpack to so many bytes, and so many times its size. Deflate allows 1032 times. */
enum { FREE_BYTES = 64 << 20, MAX_RATIO = 200 };
enum { GROWTH = 4, TRAILER_SIZE_BYTES = 4 };

typedef struct unpacker {
    struct libdeflate_decompressor *decompressor;
    rs_bytes file;
    size_t read, limit;
    uint8_t *data;
    size_t size, capacity;
} unpacker;

size_t rs_length_without_gz(const char *path) {
    const size_t length = strlen(path);
    const bool packed =
        length > 3 && rs_text_is_any_case((rs_text){path + length - 3, path + length}, ".gz");
    return packed ? length - 3 : length;
}

static bool grow(unpacker *self, size_t wanted, rs_error *err) {
    if (self->capacity == self->limit)
        return rs_fail(err, RS_ERR_LIMIT,
                       "it unpacks to more than %.0f MB, the limit for a gzip file of this size; "
                       "unpack it first",
                       (double)self->limit / 1e6);
    const size_t capacity = wanted < self->limit ? wanted : self->limit;
    if (capacity > rs_host_memory_bytes())
        return rs_fail(err, RS_ERR_MEMORY, "its contents do not fit in memory");
    uint8_t *data = rs_alloc(capacity, 1, err);
    if (!data) return false;
    if (self->size) memcpy(data, self->data, self->size);
    rs_free_large(self->data);
    self->data = data;
    self->capacity = capacity;
    return true;
}

/* The trailer gives the size of the last member only, and modulo 2^32. */
static size_t likely_size(const unpacker *self) {
    const rs_bytes file = self->file;
    const size_t stated = rs_le32(file.data + file.size - TRAILER_SIZE_BYTES);
    return stated >= file.size && stated <= self->limit ? stated : GROWTH * file.size;
}

static bool only_padding_is_left(const unpacker *self) {
    for (size_t i = self->read; i < self->file.size; i++)
        if (self->file.data[i]) return false;
    return true;
}

/* bgzip, and joining files, give several members. */
static bool unpack_members(unpacker *self, rs_error *err) {
    if (!grow(self, likely_size(self), err)) return false;
    while (!only_padding_is_left(self)) {
        size_t read = 0, written = 0;
        const enum libdeflate_result result = libdeflate_gzip_decompress_ex(
            self->decompressor, self->file.data + self->read, self->file.size - self->read,
            self->data + self->size, self->capacity - self->size, &read, &written);
        if (result == LIBDEFLATE_SUCCESS) {
            self->read += read;
            self->size += written;
        } else if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
            return rs_fail(err, RS_ERR_FORMAT,
                           "the gzip data is damaged, or has been cut off (truncated)");
        } else if (!grow(self, GROWTH * self->capacity, err)) {
            return false;
        }
    }
    return true;
}

bool rs_gunzip(rs_bytes *file, rs_error *err) {
    if (file->size < TRAILER_SIZE_BYTES || memcmp(file->data, "\x1f\x8b", 2) != 0) return true;
    unpacker self = {.decompressor = libdeflate_alloc_decompressor(),
                     .file = *file,
                     .limit = FREE_BYTES + MAX_RATIO * file->size};
    if (!self.decompressor) return rs_fail(err, RS_ERR_MEMORY, "out of memory");
    const bool ok = unpack_members(&self, err);
    libdeflate_free_decompressor(self.decompressor);
    rs_file_free(file);
    if (ok && self.size)
        *file = (rs_bytes){self.data, self.size};
    else
        rs_free_large(self.data);
    return ok;
}
