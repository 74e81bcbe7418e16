/* The reproducibility rules' results, in the words that all formats share. */
#ifndef NUMLIFT_CLI_REPORTS_VERIFY_REPRODUCIBILITY_H
#define NUMLIFT_CLI_REPORTS_VERIFY_REPRODUCIBILITY_H

#include "verify/reproducibility/rules.h"

#include <jansson.h>

/* A heading and a line for each rule; none when no rule was checked. */
StringList reproducibility_lines(Arena *arena, const RuleResults *rules);
/* Null when no rule was checked. */
json_t *reproducibility_json(const RuleResults *rules);

#endif
