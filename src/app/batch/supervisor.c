#include "app/batch/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/util/text.h"

static shared_state *signalled;

static void ask_to_stop(int number) {
    signalled->caught_signal = number;
    signalled->stop = true;
}

/* A second signal ends the program at once, which loses only the models in progress. */
static void catch_signal(int number) {
    struct sigaction usual;
    if (sigaction(number, NULL, &usual) == 0 && usual.sa_handler != SIG_IGN)
        sigaction(
            number,
            &(struct sigaction){.sa_handler = ask_to_stop, .sa_flags = SA_RESETHAND | SA_RESTART},
            NULL);
}

void task_state_begin(task_state *self) {
    if (self->stage == STAGE_WAITING) self->stage = STAGE_RUNNING;
    if (self->stage == STAGE_SUSPECT) self->stage = STAGE_RUNNING_ALONE;
}

void task_state_finish(task_state *self, uint8_t end, uint8_t flags) {
    self->end = end;
    self->flags = flags;
    self->stage = STAGE_FINISHED;
}

/* SIGKILL is what the system sends when memory runs out. */
static bool is_crash(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGFPE ||
           number == SIGILL || number == SIGTRAP || number == SIGKILL;
}

/* Marks the models that were in progress at a crash, and returns whether there were any. Each can
 * be marked only twice, which bounds the restarts. */
static bool mark_suspects(shared_state *shared, size_t count, int number) {
    bool any = false;
    for (task_state *each = shared->states; each < shared->states + count; each++) {
        if (each->stage != STAGE_RUNNING && each->stage != STAGE_RUNNING_ALONE) continue;
        if (each->stage == STAGE_RUNNING_ALONE) each->signal = (uint8_t)number;
        each->stage = each->signal ? STAGE_FATAL : STAGE_SUSPECT;
        any = true;
    }
    return any;
}

static bool run_children(shared_state *shared, size_t count, bool (*work)(void *, shared_state *),
                         void *context) {
    (void)signal(SIGCHLD, SIG_DFL); /* if it is ignored, a child leaves no status */
    for (const pid_t parent = getpid();;) {
        const pid_t child = fork();
        if (child < 0) return fail("cannot start a process: %s", strerror(errno));
        if (child == 0) {
            (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
            exit(getppid() == parent && work(context, shared) ? EXIT_SUCCESS : EXIT_FAILURE);
        }
        int status;
        if (waitpid(child, &status, 0) != child)
            return fail("cannot wait for a process: %s", strerror(errno));
        if (WIFEXITED(status)) return WEXITSTATUS(status) == EXIT_SUCCESS;
        const int number = WTERMSIG(status);
        if (!is_crash(number)) shared->caught_signal = number;
        if (shared->caught_signal) return false;
        if (shared->stop || !mark_suspects(shared, count, number))
            return fail("the working process died: %s", strsignal(number));
        say("the working process died: %s; going on in a new one", strsignal(number));
    }
}

bool supervise(size_t count, bool (*work)(void *context, shared_state *shared), void *context) {
    /* It is never unmapped, since a signal may come at any time. */
    shared_state *shared = mmap(NULL, sizeof *shared + count * sizeof *shared->states,
                                PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return fail("there is no memory for the list of models");
    signalled = shared;
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    const bool ok = run_children(shared, count, work, context);
    const int number = shared->caught_signal;
    if (number && signal(number, SIG_DFL) != SIG_ERR)
        (void)raise(number); /* so that a script around it stops too */
    return ok;
}
