#include "base/process.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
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
    ProcessResult *out;
    KeeperReport *report;
    pid_t keeper; /* 0 unless it is running */
    double start, next_tick;
    int input;
    Stream streams[2];
    int exit_notice; /* readable once it has exited; old kernels have none */
} Child;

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

/* A file in memory, so that a child that never reads it cannot block us. */
static int descriptor_with(Bytes content)
{
    int file = memfd_create("input", MFD_CLOEXEC);

    if (file >= 0 && (!stream_write(file, content) || lseek(file, 0, SEEK_SET) != 0))
        stream_close(&file);
    return file;
}

static bool open_descriptors(Child *self)
{
    const Process *process = self->process;

    self->input = process->feed ? feed_begin(process->feed) : descriptor_with(process->input);
    return self->input >= 0 && stream_open(&self->streams[0], process->out_path) &&
           stream_open(&self->streams[1], process->err_path);
}

static void close_descriptors(Child *self)
{
    if (self->process->feed)
        feed_end(self->process->feed);
    stream_close(&self->input);
    stream_close(&self->exit_notice);
    for (size_t i = 0; i < COUNT_OF(self->streams); i++) {
        stream_close(&self->streams[i].read_end);
        stream_close(&self->streams[i].write_end);
    }
}

static void stream_take(Stream *self)
{
    char chunk[64 * 1024];
    ssize_t size = read(self->read_end, chunk, sizeof chunk);

    if (size > 0)
        buffer_add(&self->captured, chunk, (size_t)size);
    else
        stream_close(&self->read_end);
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
    Feed *feed = self->process->feed;
    struct pollfd waiting[] = {{.fd = self->streams[0].read_end, .events = POLLIN},
                               {.fd = self->streams[1].read_end, .events = POLLIN},
                               {.fd = self->exit_notice, .events = POLLIN},
                               feed ? feed_awaited(feed) : (struct pollfd){.fd = -1}};

    if (poll(waiting, COUNT_OF(waiting), milliseconds) <= 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(self->streams); i++)
        if (waiting[i].revents)
            stream_take(&self->streams[i]);
    if (waiting[3].revents)
        feed_advance(feed);
    return waiting[0].revents || waiting[1].revents;
}

static bool is_flooded(const Child *self)
{
    size_t limit = self->process->output_limit;

    return limit &&
           (stream_size(&self->streams[0]) > limit || stream_size(&self->streams[1]) > limit);
}

static bool start(Child *self, Error *error)
{
    const Process *process = self->process;

    if (!process->argv.count)
        return fail(error, "cannot start an empty command");
    self->report =
        mmap(NULL, sizeof *self->report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (self->report != MAP_FAILED && open_descriptors(self)) {
        const int streams[] = {self->input, self->streams[0].write_end, self->streams[1].write_end};
        self->keeper = keeper_start(process, streams, self->report);
    }
    if (self->keeper <= 0)
        return fail(error, "cannot start %s: %s", process->argv.items[0], strerror(errno));
    for (size_t i = 0; i < COUNT_OF(self->streams); i++)
        if (self->streams[i].read_end >= 0)
            stream_close(&self->streams[i].write_end);
    self->exit_notice = (int)syscall(SYS_pidfd_open, self->keeper, 0);
    self->start = clock_seconds();
    return true;
}

/* Waits a moment for it. Returns whether it is to run on. */
static bool supervise(Child *self, size_t running)
{
    const Process *process = self->process;
    ProcessResult *out = self->out;

    pump(self, self->exit_notice >= 0 && running == 1 ? 50 : 4);
    if (child_has_exited(self->keeper) || interrupt_pending())
        return false;
    double seconds = clock_seconds() - self->start;
    out->timed_out = process->timeout > 0 && seconds > process->timeout;
    if (process->tick && seconds >= self->next_tick) {
        out->dismissed = !process->tick(seconds, process->data);
        self->next_tick = seconds + 0.1;
    }
    return !out->timed_out && !out->dismissed && !is_flooded(self);
}

static void reap(Child *self)
{
    const KeeperReport *report = self->report;
    ProcessResult *out = self->out;

    keeper_stop(self->keeper);
    self->keeper = 0;
    /* Bounded, since a process that could not be ended may hold the pipe and go on writing. */
    for (int i = 0; i < 64 && pump(self, 0); i++)
        continue;
    out->flooded = is_flooded(self);
    out->signal = WIFSIGNALED(report->status) ? WTERMSIG(report->status) : 0;
    out->status = out->signal ? 128 + out->signal : WEXITSTATUS(report->status);
    out->seconds = report->seconds;
    out->processor_seconds = report->processor_seconds;
    out->peak_bytes = report->peak_bytes;
    out->unprepared = report->unprepared;
    out->out = buffer_bytes(&self->streams[0].captured);
    out->err = buffer_bytes(&self->streams[1].captured);
}

static bool run_children(Child *children, size_t count, Error *error)
{
    size_t running = 0;

    while (running < count && start(&children[running], error))
        running++;
    bool started = running == count;
    for (size_t i = 0; running; i = (i + 1) % count) {
        if (children[i].keeper > 0 && (!started || !supervise(&children[i], running))) {
            reap(&children[i]);
            running--;
        }
    }
    if (interrupt_pending())
        return fail(error, "interrupted");
    for (size_t i = 0; started && i < count; i++)
        if (*children[i].report->error.message)
            return fail(error, "%s", children[i].report->error.message);
    return started;
}

bool process_run_all(Arena *arena, const Process *processes, size_t count, ProcessResult *out,
                     Error *error)
{
    Stream unopened = {.read_end = -1, .write_end = -1, .captured = {.arena = arena}};
    Child *children = arena_array(arena, Child, count);

    for (size_t i = 0; i < count; i++) {
        out[i] = (ProcessResult){0};
        children[i] = (Child){.process = &processes[i],
                              .out = &out[i],
                              .report = MAP_FAILED,
                              .next_tick = 0.1,
                              .input = -1,
                              .exit_notice = -1,
                              .streams = {unopened, unopened}};
    }
    interrupts_defer();
    bool ran = run_children(children, count, error);
    for (size_t i = 0; i < count; i++) {
        close_descriptors(&children[i]);
        if (children[i].report != MAP_FAILED)
            (void)munmap(children[i].report, sizeof *children[i].report);
    }
    interrupts_resume();
    return ran;
}

bool process_run(Arena *arena, const Process *process, ProcessResult *out, Error *error)
{
    return process_run_all(arena, process, 1, out, error);
}
