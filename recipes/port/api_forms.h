/* The parts of RR-api. Each proposes rewrites at a node, if it has any for it. */
#ifndef NUMLIFT_RECIPES_PORT_API_FORMS_H
#define NUMLIFT_RECIPES_PORT_API_FORMS_H

#include "recipes/port/api_library.h"
#include "rewrite/analysis/location/analysis.h"

void mend_cut(RecipeContext *context, const Node *subscript);
void mend_step(RecipeContext *context, const Node *subscript, Gap gap);
void mend_missing(RecipeContext *context, const Node *node, Gap gap);
void mend_keyword(RecipeContext *context, const Node *call, Gap gap);
/* `order=`, and the functions that only choose a layout. Whether the call is one of those. */
bool mend_layout(RecipeContext *context, const Node *call);
/* Calls that the target has, but with another result or in some modes only. */
void mend_call_difference(RecipeContext *context, const Node *node);
/* A name of one of CuPy's solvers, which raise no `LinAlgError` by themselves. */
void heed_singular_matrix(RecipeContext *context, const Node *node);
/* Whether the runtime may round such a range's points otherwise. Either may be NULL. */
bool may_move_points(const Node *start, const Node *step);
/* Has NumPy's own `name` make this call's or subscript's array. */
void take_from_host(RecipeContext *context, const Node *node, const char *name);
void ask_for_stable_sort(RecipeContext *context, const Node *call, const Node *argument);
/* A binary operation, a comparison or an `op=`. */
void mend_operator(RecipeContext *context, const Node *node);
/* Whether the runtime may get these as integers. */
bool may_be_integer_power(const Node *base, const Node *exponent);
/* A call of Python's `pow`. */
void mend_pow(RecipeContext *context, const Node *call);
/* Whether the quotient of these two may be one that the runtime rounds otherwise. */
bool may_round_quotient(const Node *dividend, const Node *divisor);
/* Whether they may be integers, with a zero in the divisor. */
bool may_divide_by_zero(const Node *dividend, const Node *divisor);
/* A store whose indices may repeat. */
void order_stores(RecipeContext *context, const Node *target);
/* A subscript whose array of indices CuPy would wrap around. */
void check_bounds(RecipeContext *context, const Node *subscript);
/* The same for a ufunc's `at`. Whether it proposed anything. */
bool check_scatter(RecipeContext *context, const Node *call);
/* Whether it may be an array or list of integers of which some are out of range. */
bool may_be_out_of_range(const RecipeContext *context, const Node *index, Dim length);
/* A store, update, operation or call, two of whose arrays may be views of one. */
void part_operands(RecipeContext *context, const Node *node);
bool may_store_own_view(const RecipeContext *context, const Node *target, const Node *value);
/* An index or the subject of a test of type that may be an array of no axes, or one with some. */
void settle_scalar(RecipeContext *context, const Node *node);
/* A function with such a difference that is handed on, or called with `*` or `**`. */
void mend_reference(RecipeContext *context, const Node *node);
/* Has the node name the helper instead. */
void name_helper(RecipeContext *context, const Node *node, const char *helper);
/* `eigh(a).eigenvalues` */
void mend_field(RecipeContext *context, const Node *attribute);
/* An `op=` whose target may be an array of no axes that others hold too. */
void unshare_total(RecipeContext *context, const Node *update);
/* A subscript or an iterable whose elements, which are views on CuPy, may outlive a store. */
void copy_elements(RecipeContext *context, const Node *node);
/* `f"{x=}"`, ahead of any edit to its expression. Whether the field is one of those. */
bool spell_out_field(RecipeContext *context, const Node *field);
/* `np.mgrid[0:1:5j]` */
void mend_grid(RecipeContext *context, const Node *subscript);
/* What counts on a view that is a copy on cuPyNumeric, and stores to an array's attributes. */
void watch_copy(RecipeContext *context, const Node *view, const Node *base, FunctionId id);
void watch_attribute(RecipeContext *context, const Node *attribute);

bool is_plain_array(const RecipeContext *context, const Node *node);
/* Whether an array is known to get there, perhaps among other things. */
bool may_be_array(const RecipeContext *context, const Node *node);
/* The same, or the source suggests one where none can be followed. */
bool is_likely_on_target(const RecipeContext *context, const Node *node);
/* The same, or nothing is known of it, as of a parameter that may be a caller's array. */
bool may_reach_target(const RecipeContext *context, const Node *node);
/* A data frame, a masked array or the like, whose calls RR-import leaves to NumPy. */
bool stays_on_host(const RecipeContext *context, const Node *node);
/* A call on text or plain numbers, which it leaves there too. */
bool is_left_to_numpy(const RecipeContext *context, const Node *call);

/* Rewrites a call as one of the helper, which is first given NumPy's `leading` unless that is NULL.
 * `name` is the table's. */
Rewrite *write_helper_call(RecipeContext *context, const Node *call, const char *name,
                           const char *helper, const char *leading);
/* The receiver, if the call is of a method and not of a module's function. */
const Node *method_receiver(const Node *call);
bool is_text(const Node *node, const char *words);
void remove_argument(Rewrite *rw, const Node *argument);

#endif
