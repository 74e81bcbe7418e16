/* What a verdict says about its backend, in the words and the JSON that every report shares. */
#ifndef NUMLIFT_CLI_REPORTS_VERIFY_BACKEND_H
#define NUMLIFT_CLI_REPORTS_VERIFY_BACKEND_H

#include "cli/options/options.h"
#include "verify/messages.h"

/* Adds the comparison with NumPy, and the reproducibility rules. */
void backend_evidence(Arena *arena, const Verdict *verdict, StringList *lines);

/* Something that was counted on each side. */
typedef struct {
    const char *name;
    bool has_before;
    int64_t before, after;
} Tally;

typedef Vec(Tally) TallyList;

/* Operations, allocations and host syncs, and the launches and transfers of Numba's kernels. */
TallyList backend_tallies(Arena *arena, const Verdict *verdict);
/* Adds a line for each of those. */
void backend_costs(Arena *arena, const Verdict *verdict, StringList *lines);
/* What cuPyNumeric Doctor found in the new code, and how much of what it found before is gone. */
StringList doctor_lines(Arena *arena, const Verdict *verdict);

/* Call it once the object has its "cost". */
void verdict_add_backend_json(json_t *object, const Verdict *verdict);

#endif
