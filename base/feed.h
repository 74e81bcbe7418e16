/* Gives our own standard input to one program after another, each from its start.
 *
 * A pipe is read only once a program reads it, and not far ahead. So one that never ends does no
 * harm, and a shell's `while read` loop around us keeps its lines. */
#ifndef NUMLIFT_BASE_FEED_H
#define NUMLIFT_BASE_FEED_H

#include "base/error.h"

#include <poll.h>

typedef struct Feed Feed;

/* NULL if the input is a terminal or another device. What has been read is kept in `folder`. */
Feed *feed_open(Arena *arena, const char *folder);
/* NULL is fine. */
void feed_close(Feed *self);

/* A descriptor for the next program, which the caller closes. Negative, with errno, on failure. */
int feed_begin(Feed *self);
/* While the program runs: call feed_advance whenever this is ready. */
struct pollfd feed_awaited(const Feed *self);
void feed_advance(Feed *self);
void feed_end(Feed *self);
/* For a forked process, whose copy of our descriptors would keep the input from ending. */
void feed_disown(Feed *self);

/* If nothing at all has arrived, takes the input as empty from now on, and returns true. */
bool feed_give_up(Feed *self);
/* Whether a program went short of input, because there was no room to keep it. */
bool feed_failed(const Feed *self);

#endif
