/* Rewrites that claim one function or block are made one at a time, with a fresh analysis of the
 * function after each. That is quadratic, so it has a limit. */
#ifndef NUMLIFT_REWRITE_CROWDS_H
#define NUMLIFT_REWRITE_CROWDS_H

#include "rewrite/proposal.h"

/* Declines the proposals of every crowd that is past it. */
void decline_crowds(const Finder *finder);

#endif
