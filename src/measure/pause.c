#include "measure/pause.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>

#include "util/clock.h"

static volatile sig_atomic_t running_group;

static void signal_worker(int number)
{
    if (running_group)
        kill(-running_group, number);
}

static void handle(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

/* SIGSTOP cannot be caught, so we learn of such a pause only from the SIGCONT that ends it. */
static void note_continuing(int number)
{
    (void)number;
    clock_note_pause();
}

/* Stops the worker, then this process by the original signal, so that the shell reports an ordinary
 * Ctrl-Z. If no shell could continue the job, the kernel ignores the signal and both go on. */
static void stop_with_worker(int number)
{
    int saved_errno = errno;
    sigset_t own;

    signal_worker(SIGSTOP);
    handle(number, SIG_DFL);
    raise(number);
    sigemptyset(&own);
    sigaddset(&own, number);
    sigprocmask(SIG_UNBLOCK, &own, NULL);
    /* The process is stopped here, until it is continued. */
    sigprocmask(SIG_BLOCK, &own, NULL);
    handle(number, stop_with_worker);
    clock_note_pause();
    signal_worker(SIGCONT);
    errno = saved_errno;
}

void pause_catch(void)
{
    struct sigaction inherited;

    clock_leave_out_pauses();
    handle(SIGCONT, note_continuing);
    if (sigaction(SIGTSTP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        handle(SIGTSTP, stop_with_worker);
}

void pause_include(pid_t group)
{
    running_group = group;
}

void pause_exclude(pid_t group)
{
    if (running_group == group)
        running_group = 0;
}
