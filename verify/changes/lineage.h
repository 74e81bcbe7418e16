/* Which variables were worked out from which, across changed files that can run together.
 *
 * Noise must not separate a variable from one that was worked out from it beforehand. If the new
 * code reads `dx2` where the old read `dx * dx`, then noise on either would show a difference that
 * no real input can, so both go without. This goes by names alone: a wrong guess costs either some
 * of the trial's power or a false alarm that says it came from noise. */
#ifndef NUMLIFT_VERIFY_CHANGES_LINEAGE_H
#define NUMLIFT_VERIFY_CHANGES_LINEAGE_H

#include "verify/changes/versions.h"

typedef struct Lineage Lineage;

/* The changed files that do their work when run, and that no file imports. What one calls `dx` has
 * nothing to do with another's. */
StringSet lone_scripts(const Survey *survey);
/* Of all changed files but those in `scripts`, of which `own` is kept. Either may be NULL. */
const Lineage *lineage_of(Arena *arena, const Survey *survey, const StringSet *scripts,
                          const FilePair *own);

/* Adds the words that must go without noise at a point of a scope where, on each side, the
 * statements `onwards` have yet to run. */
void lineage_add_frozen(const Lineage *self, Arena *arena, const char *scope,
                        const StatementList onwards[2], StringSet *frozen);

#endif
