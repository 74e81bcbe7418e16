/* One plan for each of a job's files: the project as it would be with some set of rewrites. */
#ifndef NUMLIFT_DRIVER_DRAFT_H
#define NUMLIFT_DRIVER_DRAFT_H

#include "driver/job.h"

typedef struct {
    const SourceFile *file;
    Plan plan;
    const char *problem; /* why it could not be planned, or NULL */
    Arena *arena;        /* holds the plan; NULL when that is empty or another draft's */
} FilePlan;

/* A site, with its file. */
typedef struct {
    const SourceFile *file;
    const Site *site;
} FileSite;

typedef Vec(FileSite) FileSiteList;

typedef struct {
    Arena *arena;
    Vec(FilePlan) plans;  /* of the job's files, by path; then of the backend modules */
    size_t planned;       /* how many of them are the job's */
    FileSiteList applied; /* by recipe, so that a site comes after those that make it possible */
    Overlay overlay;      /* the files that change */
    WatchList watches;
} Draft;

/* Which sites a draft may apply. The keys are Site.id. */
typedef struct {
    const Map *only;              /* NULL for all */
    const Map *except, *withheld; /* NULL for none */
} SiteFilter;

/* Plans every file of the job, with no observations. */
Draft *draft_first(const Job *job);
/* Plans again the files of `first` that could turn out otherwise, and borrows the other plans. */
Draft *draft_again(const Job *job, const Draft *first, const Observations *observations,
                   SiteFilter filter);
void draft_free(Draft *self);

/* A version of the file's text, as the bytes to store. Planning has made sure that it has some. */
Bytes plan_bytes(Arena *arena, const FilePlan *self, Bytes text);
/* NULL if the recipe changes nothing in the file. */
const Stage *plan_stage(const FilePlan *plan, size_t recipe);
/* Forgets the plan, so that later drafts leave the file alone. */
void draft_abandon(Draft *self, const Job *job, FilePlan *plan);

#endif
