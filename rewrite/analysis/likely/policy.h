/* Between the parts of the likely policy. */
#ifndef NUMLIFT_ANALYSIS_LIKELY_POLICY_H
#define NUMLIFT_ANALYSIS_LIKELY_POLICY_H

#include "rewrite/analysis/infer.h"
#include "rewrite/analysis/likely/guess.h"

/* The longest literal that is a table of constants, such as a lattice's velocities. */
enum { TABLE_LENGTH = 32 };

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
    Map watches; /* key to its place in `wanted`, plus one */
} Guesses;

Guesses *guesses_of(Module *module);

static inline Guess guess_form(Form form)
{
    return (Guess){.form = form};
}

/* The interpreter, on the operands that this policy presumes. */
Inference likely_inference(const Node *node);
Value interpreted(const Node *node);
/* The same for a call, by the rule of that row. */
Value interpreted_as(const Node *call, const Api *row);
Value likely_value(const Node *node);
/* Adds to a guess of the form what the interpreter has made of the node, where the two agree. */
Guess guess_refined(Guess lead, Value value, const Node *node);
/* The same for the item of `whole` at `place`, or with -1 for any of them. */
Guess guess_with_part(Guess lead, Guess whole, int place, const Node *node);

Guess guess_expression(const Node *node);
Guess guess_array(int rank, unsigned short_axes, Dtypes dtype);
/* When the value may be either. */
Guess guess_join(Guess a, Guess b);
/* The result of an elementwise operation. */
Guess guess_combine(Guess a, Guess b);
Guess guess_product(const Node *a, const Node *b, const Node *origin);
Guess guess_reshaped(Guess array, int rank, unsigned short_axes);
/* One element of an array, or a reduction of all of it, made at `origin`. */
Guess guess_scalar(Guess array, const Node *origin);
/* As large, or as small, but of unknown rank. */
Guess guess_any_shape(Guess array);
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

/* Whether it is indexed, iterated over or measured, so that it is no number. */
bool is_taken_apart(const Node *node);
/* Whether it is arithmetic that gives no list, set or text. */
bool is_numerical(const Node *node);
/* Makes an array of an unknown expression that is both. */
Guess guess_with_items(Guess known, const Node *node);

/* Only a number of known magnitude; for anything else, unknown. */
Guess guess_setting(Guess known);
Guess guess_imported(Module *module, const char *dotted);
/* `args.n`, given `add_argument("--n", default=64)`, or a constant in a class body. */
Guess guess_default(const Node *attribute);

/* From the annotation of a function's result. */
Guess guess_promised(const Node *function);
/* From the annotation of a parameter or of an assignment's target. */
Guess guess_annotated(const Node *target);
/* Adds what the uses of a variable's binding, or of an attribute, show. */
Guess guess_with_uses(Guess known, const Node *reference);
/* Takes back a guess of an array where a test of the name's type has ruled that out. */
Guess guess_with_tests(Guess known, const Node *name);
/* `[:3]`, `[-2:]`, `[i - 1:i + 2]`, and with a step, as much or less. */
bool is_short_slice(const Node *slice);

/* Whether the function insists that this length is short: `assert v.size == 3`, or the same by a
 * `raise`. */
bool is_held_short(const Node *length);

/* What the RUN saw of a reference where it is read; FORM_UNKNOWN if nothing. */
Guess guess_seen(const Node *reference);

#endif
