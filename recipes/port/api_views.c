/* Follows a view through variables, calls and returns, to everything that uses it. */
#include "recipes/port/api_views.h"

#include "recipes/common/conditions.h"
#include "recipes/port/api_imports.h"
#include "rewrite/analysis/project.h"
#include "rewrite/library/host_libraries.h"

#include <string.h>

enum { MAX_FOLLOWED = 64 };

typedef struct {
    NodeList followed; /* the bindings and functions seen so far */
    bool only_writes;  /* through the array, which is then followed wherever the file keeps it */
    bool goes_abroad;  /* and into the project's other files */
} Search;

static const Hazard NONE = {0};

static Hazard follow(Search *self, const Node *node, const Node *shared);

static Hazard written(const Node *node)
{
    return (Hazard){node, "writes through it", true, true};
}

static Hazard lost(const Node *node)
{
    return (Hazard){node, "passes it out of sight", false, false};
}

static bool is_new(Search *self, const Node *node)
{
    vec_each(known, self->followed)
        if (*known == node)
            return false;
    vec_push(arena_of(node), &self->followed, (Node *)node);
    return true;
}

/* Also of `show = partial(plt.imshow, origin="lower")`. */
static const char *called_name(const Node *call)
{
    const Symbol *symbol = call->kids[0]->kind == N_NAME ? call->kids[0]->symbol : NULL;
    const Node *binding = symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0] : NULL;
    const Node *made =
        binding && node_is(binding->parent, N_ASSIGN) ? binding->parent->kids[0] : NULL;

    if (made && made->kind == N_CALL && made->count > 1 && qualified_name(made->kids[0]) &&
        text_equal(qualified_name(made->kids[0]), "functools.partial")) {
        const char *dotted = qualified_name(made->kids[1]);
        return dotted && text_starts_with(dotted, "matplotlib.") ? dotted : NULL;
    }
    return qualified_name(call->kids[0]);
}

/* Plots, fits, files and the like, which change no argument unless a keyword says so. */
static bool only_reads(const Node *call)
{
    const char *dotted = called_name(call), *name = call->kids[0]->name;

    each_child(argument, call, 1)
        if (argument->kind == N_KEYWORD &&
            (!argument->name || text_among(argument->name, "out output copy") ||
             text_starts_with(argument->name, "overwrite")))
            return false;
    if (callee_of(call)->function)
        return false;
    if (callee_of(call)->api)
        return !(callee_of(call)->effects & (WRITES | COLLECTS));
    if (!dotted)
        return call->kids[0]->kind == N_ATTRIBUTE && only_reads_arguments(name);
    const char *package = text_slice(arena_of(call), dotted, strcspn(dotted, "."));
    /* A listed function gets here when it has so many arguments that one may be `out`. */
    if (text_equal(package, "numpy"))
        return !api_is_complete(api_function(dotted)) &&
               !(api_function(dotted)->effects & WRITES) && !text_ends_with(dotted, ".at") &&
               callee_of(call)->arguments.count <= 3;
    return text_among(package, "matplotlib pylab seaborn scipy sklearn skimage h5py imageio PIL");
}

static bool may_give_view(const Node *call)
{
    const Callee *callee = callee_of(call);

    if (callee->api)
        return callee->effects & SHARES;
    return (callee->row->id ? callee->row : api_namesake(callee->name))->effects & SHARES;
}

static const Node *root_of(const Node *node)
{
    while (node->kind == N_SUBSCRIPT || calls(node, HELPER_STEPPED))
        node = node->kids[node->kind == N_CALL];
    return node;
}

static Hazard changed_by(const Node *culprit, const Node *shared)
{
    bool is_store = culprit->kind != N_CALL;

    if (!shared || !may_write(step_of(culprit), shared))
        return NONE;
    return (Hazard){culprit, is_store ? "writes to memory that it may share" : "may change it",
                    is_store && shared->kind == N_NAME &&
                        value_of(root_of(culprit)).memory == value_of(shared).memory &&
                        value_of(shared).memory,
                    false};
}

static bool is_writing_call(const Node *node)
{
    return node->kind == N_CALL && !only_reads(node) && (effects_of(node) & (WRITES | ANYTHING));
}

/* Among what is evaluated after `node`, and before `consumer` has used it. */
static Hazard change_within(const Node *consumer, const Node *node, const Node *shared)
{
    Hazard hazard = NONE;

    if (!shared)
        return NONE;
    each_node(other, tree_of(consumer), consumer)
        if (!hazard.culprit && (other == consumer || other->id > node->last_id) &&
            frame_of(other) == frame_of(node) && is_writing_call(other))
            hazard = changed_by(other, shared);
    return hazard;
}

static Hazard change_among(StepList steps, const Node *shared)
{
    Hazard hazard = NONE;

    if (!shared)
        return NONE;
    vec_each(step, steps)
        vec_each(part, (*step)->parts)
            each_node(node, tree_of(*part), *part) {
                bool stores = (node->flags & IS_STORE) &&
                              (node->kind == N_SUBSCRIPT || node->parent->kind == N_UPDATE);
                if (!hazard.culprit && frame_of(node) == frame_of(shared) &&
                    (stores || is_writing_call(node)))
                    hazard = changed_by(node, shared);
            }
    return hazard;
}

static bool stands_for(const Node *node, const Node *holder)
{
    if (node == holder || !text_equal(node->name, holder->name))
        return false;
    if (tree_of(node) == tree_of(holder))
        return node->kind == holder->kind && node->symbol == holder->symbol;
    if (node->kind == N_ATTRIBUTE)
        return holder->kind == N_ATTRIBUTE || qualified_name(node->kids[0]);
    return node->kind == N_NAME && holder->kind == N_NAME &&
           (!node->symbol || (node->symbol->bindings.count &&
                              node->symbol->bindings.items[0]->parent->kind == N_IMPORTED));
}

static Hazard follow_mentions(Search *self, const Tree *tree, const Node *holder, Hazard worst)
{
    vec_each(mention, tree->nodes) {
        const Node *node = *mention;
        if (!stands_for(node, holder) || !step_of(node))
            continue;
        Hazard hazard = !(node->flags & IS_STORE)        ? follow(self, node, NULL)
                        : node->parent->kind == N_UPDATE ? written(node)
                                                         : NONE;
        if (hazard.certain)
            return hazard;
        worst = worst.culprit ? worst : hazard;
    }
    return worst;
}

/* To every mention of this variable, or of an attribute of this name. */
static Hazard follow_everywhere(Search *self, const Node *holder)
{
    while (holder->kind == N_SUBSCRIPT)
        holder = holder->kids[0];
    if (holder->kind != N_NAME && holder->kind != N_ATTRIBUTE)
        return lost(holder);
    if (!is_new(self, holder))
        return NONE;
    bool is_exported = holder->symbol && is_read_in_project(holder->symbol);
    Hazard worst =
        follow_mentions(self, tree_of(holder), holder, is_exported ? lost(holder) : NONE);
    if (worst.certain || !self->goes_abroad || (holder->kind == N_NAME && !is_exported))
        return worst;
    SourceTexts files = files_reaching(holder);
    vec_each(file, files) {
        const Module *other = project_module(holder->scope->module, *file);
        if (other &&
            follow_mentions(&(Search){.only_writes = true}, other->tree, holder, NONE).certain)
            return written(holder);
    }
    return worst;
}

static Hazard follow_variable(Search *self, const Node *name)
{
    Symbol *symbol = local_symbol(name);
    NodeList reads = symbol ? reads_of(name) : (NodeList){0};

    if (!symbol || symbol->captured || frame_of(name)->dynamic || is_read_in_project(symbol))
        return self->only_writes ? follow_everywhere(self, name) : lost(name);
    if (!is_new(self, name) || surely(value_of(name), K_SCALAR))
        return NONE;
    Hazard unsure = NONE;
    vec_each(read, reads) {
        const Node *shared = self->only_writes ? NULL : *read;
        Hazard hazard = (*read)->flags & IS_STORE ? written(*read) : follow(self, *read, shared);
        const Step *from = step_of(name) ? step_of(name) : flow_of(frame_of(name))->entry;
        if (!hazard.culprit)
            hazard = change_among(steps_between(from, step_of(*read)), shared);
        if (hazard.certain || (hazard.culprit && !self->only_writes))
            return hazard;
        unsure = unsure.culprit ? unsure : hazard;
    }
    return unsure;
}

static Hazard follow_target(Search *self, const Node *target)
{
    Hazard hazard = NONE;

    if (target->kind == N_NAME)
        return follow_variable(self, target);
    if (target->kind == N_SUBSCRIPT) {
        bool sliced = target->kids[1]->kind == N_SLICE;
        return sliced || store_copies(target) ? NONE
               : self->only_writes            ? follow_everywhere(self, target)
                                              : lost(target);
    }
    if (target->kind == N_ATTRIBUTE && self->only_writes)
        return follow_everywhere(self, target);
    if (target->kind != N_TUPLE && target->kind != N_LIST)
        return lost(target);
    each_child(item, target, 0)
        hazard = hazard.culprit ? hazard : follow_target(self, item);
    return hazard;
}

static Hazard follow_return(Search *self, const Node *statement)
{
    const Node *function = frame_of(statement)->node;
    NodeList calls = calls_of(function);
    const Symbol *symbol = function->kids[TARGET]->symbol;
    Hazard outside = {statement, "returns it, to code that may change it or its source", false,
                      false};

    if (!is_new(self, function))
        return NONE;
    if (!calls.count)
        return outside;
    vec_each(mention, symbol->mentions)
        if (!((*mention)->flags & IS_STORE) &&
            !(node_is((*mention)->parent, N_CALL) && (*mention)->parent->kids[0] == *mention))
            return outside;
    each_node(node, tree_of(function), function) {
        Node *receiver;
        if (node->kind == N_CALL && may_call(node, function, &receiver))
            vec_push(arena_of(function), &calls, node);
    }
    vec_each(call, calls) {
        Hazard hazard =
            step_of(*call) ? follow(self, *call, self->only_writes ? NULL : *call) : outside;
        if (hazard.culprit)
            return tree_of(hazard.culprit) == tree_of(statement) ? hazard
                   : hazard.certain && self->goes_abroad         ? written(statement)
                                                                 : outside;
    }
    return NONE;
}

static Hazard follow_into(Search *self, const Node *call, const Node *function,
                          const Node *argument)
{
    Node *receiver = callee_of(call)->function ? callee_of(call)->receiver : NULL;
    Node **given = match_arguments(call, receiver, function);

    for (uint32_t i = 0; given && i < function->kids[HEAD]->count; i++)
        if (given[i] == argument)
            return follow_variable(self, function->kids[HEAD]->kids[i]->kids[0]);
    return lost(call);
}

static Hazard follow_abroad(Search *self, const Node *call, const Node *argument)
{
    const Node *function = imported_function(call);
    Hazard hazard = function ? follow_into(self, call, function, argument) : lost(call);

    if (hazard.certain && self->goes_abroad)
        return written(call);
    return hazard.culprit ? lost(call) : NONE;
}

static Hazard follow_call(Search *self, const Node *call, const Node *argument, const Node *shared)
{
    const Callee *callee = callee_of(call);
    bool leads = callee->arguments.count && callee->arguments.items[0] == argument;
    bool writes = callee->api && (callee->effects & WRITES) && !(callee->effects & COLLECTS);

    if (argument == call_argument(call, -1, "out") ||
        (writes && (leads || text_equal(callee->name, "shuffle"))))
        return written(call);
    if (callee->function) {
        Hazard hazard = follow_into(self, call, callee->function, argument);
        return hazard.culprit ? hazard : change_within(call, argument, shared);
    }
    if (!only_reads(call) && !writes && !callee->out)
        return follow_abroad(self, call, argument);
    /* Python's `max(a)` takes no array that has rows. */
    if (may_give_view(call) &&
        !(calls_any_that(call, FN_EXTREME) && call->count == 2 && argument->kind == N_CALL))
        return follow(self, call, shared);
    /* NumPy copies an input that overlaps the output. */
    return writes || callee->out ? NONE : change_within(call, argument, shared);
}

static Hazard follow_attribute(Search *self, const Node *attribute, const Node *shared)
{
    const Node *call = attribute->parent;

    if (call->kind == N_CALL && call->kids[0] == attribute)
        return follow_call(self, call, attribute->kids[0], shared);
    if (attribute->flags & IS_STORE)
        return written(attribute);
    return member_traits(attribute->name) & MEMBER_DESCRIBES ? NONE
                                                             : follow(self, attribute, shared);
}

static Hazard follow_item(Search *self, const Node *tuple, const Node *item, const Node *shared)
{
    const Node *targets = tuple->parent->kind == N_ASSIGN ? assignment_target(tuple->parent) : NULL;
    Hazard hazard = change_within(tuple, item, shared);

    if (hazard.culprit)
        return hazard;
    if (!targets || targets->kind != N_TUPLE || targets->count != tuple->count)
        return follow(self, tuple, shared);
    /* In `a[::2], a[1::2] = a[1::2], a[::2]` the second view sees the first store. */
    for (uint32_t i = 0; i < node_index(item) && !hazard.culprit; i++)
        if (targets->kids[i]->kind == N_SUBSCRIPT)
            hazard = changed_by(targets->kids[i], shared);
    return hazard.culprit ? hazard : follow_target(self, targets->kids[node_index(item)]);
}

static Hazard follow_loop(Search *self, const Node *loop, const Node *shared)
{
    Hazard hazard = loop->kind == N_FOR ? change_among(steps_of_loop(loop), shared) : NONE;

    return hazard.culprit ? hazard
                          : follow_target(self, loop->kids[loop->kind == N_FOR ? TARGET : 1]);
}

/* `shared` is an expression of the same frame that has the memory in question. */
static Hazard follow(Search *self, const Node *node, const Node *shared)
{
    const Node *parent = node->parent;
    Hazard hazard = NONE;

    if (self->followed.count > MAX_FOLLOWED)
        return lost(node);
    if (surely(value_of(node), K_SCALAR | K_INERT))
        return NONE;
    switch (parent->kind) {
    case N_SUBSCRIPT:
        if (node != parent->kids[0])
            return NONE;
        return parent->flags & IS_STORE ? written(parent) : follow(self, parent, shared);
    case N_ATTRIBUTE:
        return follow_attribute(self, parent, shared);
    case N_KEYWORD:
        return parent->parent->kind == N_CALL ? follow_call(self, parent->parent, node, shared)
                                              : lost(parent);
    case N_CALL:
        return follow_call(self, parent, node, shared);
    case N_ASSIGN:
        each_child(target, parent, 1)
            hazard = hazard.culprit ? hazard : follow_target(self, target);
        return hazard;
    case N_TUPLE:
    case N_LIST:
        return follow_item(self, parent, node, shared);
    case N_MAPPING:
        /* A key, or an item of a set, has a hash and so is no array. */
        if (node == parent->kids[0] && node->kind != N_MAPPING && node->kind != N_KEYWORD)
            return NONE;
        return self->only_writes ? follow(self, parent, shared) : lost(parent);
    case N_CHOICE:
    case N_LOGICAL:
    case N_STARRED:
    case N_COMPREHENSION:
        return follow(self, parent, shared);
    case N_FOR:
    case N_CLAUSE:
        return follow_loop(self, parent, shared);
    case N_RETURN:
        return follow_return(self, parent);
    case N_BINARY:
    case N_COMPARE:
        return change_within(parent, node, shared);
    default:
        return parent->kind == N_ASSERT || use_of(node) == USE_READS ? NONE : lost(parent);
    }
}

/* Whether nothing but the view can reach the array from here on. */
static bool is_last_use(const Node *base)
{
    Symbol *symbol = local_symbol(base);
    const Node *statement = node_statement((Node *)base);
    size_t reads = 0;

    if (is_computed(base))
        return true;
    if (!symbol || statement->kind >= N_IF || base->scope != statement->scope)
        return false;
    NodeList mentions = nodes_within(symbol->mentions, statement);
    vec_each(mention, mentions)
        reads += *mention != assignment_target(statement);
    return reads == 1 && is_unshared(statement, symbol) &&
           (binds_symbol(statement, symbol) || !is_live_after(step_of(base), symbol));
}

Hazard hazard_of_view(const Node *view, const Node *base)
{
    Search search = {0};
    const Node *root = root_of(base);

    if (!step_of(view))
        return lost(view);
    return is_last_use(root) ? NONE : follow(&search, view, root);
}

Hazard hazard_of_constant(const Node *array)
{
    return step_of(array) ? follow(&(Search){0}, array, array) : lost(array);
}

Hazard hazard_of_writes(const Node *array)
{
    return step_of(array) ? follow(&(Search){.only_writes = true}, array, NULL) : lost(array);
}

Hazard hazard_of_writes_anywhere(const Node *array)
{
    return step_of(array) ? follow(&(Search){.only_writes = true, .goes_abroad = true}, array, NULL)
                          : lost(array);
}

bool is_callers(const Node *node)
{
    if (node->kind == N_ATTRIBUTE || (node->kind == N_SUBSCRIPT && node->kids[1]->kind == N_SLICE))
        return is_callers(node->kids[0]);
    if (node->kind == N_CALL)
        return callee_of(node)->api && callee_of(node)->effects & SHARES &&
               callee_of(node)->arguments.count && is_callers(callee_of(node)->arguments.items[0]);
    if (!local_symbol(node) || is_too_large(frame_of(node)))
        return false;
    NodeList bindings = bindings_of(node);
    vec_each(binding, bindings) {
        const Node *source = (*binding)->parent;
        if (source->kind == N_PARAMETER ||
            (assignment_target(source) == *binding && source->last_id < node->id &&
             is_callers(source->kids[0])))
            return true;
    }
    return false;
}

bool may_only_add_axes(const Node *view, const Node *base)
{
    each_node(node, tree_of(view), view)
        if (node->kind == N_INT && text_equal(text_of(node), "1") && !node_contains(base, node) &&
            node->parent->kind != N_UNARY && node->parent->kind != N_BINARY)
            return true;
    return false;
}

bool is_handed_out(const Node *view, const Node *base)
{
    Module *module = view->scope->module;

    return step_of(view) && is_callers(base) && !is_script(module) && !works_when_run(module) &&
           node_is(hazard_of_view(view, base).culprit, N_RETURN);
}

void require_no_hazard(Rewrite *rw, Hazard hazard, const Node *view, const Node *base)
{
    (hazard.certain ? require_none : doubt_unless_none)(
        rw, hazard.culprit, hazard.does,
        "neither `%s` nor `%s` changes while the other is in use, so a copy will do for a view",
        brief_text(view), brief_text(base));
}

bool only_picks_elements(const Node *call)
{
    const char *text = call->count == 3 ? text_of(call->kids[1]) : "", *result = strstr(text, "->");

    for (const char *at = text; result && at < result; at++)
        if (is_word_byte(*at) && !strchr(result, *at))
            return false;
    return result;
}
