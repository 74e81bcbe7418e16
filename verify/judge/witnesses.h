/* What was compared, and so could show a mistake. */
#ifndef NUMLIFT_VERIFY_JUDGE_WITNESSES_H
#define NUMLIFT_VERIFY_JUDGE_WITNESSES_H

#include "base/string_set.h"
#include "verify/judge/tokens.h"
#include "verify/judge/values.h"

/* What the values that were compared can show. Shapes are as "(3, 4)", and "()" for a number. */
typedef struct {
    bool telling;
    StringSet finite; /* the shapes of their floats, unless an array is lost */
    StringSet lost;   /* of those that are nothing but NaN or infinity */
} Shown;

typedef struct {
    Arena *arena;
    Shown all;
    StringSet records;    /* by kind, owner and name */
    Map left_out;         /* for each of those, a StringSet of its leaves' paths */
    bool stdout_is_whole; /* it was compared, and none of it was left out */
    bool files_are_whole; /* likewise */
} Witnesses;

Shown shown_by_text(Arena *arena, Holding holding);
bool shapes_have_array(const StringSet *shapes);

void witnesses_add(Witnesses *self, const Shown *shown);
/* `left_out` is the path of a leaf that varies, or NULL. */
void witnesses_add_record(Witnesses *self, const Record *record, const char *left_out);
/* A run that blows up ends the same whatever it computed, while its counters go on. */
bool witnesses_are_lost_in_nan(const Witnesses *self);

/* A new object for the probe's lockstep.py. Without `text`, it has nothing that was printed or
 * written. */
json_t *json_of_witnesses(const Witnesses *self, bool text);

#endif
