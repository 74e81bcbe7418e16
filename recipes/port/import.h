/* What the parts of RR-import share. */
#ifndef NUMLIFT_RECIPES_PORT_IMPORT_H
#define NUMLIFT_RECIPES_PORT_IMPORT_H

#include "rewrite/analysis/location/analysis.h"
#include "rewrite/engine/rewrite.h"
#include "rewrite/engine/suppress.h"
#include "rewrite/library/host_libraries.h"
#include "rewrite/library/target.h"

/* One pass over one file. The edits of a statement make one site. */
typedef struct {
    RecipeContext *context;
    Arena *arena;
    Module *module;
    const LocationAnalysis *locations;
    Target target;
    bool names_numpy;
    struct PortSite **sites;          /* by the statement's id */
    bool *converted;                  /* by id: it has been given to to_host() in this pass */
    const Suppressions *suppressions; /* once they are needed */

    /* What the edits take for granted, and the file must be given. */
    const Node *first_user; /* the first top-level statement that does */
    bool uses[CONVERTER_COUNT];
    bool uses_host_alias, uses_package;
    StringList cupyx_modules;
    Rewrite *first_swap;
} Porter;

/* import.c */

/* The rewrite of the node's statement, whose summary gains `deed`. A %s in that stands for all the
 * subjects that it is given. */
Rewrite *site_for(Porter *self, const Node *node, const char *deed, const char *subject);
/* Likewise. A site has the kind of its first deed, unless a later one is SITE_ASKED_HOST. */
Rewrite *site_of_kind(Porter *self, const Node *node, SiteKind kind, const char *deed,
                      const char *subject);
/* Lists the node as left for a person: `task` is theirs, since `condition` fails. */
void leave(Porter *self, const Node *node, const char *task, const char *condition,
           const char *advice);
/* Likewise, with the task of doing without `what`. */
void leave_gap(Porter *self, const Node *node, const char *what, const char *condition,
               const char *advice);
void wrap(Rewrite *rewrite, const Node *node, const char *opening, const char *closing);

/* import_swap.c */

void swap_import(Porter *self, const Node *statement);
/* A line break, or else what keeps a second statement in the same block. */
const char *separator_after(const Node *statement);
void load_h5py_first(Porter *self);
/* Whether the import binds a name that the host's NumPy will go on providing. */
bool stays_on_numpy(const Porter *self, const Node *imported);
/* Sends a name that the target cannot serve to the host's NumPy. */
void mend_name(Porter *self, const Node *node);
/* Return annotations and those of variables, which are not in the tree. */
void mend_annotation(Porter *self, const Node *statement);

/* import_boundary.c */

/* Has the value reach the host, if it may be on the target. `deed` is as for site_for. */
void send_to_host(Porter *self, const Node *node, const char *deed);
void mend_boundary(Porter *self, const Node *node);

/* import_scalars.c */

void mend_scalars(Porter *self, const Node *node);
extern const char AS_NUMBER[]; /* a deed */
/* Has it reach the host, if it may be an array of no axes. `node` may be NULL. */
void make_number(Porter *self, const Node *node);

/* import_arguments.c */

void mend_arguments(Porter *self, const Node *node);
/* The row of the target's function or method that the call is of, or that a helper stands for.
 * `receiver` is set for a method. */
const Api *array_call_row(const Porter *self, const Node *call, const Node **receiver);

/* Makes an array of what may be a list. */
void give_as_array(Porter *self, const Node *value);

/* import_cupyx.c */

void swap_scipy_import(Porter *self, const Node *statement);
void mend_cupyx_call(Porter *self, const Node *call);

/* import_failures.c */

void find_failure(Porter *self, const Node *node);

/* import_overlaps.c */

bool may_overlap(const LocationAnalysis *locations, const Node *destination, const Node *value);
/* Whether the source shows them to be views of one array, which mend_overlaps then sees to. */
bool are_seen_to_overlap(const LocationAnalysis *locations, const Node *a, const Node *b);
bool is_elementwise_pair(const Node *node);
void mend_overlaps(Porter *self, const Node *node);

/* import_leftovers.c */

void find_leftover(Porter *self, const Node *node);

/* import_preamble.c. Each of these names may be used at the node, once the preamble is there. */

const char *use_converter(Porter *self, const Node *where, Converter converter);
const char *use_host_alias(Porter *self, const Node *where);
const char *use_package(Porter *self, const Node *where);
/* For "ndimage", CuPy's module of that name. */
const char *use_cupyx(Porter *self, const Node *where, const char *module);
void add_preamble(Porter *self);

#endif
