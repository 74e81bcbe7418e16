/* What a command works on: the files that were asked for, the project around them, and the RUN. */
#ifndef NUMLIFT_DRIVER_JOB_H
#define NUMLIFT_DRIVER_JOB_H

#include "driver/settings.h"
#include "rewrite/source/project.h"

typedef enum { SKIP_UNPARSABLE, SKIP_UNCOMMITTED, SKIP_UNWRITABLE, SKIP_OUTSIDE } SkipKind;

/* A file that was asked for and is left as it is. */
typedef struct {
    const SourceFile *file;
    SkipKind kind;
    const char *message; /* starts with its name */
} Skip;

/* A variable of the project's that stands for NumPy or for the target. */
typedef struct {
    const char *path, *name;
} Switch;

typedef struct {
    Arena *arena;
    const JobSettings *settings;
    Project project;
    Vec(const SourceFile *) files; /* to rewrite, by path */
    SourceList context;            /* for PlanOptions.project */
    RunOptions run;                /* the settings' own, with its module */
    Overlay base;                  /* turns the work tree into what a branch starts from */
    Map file_settings;             /* for job_file_settings */
    uint32_t held_back;            /* recipes that no draft may use yet */
    StringList kept;               /* the paths that a port leaves on NumPy by design */
    Switch own_switch;             /* for a port; its path is NULL if there is none */
    Vec(Skip) skips;
    StringList notes;
} Job;

/* Call job_close afterwards, even if this fails. */
bool job_open(Arena *arena, const JobSettings *settings, Job *out, Error *error);
void job_close(Job *self);

/* For one of the job's files. */
const FileSettings *job_file_settings(const Job *self, const SourceFile *file);

/* Whether the result goes to a branch, and so must start from committed code. */
bool job_commits(const Job *self);

/* Whether the file, as it is on disk, is part of what the result starts from. */
bool job_starts_from(const Job *self, const SourceFile *file);

/* As source_relabel, and also for the places that it names in the project's other notebooks. */
const char *job_relabel(const Job *self, Arena *arena, const SourceFile *file,
                        const char *sentence);

void job_note(Job *self, const char *format, ...) PRINTF_LIKE(2);
void job_note_each(Job *self, StringList notes);
/* For a file that was named as a PATH this is a failure; any other is listed and passed over. */
bool job_skip(Job *self, const SourceFile *file, SkipKind kind, const char *message, Error *error);
/* Takes those out of Job.files. */
void job_forget_skipped(Job *self);

#endif
