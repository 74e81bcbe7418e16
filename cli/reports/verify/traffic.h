/* What each step of ported code's hot loop moves, in words and in JSON. */
#ifndef NUMLIFT_CLI_REPORTS_VERIFY_TRAFFIC_H
#define NUMLIFT_CLI_REPORTS_VERIFY_TRAFFIC_H

#include "verify/messages.h"

/* "hot loop still moves arrays through the host on every step"; or NULL if it does
 * not. */
const char *traffic_warning(Arena *arena, const HotLoop *loop);
/* Adds the loop's figures, and those of its lines, the worst first. */
void traffic_add_lines(Arena *arena, const HotLoop *loop, StringList *lines);
json_t *traffic_json(const HotLoop *loop);

#endif
