#include "support/image_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/image/read.h"

enum { MUTANTS_PER_FILE = 200 };

void insert_bytes(image_file *file, size_t at, const void *data, size_t size) {
    assert_true(at <= file->size && file->size + size <= sizeof file->bytes);
    memmove(file->bytes + at + size, file->bytes + at, file->size - at);
    memcpy(file->bytes + at, data, size);
    file->size += size;
}

void append_bytes(image_file *file, const void *data, size_t size) {
    insert_bytes(file, file->size, data, size);
}

void append_little_endian(image_file *file, uint32_t value, size_t size) {
    for (size_t i = 0; i < size; i++) append_bytes(file, &(uint8_t){(uint8_t)(value >> 8 * i)}, 1);
}

/* Image libraries print unless they are told not to. The stream is replaced, not the descriptor,
 * which the sanitizers write to. */
static void decode_silently(rs_image_job *job) {
    char printed[256] = "";
    FILE *const real = stderr, *const capture = fmemopen(printed, sizeof printed - 1, "w");
    assert_non_null(capture);
    stderr = capture;
    const bool finished = rs_decode_images(NULL, job, 1, RS_NO_PROGRESS, NULL);
    stderr = real;
    (void)fclose(capture);
    assert_true(finished);
    assert_string_equal(printed, "");
}

/* The caller frees the texels. */
static rs_image_job decode(const uint8_t *bytes, size_t size) {
    uint8_t *copy = rs_duplicate(bytes, size, 1, NULL); /* for ASan to guard */
    rs_image_job job = {.encoded = {copy, size}};
    decode_silently(&job);
    assert_int_equal(job.error.status == RS_OK, job.image.texels != NULL);
    free(copy);
    return job;
}

static rs_error error_of(const uint8_t *bytes, size_t size) {
    const rs_image_job job = decode(bytes, size);
    free(job.image.texels);
    return job.error;
}

void assert_decodes_to(const image_file *file, uint32_t width, uint32_t height, const void *rgba,
                       int tolerance) {
    const rs_image_job job = decode(file->bytes, file->size);
    assert_ok(job.error.status == RS_OK, &job.error);
    assert_int_equal(job.image.width, width);
    assert_int_equal(job.image.height, height);
    for (uint32_t i = 0; job.image.texels && i < 4 * width * height; i++)
        assert_near(job.image.texels[i], ((const uint8_t *)rgba)[i], i % 4 == 3 ? 0 : tolerance);
    free(job.image.texels);
}

void assert_first_data_texel(const image_file *file, const uint8_t rgba[4]) {
    rs_image_job job = {.encoded = {file->bytes, file->size}, .linear = true};
    decode_silently(&job);
    assert_ok(job.error.status == RS_OK, &job.error);
    assert_memory_equal(job.image.texels, rgba, 4);
    free(job.image.texels);
}

bool build_lacks(const image_file *file) {
    const rs_error err = error_of(file->bytes, file->size);
    return strstr(err.message, "this build") != NULL;
}

void assert_image_fails(const image_file *file, rs_status status, const char *part) {
    const rs_error err = error_of(file->bytes, file->size);
    assert_int_equal(err.status, status);
    assert_contains(err.message, part);
}

void assert_withstands_damage(const image_file *file, size_t spare) {
    for (size_t size = 0; size + spare < file->size; size++)
        assert_int_equal(error_of(file->bytes, size).status, RS_ERR_FORMAT);
    uint64_t seed = file->size;
    for (int i = 0; i < MUTANTS_PER_FILE; i++) {
        image_file mutant = *file;
        for (int change = 0; change <= i % 3; change++) {
            const uint32_t bits = random_bits(&seed);
            mutant.bytes[random_bits(&seed) % file->size] ^= i % 2 ? bits : 1U << bits % 8;
        }
        const rs_status status = error_of(mutant.bytes, mutant.size).status;
        assert_true(status == RS_OK || status == RS_ERR_FORMAT || status == RS_ERR_LIMIT);
    }
}
