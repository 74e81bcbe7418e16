/* The specimens of the experiment that asks whether a mistake would have shown: the changed
 * expressions, which it disturbs, and the changed comparisons, which it watches. */
#ifndef NUMLIFT_VERIFY_CHANGES_SPECIMENS_H
#define NUMLIFT_VERIFY_CHANGES_SPECIMENS_H

#include "rewrite/syntax/tree.h"
#include "verify/changes/survey.h"

typedef enum {
    SPECIMEN_EXPRESSION,   /* disturbing it must move something that is compared */
    SPECIMEN_COMPARISON,   /* it must be seen to hold, and to fail */
    SPECIMEN_TIE,          /* `<` became `<=` or the like, so its two sides must be seen equal */
    SPECIMEN_REMOVED_CALL, /* of a function that is still there: if the runs agree, it was idle */
} SpecimenKind;

enum {
    /* A zero is disturbed too. Otherwise it stays, since it may be hiding a wrong factor. */
    MOVES_ZEROS = 1 << 0,
    MAY_BE_BOUND = 1 << 1, /* it is disturbed only slightly, even if it is an integer */
    FEEDS_TEST = 1 << 2,   /* it is disturbed grossly, since a comparison hides anything less */
};

typedef struct Specimen {
    SpecimenKind kind;
    Side side;
    size_t number;  /* its place in `all` */
    NodeList parts; /* several expressions are disturbed together */
    unsigned flags;
    /* An expression around it, or NULL. That stands in if this cannot be disturbed, and otherwise
     * tells how far a disturbance gets. */
    struct Specimen *outer;
} Specimen;

typedef Vec(Specimen *) SpecimenList;

typedef struct {
    Arena *arena;
    SpecimenList all;
    SpecimenList *by_change; /* in the survey's order, without those that are only `outer` */
    SpecimenList *current;   /* the one that is being filled */
    Side side;               /* likewise */
    Map known;               /* by side, kind and first part */
} Specimens;

/* They last as long as the survey. */
Specimens *specimens_find(const Survey *survey);

/* For those who find them. What has no value of its own, such as a slice, is passed over. */
void specimens_add(Specimens *self, const Node *expression, unsigned flags);
void specimens_add_together(Specimens *self, NodeList expressions);
void specimens_add_check(Specimens *self, SpecimenKind kind, const Node *node);

#endif
