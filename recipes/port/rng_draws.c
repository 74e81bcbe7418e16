#include "recipes/port/rng_draws.h"

#include "recipes/common/conditions.h"
#include "recipes/port/rng_heat.h"

#include <string.h>

static int parameter_count(const Distribution *self)
{
    int count = 0;

    while (count < MAX_PARAMETERS && self->parameters[count])
        count++;
    return count;
}

static const char *parameter_name(Arena *arena, const Distribution *self, int place)
{
    return text_slice(arena, self->parameters[place], strcspn(self->parameters[place], "="));
}

static const char *modern_name(const Distribution *self)
{
    return self->modern ? self->modern : self->name;
}

static bool is_on_device(Arena *arena, Target target, const char *name)
{
    return target_support(target, text_format(arena, "numpy.random.Generator.%s", name)) !=
           SUPPORT_MISSING;
}

/* Whether it may stand for no size at all, or is a list, which cuPyNumeric refuses. */
static bool is_doubtful_size(const Node *size)
{
    const Node *binding =
        size->kind == N_NAME && size->symbol ? size->symbol->bindings.items[0]->parent : NULL;
    Value value = value_of(size);

    if (node_is(binding, N_PARAMETER) && node_is(binding->kids[1], N_NONE))
        return true;
    return !(value.kinds & K_UNKNOWN) && (value.kinds & (K_INERT | K_LIST));
}

static const char *axes_as_size(const Node *call)
{
    StringList axes = {0};

    each_child(axis, call, 1)
        vec_push(arena_of(call), &axes, argument_text(axis));
    if (axes.count < 2)
        return axes.count ? axes.items[0] : NULL;
    return text_format(arena_of(call), "(%s)", text_join(arena_of(call), axes, ", "));
}

static bool match_draw(Draw *self, const Distribution *distribution)
{
    const Node *call = self->call;
    int count = parameter_count(distribution);
    uint32_t matched = 1;

    if (distribution->traits & TAKES_AXES) {
        self->size = axes_as_size(call);
        return call_keywords_among(call, "");
    }
    for (int i = 0; i < count; i++) {
        self->parameters[i] =
            call_argument(call, i, parameter_name(arena_of(call), distribution, i));
        matched += self->parameters[i] != NULL;
    }
    const Node *size = call_argument(call, count, "size");
    if (distribution->traits & TAKES_DTYPE) {
        self->dtype = call_argument(call, count + 1, "dtype");
        self->out = call_argument(call, -1, "out");
    }
    self->size = size ? argument_text(size) : NULL;
    matched += (size != NULL) + (self->dtype != NULL) + (self->out != NULL);
    return matched == call->count && !(size && is_doubtful_size(size));
}

Draw draw_of(const Node *use)
{
    Draw self = {.call = use_call(use)};

    if (!self.call || call_has_splat(self.call) || !step_of(self.call))
        return self;
    const Distribution *distribution = distribution_named(use_name(use));
    if (distribution && match_draw(&self, distribution))
        self.distribution = distribution;
    return self;
}

bool draw_takes_only(const Draw *self, unsigned kinds)
{
    for (int i = 0; i < MAX_PARAMETERS; i++)
        if (self->parameters[i] && !surely(value_of(self->parameters[i]), kinds))
            return false;
    return self->distribution != NULL;
}

static bool may_take(const Draw *self, unsigned kinds)
{
    for (int i = 0; i < MAX_PARAMETERS; i++) {
        unsigned given = self->parameters[i] ? value_of(self->parameters[i]).kinds : 0;
        if (!(given & K_UNKNOWN) && (given & kinds))
            return true;
    }
    return false;
}

static bool is_plain_number(const Node *node)
{
    return !node || is_reference(node) || node->kind == N_INT || node->kind == N_FLOAT ||
           (node->kind == N_UNARY && is_plain_number(node->kids[0]));
}

static bool has_effects(const Node *call)
{
    each_child(argument, call, 1)
        if (effects_of(argument->kind == N_KEYWORD ? argument->kids[0] : argument))
            return true;
    return false;
}

bool draw_suits_device(const Draw *self, Target target)
{
    if (!self->distribution || (!self->size && !self->out) || has_effects(self->call))
        return false;
    const char *name = modern_name(self->distribution);
    if (self->out)
        return !self->distribution->modern &&
               target_takes_out(target, text_format(arena_of(self->call), "Generator.%s", name));
    if (text_equal(name, "normal") || text_equal(name, "standard_normal"))
        return !may_take(self, K_HOLDER);
    if (text_equal(name, "integers"))
        return !may_take(self, K_HOLDER | K_ARRAY | K_FLOAT);
    if (text_equal(name, "uniform") && is_plain_number(self->parameters[0]) &&
        !may_take(self, K_HOLDER))
        return true;
    return is_on_device(arena_of(self->call), target, name) && draw_takes_only(self, K_SCALAR);
}

static const char *parameter_text(const Draw *self, int place, Precedence needed)
{
    const Node *given = self->parameters[place];

    return given ? text_as(given, needed) : strchr(self->distribution->parameters[place], '=') + 1;
}

/* `name(parameters, size=..., dtype=...)`, with each parameter by place. */
static const char *plain_call(const Draw *self)
{
    Arena *arena = arena_of(self->call);
    StringList arguments = {0};
    int count = parameter_count(self->distribution);

    if (count && !self->parameters[count - 1] && self->distribution->modern)
        count--;
    for (int i = 0; i < count; i++)
        vec_push(arena, &arguments, parameter_text(self, i, BINDS_ARGUMENT));
    vec_push(arena, &arguments, text_format(arena, count ? "size=%s" : "%s", self->size));
    if (self->dtype)
        vec_push(arena, &arguments, text_format(arena, "dtype=%s", argument_text(self->dtype)));
    return text_format(arena, "%s(%s)", modern_name(self->distribution),
                       text_join(arena, arguments, ", "));
}

static const char *standard_normal(const Draw *self, Target target)
{
    Arena *arena = arena_of(self->call);

    if (target == TARGET_CUPY)
        return text_format(arena, "standard_normal(%s)", self->size);
    if (!self->dtype)
        return text_format(arena, "normal(size=%s)", self->size);
    return text_format(arena, "normal(size=%s).astype(%s)", self->size, argument_text(self->dtype));
}

static bool is_number(const Node *node, const char *spellings)
{
    return !node || text_among(text_of(node), spellings);
}

/* What goes before a standard draw to shift and scale it. Parameters may then be arrays. */
static const char *shift_and_scale(const Draw *self, bool is_uniform)
{
    Buffer text = {.arena = arena_of(self->call)};
    bool shifts = !is_number(self->parameters[0], "0 0. 0.0");

    if (shifts)
        buffer_printf(&text, "%s + ", parameter_text(self, 0, BINDS_SUM));
    if (shifts && is_uniform)
        buffer_printf(&text, "(%s - %s) * ", parameter_text(self, 1, BINDS_SUM),
                      parameter_text(self, 0, BINDS_PRODUCT));
    else if (!is_number(self->parameters[1], "1 1. 1.0"))
        buffer_printf(&text, "%s * ", parameter_text(self, 1, BINDS_PRODUCT));
    return buffer_text(&text);
}

static bool needs_brackets(const Node *call)
{
    NodeKind around = call->parent->kind;

    return call->outer.start == call->span.start &&
           (around == N_BINARY || around == N_UNARY || around == N_ATTRIBUTE ||
            around == N_SUBSCRIPT || around == N_YIELD || around == N_OPAQUE);
}

static bool is_widened(const Node *call)
{
    return node_is(call->parent, N_ATTRIBUTE) && text_equal(call->parent->name, "astype");
}

bool draw_on_device(const Draw *self, Library *library, Target target, const char *generator)
{
    const Node *call = self->call, *use = call->kids[0];
    Arena *arena = arena_of(call);
    const char *name = modern_name(self->distribution), *before = "", *text = NULL;
    bool widens =
        target == TARGET_CUPYNUMERIC && (self->distribution->traits & COUNTS) && !is_widened(call);
    bool is_standard = text_equal(name, "standard_normal");

    if ((text_equal(name, "normal") || text_equal(name, "uniform")) &&
        (!is_on_device(arena, target, name) || !draw_takes_only(self, K_SCALAR))) {
        before = shift_and_scale(self, *name == 'u');
        text = *name == 'u' ? text_format(arena, "random(%s)", self->size)
                            : standard_normal(self, target);
    } else if (is_standard && !is_on_device(arena, target, name)) {
        text = standard_normal(self, target);
    } else if (self->distribution->modern || call_argument(call, -1, "n") ||
               (text_equal(name, "rayleigh") && !self->parameters[0])) {
        text = plain_call(self);
    } else if (!generator && !widens) {
        return false;
    }
    bool brackets = *before && needs_brackets(call);
    if (*before)
        insert_at(library->rw, call, call->span.start,
                  text_format(arena, "%s%s", brackets ? "(" : "", before));
    Span span = {generator ? use->outer.start : use->kids[0]->outer.end,
                 text ? call->span.end : use->outer.end};
    replace_span(library->rw, node_statement((Node *)call), span, "%s.%s%s",
                 generator ? generator : "", text ? text : name, brackets ? ")" : "");
    if (widens)
        insert_at(library->rw, call, call->span.end,
                  text_format(arena, ".astype(%s)", library_array_name(library, call, "int64")));
    return true;
}

static void add_method(Buffer *methods, const Distribution *self)
{
    Buffer signature = {.arena = methods->arena}, arguments = {.arena = methods->arena};

    for (int i = 0; i < parameter_count(self); i++) {
        buffer_printf(&signature, "%s, ", self->parameters[i]);
        buffer_printf(&arguments, ", %s", parameter_name(methods->arena, self, i));
    }
    buffer_printf(methods,
                  "\n    def %s(self, %ssize=None):\n        return self._draw(\"%s\", size%s)\n",
                  self->name, buffer_text(&signature), self->name, buffer_text(&arguments));
}

/* Once, and with those that it calls. */
static void copy_method(Buffer *methods, const char *name)
{
    const char *text = helper_method(methods->arena, name);

    if (!text || strstr(buffer_text(methods), text))
        return;
    buffer_puts(methods, text);
    for (const char *at = text; (at = strstr(at, "self.")); at++) {
        const char *word = at + strlen("self.");
        copy_method(methods, text_slice(methods->arena, word, strcspn(word, "(., \n")));
    }
}

static bool is_drawn_on_device(Module *module, Target target, const Distribution *one)
{
    return project_repeats_draw(module, one->name) &&
           ((one->traits & HAS_METHOD) || (!one->modern && !(one->traits & TAKES_DTYPE) &&
                                           is_on_device(module->arena, target, one->name)));
}

const char *device_methods(Module *module, Target target)
{
    Buffer methods = {.arena = module->arena};

    if (module->draw_methods)
        return module->draw_methods;

    for (size_t i = 0; i < SHUFFLE_COUNT; i++)
        if (project_repeats_draw(module, SHUFFLES[i]))
            copy_method(&methods, SHUFFLES[i]);
    for (size_t i = 0; distribution_at(i); i++) {
        const Distribution *one = distribution_at(i);
        if (!is_drawn_on_device(module, target, one))
            continue;
        if (!(one->traits & HAS_METHOD))
            add_method(&methods, one);
        copy_method(&methods, one->traits & HAS_METHOD ? one->name : "_draw");
    }
    if (methods.size && may_run_on_numpy(module))
        copy_method(&methods, "__new__");
    return module->draw_methods = buffer_text(&methods);
}
