/* Puts each node of a file to the rules that want it. */
#include "assess/rules/rule.h"
#include "recipes/registry.h"
#include "rewrite/analysis/guard_text.h"
#include "rewrite/analysis/sharing.h"

#include <stdlib.h>
#include <string.h>

typedef Vec(const Rule *) RuleList;

static Span marked_span(const Node *node)
{
    if (node->kind == N_FOR || node->kind == N_WHILE || node->kind == N_IF)
        return (Span){node->span.start, node->kids[HEAD]->outer.end};
    return node->span;
}

Position span_position(const Tree *tree, Span span)
{
    return (Position){tree_line(tree, span.start),
                      (int)(span.start - tree_line_start(tree, span.start)),
                      tree_line(tree, span.end), (int)(span.end - tree_line_start(tree, span.end))};
}

static LineRange lines_of(const Tree *tree, const Node *node)
{
    const Node *statement = node_statement((Node *)node);
    Span span = marked_span(statement->kind <= N_FOR ? statement : node);

    if (node_is_loop(node) && passes_of(node)->over >= OVER_CELLS)
        span.end = statement_end(node);
    return (LineRange){tree_line(tree, span.start), tree_line(tree, span.end)};
}

const Node *cause_of(const Node *node)
{
    const Node *cause = piecemeal_loop_around(node);

    if (cause)
        return cause;
    const Node *call = heat_of(node).call;
    cause = call && call->scope->module == node->scope->module ? piecemeal_loop_around(call) : NULL;
    return cause ? cause : node;
}

Finding *report(Assessor *self, const Node *node, const char *format, ...)
{
    const Tree *tree = self->module->tree;
    const RuleInfo *rule = &self->rule->info;
    bool scales = rule->class == RULE_SCALES;
    Finding finding = {.rule = rule,
                       .class = rule->class,
                       .node = node,
                       .position = span_position(tree, marked_span(node)),
                       .lines = lines_of(tree, node),
                       .hot = node_is_loop(node) || node->kind == N_COMPREHENSION ||
                              (scales ? is_repeated_nearby(node) : is_repeated(node)),
                       .fix = {FIX_NOT}};
    va_list arguments;

    va_start(arguments, format);
    finding.message = text_vformat(self->arena, format, arguments);
    va_end(arguments);
    finding.cause = (scales ? node : cause_of(node))->id;
    finding.observed =
        self->options->observations && !node_is_statement(node) && guess_of(node).observed;
    vec_push(self->arena, &self->findings, finding);
    return &self->findings.items[self->findings.count - 1];
}

const Node *first_of(Assessor *self, const Node *node, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *detail = text_vformat(self->arena, format, arguments);
    va_end(arguments);
    const char *key = text_format(self->arena, "%s %s", self->rule->info.code, detail);
    if (!map_get(&self->firsts, key))
        map_put(self->arena, &self->firsts, key, (Node *)node);
    return map_get(&self->firsts, key);
}

const char *place_text(const Node *node, const Node *here)
{
    const Module *module = node->scope->module;
    int line = tree_line(module->tree, node->span.start);

    return module == here->scope->module ? text_format(module->arena, "line %d", line)
                                         : text_format(module->arena, "%s:%d", module->path, line);
}

const char *how_often(const Node *node)
{
    Heat heat = heat_of(node);

    if (!heat.call)
        return "on every pass";
    return text_format(arena_of(node), "on every call from the %s at %s",
                       heat.loop->kind == N_CALL ? "animation" : "loop",
                       place_text(heat.loop, node));
}

/* By a decorator, by `fast = njit(slow)`, or by Pythran's comment. */
static bool is_compiled_function(const Node *function)
{
    const Node *name = function->kids[TARGET];
    const Tree *tree = tree_of(function);

    if (function->kids[DECORATORS] && is_compiled(function))
        return true;
    for (size_t i = 0; name->symbol && i < name->symbol->mentions.count; i++) {
        const Node *call = name->symbol->mentions.items[i]->parent;
        if (call->kind == N_CALL && call->kids[0]->kind == N_CALL)
            call = call->kids[0];
        if (calls_function(call, "numba numba.cuda jax", "jit njit vectorize guvectorize"))
            return true;
    }
    vec_each(comment, tree->comments)
        if (comment->end < function->span.start && function->span.start - comment->end < 200 &&
            memmem(tree->text.data + comment->start, comment->end - comment->start,
                   "pythran export", strlen("pythran export")))
            return true;
    return false;
}

static void ask_rules(Assessor *self, Assessment *out)
{
    const AssessOptions *options = self->options;
    NodeList nodes = self->module->tree->nodes;
    RuleList by_kind[N_OPAQUE + 1] = {0};
    uint32_t compiled_until = 0;

    for (size_t i = 0; i < rule_count(); i++) {
        const Rule *rule = rule_at(i);
        if (!(rule->info.targets >> options->target & 1) ||
            (options->only_problems && rule->info.class == RULE_SCALES) ||
            (options->selects && !options->selects(&rule->info, options->selects_data)))
            continue;
        for (int kind = 0; kind <= N_OPAQUE; kind++)
            if (rule->kinds & ON(kind))
                vec_push(self->arena, &by_kind[kind], rule);
    }
    vec_each(frame, self->module->frames)
        if (is_too_large(*frame))
            vec_push(self->arena, &out->notes,
                     text_format(self->arena,
                                 "%s:%d: too many statements and variables to analyse: split it "
                                 "into functions",
                                 self->module->path,
                                 tree_line(self->module->tree, (*frame)->node->span.start)));
    for (uint32_t id = 1; id < nodes.count; id++) {
        const Node *node = nodes.items[id];
        if (node->kind == N_FUNCTION && id > compiled_until && is_compiled_function(node))
            compiled_until = node->last_id;
        if (out->notes.count && is_too_large(frame_of(node)))
            continue;
        vec_each(rule, by_kind[node->kind])
            if (id > compiled_until || (*rule)->sees_compiled)
                (self->rule = *rule)->visit(self, node);
    }
}

static size_t drop_suppressed(Assessor *self)
{
    size_t kept = 0, dropped = 0;

    vec_each(finding, self->findings) {
        if (is_fallback(finding->node))
            continue;
        if (!is_suppressed(self->suppressions, finding->node, finding->rule->code))
            self->findings.items[kept++] = *finding;
        else
            dropped += finding->class != RULE_SCALES;
    }
    self->findings.count = kept;
    return dropped;
}

static int by_place(const void *left, const void *right)
{
    const Finding *a = left, *b = right;

    if (a->position.line != b->position.line)
        return a->position.line - b->position.line;
    if (a->position.column != b->position.column)
        return a->position.column - b->position.column;
    int order = strcmp(a->rule->code, b->rule->code);
    return order ? order : (a->node->id > b->node->id) - (a->node->id < b->node->id);
}

bool assess_file(Arena *arena, SourceText source, const AssessOptions *options, Assessment *out,
                 Error *error)
{
    Error cause;

    *out = (Assessment){.module = module_parse(arena, source, options->project, &cause)};
    if (!out->module)
        return fail(error, "%s:%s", source.path, cause.message);
    Assessor self = {.arena = arena,
                     .module = out->module,
                     .options = options,
                     .suppressions = suppressions_of(arena, out->module->tree, &ALL_RECIPES)};
    WatchList *watches = arena_one(arena, WatchList);
    guesses_observe(out->module, options->observations, watches);
    ask_rules(&self, out);
    note_misspelt(arena, self.suppressions, out->module->tree, source.path, &out->notes);
    out->suppressed = drop_suppressed(&self);
    if (!options->skips_fixes)
        find_fixes(&self, watches);
    if (self.findings.count)
        qsort(self.findings.items, self.findings.count, sizeof(Finding), by_place);
    out->findings = self.findings;
    out->watches = *watches;
    return true;
}
