/* Whether a backend works, and how a run is put on it. */
#ifndef NUMLIFT_VERIFY_RUNTIME_H
#define NUMLIFT_VERIFY_RUNTIME_H

#include "verify/verify.h"

typedef struct {
    const char *problem; /* why it will not start; NULL if it works */
    const char *version; /* NULL if that is not known */
    const char *python;  /* the interpreter that was tried */
    bool installed;
    int gpus;            /* that it can use */
    bool stand_in;       /* CuPy's device is no GPU */
    StringList settings; /* the environment that it started in: "NAME=VALUE" */
} Runtime;

typedef struct {
    const char *name, *compute_capability;
    double memory_bytes; /* 0 if it shares the host's */
} Gpu;

/* What one interpreter can use. */
typedef struct {
    const char *python, *python_version;
    Runtime runtimes[BACKEND_COUNT]; /* by Target */
    Vec(Gpu) gpus;
} Machine;

/* "cupynumeric", as it is imported. */
const char *backend_package(Target backend);

/* Starts the backend in a child of the RUN's interpreter. One that does not start is a result. */
bool runtime_probe(Arena *arena, const RunOptions *run, Target backend, Runtime *out, Error *error);
/* Likewise for every backend. */
bool machine_probe(Arena *arena, const RunOptions *run, Machine *out, Error *error);

#endif
