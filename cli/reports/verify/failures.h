/* Every line at which ported code fails on its backend, in words and in JSON. */
#ifndef NUMLIFT_CLI_REPORTS_VERIFY_FAILURES_H
#define NUMLIFT_CLI_REPORTS_VERIFY_FAILURES_H

#include "verify/messages.h"

void failures_add_lines(Arena *arena, const Verdict *verdict, StringList *lines);
json_t *failures_json(const Verdict *verdict);

#endif
