#include "recipes/port/rng_stream.h"

#include "recipes/port/api_imports.h"
#include "recipes/port/backend_place.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/gaps.h"
#include "rewrite/analysis/location/analysis.h"
#include "rewrite/analysis/project.h"

#include <ctype.h>
#include <string.h>

const char *random_name(Target target, const Node *node)
{
    if ((node->kind != N_NAME && node->kind != N_ATTRIBUTE) || (node->flags & IS_STORE))
        return NULL;
    const char *name = qualified_name(node);
    if (!text_starts_with(name, "numpy.random") || is_host_name(target, node) ||
        is_compiled(node) || is_in_helper(node))
        return NULL;
    name += strlen("numpy.random");
    if (!*name)
        return node_is(node->parent, N_ATTRIBUTE) ? NULL : name;
    return *name == '.' && !strchr(name + 1, '.') ? name + 1 : NULL;
}

bool is_global_draw(Target target, const Node *node)
{
    const char *name = random_name(target, node);
    const Node *root = node;

    if (!name || (*name && !islower((unsigned char)*name)) || text_equal(name, "default_rng"))
        return false;
    while (root->kind == N_ATTRIBUTE)
        root = root->kids[0];
    /* After `draw = np.random.rand`, it is that assignment which must change. */
    const Node *binding = root->symbol ? root->symbol->bindings.items[0]->parent : NULL;
    return !node_is(binding, N_ASSIGN) ||
           !text_starts_with(qualified_name(binding->kids[0]), "numpy.random");
}

const char *use_name(const Node *use)
{
    const char *dotted = qualified_name(use);

    if (text_equal(dotted, "numpy.random"))
        return "";
    return dotted ? strrchr(dotted, '.') + 1 : use->name;
}

const Node *use_call(const Node *use)
{
    return node_is(use->parent, N_CALL) && use->parent->kids[0] == use ? use->parent : NULL;
}

bool touches_state(const Node *use)
{
    return api_in("numpy.random", use_name(use))->traits & FN_STREAM_STATE;
}

const Node *earliest_use(const Stream *stream, const Node *node)
{
    uint32_t id = node->id;

    vec_each(use, stream->uses)
        id = (*use)->id < id ? (*use)->id : id;
    return tree_of(node)->nodes.items[id];
}

static bool may_draw(Bytes text)
{
    return bytes_find(text, text.data, "rand") || bytes_find(text, text.data, "rvs(") ||
           bytes_find(text, text.data, "sklearn");
}

static bool others_may_draw(const Module *module)
{
    if (has_company(module))
        vec_each(file, module->project->files)
            if (!text_equal(file->path, module->path) && may_draw(file->text))
                return true;
    return false;
}

Stream global_stream(RecipeContext *context)
{
    Stream self = {.is_legacy = true, .escapes = module_test(context->module, others_may_draw)};

    vec_each(node, context->module->tree->nodes)
        if (is_global_draw(context->options->target, *node))
            vec_push(context->arena, &self.uses, *node);
    return self;
}

typedef struct {
    Stream stream;
    SymbolList holders;
    NodeList parameters;
} Trace;

static void trace_value(Trace *self, const Node *node);

static bool is_held(const Trace *self, const Symbol *symbol)
{
    vec_each(holder, self->holders)
        if (*holder == symbol)
            return true;
    return false;
}

static void trace_variable(Trace *self, const Node *name)
{
    Symbol *symbol = node_is(name, N_NAME) ? name->symbol : NULL;

    if (!symbol || symbol->bindings.count != 1 || symbol->scope->frame->dynamic ||
        is_read_in_project(symbol)) {
        self->stream.escapes = true;
        return;
    }
    if (is_held(self, symbol))
        return;
    vec_push(arena_of(name), &self->holders, symbol);
    vec_each(mention, symbol->mentions)
        if (*mention != name)
            trace_value(self, *mention);
}

/* By another file, by `getattr` and the like, or as a field that a class declares. */
static bool is_reached_otherwise(Module *module, const char *name)
{
    const SourceList *project = has_company(module) ? module->project : NULL;
    Bytes text = module->tree->text;
    const char *const signs[] = {"__dict__", "vars(", text_format(module->arena, "'%s'", name),
                                 text_format(module->arena, "\"%s\"", name)};

    for (size_t i = 0; project && i < project->files.count; i++)
        if (!text_equal(project->files.items[i].path, module->path) &&
            digest_uses(digest_at(project, i), word_of(name)))
            return true;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (bytes_find(text, text.data, signs[i]))
            return true;
    vec_each(frame, module->frames)
        if ((*frame)->node->kind == N_CLASS && map_get(&(*frame)->symbols, name))
            return true;
    return false;
}

/* By its name alone, on whatever object. */
static void trace_attribute(Trace *self, const Node *target)
{
    Module *module = target->scope->module;
    NodeList mentions = attributes_named(module, target->name);

    if (self->stream.is_in_attribute) {
        self->stream.escapes = true;
        return;
    }
    self->stream.is_in_attribute = true;
    self->stream.escapes |= is_reached_otherwise(module, target->name);
    vec_each(mention, mentions)
        if ((*mention)->flags & IS_STORE)
            self->stream.escapes |= *mention != target;
        else
            trace_value(self, *mention);
}

static void trace_argument(Trace *self, const Node *call, const Node *argument)
{
    const Callee *callee = callee_of(call);
    const char *dotted = qualified_name(call->kids[0]);

    if (dotted && text_among(text_slice(arena_of(call), dotted, strcspn(dotted, ".")),
                             "scipy sklearn skimage pandas networkx numba")) {
        self->stream.library_call = call;
        return;
    }
    Node **given =
        callee->function ? match_arguments(call, callee->receiver, callee->function) : NULL;
    for (uint32_t i = 0; given && i < callee->function->kids[HEAD]->count; i++) {
        Node *parameter = callee->function->kids[HEAD]->kids[i];
        if (given[i] != argument)
            continue;
        vec_push(arena_of(call), &self->parameters, parameter);
        trace_variable(self, parameter->kids[0]);
        return;
    }
    self->stream.escapes = true;
}

static void trace_value(Trace *self, const Node *node)
{
    Node *parent = node->parent;

    if (is_compiled(node))
        self->stream.library_call = parent;
    else if (parent->kind == N_ATTRIBUTE && use_call(parent))
        vec_push(arena_of(node), &self->stream.uses, parent);
    else if (parent->kind == N_ASSIGN && node_is(assignment_target(parent), N_ATTRIBUTE))
        trace_attribute(self, assignment_target(parent));
    else if (parent->kind == N_ASSIGN)
        trace_variable(self, assignment_target(parent));
    else if (parent->kind == N_CALL)
        trace_argument(self, parent, node);
    else if (parent->kind == N_KEYWORD && parent->parent->kind == N_CALL)
        trace_argument(self, parent->parent, node);
    else
        self->stream.escapes = true;
}

/* Whether every call of the function gives this generator for the parameter. */
static bool gets_nothing_else(const Trace *self, const Node *parameter)
{
    const Node *function = parameter->parent->parent, *name = function->kids[TARGET];

    if (is_read_in_project(name->symbol))
        return false;
    vec_each(mention, name->symbol->mentions) {
        const Node *call = use_call(*mention);
        Node **given = call ? match_arguments(call, NULL, function) : NULL;
        const Node *argument = given ? given[node_index(parameter)] : NULL;
        if (*mention != name && argument != self->stream.origin &&
            !(node_is(argument, N_NAME) && is_held(self, argument->symbol)))
            return false;
    }
    return true;
}

Stream stream_made_by(RecipeContext *context, const Node *origin)
{
    const char *name = random_name(context->options->target, origin->kids[0]);
    Trace trace = {{.origin = origin, .is_legacy = text_equal(name, "RandomState")}, {0}, {0}};

    trace_value(&trace, origin);
    vec_each(parameter, trace.parameters)
        trace.stream.escapes |= !gets_nothing_else(&trace, *parameter);
    return trace.stream;
}

bool libraries_may_draw(const Module *module)
{
    vec_each(node, module->imports)
        if (text_within((*node)->name,
                        "scipy sklearn skimage pandas networkx statsmodels seaborn emcee"))
            return true;
    return false;
}

bool project_calls(const Module *module, const char *name)
{
    for (size_t i = 0; has_company(module) && i < module->project->files.count; i++)
        if (digest_uses(digest_at(module->project, i), word_of(name)) & WORD_CALLED)
            return true;
    return map_get(&module->calls, name);
}

bool may_run_on_numpy(Module *module)
{
    return module->project && !is_lone_script(module);
}

static bool tests_generators(Bytes text)
{
    for (const char *at = text.data; (at = bytes_find(text, at, "isinstance(")); at++) {
        size_t length = strcspn(at, "\n");
        if (memmem(at, length, "Generator", strlen("Generator")) ||
            memmem(at, length, "RandomState", strlen("RandomState")))
            return true;
    }
    return false;
}

bool project_tests_generators(const Module *module)
{
    return (has_company(module) &&
            source_list_any(module->project, "tests generators", tests_generators)) ||
           tests_generators(module->tree->text);
}
