/* The process that stands between this one and a program that it runs. It adopts all that the
 * program starts, and ends them when the program ends, when it is told to, or when we are killed.
 */
#ifndef NUMLIFT_BASE_KEEPER_H
#define NUMLIFT_BASE_KEEPER_H

#include "base/process.h"

#include <sys/types.h>

/* Lies in zeroed memory that the processes share. */
typedef struct {
    Error error; /* empty if the program started */
    bool unprepared;
    int status; /* as wait gives it */
    double seconds, processor_seconds;
    size_t peak_bytes;
} KeeperReport;

/* `streams` become the program's stdin, stdout and stderr. Negative, with errno, on failure. */
pid_t keeper_start(const Process *process, const int streams[3], KeeperReport *report);
/* Returns once all the processes are gone, and the report is whole. */
void keeper_stop(pid_t keeper);

/* Leaves the child unreaped, so that its id cannot pass to another before it is signalled. */
bool child_has_exited(pid_t child);

#endif
