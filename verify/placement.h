/* Where one run takes place, and what that takes. Only verify/ sees this. */
#ifndef NUMLIFT_VERIFY_PLACEMENT_H
#define NUMLIFT_VERIFY_PLACEMENT_H

#include "verify/runtime.h"

typedef struct {
    Target backend;
    /* Otherwise the project's imports of NumPy give the backend, and on NumPy its imports of a
     * backend give NumPy. */
    bool as_written;
    int processors; /* 0 for one GPU if there is one, and else two CPUs */
    bool on_gpus;   /* with too few GPUs, as many CPUs stand in */
    bool emulated;  /* the GPUs, on NumPy */
} Placement;

/* Fails, with the cause, unless the verifier's backend works. It then knows its runtime. */
bool runtime_require(Verifier *verifier, Error *error);

/* Adds what the backend is to find in its environment. */
void placement_environment(Arena *arena, const Placement *self, const Runtime *runtime,
                           StringList *environment);

/* Hands the command to Legate's launcher. Since ranks on other machines inherit little, the
 * settings that are not Legate's own move from `environment` into the command. */
StringList launcher_command(Arena *arena, const RunOptions *options, const Runtime *runtime,
                            StringList command, StringList *environment);
/* What the probe's hardware.py, at `script`, prints on all the ranks. NULL on an error. */
const char *launcher_describe_ranks(Arena *arena, const RunOptions *options, const Runtime *runtime,
                                    const char *script, Error *error);
/* Fails, with the cause, unless cuPyNumeric starts that way. */
bool launcher_check(Arena *arena, const RunOptions *options, const Runtime *runtime, Error *error);

#endif
