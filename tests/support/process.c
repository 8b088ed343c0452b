#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/saved.h"

enum { MAX_ARGUMENTS = 64 };

/* Returns the path that standard output goes to. */
static const char *split_line(char *line, char **arguments) {
    const char *out_path = ".stdout";
    int count = 1;
    for (char *word; (word = strsep(&line, " "));) {
        assert_true(count < MAX_ARGUMENTS - 1);
        if (word[0] == '>')
            out_path = word + 1;
        else if (word[0])
            arguments[count++] = strcmp(word, "''") == 0 ? word + 2 : word;
    }
    return out_path;
}

static pid_t spawn(char **arguments, const char *out_path) {
    posix_spawn_file_actions_t actions;
    assert_int_equal(posix_spawn_file_actions_init(&actions), 0);
    const int mode = O_WRONLY | O_CREAT | O_TRUNC;
    assert_int_equal(posix_spawn_file_actions_addopen(&actions, 1, out_path, mode, 0600), 0);
    assert_int_equal(posix_spawn_file_actions_addopen(&actions, 2, ".stderr", mode, 0600), 0);
    /* glibc 2.28, which the wheel is built with, has no spawn action that changes the folder. */
    const int here = open(".", O_PATH | O_CLOEXEC);
    assert_true(here >= 0 && chdir(scratch_path("")) == 0);
    pid_t child;
    const int cause = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    assert_true(fchdir(here) == 0 && close(here) == 0);
    posix_spawn_file_actions_destroy(&actions);
    if (cause == ENOENT && !getenv("RASTRUM_PROGRAM")) skip();
    assert_int_equal(cause, 0);
    return child;
}

static pid_t start(const char *format, va_list values) {
    char line[2048], program[PATH_MAX] = "rastrum", *arguments[MAX_ARGUMENTS] = {program};
    const int length = vsnprintf(line, sizeof line, format, values);
    assert_in_range(length, 0, sizeof line - 1);
    const char *named = getenv("RASTRUM_PROGRAM");
    if (named) assert_non_null(realpath(named, program));

    scratch_text(".stdout", "");
    return spawn(arguments, split_line(line, arguments));
}

pid_t start_rastrum(const char *format, ...) {
    va_list values;
    va_start(values, format);
    const pid_t child = start(format, values);
    va_end(values);
    return child;
}

outcome run_rastrum(const char *format, ...) {
    va_list values;
    va_start(values, format);
    const pid_t child = start(format, values);
    va_end(values);
    return await_rastrum(child);
}

outcome await_rastrum(pid_t child) {
    int ending;
    assert_true(waitpid(child, &ending, 0) > 0);

    static char *out, *err;
    free(out);
    free(err);
    outcome result = {.status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending)};
    result.out = out = read_saved(".stdout", &result.out_size);
    result.err = err = read_saved(".stderr", NULL);
    return result;
}

void check_status(outcome result, int expected, const char *file, int line) {
    if (result.status == expected) return;
    print_error("the status is %d, not %d, after: %s\n", result.status, expected, result.err);
    _fail(file, line);
}

void check_refused(outcome result, int expected, const char *part, const char *file, int line) {
    check_contains(result.err, part, file, line);
    check_status(result, expected, file, line);
    if (result.out_size == 0 && strcspn(result.err, "\n") + 1 == strlen(result.err)) return;
    print_error("more than one line was printed: %s%s\n", result.out, result.err);
    _fail(file, line);
}
