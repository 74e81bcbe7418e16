/* What was compared after each changed statement, and so could speak for it. */
#ifndef NUMLIFT_VERIFY_JUDGE_WITNESSES_H
#define NUMLIFT_VERIFY_JUDGE_WITNESSES_H

#include "verify/changes/survey.h"
#include "verify/judge/string_set.h"
#include "verify/judge/tokens.h"

/* What the values that were compared can show. Shapes are as "(3, 4)", and "()" for a number. */
typedef struct {
    bool telling;
    bool is_printed;
    StringSet finite; /* the shapes of their floats, unless an array is lost */
    StringSet lost;   /* of those that are nothing but NaN or infinity */
} Shown;

/* All that followed one mark. */
typedef struct {
    bool vouched;
    bool vouched_by_values; /* by more than printed lines */
    StringSet finite, lost;
} Testimony;

typedef struct {
    Arena *arena;
    Map by_mark[2]; /* by side */
    bool anything_telling;
} Witnesses;

Shown shown_by_text(Arena *arena, Holding holding);
bool shapes_have_array(const StringSet *shapes);

void witnesses_credit(Witnesses *self, Side side, StringList marks, const Shown *shown);
/* Never NULL. */
const Testimony *witnesses_after(const Witnesses *self, Side side, const char *mark);
/* A run that blows up ends the same whatever it computed, while its counters go on. */
bool testimony_is_lost_in_nan(const Testimony *self);

#endif
