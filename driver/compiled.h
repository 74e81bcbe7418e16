/* Which loops RR-compile gets. Without a RUN, all that it can take. With one, those that repay
 * Numba's start-up, and that are faster so than in the best form that NumPy has for them. */
#ifndef NUMLIFT_DRIVER_COMPILED_H
#define NUMLIFT_DRIVER_COMPILED_H

#include "driver/timing.h"

/* An array form that gives way while a kernel may do its work. */
typedef struct {
    const char *id;
    Region region;
    bool is_back;
} Rival;

typedef struct {
    bool is_timed;
    Profile uncompiled; /* once it is: of the draft without kernels, by the original's lines */
    double uncompiled_seconds; /* of that whole run */
    Map withheld;              /* by Site.id: the Condition that the site fails, or NULL */
    Map approved;              /* by Site.id: the kernels that have been timed */
    StringList waiting;        /* the ids that are withheld until `uncompiled` is known */
    Vec(Rival) rivals;
    const char *unrepaid; /* the figures, once a trial has shown that Numba does not pay; or NULL */
} KernelChoice;

/* RR-compile's bit, as in PlanOptions. */
uint32_t compiling_recipe(void);
bool site_is_compiled(const Site *site);
/* Whether it is selected for any of the files. */
bool job_compiles(const Job *job);
/* Whether the time in these regions is enough to make up for loading Numba. */
bool repays_numba(const Profile *profile, RegionList regions);

/* What the profile has of loading Numba and its kernels. */
double numba_seconds(const Profile *profile);

struct Session;

/* Withholds the sites of the session's draft that are not to be tried, and returns whether there
 * were any. It runs nothing. */
bool kernel_choice_withhold(struct Session *session);
/* For a draft whose facts are recorded: makes the runs that decide. `changed` tells whether the
 * draft must then be made again. */
bool kernel_choice_advance(struct Session *session, bool *changed, Error *error);

#endif
