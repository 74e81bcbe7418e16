/* The rules' one entry point: from a file's text to what in it will and will not scale.
 *
 * Like planning, it is a pure function of its arguments, and safe on threads with an arena each. */
#ifndef NUMLIFT_ASSESS_FINDING_H
#define NUMLIFT_ASSESS_FINDING_H

#include "rewrite/analysis/module.h"
#include "rewrite/engine/engine.h"

/* In the order of a report. */
typedef enum { RULE_BLOCKS, RULE_REFACTOR, RULE_INFO, RULE_SCALES } RuleClass;

enum {
    FOR_CUPYNUMERIC = 1 << TARGET_CUPYNUMERIC,
    FOR_CUPY = 1 << TARGET_CUPY,
    FOR_NUMPY = 1 << TARGET_NUMPY,
    FOR_GPUS = FOR_CUPYNUMERIC | FOR_CUPY,
    FOR_ALL = FOR_GPUS | FOR_NUMPY,
};

typedef struct {
    const char *code; /* "R201" */
    const char *name; /* "hot-allocation" */
    RuleClass class;
    unsigned targets;    /* those under which it can fire */
    const char *title;   /* a noun phrase: "Allocation in a hot loop" */
    const char *why;     /* what it costs, or why it scales: a sentence or two */
    const char *advice;  /* what to do about it; NULL for what scales */
    const char *fine;    /* the look-alikes that it passes over, or NULL */
    const char *recipes; /* those that may mend it, space-separated, or NULL */
    /* Whole programs. The rule fires on the first and not on the second, which may be NULL. */
    const char *before, *after;
} RuleInfo;

/* By code. */
size_t rule_count(void);
const RuleInfo *rule_info(size_t index);
/* By code or name, in any case. NULL if there is none. */
const RuleInfo *rule_named(const char *id);
/* "blocks", "refactor", "info" or "scales". */
const char *rule_class_name(RuleClass class);

/* From best to worst. */
typedef enum { FIX_NOW, FIX_WITH_RUN, FIX_NOT } Fixable;

typedef struct {
    Fixable how;
    const char *recipe; /* of the nearest site, or NULL if no recipe sees one */
    const char *flag;   /* what `fix` also needs, or NULL: "--port", "--check-every N" */
    const char *note;   /* FIX_NOW: what the rewrite does. Else what is in its way, or NULL */
} Fix;

typedef struct {
    const RuleInfo *rule;
    RuleClass class;   /* the rule's, or RULE_REFACTOR where its text says that it counts as one */
    const Node *node;  /* for a loop, the loop */
    Position position; /* what to mark; for a loop, its header */
    LineRange lines;   /* where its time is spent: the whole of its loop or simple statement */
    const char *message; /* about this place: "`tmp` is allocated on every pass" */
    const char *api;     /* for a finding about a library call, its name: "numpy.interp" */
    bool is_gap;         /* the target lacks this, so the program would stop here */
    bool hot;            /* for what scales, only this file's loops are looked at */
    bool observed;       /* only the RUN showed that these are arrays */
    uint32_t cause;      /* within a file, findings with the same one count once */
    Fix fix;
    Condition obstacle; /* what the fix needs, if it has a sentence */
} Finding;

typedef Vec(Finding) FindingList;

typedef struct {
    Target target;
    int gpus; /* the most that the program is to run on, over all nodes */
    const SourceList *project;
    /* NULL without a RUN. With one, start with an empty set, record Assessment.watches, and assess
     * again. One recording is enough. */
    const Observations *observations;
    bool (*selects)(const RuleInfo *rule, void *data); /* NULL selects all */
    void *selects_data;
    bool skips_fixes;   /* leaves Finding.fix at FIX_NOT, and runs no recipe */
    bool only_problems; /* leaves out what scales, and what the gates would measure */
} AssessOptions;

typedef struct {
    Module *module;       /* in the arena, with all that the rules worked out about it */
    FindingList findings; /* by place */
    size_t suppressed;    /* how many more there are under `# numlift: ignore` */
    WatchList watches;    /* on the text as given; none unless there are `observations` */
    StringList notes;     /* parts of the file that were passed over: "a.py:9: ..." */
} Assessment;

Position span_position(const Tree *tree, Span span);

/* Fails when the text cannot be parsed: "a.py:3: ...". */
bool assess_file(Arena *arena, SourceText source, const AssessOptions *options, Assessment *out,
                 Error *error);

#endif
