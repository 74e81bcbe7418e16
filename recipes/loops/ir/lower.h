/* From a loop's source to a Nest. After a refusal these go on returning something harmless, so that
 * only loops over statements need to look. */
#ifndef NUMLIFT_RECIPES_LOOPS_IR_LOWER_H
#define NUMLIFT_RECIPES_LOOPS_IR_LOWER_H

#include "recipes/loops/ir/nest.h"

/* Of one statement's value, once helpers are written out. */
enum { MAX_SIZE = 2000 };

/* What a name stands for at this point of a pass. */
typedef struct {
    const Symbol *symbol;
    Expr *value;          /* a temporary, an index, a row or a helper's argument; NULL if unset */
    const Node *argument; /* instead, for a helper's parameter: the caller's variable */
    bool is_current;      /* the value is this pass's, whichever pass last set the variable */
} Meaning;

typedef Vec(Meaning) MeaningList;

/* A branch on elements that the statement is under. */
typedef struct Branch {
    Expr *test;
    bool is_taken; /* the statement runs where the test holds */
    NodeList statements;
    const struct Branch *outer;
} Branch;

/* Axes that a variable gains on later passes of a loop that stays, or on one side of an `if`. */
typedef struct {
    const Symbol *symbol;
    Axes axes;
} Widening;

typedef Vec(Widening) WideningList;

typedef struct {
    Nest *nest;
    Arena *arena;
    Loop *loop;
    const Node *statement;
    StatementList *out;
    MeaningList meanings;
    const Branch *branch;
    WideningList *widenings;
    Vec(Linear) interiors; /* how many passes are left of each peeled loop: at least one */
    bool must_restart;     /* a widening came too late */
    int speculation;       /* how many tests on elements guard the expression */
    int scalar_guards;     /* how many of them also test something that all passes share */
    int shared_tests;      /* how many conditional expressions guard it, and must go on doing so */
    int kept_ifs;          /* around the statement */
    int helper_depth;      /* how many helpers are being inlined */
    int unrollings;        /* how many loops over displays are being written out */
    int instance;          /* of the helper whose statements these are, or 0 */
    const Node *site;      /* the nest's own statement that calls it */
    bool hides;            /* that call stays */
    bool may_overreach;    /* the tests on the path also hold for passes that do not get there */
    bool keeps_text;       /* the expression is only for analysis, so it adds no statements */
    const Node *target;    /* that is being lowered */
    bool is_out_of_order;  /* the original evaluated it at another point of the pass, or twice */
    const char *remark;    /* for the next statement */
} Lowering;

/* A name that the header gives to the elements or rows of an array. */
typedef struct {
    const Node *name;
    Expr *value;
} Element;

/* A `for` that is being lowered. */
typedef struct {
    Lowering *lowering;
    const Node *node;
    bool is_vector;
    bool is_clause; /* of a comprehension, whose variables are its own */
    Vec(Element) elements;
} Iteration;

/* iteration.c */

/* Makes the header's loops, around all that is lowered from here on. */
void open_iteration(Iteration *iteration);
/* Gives the elements their names, as a pass starts. */
void name_elements(Iteration *iteration);
/* Both of those, for the `for` of a comprehension. */
void enter_clause(Lowering *self, const Node *clause);

/* loop.c */

Nest *lower_nest(const RecipeContext *context, const Node *root, Scheme scheme, LoopSurvey *survey);
void lower_loop(Lowering *self, const Node *node);
/* For what the new code does even when the loops around it would have made no pass. */
void demand_a_pass(Lowering *self);

/* peel.c */

typedef unsigned Ends;
enum { FIRST_PASS = 1, LAST_PASS = 2 };

/* The passes of the loop that has just been entered that its body's tests single out. */
Ends ends_to_peel(Lowering *self);
void lower_one_pass(Lowering *self, const Node *loop, Linear index);
/* The comparison, or True or False if peeling has settled it. */
Expr *settle(Lowering *self, Expr *comparison);
Expr *truth_literal(Lowering *self, bool holds);
Truth settled(const Expr *test);

/* name.c */

Meaning *meaning_of(Lowering *self, const Symbol *symbol);
void define(Lowering *self, Meaning meaning);
MeaningList copy_meanings(const Lowering *self);
/* Joins the meanings that another path leaves with the present ones. */
void join_meanings(Lowering *self, MeaningList other);
/* Forgets the values, though not the axes, of the variables that `node` assigns. */
void blur_meanings(Lowering *self, const Node *node);
Expr *lower_name(Lowering *self, const Node *name);
/* The same for a variable of the pass, which may be an E_TUPLE. */
Expr *pass_value(Lowering *self, const Node *name);
/* Whether a helper's text means the same where the loop stands. Refuses if not. */
bool is_in_sight(Lowering *self, const Node *reference);
Statement *emit(Lowering *self, StatementKind kind, Expr *target, Expr *value);
bool reads_elements(const Expr *value);
Statement *set_variable(Lowering *self, const Node *name, Expr *value);
/* The value under a new name, so that it can be used twice. Simple ones are left as they are. */
Expr *name_value(Lowering *self, Expr *value, const char *wish);
Expr *snapshot(Lowering *self, Expr *value, const char *wish);

/* statement.c */

NodeList statements_of(const Node *block);
void lower_block(Lowering *self, NodeList statements, bool ends_pass);
void lower_statement(Lowering *self, const Node *node);
/* The target of an assignment or update that has just one; else NULL. */
const Node *sole_target(const Node *statement);
/* What such a statement gives its target. */
Expr *assigned_value(Lowering *self, const Node *statement);
/* Stores or sets, under the present branches. NULL if that needs no statement. */
Statement *assign(Lowering *self, const Node *target, Expr *value);
/* Whether it may be, or be a view of, an array that has another name. */
bool may_alias(const Expr *value);
/* Whether the nest neither updates the variable nor stores into it. */
bool is_only_read(const Lowering *self, const Symbol *symbol);
Expr *lower_target(Lowering *self, const Node *node);
/* The row that a name stands for, or NULL. */
Expr *row_named(Lowering *self, const Node *name);

/* branch.c */

void lower_if(Lowering *self, const Node *node, NodeList taken, NodeList otherwise);
Expr *select_between(Lowering *self, Expr *test, Expr *value, Expr *alternative);
/* `value` where the present branches are taken, and `old` elsewhere. */
Expr *blend(Lowering *self, Expr *value, Expr *old, bool is_neutral);
/* The test that the present branches are all taken. */
Expr *branches_taken(Lowering *self);
/* Around the lowering of what a test guards. With `is_eager`, the new code evaluates that even if
 * all passes share the test. */
void enter_side(Lowering *self, Expr *test, bool is_taken, bool is_eager);
void leave_side(Lowering *self);

/* fold.c */

/* Whether the statement adds to, or takes the extreme of, something that passes share. */
bool is_fold(Lowering *self, const Node *statement);
/* Whether it is such a total of NumPy's numbers, which is left alone unless some pass adds to it.
 */
bool needs_mask_twice(Lowering *self, const Node *statement);
/* What the statement adds to its target or takes from it, or NULL. */
const Node *added_term(const Node *statement, Operator *op);
void lower_fold(Lowering *self, const Node *statement);
/* Whether every assignment to the variable within the loop is of that form. */
bool is_total_of(const Node *loop, const Symbol *symbol);
/* Whether each pass's value was probably one of NumPy's. follow_types.c checks the guess. */
bool comes_from_arrays(const Expr *value);
/* Turns `c[i - 1] + x[i]`, as the value for `c[i]`, into a running sum. Else returns it. */
Expr *as_running_total(Lowering *self, Expr *target, Expr *value);
/* The value of `c[i] = max(c[i - 1], x[i])` for all passes, or NULL for any other statement. */
Expr *running_extreme(Lowering *self, const Node *statement);
/* `0 + a + b + ...`, over those loops. */
Expr *total_of_terms(Lowering *self, Expr *term, Axes over);
Expr *reduce(Lowering *self, FunctionId function, Expr *operand, Axes over);

/* expression.c */

Expr *lower_expression(Lowering *self, const Node *node);
/* Where only its truth matters. */
Expr *lower_test(Lowering *self, const Node *node);
/* The same for one that must be a single number on each pass. */
Expr *lower_scalar(Lowering *self, const Node *node);
/* One that keeps the node's text, around the operands that are then added. */
Expr *like_source(Lowering *self, ExprKind kind, const Node *node);
Expr *add_operand(Lowering *self, Expr *parent, const Node *slot, Expr *kid);
/* In a chain of comparisons. OP_NONE for `in` and `is`. */
Operator operator_after(const Node *comparison, uint32_t place);
/* Refuses the node as having no whole-array form. */
Expr *unsupported(Lowering *self, const Node *node);
/* For an operation that warns on some elements. */
void note_partial(Lowering *self, Expr *operation);

/* input.c, access.c and opaque.c */

/* Something that can be evaluated before the nest, and again in it, at no cost. */
bool is_input(Lowering *self, const Node *node);
Expr *all_of_input(Lowering *self, Input *input, const Node *source);
/* All of an input that is about to be given `indices` subscripts. */
Expr *whole_input(Lowering *self, const Node *node, int indices);
Expr *lower_subscript(Lowering *self, const Node *node);
/* `np.take(array, places, axis=0)` */
Expr *take_rows(Lowering *self, const Node *call, const Node *array, const Node *places);
/* The access with its first inner axis indexed. */
Expr *element_of(Lowering *self, const Expr *access, Expr *index);
/* Whether the access is the target that is being lowered, or the row that it is in. */
bool is_target(const Lowering *self, const Expr *access);
/* Decides anew how each subscript is written. */
Expr *classify(Lowering *self, Expr *access);
bool affine_form(Lowering *self, Expr *value, Linear *out);
/* Code that stays as it is, with what it reads. Stores go to `stores`, if that is given. */
Expr *lower_opaque(Lowering *self, const Node *node, ExprList *stores);

/* call.c and helper.c */

Expr *lower_call(Lowering *self, const Node *call);
/* Whether that could succeed, by the function alone. */
bool may_be_lowered(const Node *call);
/* The definition that it certainly runs, or NULL. */
const Node *helper_called(const Node *call);
/* An operand that has axes. */
Expr *lower_factor(Lowering *self, const Node *node);
/* The elements of a row of that length, as an E_TUPLE. */
Expr *unpack_row(Lowering *self, const Node *node, const Expr *row, uint32_t count);
/* A call that is a statement of its own. */
void lower_procedure(Lowering *self, const Node *call);
/* Python's own max or min of two values. */
Expr *extreme_of(Lowering *self, bool is_max, Expr *first, Expr *second);
bool is_fill(const Node *node);
/* np.zeros(3) and the like, with an axis for each vector loop. NULL for anything else. */
Expr *lower_filled(Lowering *self, const Node *call);
/* `left @ right` or np.dot(left, right), for vectors. */
Expr *lower_product(Lowering *self, const Node *node, const Node *left, const Node *right);
/* A display or row of `count` values, or a helper that returns one, as an E_TUPLE. */
Expr *lower_tuple(Lowering *self, const Node *node, uint32_t count);
/* With `count` above zero, an E_TUPLE of that many results. */
Expr *lower_helper(Lowering *self, const Node *call, uint32_t count);

/* procedure.c */

bool has_statements(const Node *function);
/* All that may mention the variable while the nest runs. */
const Node *region_of_variable(const Lowering *self, const Symbol *symbol);
/* `results` is as for lower_helper, or -1 for none. */
Expr *run_statements(Lowering *self, const Node *call, MeaningList arguments, int results);

#endif
