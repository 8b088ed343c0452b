#include "parent.h"

#include <dirent.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static FILE *output;
static rlim_t inherited_memory_limit;

static void require(bool ok) {
    if (!ok) _exit(EXIT_FAILURE);
}

/* closefrom() needs glibc 2.34. */
static void close_inherited_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO && descriptor != dirfd(folder)) close(descriptor);
    }
    closedir(folder);
}

bool rs_parent_connect(void) {
    struct stat input;
    if (fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) return false;
    close_inherited_descriptors();
    /* A parent that died before this sends no model, which ends the process too. */
    require(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
    /* Unlike RLIMIT_CORE, this also holds where core dumps are piped to a crash reporter. */
    require(prctl(PR_SET_DUMPABLE, 0) == 0);
    struct rlimit memory;
    require(getrlimit(RLIMIT_AS, &memory) == 0);
    inherited_memory_limit = memory.rlim_cur;
    require(dup2(STDOUT_FILENO, STDERR_FILENO) >= 0);
    output = fdopen(STDIN_FILENO, "w");
    require(output && fputc(0, output) == 0);
    return true;
}

void rs_parent_send_array(const void *items, size_t count, size_t item_size) {
    require(fwrite(items, item_size, count, output) == count);
}

void rs_parent_send(rs_assimp_message message, const char *text) {
    message.text_size = (uint32_t)strnlen(text, RS_ASSIMP_MAX_TEXT);
    rs_parent_send_array(&message, 1, sizeof message);
    rs_parent_send_array(text, message.text_size, 1);
}

void rs_parent_warn(const char *format, ...) {
    char text[RS_ASSIMP_MAX_TEXT + 1];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_WARNING}, text);
}

static void limit_memory(rlim_t bytes) {
#ifdef RS_SANITIZED
    bytes = RLIM_INFINITY; /* ASan reserves terabytes */
#endif
    struct rlimit limit;
    require(getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = bytes < inherited_memory_limit ? bytes : inherited_memory_limit;
    require(setrlimit(RLIMIT_AS, &limit) == 0);
}

rs_bytes rs_parent_receive_file(void) {
    static uint64_t input_bytes;
    uint64_t size;
    require(fflush(output) == 0 && fread(&size, sizeof size, 1, stdin) == 1);
    if (size == RS_ASSIMP_NO_FILE) return (rs_bytes){0};
    input_bytes += size;
    limit_memory(rs_assimp_memory_bytes(input_bytes));
    uint8_t *data = rs_alloc(size, 1, NULL);
    require(data && fread(data, 1, size, stdin) == size);
    return (rs_bytes){data, size};
}

void rs_parent_finish(void) {
    _exit(fflush(output) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
