#include "base/process.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
static struct sigaction usual_actions[COUNT_OF(interrupts)];
static pthread_mutex_t deferral_lock = PTHREAD_MUTEX_INITIALIZER;
static int deferrals;
static atomic_int pending_signal;

static void note_interrupt(int number)
{
    pending_signal = number;
}

void interrupts_defer(void)
{
    struct sigaction noting = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};

    pthread_mutex_lock(&deferral_lock);
    for (size_t i = 0; deferrals == 0 && i < COUNT_OF(interrupts); i++) {
        sigaction(interrupts[i], NULL, &usual_actions[i]);
        /* Under nohup, a hang-up must go on being ignored. */
        if (usual_actions[i].sa_handler != SIG_IGN)
            sigaction(interrupts[i], &noting, NULL);
    }
    deferrals++;
    pthread_mutex_unlock(&deferral_lock);
}

void interrupts_resume(void)
{
    pthread_mutex_lock(&deferral_lock);
    bool last = --deferrals == 0;
    for (size_t i = 0; last && i < COUNT_OF(interrupts); i++)
        sigaction(interrupts[i], &usual_actions[i], NULL);
    pthread_mutex_unlock(&deferral_lock);
    if (last && pending_signal)
        (void)raise(atomic_exchange(&pending_signal, 0));
}

bool interrupt_pending(void)
{
    return pending_signal != 0;
}

/* One of the child's two outputs. A descriptor that is not open is -1. */
typedef struct {
    int read_end, write_end; /* a file has only the second */
    Buffer captured;
} Stream;

typedef struct {
    const Process *process;
    pid_t pid;
    int input;
    Stream streams[2];
    int exit_notice; /* readable once it has exited; old kernels have none */
} Child;

typedef Vec(pid_t) ProcessList;

static double now(void)
{
    struct timespec time;

    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void close_descriptor(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool write_all(int descriptor, const char *data, size_t size)
{
    while (size) {
        ssize_t written = write(descriptor, data, size);
        if (written < 0)
            return false;
        data += written;
        size -= (size_t)written;
    }
    return true;
}

static bool stream_open(Stream *self, const char *path)
{
    int ends[2];

    if (path) {
        self->write_end = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
        return self->write_end >= 0;
    }
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    self->read_end = ends[0];
    self->write_end = ends[1];
    return true;
}

/* The input is a file in memory, so a child that never reads it cannot block us. */
static bool open_descriptors(Child *self)
{
    const Process *process = self->process;

    self->input = memfd_create("input", MFD_CLOEXEC);
    return self->input >= 0 && write_all(self->input, process->input.data, process->input.size) &&
           lseek(self->input, 0, SEEK_SET) == 0 &&
           stream_open(&self->streams[0], process->out_path) &&
           stream_open(&self->streams[1], process->err_path);
}

static void close_descriptors(Child *self)
{
    close_descriptor(&self->input);
    close_descriptor(&self->exit_notice);
    for (size_t i = 0; i < COUNT_OF(self->streams); i++) {
        close_descriptor(&self->streams[i].read_end);
        close_descriptor(&self->streams[i].write_end);
    }
}

static bool is_overridden(const char *entry, StringList settings)
{
    size_t size = strcspn(entry, "=");

    vec_each(setting, settings)
        if (strcspn(*setting, "=") == size && strncmp(*setting, entry, size) == 0)
            return true;
    return false;
}

static char *const *terminated(Arena *arena, StringList list)
{
    char **words = arena_array(arena, char *, list.count + 1);

    for (size_t i = 0; i < list.count; i++)
        words[i] = (char *)list.items[i];
    return words;
}

static char *const *environment_with(Arena *arena, StringList settings)
{
    StringList entries = {0};

    for (char **entry = environ; *entry; entry++)
        if (!is_overridden(*entry, settings))
            vec_push(arena, &entries, *entry);
    vec_each(setting, settings)
        if (strchr(*setting, '='))
            vec_push(arena, &entries, *setting);
    return terminated(arena, entries);
}

/* Returns an errno. In a session of its own, the child cannot stop to wait for the terminal. */
static int spawn(Arena *arena, Child *self)
{
    const Process *process = self->process;
    char *const *argv = terminated(arena, process->argv);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;

    if (!argv[0])
        return EINVAL;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, self->input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, self->streams[0].write_end, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, self->streams[1].write_end, STDERR_FILENO);
    if (process->cwd)
        posix_spawn_file_actions_addchdir_np(&actions, process->cwd);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int cause = posix_spawnp(&self->pid, argv[0], &actions, &attributes, argv,
                             environment_with(arena, process->environment));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (size_t i = 0; i < COUNT_OF(self->streams); i++)
        if (self->streams[i].read_end >= 0)
            close_descriptor(&self->streams[i].write_end);
    return cause;
}

static void stream_take(Stream *self)
{
    char chunk[64 * 1024];
    ssize_t size = read(self->read_end, chunk, sizeof chunk);

    if (size > 0)
        buffer_add(&self->captured, chunk, (size_t)size);
    else
        close_descriptor(&self->read_end);
}

static size_t stream_size(const Stream *self)
{
    struct stat status;

    if (self->write_end >= 0 && fstat(self->write_end, &status) == 0)
        return (size_t)status.st_size;
    return self->captured.size;
}

/* Returns whether there was anything to read. */
static bool pump(Child *self, int milliseconds)
{
    struct pollfd waiting[] = {{.fd = self->streams[0].read_end, .events = POLLIN},
                               {.fd = self->streams[1].read_end, .events = POLLIN},
                               {.fd = self->exit_notice, .events = POLLIN}};

    if (poll(waiting, COUNT_OF(waiting), milliseconds) <= 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(self->streams); i++)
        if (waiting[i].revents)
            stream_take(&self->streams[i]);
    return waiting[0].revents || waiting[1].revents;
}

/* Leaves the child unreaped, so that its id cannot pass to another group before we signal it. */
static bool has_exited(const Child *self)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)self->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static bool is_flooded(const Child *self)
{
    size_t limit = self->process->output_limit;

    return limit &&
           (stream_size(&self->streams[0]) > limit || stream_size(&self->streams[1]) > limit);
}

static void supervise(Child *self, ProcessResult *out)
{
    const Process *process = self->process;
    double start = now(), next_tick = 0.1;

    while (!has_exited(self) && !interrupt_pending()) {
        out->timed_out = process->timeout > 0 && out->seconds > process->timeout;
        if (out->timed_out || is_flooded(self))
            break;
        pump(self, self->exit_notice >= 0 ? 50 : 4);
        out->seconds = now() - start;
        if (process->tick && out->seconds >= next_tick) {
            process->tick(out->seconds, process->tick_data);
            next_tick = out->seconds + 0.1;
        }
    }
}

static ProcessList own_children(Arena *arena)
{
    ProcessList children = {0};
    Bytes list;
    Error unavailable;
    char *end = NULL;

    /* Orphans go to the first thread. */
    if (!file_read(arena, text_format(arena, "/proc/self/task/%d/children", (int)getpid()), &list,
                   &unavailable))
        return children;
    for (const char *at = list.data;; at = end) {
        pid_t child = (pid_t)strtol(at, &end, 10);
        if (child <= 0)
            return children;
        vec_push(arena, &children, child);
    }
}

/* Ends what the child started outside its group, which we adopted as each parent went. */
static void end_orphans(Arena *arena, ProcessList earlier)
{
    for (bool found = true; found;) {
        ProcessList children = own_children(arena);
        found = false;
        vec_each(child, children) {
            bool inherited = false;
            vec_each(known, earlier)
                inherited |= *known == *child;
            if (!inherited && kill(*child, SIGKILL) == 0)
                found |= waitpid(*child, NULL, 0) == *child;
        }
    }
}

static void reap(Child *self, ProcessResult *out)
{
    struct rusage usage = {0};
    int status = 0;

    kill(-self->pid, SIGKILL);
    while (wait4(self->pid, &status, 0, &usage) < 0 && errno == EINTR)
        continue;
    /* Bounded, since a process that left the group may hold the pipe and go on writing. */
    for (int i = 0; i < 64 && pump(self, 0); i++)
        continue;
    out->flooded = is_flooded(self);
    out->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    out->status = out->signal ? 128 + out->signal : WEXITSTATUS(status);
    out->peak_bytes = (size_t)usage.ru_maxrss * 1024;
    out->out = buffer_bytes(&self->streams[0].captured);
    out->err = buffer_bytes(&self->streams[1].captured);
}

static bool run_child(Arena *arena, Child *self, ProcessResult *out, Error *error)
{
    const char *name = self->process->argv.count ? self->process->argv.items[0] : "nothing";
    ProcessList earlier = own_children(arena);
    int cause = open_descriptors(self) ? spawn(arena, self) : errno;

    if (cause || !self->pid)
        return fail(error, "cannot start %s: %s", name, strerror(cause));
    self->exit_notice = (int)syscall(SYS_pidfd_open, self->pid, 0);
    supervise(self, out);
    reap(self, out);
    end_orphans(arena, earlier);
    return !interrupt_pending() || fail(error, "interrupted");
}

bool process_run(Arena *arena, const Process *process, ProcessResult *out, Error *error)
{
    Stream unopened = {.read_end = -1, .write_end = -1, .captured = {.arena = arena}};
    Child child = {
        .process = process, .input = -1, .exit_notice = -1, .streams = {unopened, unopened}};

    *out = (ProcessResult){0};
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    interrupts_defer();
    bool ran = run_child(arena, &child, out, error);
    close_descriptors(&child);
    interrupts_resume();
    return ran;
}
