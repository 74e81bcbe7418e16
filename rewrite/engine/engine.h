/* The engine's one entry point: from a file's text to its rewritten versions, with the evidence.
 *
 * Planning is a pure function of its arguments. To use new observations, or to leave a site out,
 * plan again from the original text. It is safe to plan several files at once on threads, each
 * with an arena of its own. */
#ifndef NUMLIFT_ENGINE_ENGINE_H
#define NUMLIFT_ENGINE_ENGINE_H

#include "base/error.h"
#include "rewrite/analysis/observation.h"
#include "rewrite/analysis/source_list.h"
#include "rewrite/library/target.h"

/* From best to worst. */
typedef enum { PROVED, OBSERVED, UNKNOWN, REFUTED } Evidence;

/* Each reaches its fixed point before the next begins, so a plan with a port starts, stage for
 * stage, as the plan without it. */
typedef enum {
    PHASE_NUMPY,  /* rewrites that stand by themselves */
    PHASE_PLACE,  /* of work that is to stay on the host */
    PHASE_MEND,   /* of what the target lacks, while the code still imports NumPy */
    PHASE_TARGET, /* the swap of the import, and what builds on it */
    PHASE_GATHER, /* what the files share moves to one module */
    PHASE_COUNT,
} Phase;

typedef struct {
    const char *name;  /* "RR-alloc" */
    const char *rules; /* the codes that also select it, space-separated: "R201" */
    const char *title; /* imperative, for a commit's subject */
    Phase phase;
    bool opt_in;     /* runs only when selected by name, or by ALL */
    bool whole_file; /* its rewrite is of a file, and not of a statement */
    bool needs_port; /* runs only under --port */
    /* For `explain`: why it pays, an example, and its conditions, one on each line. */
    const char *why, *before, *after, *needs;
} RecipeInfo;

/* Recipes in the order in which they are applied and committed. */
typedef struct {
    const struct Recipe *const *items;
    size_t count;
} Registry;

/* A bit for each of its recipes, as in PlanOptions. */
uint32_t registry_phase(const Registry *self, Phase phase);

typedef struct {
    const char *sentence; /* "`u` is not also known by another name" */
    Evidence evidence;
    const char *detail; /* why it is unknown or refuted, or NULL: "line 9 keeps it" */
    bool observable;    /* unknown, and a RUN that reaches the site may settle it */
    bool is_gate;       /* that the site works on an array at all */
    bool is_guarded;    /* proved only behind the site's guard */
} Condition;

typedef struct {
    int first, last;
} LineRange;

/* For the few sites that the driver of a port treats apart. */
typedef enum {
    SITE_ORDINARY,
    SITE_ASKED_HOST, /* work goes to NumPy, under --on-host */
    SITE_TARGET_GAP, /* declined, since the target lacks something */
} SiteKind;

typedef struct {
    const char *id; /* the same in every plan of this file, and unique in the project */
    size_t recipe;
    int line;            /* in the original text */
    int loop_depth;      /* counting the site itself, if it is a loop */
    const char *summary; /* what the rewrite does, or would: "update `u` in place" */
    SiteKind kind;
    Vec(Condition) conditions;
    Evidence evidence;      /* the worst of them */
    const char *guard;      /* the test that the new code stands behind, as Python; or NULL */
    bool guard_is_from_run; /* which then ought to have passed it */
    bool applied;
    bool excluded;     /* would have been applied, but PlanOptions.allows said no */
    bool needs_flag;   /* only --check-every stands in the way */
    bool same_bits;    /* verification must find identical results, not merely close ones */
    bool adds_passes;  /* a loop may run longer, so results move by about its own tolerance */
    bool thins_output; /* some of the lines that the original prints are left out, on purpose */
    Vec(LineRange) changed; /* if applied: the statements that it wrote, in the final text */
    StringList dead_names;  /* module-level names that nothing reads, whose last value may change */
    const char *backend;    /* the path of the module that the file comes to import, or NULL */
    StringList shared;      /* the paragraphs that it needs there */
} Site;

/* One commit's worth. The sites include any rewrite by an earlier recipe that they made possible.
 */
typedef struct {
    size_t recipe;
    Bytes text;        /* after this stage and all before it */
    Vec(size_t) sites; /* indices into Plan.sites */
} Stage;

typedef struct {
    Vec(Stage) stages; /* in recipe order; none when nothing applies */
    Bytes text;        /* the final text */
    Vec(Site) sites;   /* applied or not, by line */
    WatchList watches; /* what a recording of the final text could add to the observations */
    StringList notes;  /* parts of the file that were passed over: "a.py:9: ..." */
} Plan;

typedef struct {
    const Registry *registry;
    Target target;
    uint32_t recipes; /* a bit for each selected recipe, by index */
    int check_every;  /* 0 without the flag */
    bool assume;
    bool port, host_rng;
    /* The proposals are only weighed. They need not write out their helpers, nor ask whether a port
     * would leave a call to NumPy, which mends it too. */
    bool only_weighs;
    StringList on_host; /* calls that a port may leave to NumPy, or "ALL" */
    const SourceList *project;
    const Observations *observations;             /* NULL without a RUN */
    bool (*allows)(const char *site, void *data); /* NULL allows all */
    void *allows_data;
} PlanOptions;

/* Fails when the text cannot be parsed: "a.py:3: ...". The grammar is laxer than CPython. */
bool plan_file(Arena *arena, SourceText source, const PlanOptions *options, Plan *out,
               Error *error);

#endif
