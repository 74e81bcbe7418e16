/* Which variables were worked out from which, across all of the changed files.
 *
 * Noise must not separate a variable from one that was worked out from it beforehand. If the new
 * code reads `dx2` where the old read `dx * dx`, then noise on either would show a difference that
 * no real input can, so both go without. This goes by names alone: a wrong guess costs either some
 * of the trial's power or a false alarm that says it came from noise. */
#ifndef NUMLIFT_VERIFY_CHANGES_LINEAGE_H
#define NUMLIFT_VERIFY_CHANGES_LINEAGE_H

#include "verify/changes/versions.h"

typedef struct Lineage Lineage;

const Lineage *lineage_of(const Survey *survey);

/* Adds the words that must go without noise at a point of a scope where, on each side, the
 * statements `onwards` have yet to run. */
void lineage_add_frozen(const Lineage *self, Arena *arena, const char *scope,
                        const StatementList onwards[2], StringSet *frozen);

#endif
