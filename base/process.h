/* Runs another program to its end. Nothing that it started outlives it, or this program. */
#ifndef NUMLIFT_BASE_PROCESS_H
#define NUMLIFT_BASE_PROCESS_H

#include "base/feed.h"

typedef struct {
    StringList argv;        /* a first word without a slash is looked up on PATH */
    const char *cwd;        /* NULL for ours */
    StringList environment; /* on top of ours: "NAME=VALUE" sets, "NAME" removes */
    Bytes input;            /* all of its stdin */
    Feed *feed;             /* or else this, if not NULL */
    const char *out_path;   /* a file that it gets as its stdout; NULL captures that */
    const char *err_path;   /* likewise */
    size_t output_limit;    /* bytes on either stream before it is ended; 0 for no limit */
    double timeout;         /* seconds before it is ended; 0 for no limit */
    /* About ten times a second; may be NULL. False has the program ended. */
    bool (*tick)(double seconds, void *data);
    /* Runs in a forked process, from which the program is then started; may be NULL. */
    bool (*prepare)(void *data, Error *error);
    void *data; /* for those two */
} Process;

typedef struct {
    int status; /* as a shell gives it: the exit status, or 128 plus the signal */
    int signal; /* what ended it, or 0 */
    bool timed_out, flooded;
    bool dismissed;  /* by `tick` */
    bool unprepared; /* with an error: it came from `prepare` */
    Bytes out, err;  /* what was captured */
    double seconds, processor_seconds;
    size_t peak_bytes; /* resident, of the largest process among it and those that it awaited */
} ProcessResult;

/* Fails when the program cannot be started, or the user interrupts. A program that runs and fails
 * is a result. */
bool process_run(Arena *arena, const Process *process, ProcessResult *out, Error *error);
/* Likewise for several at once, of which at most one has a feed. */
bool process_run_all(Arena *arena, const Process *processes, size_t count, ProcessResult *out,
                     Error *error);

/* Between these two, which nest, Ctrl-C and its like do not end this program at once: they make
 * process_run fail, so that callers unwind and clean up. The last resume delivers the signal. */
void interrupts_defer(void);
void interrupts_resume(void);
bool interrupt_pending(void);

#endif
