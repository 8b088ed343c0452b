#include "app/lost_pages.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_uint seen;
static size_t page_size;
static struct sigaction usual;

static void replace_page(int number, siginfo_t *fault, void *context) {
    (void)context;
    const int how = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;
    char *page = (char *)fault->si_addr - (uintptr_t)fault->si_addr % page_size;
    if (fault->si_code == BUS_ADRERR && mmap(page, page_size, PROT_READ, how, -1, 0) == page) {
        seen++;
        return;
    }
    lost_pages_end();
    (void)raise(number);
}

void lost_pages_begin(void) {
    seen = 0;
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO},
              &usual);
}

unsigned lost_pages_seen(void) {
    return seen;
}

void lost_pages_end(void) {
    sigaction(SIGBUS, &usual, NULL);
}
