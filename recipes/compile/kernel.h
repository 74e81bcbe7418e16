/* A loop on its way to Numba.
 *
 * Inference follows the loop, and each function that it calls for each set of argument types, and
 * leaves a Note on every node: its type, and how to write it so that Numba does as Python does, or
 * else raises. The printer copies the author's text and applies the notes. A kernel that raises is
 * undone and the original runs, so it need only be right when it finishes. */
#ifndef NUMLIFT_RECIPES_COMPILE_KERNEL_H
#define NUMLIFT_RECIPES_COMPILE_KERNEL_H

#include "recipes/compile/types.h"
#include "rewrite/engine/rewrite.h"
#include "rewrite/library/compiled.h"

typedef struct Instance Instance;

typedef enum {
    AT_VARIABLE, /* of the loop's own function or file */
    AT_PATH,     /* anything else that the program holds */
    AT_STREAM,   /* of np.random or Python's random */
    AT_LOG,      /* a list of the kernel's own, of what it would print */
} Whereabouts;

/* Something that exists outside the kernel. See runtime/crossing.py.in for paths. */
typedef struct Place {
    Whereabouts at;
    const char *path;
    const char *name; /* a wish, for the variable that holds it */
    Symbol *symbol;
    const Node *mention;
    const Node *function;   /* that it certainly is, whatever the kinds say */
    const Symbol *enclosed; /* the variable that a path through a closure leads to */
    StringList kinds;       /* that it was seen to have; none if it was not */
    Type entry;             /* those, as a type */
    Type held;              /* by a cell, at any time */
    Type result;            /* as the kernel ends */
    uint64_t bit;
    bool is_field;    /* of each object in a list */
    bool is_values;   /* of a dict */
    bool is_assigned; /* by the kernel */
    bool is_shared;   /* with a function that it calls. If it is both, it is kept in a *cell* */
    bool is_needed;   /* read before anything can have been assigned */
    bool is_withheld; /* its value on entry does not fit, so the kernel stops if it needs that */
    bool is_filled;   /* a list whose items on entry count */
    /* These hold for the last round of inference. */
    bool is_given, is_checked, is_result;
    bool is_tracked; /* see shadow.c */
} Place;

typedef Vec(Place *) PlaceList;

/* A loop whose first pass is written apart, since that changes the type of a variable. */
typedef struct {
    const Node *loop;
    const Node *outer; /* the nearest loop in whose first pass it stands, or NULL */
} Peeling;

typedef Vec(Peeling) PeelingList;

/* A variable of one function of the kernel. */
typedef struct {
    const char *name;
    const Symbol *symbol;
    Place *place;
    bool may_be_unset; /* where it is read, so a flag goes with it */
    Type start;        /* of a value for Numba to start it with, in that case */
    bool is_tracked;   /* see shadow.c */
    Peeling retyped;   /* the first loop that gives it another type */
    const char *flag, *shadow;
    /* Of the list that it came in with: second names for that and its shadow, a copy that tells
     * whether it has the same rows, and its place among the kernel's parameters. */
    const char *first, *first_shadow, *first_rows;
    size_t position;
} Variable;

typedef Vec(Variable *) VariableList;

/* In `form` and `wrap`:
 *
 *     {}   the text that there would be without it      {s}    the variable
 *     {0}  an argument                                  {f}    its flag
 *     {+}  all of those                                 {i}    a spare variable
 *     {-}  all but the first                            {m}    the module `math`
 *     {*}  the node's children                          $name  NumPy's
 *     {b}  what it is a subscript of                    @name  a builtin, and &name a helper
 *     {e}  any value of its type, such as an empty list
 */
typedef struct {
    Type type;
    const char *form;
    const char *wrap; /* what the parent needs around that */
    NodeList arguments;
    Variable *variable;
    Instance *callee;
    struct Notes *first_pass; /* of a loop that is peeled */
    Truth settled;            /* of a test */
    bool is_reached, is_pure;
    bool is_flagged;   /* a read that checks the variable's flag */
    bool has_receiver; /* as the first of its arguments */
    bool is_operator;  /* pow() */
    bool stops;        /* a block that only leads to an error */
} Note;

/* For one copy of a function's text, by node from its `first_id`. */
typedef struct Notes {
    Note *nodes;
    List **lists;
    const Node *loop; /* whose first pass they are for, or NULL */
    Vec(struct Notes *) first_passes;
} Notes;

typedef struct {
    Variable *variable;
    Type type;
    bool may_be_entry; /* it may still be as it was at the start */
} Binding;

/* What the variables hold at one point. Those that are not listed are as at the start. */
typedef struct {
    Vec(Binding) bindings;
    bool is_dead;
} State;

typedef struct Exits {
    State broken, continued;
    struct Exits *outer;
} Exits;

/* The kernel itself, or a copy of a function for one set of argument types. */
struct Instance {
    const Node *function; /* NULL for the kernel */
    Place *source;        /* where the function was found, unless the text tells */
    Type *arguments;
    Type result;
    Notes *notes;
    uint32_t first_id, last_id;
    Scope *frame;
    VariableList variables;
    PlaceList places; /* that it is given besides its arguments */
    StringList names;
    State state;
    Exits *exits;
    int round;
    bool is_active, has_effects, writes_arrays;
    /* For the printer. */
    const char *name;
    bool gives_kind;
    const char *spare;
    int pass;
};

typedef struct {
    const Node *statement;
    const Notes *notes;
    Place *order, *values;
    NodeList operands;
} Printing;

typedef struct {
    Arena *arena;
    Lattice lattice;
    Rewrite *rewrite;
    const Node *first, *last; /* the loop, and the last statement that is compiled with it */
    const Observed *observed; /* NULL without a RUN */
    bool returns;             /* it runs to the end of its function */
    PeelingList peelings;
    PlaceList places;
    Vec(Instance *) instances;
    Instance *top, *current;
    Vec(Printing) printings;
    uint64_t written; /* the places whose arrays it stores into */
    int round;
    unsigned effects, writes; /* counters, which tell whether an expression has any */
    bool rounds_differently;
    struct {
        const Node *culprit;
        const char *does;
        Peeling remedy;
    } obstacle;
} Kernel;

/* infer.c */

/* False if the loop cannot be compiled, and `obstacle` then says why. */
bool deduce_kernel(Kernel *self);
/* Notes why, unless there is a reason already: "line 9 <does>". Gives T_NOTHING. */
Type reject(Kernel *self, const Node *culprit, const char *format, ...) PRINTF_LIKE(3);
Type reject_operand(Kernel *self, const Node *user, const Node *operand);
Note *note_in(const Instance *instance, const Node *node);
Note *note_of(const Kernel *self, const Node *node);
Type type_at(const Kernel *self, const Node *node);
void set_form(Kernel *self, const Node *node, const char *format, ...) PRINTF_LIKE(3);
void add_argument(Kernel *self, const Node *node, const Node *argument);
void wrap_node(Kernel *self, const Node *node, const char *format, ...) PRINTF_LIKE(3);
/* Has Numba hold the expression's value as it holds `wanted`, of which its type is a part. */
void convert_node(Kernel *self, const Node *node, Type wanted);
/* How a form writes a conversion to that dtype: "@float", "$uint8". */
const char *cast_name(Arena *arena, Dtypes storage);
/* The lists that this node makes. */
List *list_made_at(Kernel *self, const Node *node);
void note_write(Kernel *self, Type array);
Notes *new_notes(Kernel *self, const Instance *instance);
void clear_notes(const Instance *instance);
Instance *new_instance(Kernel *self, const Node *function, const Node *first, const Node *last);

/* places.c */

Place *place_at(Kernel *self, Whereabouts at, const char *path, const char *name,
                const Node *mention);
/* The place that a name stands for, or NULL for a variable of the function's own. */
Place *place_named(Kernel *self, const Node *name);
/* An attribute or key of an object. */
Place *place_within(Kernel *self, Type owner, const char *step, const Node *mention);
/* As the compiler spells it within a class. */
const char *mangled_name(const Node *attribute);
bool is_cell(const Place *place);
/* Whether the kernel starts with a list of its own for it, and adds that to the real one. */
bool starts_empty(const Place *place);
void note_list_read(Kernel *self, Type list);

/* kinds.c */

/* Sets the kinds and the type that the place has on entry. */
void describe_place(Kernel *self, Place *place);
/* A float that one call leaves in an attribute is what the next finds, whatever the RUN saw. */
void expect_result(Kernel *self, Place *place);
/* Of the items that a list has on entry. */
Type entry_items(Kernel *self, Place *place);
/* The function that a name certainly stands for, or NULL. */
const Node *sure_function(const Kernel *self, const Node *name);

/* variables.c */

Variable *variable_for(Kernel *self, const Symbol *symbol, Place *place);
const char *unique_name(Kernel *self, Instance *instance, const char *wish);
/* `node` gets the note; it may be NULL for a read that is not in the text. */
Type read_variable(Kernel *self, const Node *node, Variable *variable);
Type read_place(Kernel *self, const Node *node, Place *place);
void write_variable(Kernel *self, const Node *node, Variable *variable, Type type);
/* After a pass of the loop that began in the state `head`. */
void note_retyping(Kernel *self, const Node *loop, State head);
State copy_state(Kernel *self, State state);
/* Returns whether `into` grew. */
bool join_states(Kernel *self, State *into, State other, bool widens);

/* statements.c */

void deduce_statements(Kernel *self, const Node *first, const Node *last);
void deduce_block(Kernel *self, const Node *block);
/* The block that stands for a statement which is only a wrapper to the kernel; or NULL. */
const Node *essence_of(const Node *statement);
/* `source` is the expression that gives the value, if there is one. */
void deduce_store(Kernel *self, const Node *target, Type value, const Node *source);
/* What iterating over it gives. */
Type deduce_items(Kernel *self, const Node *iterable);

/* results.c */

/* Where the kernel ends: reads all that outlives it. */
void deduce_results(Kernel *self, const Node *where);
void check_results(Kernel *self);

/* expressions.c */

/* Whether a dotted name, which may be NULL, is in a library and not the project. */
bool is_library_name(const char *dotted);
Type deduce_expression(Kernel *self, const Node *node);
/* Whether an expression that has been inferred can neither raise nor change anything. */
bool can_drop(const Instance *instance, const Node *node);
/* Where only its truth matters. */
Truth deduce_test(Kernel *self, const Node *node);
/* Of an expression that has been inferred: an array, which a list or tuple is turned into. */
Type as_array(Kernel *self, const Node *node);
/* With a `dtype` of 0, NumPy chooses. */
Type as_array_of(Kernel *self, const Node *node, Dtypes dtype);
/* The same for a list display or tuple, which becomes a tuple of one type. Gives an item's. */
Type as_uniform_tuple(Kernel *self, const Node *node);

/* arithmetic.c */

/* For operands that have been inferred. The form goes on `node`. */
Type deduce_operation(Kernel *self, const Node *node, Operator op, const Node *left,
                      const Node *right);
Type deduce_unary(Kernel *self, const Node *node);
Type deduce_comparison(Kernel *self, const Node *node);
/* The result of NumPy's broadcasting, for numbers and arrays. */
Type elementwise_type(Kernel *self, const Node *node, NodeList operands, Dtypes dtypes);
/* Whether Numba compares it as Python does. */
bool is_compared_plainly(Type type);
Dtypes promoted_kinds(Dtypes a, Dtypes b);
void require_exact(Kernel *self, const Node *node);

/* subscripts.c */

Type deduce_subscript(Kernel *self, const Node *node);
Type deduce_attribute(Kernel *self, const Node *node);
/* An attribute or key of an object that has been inferred. */
Type deduce_part(Kernel *self, const Node *node, Type owner);
/* For a subscript or attribute. */
void deduce_part_store(Kernel *self, const Node *target, Type value, const Node *source);
/* What NumPy checks of a number or array that is stored into an array of that dtype. */
void require_storable(Kernel *self, const Node *where, const Node *source, Type value,
                      Dtypes dtype);
/* The list that `node` makes of the items of another. Numba gives the two one type. */
Type copy_of_list(Kernel *self, const Node *node, Type source);
/* The list that `node` makes of such items, which it cannot convert. */
Type new_list_of(Kernel *self, const Node *node, Type item);
void put_in_list(Kernel *self, List *list, Type value, const Node *source);

/* matrices.c */

/* Whether what an expression stands in can take an np.matrix. */
bool takes_matrix(const Node *node);
/* For what has been inferred as if any np.matrix among its operands were an array. */
Type keep_matrix(Kernel *self, const Node *node, Type result);
/* Whether `*` is the product of two matrices. */
bool is_matrix_product(Type a, Type b);
Type deduce_matrix(Kernel *self, const Node *call);

/* letters.c */

#define CODES ".#codes"
/* A read of a variable that holds a letter. */
Type spell_letter(Kernel *self, const Node *node);
/* Of an expression that has been inferred. */
bool can_be_letter(const Kernel *self, const Node *node);
Type as_letter(Kernel *self, const Node *node);

/* dicts.c. These take an expression that has been inferred, for which is_dict holds. */

bool is_dict(const Kernel *self, const Node *node);
/* Gives the list of its values, of which the subscript is then an item. */
Type deduce_lookup(Kernel *self, const Node *subscript);
Type deduce_key_test(Kernel *self, const Node *comparison);
Type deduce_dict_method(Kernel *self, const Node *call);
/* The list of its keys, if it is only iterated over or measured. */
Type as_keys(Kernel *self, const Node *dict);

/* lambdas.c */

/* Whether it is that of a lambda which is written as a comprehension. */
bool is_inlined_scope(const Scope *scope);
Type deduce_map(Kernel *self, const Node *call);
/* min() or max() with a `key`. */
Type deduce_best(Kernel *self, const Node *call, bool is_max);

/* calls.c */

Type deduce_call(Kernel *self, const Node *call);
/* `node` is a call, or the attribute that is a property. */
Type deduce_invocation(Kernel *self, const Node *node, Type function);
/* Gives a call's arguments by the space-separated `parameters`, with a method's receiver first if
 * `receiver` is set, or rejects it. They become the arguments of its note, NULL where absent. */
bool bind_arguments(Kernel *self, const Node *call, const Node *receiver, const char *parameters);
const Node *argument_at(const Kernel *self, const Node *call, size_t place);
Type reject_call(Kernel *self, const Node *call);

/* builtins.c, numpy.c, arrangements.c, joins.c, draws.c and printing.c. A receiver has been
 * inferred. */

Type deduce_builtin(Kernel *self, const Node *call);
Type deduce_combinations(Kernel *self, const Node *call);
Type deduce_math(Kernel *self, const Node *call);
/* `list += items` or `list.extend(items)`, once both have been inferred. */
Type deduce_extension(Kernel *self, const Node *node, const Node *list, const Node *items);
Type deduce_list_method(Kernel *self, const Node *call, const Node *receiver);
Type deduce_numpy(Kernel *self, const Node *call, const Node *receiver, const Api *row);
/* Infers one of the arguments that have been bound, as a number or an array. */
Type deduce_operand(Kernel *self, const Node *call, size_t place);
Type deduce_arrangement(Kernel *self, const Node *call, const Node *receiver, const Api *row);
Type deduce_join(Kernel *self, const Node *call, FunctionId id);
/* copy.copy or copy.deepcopy, of what holds nothing but numbers. */
Type deduce_copy(Kernel *self, const Node *call);
/* round() or np.round to `digits` places, of an argument that has been inferred. */
Type deduce_decimals(Kernel *self, const Node *call, const Node *digits, bool is_numpys);
Type deduce_product(Kernel *self, const Node *node, const Node *left, const Node *right);
/* The rank that a shape gives; 0 after rejecting it. */
int deduce_shape(Kernel *self, const Node *shape);
StreamKind stream_kind(const Place *stream);
Type deduce_draw(Kernel *self, const Node *call, Place *stream);
void deduce_printing(Kernel *self, const Node *statement);

#endif
