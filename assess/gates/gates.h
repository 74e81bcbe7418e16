/* The six gates of NVIDIA's cuPyNumeric migration guide, the verdict and the overall advice. */
#ifndef NUMLIFT_ASSESS_GATES_GATES_H
#define NUMLIFT_ASSESS_GATES_GATES_H

#include "assess/survey.h"

typedef Vec(int64_t) GpuCounts;

/* What the source cannot show. A number is 0, and a list empty, when the user has not said. */
typedef struct {
    Target target;
    GpuCounts counts; /* of processors on each node, ascending */
    bool on_cpus;
    int nodes;
    double size, compute_capability, gpu_memory;
    int cuda_version;
    const char *os;
    StringList have;
    bool needs_same_bits;
    const Profile *profile; /* NULL without a RUN */
    /* "a.py:7", for a line of a file's text. */
    const char *(*label)(const char *path, int line, const void *data);
    const void *label_data;
} Premises;

/* Over all nodes, ascending, and with the default where none were given. */
GpuCounts premises_gpus(Arena *arena, const Premises *self);
int64_t most_gpus(GpuCounts counts);

typedef enum { GATE_PASS, GATE_FAIL, GATE_UNKNOWN } GateStatus;

enum {
    GATE_HARDWARE,
    GATE_SIZE,
    GATE_SHAPE,
    GATE_PATTERN,
    GATE_BOUNDARY,
    GATE_OPERATIONS,
    GATE_COUNT,
};

typedef struct {
    const char *name;
    GateStatus status;
    const char *reason; /* whole sentences */
} Gate;

/* From best to worst. */
typedef enum { READY, LIGHT_REFACTOR, SIGNIFICANT_REFACTOR, NOT_RECOMMENDED } Readiness;
typedef enum { STRONG_GO, PILOT_FIRST, NO_GO } Course;

typedef enum { SIZE_ASSUMED, SIZE_GIVEN, SIZE_WRITTEN, SIZE_MEASURED } SizeSource;

typedef struct {
    double gpus;
    double elements;
    double bytes;        /* 0 when no shape is known */
    const char *outlook; /* "about breaks even" */
} Load;

typedef struct {
    Gate gates[GATE_COUNT];
    Readiness verdict;
    Course course;
    const char *verdict_reason, *course_reason;

    double elements; /* that gate 2 went by */
    SizeSource size_source;
    Vec(Load) loads; /* on each GPU, for each number of them */

    double shares[WORK_COUNT]; /* of the measured time if `is_timed`, else of the weights */
    bool is_timed;
    double array_share;  /* of the RUN's time; negative when it is not known */
    StringList tools;    /* when gate 4 fails, a sentence for each kind of work to blame */
    StringList defaults; /* that were used: "one node (--nodes)" */
} Judgement;

Judgement judge(Arena *arena, const Tally *tally, const Premises *premises);

const char *readiness_name(Readiness verdict);
const char *course_name(Course course);
const char *gate_status_name(GateStatus status);
const char *size_source_name(SizeSource source);

#endif
