/* Pairs each change's statements, and chooses the experiment's specimens in them. */
#include "recipes/loops/ir/header.h"
#include "rewrite/analysis/guard_text.h"
#include "verify/changes/canonical.h"
#include "verify/changes/differences.h"
#include "verify/changes/lone_parts.h"
#include "verify/changes/versions.h"

typedef struct {
    Specimens *specimens;
    const FilePair *pair;
    StringSet forms[2]; /* by side: of the file's changed statements, and each expression in them */
} Chooser;

static NodeList statements_of(Arena *arena, MarkList marks)
{
    NodeList statements = {0};

    vec_each(mark, marks)
        if (mark->is_statement)
            vec_push(arena, &statements, (Node *)mark->node);
    return statements;
}

/* What it works out, tests or goes through; NULL if it only guards. */
static const Node *head_of(const Node *statement)
{
    if (statement->kind == N_WHILE || statement->kind == N_FOR)
        return statement->kids[HEAD];
    if (statement->kind != N_IF)
        return statement_value(statement);
    const Node *body = statement->kids[BODY];
    bool guards = is_guard(statement) || body->kids[body->count - 1]->kind == N_RAISE;
    return guards ? NULL : statement->kids[HEAD];
}

/* The fast side of a guarded one. For a call that stores, such as `np.add(a, b, out=c)` or
 * `parts.append(x)`, the last of its inputs. */
static const Node *stored_value(const Node *statement)
{
    const Node *value = statement_value(statement);

    if (node_is(value, N_CHOICE) && is_guard(value))
        value = value->kids[0];
    if (!value || statement->kind != N_EXPRESSION)
        return value;
    if (value->kind != N_CALL || call_positional_count(value) < 1)
        return NULL;
    if (call_argument(value, -1, "out"))
        return call_argument(value, 0, NULL);
    const Node *last = call_argument(value, call_positional_count(value) - 1, NULL);
    return called_row(value)->effects & (WRITES | COLLECTS) ? last : NULL;
}

static bool is_counter(const Node *statement)
{
    return statement->kind == N_UPDATE && statement->kids[1]->kind == N_NAME &&
           is_number(statement_value(statement));
}

/* The size of a loop's blocks, just above it, or where one ends. No result depends on either. */
static bool cuts_blocks(const Node *statement)
{
    const Node *loop = calls(statement_value(statement), PY_MIN) && !node_index(statement)
                           ? statement->parent->parent
                           : node_sibling(statement, 1);
    const Node *step = loop ? python_range(loop).step : NULL;
    const Node *size = step ? assignment_target(node_sibling(loop, -1)) : NULL;

    return size && size->symbol && size->symbol == step->symbol;
}

/* They are proved or guarded, so it is enough that each statement's result counts. A copy, a
 * boundary value or a counter may well be idle beside statements that do the work. */
static void choose_in_rewrite(Specimens *specimens, const SurveyedChange *change)
{
    NodeList others = {0};

    vec_each(mark, change->marks[SIDE_NEW]) {
        if (!mark->is_statement || cuts_blocks(mark->node))
            continue;
        const Node *statement = mark->node;
        bool ends_loop =
            change->adds_passes && (statement->kind == N_IF || statement->kind == N_WHILE);
        const Node *value = ends_loop ? head_of(statement) : stored_value(statement);
        if (value && mark->computes && !is_counter(statement))
            specimens_add(specimens, value, statement->kind == N_ASSIGN ? MOVES_ZEROS : 0);
        else if (value)
            vec_push(specimens->arena, &others, (Node *)value);
    }
    if (!specimens->current->count)
        specimens_add_together(specimens, others);
}

static bool is_plain_value(const Node *value)
{
    if (value->kind != N_TUPLE && value->kind != N_LIST && value->kind != N_ATTRIBUTE)
        return value->kind == N_NAME || is_literal(value) || is_number(value) || is_buffer(value);
    each_child(item, value, 0)
        if (!is_plain_value(item))
            return false;
    return true;
}

/* Whatever uses the name has changed too, and is the better specimen. */
static bool only_names_a_value(const Node *statement)
{
    NodeList stores = statement_stores(statement);

    vec_each(target, stores)
        if ((*target)->kind == N_SUBSCRIPT)
            return false;
    return statement->kind == N_ASSIGN && is_plain_value(statement->kids[0]);
}

static void choose_in_lone(const Chooser *self, const Node *statement)
{
    Specimens *specimens = self->specimens;
    const StringSet *known = &self->forms[!specimens->side];
    const Node *head = head_of(statement), *value = stored_value(statement);
    NodeList stores = statement_stores(statement);

    if (!head || only_names_a_value(statement) || set_has(known, canonical_form(statement)))
        return;
    bool is_read = statement->kind != N_UPDATE && value && is_plain_value(value);
    if (node_is(head, N_CHOICE) && is_guard(head))
        head = value;
    if (head && !lone_parts_add_within(specimens, head, known) && value)
        specimens_add(specimens, value, is_read ? MOVES_ZEROS : 0);
    vec_each(target, stores)
        if ((*target)->kind == N_SUBSCRIPT)
            (void)lone_parts_add_within(specimens, *target, known);
}

/* Its result went with it, or has moved. */
static bool binds_what_is_gone(const Chooser *self, const Node *statement)
{
    const Node *target = assignment_target(statement);
    const Node *frame = frame_of(statement)->node;

    if (!node_is(target, N_NAME))
        return false;
    if (set_has(&self->forms[SIDE_NEW], canonical_form(target)))
        return true;
    vec_each(scope, self->pair->sides[SIDE_NEW].module->frames)
        if ((*scope)->node->kind == frame->kind && map_get(&(*scope)->symbols, target->name) &&
            (frame->kind != N_FUNCTION ||
             is_same_expression(frame->kids[TARGET], (*scope)->node->kids[TARGET])))
            return false;
    return true;
}

static bool calls_what_remains(const Chooser *self, const Node *statement)
{
    const Node *call = statement->kind == N_EXPRESSION ? statement->kids[0] : NULL;

    return node_is(call, N_CALL) &&
           map_get(&self->pair->sides[SIDE_NEW].module->functions, last_name(call->kids[0])) &&
           !set_has(&self->forms[SIDE_NEW], canonical_form(call->kids[0]));
}

static void choose_in_removed(const Chooser *self, const Node *statement)
{
    self->specimens->side = SIDE_OLD;
    if (calls_what_remains(self, statement))
        specimens_add_check(self->specimens, SPECIMEN_REMOVED_CALL, statement->kids[0]);
    else if (!binds_what_is_gone(self, statement))
        choose_in_lone(self, statement);
    self->specimens->side = SIDE_NEW;
}

typedef enum { BY_WHOLE, BY_TARGET, BY_VALUE, BY_BEING_LAST, PAIRING_COUNT } Pairing;

static bool are_counterparts(const Node *old, const Node *new, Pairing by)
{
    if (old->kind != new->kind)
        return false;
    if (new->kind == N_FUNCTION)
        return text_equal(old->kids[TARGET]->name, new->kids[TARGET]->name);
    if (!head_of(old) || !head_of(new))
        return false;
    bool stores = new->kind == N_ASSIGN || new->kind == N_UPDATE;
    if (stores && old->count != new->count)
        return false;
    bool same_target = stores && is_same_expression(old->kids[1], new->kids[1]);
    bool same_value = is_same_expression(head_of(old), head_of(new));
    if (by == BY_WHOLE)
        return same_value && (same_target || !stores);
    return by == BY_TARGET ? same_target : by == BY_BEING_LAST || same_value;
}

static size_t count_of_kind(NodeList statements, NodeKind kind)
{
    size_t count = 0;

    vec_each(statement, statements)
        count += node_is(*statement, kind);
    return count;
}

/* Those that it pairs become NULL. */
static void choose_in_pairs(const Chooser *self, NodeList removed, NodeList added, Pairing by)
{
    vec_each(new, added) {
        if (*new &&by == BY_BEING_LAST &&
            count_of_kind(removed, (*new)->kind) != count_of_kind(added, (*new)->kind))
            continue;
        vec_each(old, removed) {
            if (*old && *new &&are_counterparts(*old, *new, by)) {
                differences_add(self->specimens, *old, *new, self->forms);
                *old = *new = NULL;
            }
        }
    }
}

/* A change also has the first statement under a new condition or default, which must run. */
static bool is_only_widening(const Chooser *self, const Node *statement)
{
    if (node_index(statement) > 1 || statement->parent->parent->kind == N_MODULE)
        return false;
    const char *form = canonical_form(statement);
    vec_each(old, self->pair->sides[SIDE_OLD].outline.all)
        if (text_equal((*old)->form, form))
            return true;
    return false;
}

static void choose_in_change(const Chooser *self, const SurveyedChange *change)
{
    Arena *arena = self->specimens->arena;
    NodeList removed = statements_of(arena, change->marks[SIDE_OLD]);
    NodeList added = statements_of(arena, change->marks[SIDE_NEW]);
    bool is_restated = false;

    for (Pairing by = 0; by < PAIRING_COUNT; by++)
        choose_in_pairs(self, removed, added, by);
    vec_each(statement, added) {
        if (*statement && !is_only_widening(self, *statement)) {
            choose_in_lone(self, *statement);
            is_restated = true;
        }
    }
    vec_each(statement, removed)
        if (*statement && !is_restated)
            choose_in_removed(self, *statement);
}

static void note_forms(Arena *arena, StringSet *forms, const Node *statement)
{
    set_borrow(arena, forms, canonical_form(statement));
    each_child(child, statement, 0) {
        if (holds_statements(child))
            continue;
        each_node(node, tree_of(child), child)
            if (!is_sum(node))
                set_borrow(arena, forms, canonical_form(node));
    }
}

static Chooser chooser_for(Specimens *specimens, const Survey *survey, const FilePair *pair)
{
    Chooser self = {.specimens = specimens, .pair = pair};

    vec_each(change, survey->changes)
        each_side(side)
            vec_each(mark, change->marks[side])
                if (mark->is_statement && text_equal(change->path, pair->path))
                    note_forms(specimens->arena, &self.forms[side], mark->node);
    return self;
}

Specimens *specimens_find(const Survey *survey)
{
    Specimens *self = arena_one(survey->trees, Specimens);
    Chooser chooser = {0};

    *self = (Specimens){.arena = survey->trees, .side = SIDE_NEW};
    self->by_change = arena_array(self->arena, SpecimenList, survey->changes.count + 1);
    for (size_t i = 0; i < survey->changes.count; i++) {
        const SurveyedChange *change = &survey->changes.items[i];
        const FilePair *pair = changed_pair(survey, change->path);
        self->current = &self->by_change[i];
        if (!pair || (survey->is_listed && survey->is_port))
            continue;
        if (survey->is_listed) {
            choose_in_rewrite(self, change);
            continue;
        }
        if (chooser.pair != pair)
            chooser = chooser_for(self, survey, pair);
        choose_in_change(&chooser, change);
    }
    return self;
}
