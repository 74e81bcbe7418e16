/* A condition says what a rewrite needs. This says what stands in its way, as a fact. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_OBSTACLE_H
#define NUMLIFT_CLI_REPORTS_REWRITE_OBSTACLE_H

#include "rewrite/engine/engine.h"

/* For one that is unknown or refuted: "the loop calls `f`, which prints". */
const char *obstacle_text(Arena *arena, const Condition *condition);
/* Those of a site, each once. Beside a refuted condition the unknown ones decide nothing, and are
 * left out unless `all`. */
StringList site_obstacles(Arena *arena, const Site *site, bool all);

#endif
