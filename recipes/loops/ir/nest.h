/* A loop nest as the vectoriser sees it.
 *
 * A Scheme says which loops become array axes. Under it, lower.h turns the source into the
 * statements here, which mean the same for each pass but have no branches on elements and no calls
 * to helpers. The rest of this folder decides whether they may run for all passes at once, and
 * writes them out. */
#ifndef NUMLIFT_RECIPES_LOOPS_IR_NEST_H
#define NUMLIFT_RECIPES_LOOPS_IR_NEST_H

#include "recipes/loops/ir/header.h"
#include "recipes/loops/linear.h"
#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/intervals.h"
#include "rewrite/engine/rewrite.h"

/* A bit for each axis of a value. The low ones are loops, by Loop.id. The others are the inner
 * axes, which it had within one pass, counted from the last as broadcasting does. */
typedef uint32_t Axes;

enum {
    MAX_LOOPS = 12,
    MAX_INNER = 4,
    MAX_AXES = MAX_LOOPS + MAX_INNER,
    LOOP_AXES = (1 << MAX_LOOPS) - 1,
    INNER_AXES = ((1 << MAX_INNER) - 1) << MAX_LOOPS,
};

typedef struct Expr Expr;
typedef struct Statement Statement;
typedef struct Idiom Idiom;
typedef struct Draws Draws;
typedef Vec(Expr *) ExprList;
typedef Vec(Statement *) StatementList;

/* An array or number that exists before the nest starts. */
typedef struct {
    const Node *node;
    int rank;
    bool is_used;      /* by what is rewritten, so that its rank and dtype matter */
    bool is_mentioned; /* at all */
    bool may_be_array; /* whatever its rank says, since code that stays uses it */
    const char *name;  /* of one that the header computes, once it is printed */
    bool is_written;
    bool is_index;     /* a bound or subscript reads it */
    bool size_matters; /* Python's integers do not overflow */
    bool was_python;   /* a column of Python's own floats */
    const char *field; /* of a column: `node` is then the list of its records */
    size_t place;      /* among the operands of the conditions that follow types */
} Input;

typedef struct Loop {
    const Node *node;
    struct Loop *parent;
    int id, variable; /* the loops of a wavefront have one id */
    const char *name; /* of its index, if it has one */
    bool is_new;      /* the name is only a wish, until it is printed */
    /* As an ascending range, whichever way it runs. */
    Linear start, stop;
    int64_t step;
    /* A step that has a name. Unless `knows_step`, all that `step` says is that it may exceed 1. */
    Expr *named_step;
    int step_variable;
    bool knows_step;
    /* Where tests narrow it: its start is the largest of the first, and its stop the least of the
     * second. */
    LinearList ends[2];
    const char *end_names[2];
    const Node *range; /* whose arguments the bounds are */
    ExprList bounds;
    bool descends;
    bool is_vector;
    bool is_numpy_range; /* its index is an int64, and no Python integer */
    bool must_run;       /* the new code is wrong, or may raise, if it makes no pass */
    bool is_needed;      /* its last index is read after the nest */
    bool index_is_value;
} Loop;

typedef enum { V_INDEX, V_NUMBER, V_LENGTH, V_LAST, V_END } VariableKind;

/* What the variables of a Linear stand for. */
typedef struct {
    VariableKind kind;
    Loop *loop;       /* V_INDEX, or V_LAST: the last index of one that has a step */
    const Node *node; /* V_NUMBER: an expression that the nest does not change */
    Input *array;     /* V_LENGTH */
    int axis;         /* or of V_END, which of Loop.ends */
    Loop *narrowed;   /* V_END */
} Variable;

typedef enum {
    SUB_FIXED,  /* the same integer for all passes */
    SUB_SWEEP,  /* follows one loop, and becomes a slice */
    SUB_GATHER, /* becomes an array of integers */
    SUB_SLICE,  /* was a slice already, or was left out */
    SUB_NEW,    /* None */
} SubscriptKind;

typedef struct {
    SubscriptKind kind;
    int axis; /* of the array */
    Expr *index;
    Expr *limits[3]; /* of a slice; any may be NULL */
    bool is_implicit;
    bool is_affine;
    Linear form;
    Loop *loop;    /* of a sweep */
    int64_t shift; /* a sweep of a whole axis that starts this far along it, and wraps round */
                   /* A sweep that ends this far before the axis does, and is written so. */
    bool counts_from_end;
    bool is_guessed;
    int64_t margin;
    /* Under a test. It is out of range only on passes that used it, or else is clipped to the axis,
     * and on those passes is within these. */
    bool is_masked, is_clipped;
    Linear least, most;
    bool is_window; /* a slice that starts at `least`, which follows `loop`, and is `form` long */
} Subscript;

/* A variable that each pass sets before reading it. */
typedef struct {
    const char *name;
    bool is_new;   /* the name is only a wish, until it is printed */
    bool is_owned; /* a small array that each pass makes and then stores into */
    bool is_read;
    int instance; /* of a helper's variable: which call it belongs to */
    size_t place;
} Temp;

typedef enum {
    F_DOUBLE,    /* math.sqrt: computes in double precision, and gives a Python float */
    F_OF_DOUBLE, /* math.pow: the same, where NumPy would keep integers */
    F_WHOLE,     /* int, math.floor: a Python integer, which is now a float with no fraction */
    F_INTEGER,   /* the same, now an int64 */
    F_SUBSCRIPT, /* the same, which a subscript will find out if it is too large */
    F_FLOAT,     /* float */
    F_TEST,      /* math.isnan */
    F_PART,      /* .real */
    F_ABS,       /* abs */
    F_INEXACT,   /* np.sqrt */
    F_PROMOTED,  /* np.maximum */
    F_OF_FLOAT,  /* np.power: promotes too, where that gives a float */
    F_REAL,      /* np.abs */
    F_BOOL,      /* np.isnan */
} FunctionKind;

typedef enum {
    E_LITERAL,
    E_ACCESS,   /* an input, with a subscript for each axis */
    E_INDEX,    /* of `loop` */
    E_POSITION, /* `form`; its kid, if any, is the array whose length that is */
    E_TEMP,     /* `definition` is its value, where that is certain */
    E_PART,     /* temp, indices: an element of a small array */
    E_BINARY,   /* left, right */
    E_UNARY,    /* operand */
    E_COMPARE,  /* left, right */
    E_LOGICAL,  /* left, right */
    E_NOT,      /* operand */
    E_SELECT,   /* test, value, alternative */
    E_EXTREME,  /* left, right: Python's min or max; `name` is the ufunc that does the same */
    E_CALL,     /* arguments; `name` is the NumPy function to use, or NULL for the author's */
    E_REDUCE,   /* operand: `name` over the axes `over` */
    E_DOT,      /* left, right: the sum of their product over the axis `over` */
    E_MATVEC,   /* vector, matrix: `vector @ matrix`, or the reverse if `op` is OP_MATMUL */
    E_SCAN,     /* operand: `name` along the axis `over` */
    E_FILLED,   /* extents, whose forms are in `subscripts`: np.zeros and the like */
    E_STACK,    /* items: np.array([x, y]) */
    E_HELPER,   /* arguments: a call that stays; `definition` is what it computes */
    E_TUPLE,    /* items: a list or tuple, which is gone once the nest is lowered */
    E_RECORD,   /* index: an object in a list, which is gone too */
    E_OPAQUE,   /* what it reads: code that stays as it is */
    E_IDIOM,    /* what `idiom` says */
} ExprKind;

/* A test that the original passed on its way to an operation. */
typedef struct Path {
    Expr *test;
    bool is_taken;
    bool is_speculative; /* the new code does the operation whatever the outcome */
    const struct Path *outer;
} Path;

struct Expr {
    ExprKind kind;
    Operator op;
    const Node *source; /* whose text it keeps around its kids; NULL for new code */
    ExprList kids;
    NodeList slots; /* where in the source each kid stands */
    Axes axes;      /* those that it may have */
    Axes firm;      /* those that it certainly has, at full length */
    Axes over;
    size_t unfolded;    /* its size with the definitions of its variables written in */
    size_t size;        /* of its tree */
    bool is_closed;     /* its source can be evaluated before the nest */
    bool is_boolean;    /* by its form */
    bool may_warn;      /* on elements for which the original skipped it */
    bool is_neutral;    /* a selection in which one side only leaves a total as it is */
    bool keeps_dtype;   /* a sum that the original did not widen */
    bool is_list;       /* an E_TUPLE that may be a list */
    bool is_chained;    /* a sum of a stack's items, which is written `a + b + c` */
    bool is_as_float;   /* see SUM_AS_FLOAT */
    bool is_fold;       /* stands for one operation on each pass */
    bool starts_afresh; /* `0 + total`, which is written without the zero */
    bool to_python;     /* a reduction whose terms were Python's numbers */
    const char *name;
    const Api *row; /* of a call, reduction or scan: the original's function */
    const Path *path;
    const Idiom *idiom;
    const Node *call; /* that an idiom stands for */
    Interval domain;  /* see kept_within */
    FunctionKind function;
    Input *input;
    Vec(Subscript) subscripts;
    Loop *loop;
    Linear form;
    Temp *temp;
    Expr *definition;
    Statement *setter; /* of a variable with a definition */
};

typedef enum {
    S_SET,     /* a temporary */
    S_STORE,   /* elements of an array, or a total that outlives the nest */
    S_COLLECT, /* an item of a list */
    S_LOOP,
    S_IF,   /* with the same outcome for all passes */
    S_KEPT, /* stays behind in the loop, when that is split */
} StatementKind;

/* What the rest of the program can tell of a list. Each tells more than the one before. */
typedef enum {
    READ_AS_REALS, /* only by a mean or the like */
    READ_AS_ARRAY,
    READ_BY_ITEMS, /* by Python's sum, max or min, which show the items' types */
    READ_AS_LIST,
} Reading;

struct Statement {
    StatementKind kind;
    const Node *source;
    Loop *loop; /* the innermost around it; of S_LOOP, itself */
    Expr *target, *value;
    StatementList body, otherwise;
    ExprList stores;        /* of S_KEPT */
    const Expr *total;      /* where a store that totals reads its own target */
    Axes folds;             /* the loops that it totals over */
    bool is_update;         /* may be written `target op= ...` */
    bool is_in_place;       /* the original updated a small array, which kept its dtype */
    bool rebinds;           /* the target is a variable, and not its elements */
    bool is_auxiliary;      /* only prepares for the statement that its source became */
    bool is_masked;         /* a total that only some passes add to */
    bool is_tested;         /* a total that is left alone unless some pass adds to it */
    bool keeps_value;       /* a store that converts nothing, with the types last followed */
    bool is_scatter;        /* its target may name a place twice */
    bool is_alone;          /* it works on a whole array, which no other statement may touch */
    Expr *mask;             /* of a scatter or S_COLLECT: the passes that make it */
    const Node *list;       /* of S_COLLECT, unless that is a comprehension's */
    const Node *emptied_by; /* the `list = []`, if the array takes the list's place */
    Reading reading;
    bool as_python; /* its items were Python's numbers */
    bool is_hidden; /* part of a helper that is still called */
    bool is_dropped;
    bool needs_copy;    /* of a view whose array changes while it is needed */
    const char *remark; /* the helper that it inlines */
    const Path *path;
    int position;
};

/* One read or write of an input. */
typedef struct {
    Expr *access;
    const Statement *statement;
    bool writes;
} Touch;

typedef struct {
    const char *sentence, *does;
    const Node *culprit;
} Refusal;

/* What the attempts on one loop have in common. */
typedef struct {
    NodeList open; /* inputs whose rank the source leaves open, as they are met */
    uint32_t subscripted;
    bool has_literal_items;  /* so that Scheme.has_lists makes a difference */
    bool has_unlike_draws;   /* likewise for Scheme.scales_draws */
    bool has_tables;         /* likewise for Scheme.has_blocks */
    bool has_element_fields; /* so that NUMPY_FIELDS is the likelier */
    bool has_complex, has_integers, has_summed_items;
    const Node *comprehension;
    const Node *records; /* the list of them */
    bool is_hopeless;    /* no scheme will do, so only a reason is wanted, and no caller is read */
} LoopSurvey;

/* How the terms of a total are added up. */
typedef enum {
    SUM_BY_PRODUCT, /* by dot() or `@`, where they are products */
    SUM_BY_TERMS,   /* the BLAS treats complex infinities in its own way */
    SUM_AS_FLOAT,   /* integers, which did not wrap on joining a float */
} Summation;

/* What becomes of a test that keeps an index in bounds. */
typedef enum { BY_SELECTING, BY_NARROWING, BY_CLIPPING } Bounding;

/* Whose floats the fields of records are taken to be. */
typedef enum { NO_FIELDS, PYTHON_FIELDS, NUMPY_FIELDS } Fields;

typedef struct {
    Fields fields;
    const struct Making *making; /* of records that are not to be made */
    Summation summation;
    Bounding bounding;
    bool doubts_items;    /* a list's items were not the kind of number that they look to be */
    bool is_wavefront;    /* the two loops become one over diagonals, around one axis */
    bool has_blocks;      /* the root loop takes its passes some at a time */
    bool is_bare;         /* with no guard, so that a list need not be made first */
    bool scales_draws;    /* standard numbers are drawn, and then shifted and scaled */
    uint32_t kept_loops;  /* a bit for each `for`, in source order, that stays a loop */
    uint32_t rows;        /* a bit for each of Survey.open that has one more axis than is indexed */
    uint64_t left;        /* a bit for each statement of the body that stays behind in the loop */
    bool moves_after;     /* the others go after that loop, and not before it */
    bool guesses_lengths; /* arrays in one statement are taken to be equally long */
    bool has_lists;       /* what only literals subscript is a list or tuple, if nothing says */
    bool peels;           /* passes that a test singles out are written on their own */
    bool is_guarded;      /* `if stop > start:` takes the place of each `for` */
} Scheme;

typedef struct {
    Linear a, b;
} Equality;

/* Axes that temporaries may have though no input does, if the product of the lengths is small. */
typedef struct {
    Axes axes;
    LinearList lengths;
    bool is_free; /* or that is seen to already */
} Allowance;

/* How much one pass of the root loop adds to a block: the product of the lengths of some loops, or
 * else the size of an array. */
typedef struct {
    Axes loops;
    Input *array;
} RowSize;

/* The objects in a list, whose fields are columns: see records/records.h. */
typedef struct {
    Input list;       /* only for its length */
    const Node *item; /* a variable of the nest's own frame that stands for one, or NULL */
    NodeList uses;    /* of their fields */
    StringList methods;
} Records;

/* An integer that each pass of the outermost loop steps. */
typedef struct {
    const Node *statement, *name;
    int64_t step;   /* 0 for a real number */
    bool is_needed; /* after the loop */
} Counter;

typedef struct {
    Arena *arena;
    const Node *root;          /* a `for`, or the statement that has the comprehension */
    const Node *comprehension; /* or NULL */
    Scheme scheme;
    LoopSurvey *survey;
    Refusal refusal; /* the first, if any */
    StatementList statements;
    Statement *top; /* the root loop among them */
    StatementList kept;
    Vec(Loop *) loops;
    Vec(Input *) inputs;
    Vec(Temp *) temps;
    Vec(Variable) variables;
    Vec(Equality) equalities;   /* between lengths and bounds, which the new code relies on */
    Vec(Equality) inequalities; /* likewise, a <= b */
    Vec(LinearList) tables;     /* the lengths of temporaries that no input is as large as */
    Vec(Counter) counters;
    Records *records;
    Draws *draws;
    const Expr *drawn; /* their block */
    Vec(Allowance) allowances;
    Vec(RowSize) row_sizes;
    StatementList collectors;
    ExprList viewed; /* accesses whose arrays must not be written, since a view outlasts them */
    int instances;
    bool is_table;  /* the comprehension is of lists */
    bool has_items; /* so that Scheme.doubts_items makes a difference */
    bool has_stacks, may_be_singular;
    NodeList items;   /* of lists, that are inputs */
    NodeList helpers; /* the names by which it calls functions of the file */
    SymbolList dead;
    SymbolList results;  /* that the new code sets as the loop did */
    Vec(Temp *) running; /* partial sums, of which the last is needed after the nest */
    Vec(Touch) touches;
    ExprList oversized; /* values with more axes than any array that they come from */
    bool has_guessed_lengths;
    Target target;
    bool is_peeled, is_narrowed, is_clipped;
    bool rounds_differently;
    bool speculates, has_total;
    bool is_exposed;  /* what it has stored could be seen after it raises */
    const Path *path; /* while it is being lowered */
} Nest;

extern const char INDEPENDENT[], HAS_ARRAY_FORM[], OVER_ELEMENTS[], STAYS_SMALL[];

/* Notes why the nest must stay, unless there is a reason already: "line 9 <does>". */
void refuse(Nest *self, const char *sentence, const Node *culprit, const char *format, ...)
    PRINTF_LIKE(4);
bool is_refused(const Nest *self);

/* What the outermost loop runs over. */
const Node *header_of(const Nest *self);
/* Whether it is of a helper in another file. Nodes of two files cannot be compared. */
bool is_imported(const Nest *self, const Node *node);
bool is_set_by(const Nest *self, const Symbol *symbol);

Axes axis_of(const Loop *loop);
/* The axes of the vector loops at and around `loop`, which may be NULL. */
Axes axes_around(const Loop *loop);
bool is_around(const Loop *outer, const Loop *loop);
Axes inner_axes(int rank);
int inner_rank(Axes axes);
int axis_count(Axes axes);
/* Whether it differs between the passes of vector loops. */
bool varies(const Expr *self);

Expr *expr_new(Nest *nest, ExprKind kind, const Node *source);
/* Adds a kid, whose axes it takes on. */
Expr *expr_add(Nest *nest, Expr *self, Expr *kid);
Expr *expr_pair(Nest *nest, ExprKind kind, Operator op, Expr *left, Expr *right);
Expr *expr_not(Nest *nest, Expr *operand);
Expr *expr_literal(Nest *nest, const char *text);
Expr *expr_copy(Nest *nest, const Expr *self);
bool expr_integer(const Expr *self, int64_t *out);
/* Whether it is certainly a bool, or an array of them, once it is written out. */
bool is_truth_value(const Expr *self);
/* `start + cumsum(terms)`, or with a minus. */
bool is_running_sum(const Expr *self);
/* `start * prod(terms)` */
bool is_product_fold(const Expr *self);
bool is_whole_slice(const Subscript *subscript);
bool has_moving_limits(const Subscript *subscript);
bool is_gathered(const Expr *access);
bool is_rolled(const Expr *access);
/* Whether one of its subscripts was an array within each pass. */
bool has_array_index(const Expr *access);
/* `value` may be NULL. */
bool reads_temp(const Expr *value, const Temp *temp);

bool is_speculative(const Path *path);
/* Whether raising there, on the first pass, leaves what the original left. */
bool may_raise_in(const Nest *self, const Statement *statement);

/* The number of the variable, which is added if it is new. */
int nest_variable(Nest *self, Variable variable);
Linear length_of(Nest *self, Input *array, int axis);
Linear trip_span(const Loop *loop);
/* What the source proves of a V_NUMBER's node, which may be NULL. */
Bounds number_bounds(const Nest *self, const Node *number);
bool has_index(const Nest *self, Linear form);

/* The slice that a sweep becomes, to be read backwards if `is_reversed`. */
typedef struct {
    Linear start, stop;
    int64_t step;
    bool is_reversed;
} Sweep;

Sweep sweep_of(const Subscript *subscript);

/* Adds start <= index < stop, and the step. `rename` is added to the number of each index. */
void constrain_to_loop(const Nest *self, System *system, const Loop *loop, int rename);
Linear rename_indices(const Nest *self, Linear form, int rename);

/* Calls `visit` for each statement, outer ones first. */
void each_statement(StatementList list, void (*visit)(Statement *, void *), void *data);

/* The stages after lowering, in order. Each may refuse. */
void collect_accesses(Nest *self);
void check_dependences(Nest *self);
void count_from_ends(Nest *self);
void require_values(Nest *self, Rewrite *rewrite);
const char *print_nest(Nest *self, Rewrite *rewrite);

/* Whether the source sizes the axis so. If it does, that becomes a condition. */
bool has_length(Nest *self, Input *array, int axis, Linear length);

/* The parts of require_values that have files of their own. */
void require_same_dtypes(Nest *self, Rewrite *rewrite);
void require_same_errors(Nest *self, Rewrite *rewrite);
void require_in_bounds(Nest *self, Rewrite *rewrite);

/* What must hold for the rows of a statement to fit together: a <= b. A broken form cannot be told.
 */
typedef struct {
    Linear a, b;
    const Statement *statement;
    bool is_silent; /* the new code would not raise */
} RowCondition;

typedef Vec(RowCondition) RowConditionList;

RowConditionList row_conditions(Nest *self);

bool is_same_element(const Expr *a, const Expr *b);
/* The value as it could be computed before the nest, or NULL. It stands in the given statement. */
Expr *value_on_entry(Nest *self, Expr *value, const Statement *statement);
/* These write a guard's parts. */
const char *print_on_entry(Nest *self, Rewrite *rewrite, const Expr *value, Precedence needed);
/* `form` is at least zero, or with `is_equality` zero. */
Term comparison_term(Nest *self, Linear form, bool is_equality);

/* `len(a)`, `a.shape[0]` or `a.size` */
bool is_size(const Node *node);
/* What such a size measures. */
const Node *measured_by(const Node *size);

#endif
