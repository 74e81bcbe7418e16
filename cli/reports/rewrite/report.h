/* What a settled session came to, site by site. The summary, the JSON and the commit messages
 * are all drawn from this, so they cannot disagree. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_REPORT_H
#define NUMLIFT_CLI_REPORTS_REWRITE_REPORT_H

#include "base/string_set.h"
#include "cli/options/options.h"
#include "driver/commit.h"
#include "driver/time_spent.h"

typedef struct {
    const SourceFile *file;
    const Site *site;
    const ChangeResult *result; /* of a rewritten site, when a comparison was made; or NULL */
    const Drop *drop;           /* or NULL */
    bool on_numpy;              /* `result` is from before a port, and so of NumPy alone */
    Region region;              /* these two only with Report.time */
    double seconds;             /* that the original spent there */
} Entry;

typedef Vec(Entry) EntryList;

typedef struct {
    Arena *arena;
    const Options *options;
    const Job *job;
    const Draft *draft;
    EntryList rewritten, dropped, declined; /* each by time, path and line */
    const Verdict *verdict;                 /* NULL when nothing was compared */
    Outcome outcome;                        /* the worst of the rewritten sites' */
    size_t verified;                        /* how many of them ran, and are identical or close */
    const TimeSpent *time;                  /* NULL when that was not measured */
    const Profile *profile;                 /* of the original, however few its samples */
    StringSet loaded;                       /* the files that the RUN loaded; empty if unknown */
    Originals *originals;
    StringList notes;
    const Port *port; /* NULL without --port */

    /* The command adds what it did. */
    const char *branch; /* NULL when none was made */
    CommitSeries series;
    Bytes patch;
} Report;

Report report_of(Session *session, const Options *options);

/* Whether the RUN is known never to have got to a site. */
bool entry_is_unreached(const Report *report, const Entry *self);
/* What became of the unverified sites: the port's own, or else those before any port. */
const char *report_on_the_rest(const Report *self, bool of_port);

/* Sets Report.patch. */
bool report_make_patch(Report *self, Error *error);

/* Or 0: a few samples would shuffle a list from one run to the next. */
double seconds_beyond_chance(const Profile *profile, double seconds);

bool entry_is_verified(const Entry *self);
/* "proved", "observed" or "assumed" for a rewrite; "unknown" or "refuted" otherwise. */
const char *evidence_name(Evidence evidence, bool applied);
/* "proved, verified identical", "observed, unverified" */
const char *entry_label(Arena *arena, const Entry *self);
/* A sentence or two on what was run and what it showed, or that nothing was. Under --port, this
 * is about the rewrites before the port, and NULL if there are none. */
const char *report_verification(const Report *self);

/* "1 site", "2 sites" */
const char *counted(Arena *arena, size_t count, const char *noun);

#endif
