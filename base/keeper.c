#include "base/keeper.h"

#include "base/clock.h"
#include "base/files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const Process *process;
    const int *streams;
    KeeperReport *report;
    sigset_t awaited, usual_mask;
    Arena *arena;
} Keeper;

bool child_has_exited(pid_t child)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* Fails if the parent has gone already. */
static bool follow_parent(pid_t parent, int signal)
{
    return prctl(PR_SET_PDEATHSIG, signal) == 0 && getppid() == parent;
}

/* In a session of its own, the program cannot stop to wait for the terminal. */
static void become_program(const Keeper *self)
{
    const Process *process = self->process;
    char **argv = arena_array(self->arena, char *, process->argv.count + 1);

    for (size_t i = 0; i < process->argv.count; i++)
        argv[i] = (char *)process->argv.items[i];
    vec_each(setting, process->environment)
        (void)(strchr(*setting, '=') ? putenv((char *)*setting) : unsetenv(*setting));
    for (int i = 0; i < 3; i++)
        (void)dup2(self->streams[i], i);
    (void)setsid();
    (void)sigprocmask(SIG_SETMASK, &self->usual_mask, NULL);
    if (!process->cwd || chdir(process->cwd) == 0)
        execvp(process->argv.items[0], argv);
    error_set(&self->report->error, "cannot start %s: %s", argv[0], strerror(errno));
}

/* Ends what the program started outside its group, which we adopted as each parent went. */
static void end_orphans(Arena *arena)
{
    const char *path = text_format(arena, "/proc/self/task/%d/children", (int)getpid());
    Bytes list;
    Error unavailable;

    for (bool found = true; found && file_read(arena, path, &list, &unavailable);) {
        char *at = (char *)list.data;
        found = false;
        for (pid_t child; (child = (pid_t)strtol(at, &at, 10)) > 0;)
            found |= kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child;
    }
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void watch(const Keeper *self, pid_t program)
{
    double start = clock_seconds();
    struct rusage usage = {0};

    while (!child_has_exited(program) && sigwaitinfo(&self->awaited, NULL) != SIGTERM)
        continue;
    self->report->seconds = clock_seconds() - start;
    /* It may not have made its group yet. */
    (void)kill(program, SIGKILL);
    (void)kill(-program, SIGKILL);
    while (wait4(program, &self->report->status, 0, &usage) < 0 && errno == EINTR)
        continue;
    self->report->processor_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    self->report->peak_bytes = (size_t)usage.ru_maxrss * 1024;
    end_orphans(self->arena);
}

static void keep(Keeper *self, pid_t parent)
{
    const Process *process = self->process;
    pid_t own = getpid();

    /* Neither a signal to our parent's group nor `killall` with its name must reach us. */
    (void)setsid();
    (void)prctl(PR_SET_NAME, "run-keeper");
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    (void)signal(SIGCHLD, SIG_DFL);
    if (process->feed)
        feed_disown(process->feed);
    self->report->unprepared =
        process->prepare && !process->prepare(process->data, &self->report->error);
    if (self->report->unprepared || !follow_parent(parent, SIGTERM))
        return;
    self->arena = arena_new();
    pid_t program = fork();
    if (program > 0)
        watch(self, program);
    else if (program < 0)
        error_set(&self->report->error, "cannot start %s: %s", process->argv.items[0],
                  strerror(errno));
    else if (follow_parent(own, SIGKILL))
        become_program(self);
}

pid_t keeper_start(const Process *process, const int streams[3], KeeperReport *report)
{
    Keeper self = {.process = process, .streams = streams, .report = report};
    pid_t parent = getpid();

    /* What a keeper that is itself killed leaves behind. */
    report->status = SIGKILL;
    (void)sigemptyset(&self.awaited);
    (void)sigaddset(&self.awaited, SIGCHLD);
    (void)sigaddset(&self.awaited, SIGTERM);
    (void)pthread_sigmask(SIG_BLOCK, &self.awaited, &self.usual_mask);
    pid_t keeper = fork();
    if (keeper == 0) {
        keep(&self, parent);
        _exit(127);
    }
    (void)pthread_sigmask(SIG_SETMASK, &self.usual_mask, NULL);
    return keeper;
}

void keeper_stop(pid_t keeper)
{
    (void)kill(keeper, SIGTERM);
    while (waitpid(keeper, NULL, 0) < 0 && errno == EINTR)
        continue;
}
