/* Between the parts of guessing: expressions (guess.c), calls (guess_call.c, guess_numpy.c),
 * variables (guess_name.c), annotations and uses (guess_usage.c, guess_items.c), and the RUN
 * (guess_seen.c). */
#ifndef NUMLIFT_ASSESS_GUESSING_H
#define NUMLIFT_ASSESS_GUESSING_H

#include "assess/rules/guess.h"

/* The longest literal that is a table of constants, such as a lattice's velocities. */
enum { TABLE_LENGTH = 32 };
enum { MAX_AXES = 16 };

typedef struct Guesses {
    struct Memo **memos; /* by node */
    Vec(struct Memo *) unsettled;
    unsigned round, depth;
    bool met_cycle, changed;
    bool has_numpy;
    bool is_ported;   /* imports CuPy or cuPyNumeric */
    bool has_tensors; /* imports a library whose objects are used just as arrays are */
    bool has_frames;  /* imports one whose objects NumPy's functions give back */
    const Observations *observations;
    WatchList *wanted;
    Map watches;           /* key to its place in `wanted`, plus one */
    struct Heat **heats;   /* by function, for heat.c */
    struct Passes **loops; /* by loop, for passes.c */
    uint32_t *cold_tails;  /* by block, for cold.c */
} Guesses;

Guesses *guesses_of(Module *module);

static inline Guess guess_form(Form form)
{
    return (Guess){.form = form};
}

Guess guess_array(int rank, unsigned short_axes, Dtypes dtype);
/* When the value may be either. */
Guess guess_join(Guess a, Guess b);
/* The result of an elementwise operation. */
Guess guess_combine(Guess a, Guess b);
Guess guess_product(Guess left, Guess right, const Node *origin);
Guess guess_reshaped(Guess array, int rank, unsigned short_axes);
/* One element of an array, or a reduction of all of it, made at `origin`. */
Guess guess_scalar(Guess array, const Node *origin);
Guess guess_without_axis(Guess array, int axis, const Node *origin);
/* What iterating over the expression gives. */
Guess guess_item(const Node *iterable);
/* What unpacking it gives at `place`. */
Guess guess_part(const Node *whole, uint32_t place);

Guess guess_call(const Node *call);
/* Places count as in api_argument. */
Guess guess_argument(const Node *call, int place, const char *keyword);
/* The array that NumPy would make of the expression, which may be NULL. */
Guess guess_converted(const Node *node);
/* Each is for a call that is known to be of its kind. */
Guess guess_numpy_function(const Node *call);
Guess guess_array_function(const Node *call);
Guess guess_elementwise(const Node *call);
Guess guess_reduced(const Node *call);
Guess guess_drawn(const Node *call);

/* What a function of this file returns: all of it, or with `place` from 0 that item of it. */
Guess guess_result(const Node *function, int place);
Guess guess_name(const Node *name);
Guess guess_binding(const Node *target);
Guess guess_attribute(const Node *attribute);

bool is_ufunc_call(const Node *node);
/* Whether it is indexed, iterated over or measured, so that it is no number. */
bool is_taken_apart(const Node *node);
/* Whether it is arithmetic that gives no list, set or text. */
bool is_numerical(const Node *node);
/* Makes an array of an unknown expression that is both. */
Guess guess_with_items(Guess known, const Node *node);

/* From the annotation of a function's result. */
Guess guess_promised(const Node *function);
/* From the annotation of a parameter or of an assignment's target. */
Guess guess_annotated(const Node *target);
/* Adds what the uses of a variable's binding, or of an attribute, show. */
Guess guess_with_uses(Guess known, const Node *reference);
/* Takes back a guess of an array where a test of the name's type has ruled that out. */
Guess guess_with_tests(Guess known, const Node *name);
/* Names such as `ndim`, `nghost` and `shape` only ever make a rule quieter. */
bool is_named_few(const char *name);
bool is_named_short(const char *name);

/* Whether the function insists that this length is short: `assert v.size == 3`, or the same by a
 * `raise`. */
bool is_held_short(const Node *length);

/* What the RUN saw of a reference where it is read; FORM_UNKNOWN if nothing. */
Guess guess_seen(const Node *reference);

#endif
