/* Answers a rewrite's questions: from the visible calls, which can refute; from the source, which
 * can prove; and from a RUN, which can refute. guard.c takes up what is left. */
#include "rewrite/engine/proposal.h"

#include <string.h>

enum { MAX_WATCHED = 64 };

/* All that one rewrite asks at one anchor. */
typedef struct {
    Watch watch;
    const Observed *observed;
} Inquiry;

typedef struct {
    Truth truth;
    const char *detail;
} Answer;

static Value operand_value(ValueAnalysis *analysis, const Predicate *fact, Operand operand)
{
    if (operand.on_entry)
        return inferred_before(analysis, operand.node, step_of(fact->anchor));
    step_of(operand.node);
    return inferred_value(analysis, operand.node);
}

static OperandValues inferred_case(Arena *arena, ValueAnalysis *analysis, const Predicate *fact)
{
    Value *values = arena_array(arena, Value, fact->count);

    for (size_t i = 0; i < fact->count; i++)
        values[i] = operand_value(analysis, fact, fact->operands[i]);
    return (OperandValues){arena, values, fact->count, fact->data, .seen = false};
}

/* Other inputs take the fallback, so it is enough that some input suits the rewrite. */
static bool may_fall_back(const Rewrite *self, const Question *question)
{
    return self->guard.first && !self->context->options->assume && question->fact.role != FACT_VETO;
}

static const char *describe_case(const Predicate *fact, const OperandValues *values)
{
    StringList parts = {0};

    for (size_t i = 0; i < fact->count && parts.count < 4; i++) {
        const char *phrase = value_describe(values->arena, values->values[i]);
        const Node *node = fact->operands[i].node;
        if (!phrase || node->kind == N_INT)
            continue;
        const char *part = text_format(values->arena, "`%s` is %s", brief_text(node), phrase);
        if (!list_contains(parts, part))
            vec_push(values->arena, &parts, part);
    }
    return parts.count ? text_join(values->arena, parts, " and ") : NULL;
}

static const char *describe_call(const Rewrite *self, const Node *call)
{
    const Module *module = call->scope->module;
    Arena *arena = self->context->arena;

    if (module == self->context->module)
        return text_format(arena, "the call on line %d", line_of(self, call));
    return text_format(arena, "the call at %s:%d", module->path,
                       tree_line(module->tree, call->span.start));
}

static bool views_one_array(const OperandValues *values)
{
    return values->values[0].memory && values->values[0].memory == values->values[1].memory &&
           values->values[0].kinds == K_ARRAY && values->values[1].kinds == K_ARRAY;
}

/* `a, b = b, a` */
static bool swaps(const Node *statement, const Node *a, const Node *b)
{
    const Node *target = assignment_target(statement), *value = target ? statement->kids[0] : NULL;

    if (!node_is(target, N_TUPLE) || !node_is(value, N_TUPLE) || target->count != 2 ||
        value->count != 2 || a->kind != N_NAME || b->kind != N_NAME)
        return false;
    const Symbol *left = local_symbol(target->kids[0]), *right = local_symbol(target->kids[1]);
    return left && right && value->kids[0]->symbol == right && value->kids[1]->symbol == left &&
           ((left == a->symbol && right == b->symbol) || (left == b->symbol && right == a->symbol));
}

/* Whether the two stand for the same pair of arrays all through the guarded code. */
static bool stay_a_pair(const Node *first, const Node *last, const Node *a, const Node *b)
{
    if (!node_is_statement(first))
        return !effects_of(first);
    vec_each(step, flow_of(frame_of(first))->steps) {
        const Node *owner = (*step)->owner;
        if (owner && owner->id >= first->id && owner->id <= last->last_id &&
            (may_rebind(*step, a) || may_rebind(*step, b)) && !swaps(owner, a, b))
            return false;
    }
    return true;
}

static const Node *viewed_array(const Node *view)
{
    while (view->kind == N_SUBSCRIPT)
        view = view->kids[0];
    return view;
}

/* By a guard that is in the text. */
static bool was_tested_apart(const Node *a, const Node *b)
{
    const Refinement *guard = guard_around(a);

    a = viewed_array(a);
    b = viewed_array(b);
    return guard && has_tested_apart(guard, a, b) &&
           value_has_dtype(value_of(a), DT_NUMERIC) == YES &&
           value_has_dtype(value_of(b), DT_NUMERIC) == YES &&
           stay_a_pair(guard->first, guard->last, a, b);
}

/* Two views of one variable may well be apart, which a RUN can tell. One array given for two
 * parameters is another matter: the RUN may have missed that call. */
static Answer inferred_overlap(const Rewrite *self, const Question *question)
{
    const Predicate *fact = &question->fact;
    const Node *a = fact->operands[0].node, *b = fact->operands[1].node;
    Scope *frame = frame_of(a);
    Arena *arena = self->context->arena;

    if (node_equal(tree_of(a), a, b))
        return (Answer){truth_of(question->allowed == SAME_VIEW_ALLOWED), NULL};
    if (!may_share_memory(step_of(fact->anchor), a, b) || was_tested_apart(a, b))
        return (Answer){YES, NULL};
    OperandValues own = inferred_case(arena, general_values(frame), fact);
    Sample sample;
    for (size_t i = 0; !views_one_array(&own) && (sample = sample_at(frame, i)).analysis; i++) {
        OperandValues values = inferred_case(arena, sample.analysis, fact);
        if (sample.call && views_one_array(&values))
            return (Answer){NO, text_format(arena, "%s gives one array for both",
                                            describe_call(self, sample.call))};
    }
    return (Answer){MAYBE, NULL};
}

static Scope *frame_asked(const Predicate *fact)
{
    return frame_of(!fact->count || fact->operands[0].on_entry ? fact->anchor
                                                               : fact->operands[0].node);
}

static Answer inferred_answer(const Rewrite *self, const Question *question)
{
    const Predicate *fact = &question->fact;
    Scope *frame = frame_asked(fact);
    Arena *arena = self->context->arena;

    general_values(frame->module->scope);
    if (question->about_overlap)
        return inferred_overlap(self, question);
    OperandValues general = inferred_case(arena, general_values(frame), fact);
    Truth truth = fact->test(&general);
    if (truth == NO)
        return (Answer){NO, describe_case(fact, &general)};
    if (truth == YES)
        return (Answer){YES, NULL};
    Answer result = {MAYBE, NULL};
    Sample sample;
    for (size_t i = 0; (sample = sample_at(frame, i)).analysis; i++) {
        OperandValues values = inferred_case(arena, sample.analysis, fact);
        truth = fact->test(&values);
        if (truth == YES && may_fall_back(self, question))
            return (Answer){MAYBE, NULL};
        if (truth != NO || result.truth == NO)
            continue;
        const char *seen = describe_case(fact, &values);
        result = (Answer){NO, seen};
        if (sample.call)
            result.detail = text_format(arena, "in %s, %s", describe_call(self, sample.call),
                                        seen ? seen : "it is not so");
        if (!sample.call || !may_fall_back(self, question))
            break;
    }
    return result;
}

static bool is_guard_input(const Guard *guard, const Node *node)
{
    vec_each(input, guard->inputs)
        if (node_equal(tree_of(node), input->reference, node))
            return true;
    return false;
}

/* Views of two variables are apart if the variables are. */
static bool is_apart_behind(const Rewrite *self, const Question *question, ValueAnalysis *analysis,
                            const OperandValues *guard)
{
    const Step *entry = step_of(self->guard.first);
    const Node *arrays[2];
    Value values[2];

    for (size_t i = 0; i < 2; i++) {
        arrays[i] = question->fact.operands[i].node;
        if (surely(operand_value(analysis, &question->fact, question->fact.operands[i]), K_SCALAR))
            return true;
        while (!is_guard_input(&self->guard, arrays[i]) && arrays[i]->kind == N_SUBSCRIPT)
            arrays[i] = arrays[i]->kids[0];
        values[i] = inferred_before(analysis, arrays[i], entry);
        if (!is_guard_input(&self->guard, arrays[i]))
            return false;
    }
    if (step_of(question->fact.anchor) != entry &&
        !stay_a_pair(self->guard.first, self->guard.last, arrays[0], arrays[1]))
        return false;
    if (!surely(values[0], K_ARRAY) || !surely(values[1], K_ARRAY) ||
        node_equal(tree_of(arrays[0]), arrays[0], arrays[1]))
        return false;
    return given_term(guard, (Term){TERM_WRITABLE, text_as(arrays[0], BINDS_ATOM),
                                    .other = text_as(arrays[1], BINDS_ATOM)}) == YES;
}

bool is_proved_behind(const Rewrite *self, const Question *question, ValueAnalysis *analysis,
                      OperandValues guard, const HypothesisList *hypotheses)
{
    const Predicate *fact = &question->fact;

    /* A guard tells nothing of the functions that its code calls. */
    if (frame_asked(fact) != frame_of(self->guard.first))
        return false;
    if (question->about_overlap)
        return is_apart_behind(self, question, analysis, &guard);
    bool *is_tested = arena_array(guard.arena, bool, fact->count);
    for (size_t i = 0; i < fact->count; i++)
        vec_each(hypothesis, *hypotheses)
            is_tested[i] |=
                hypothesis_bounds_number(*hypothesis) && fact->anchor == self->guard.first &&
                fact->operands[i].on_entry &&
                node_equal(tree_of(fact->anchor), hypothesis->reference, fact->operands[i].node);
    OperandValues values = inferred_case(guard.arena, analysis, fact);
    values.terms = guard.terms;
    values.is_tested = is_tested;
    return fact->test(&values) == YES;
}

static const char *operand_key(const Rewrite *self, Operand operand)
{
    Arena *arena = self->context->arena;

    if (operand.on_entry)
        return text_format(arena, "=%s", text_of(operand.node));
    uint64_t identity = history_origin(self->context->history, operand.node->span.start).identity;
    return text_format(arena, "@%llx %s", (unsigned long long)identity, text_of(operand.node));
}

static Position position_of(const Node *node)
{
    const Tree *tree = tree_of(node);
    Span span = node->span;

    return (Position){tree_line(tree, span.start),
                      (int)(span.start - tree_line_start(tree, span.start)),
                      tree_line(tree, span.end), (int)(span.end - tree_line_start(tree, span.end))};
}

static WatchOperand *watch_operand(const Rewrite *self, Watch *watch, Operand operand)
{
    const char *key = operand_key(self, operand);

    vec_each(known, watch->operands)
        if (text_equal(known->key, key))
            return known;
    vec_push(self->context->arena, &watch->operands,
             (WatchOperand){.key = key,
                            .entry = operand.on_entry ? text_of(operand.node) : NULL,
                            .position = position_of(operand.node)});
    return &watch->operands.items[watch->operands.count - 1];
}

/* It takes in what the source has settled too, so that its key does not depend on the analysis. */
static Inquiry inquiry_at(const Rewrite *self, const Node *anchor)
{
    const RecipeContext *context = self->context;
    Inquiry inquiry = {.watch = {.path = context->module->path, .anchor = position_of(anchor)}};
    Origin origin = history_origin(context->history, anchor->span.start);
    uint64_t hash = origin.identity;

    vec_each(question, self->questions) {
        const Predicate *fact = &question->fact;
        for (size_t i = 0; fact->anchor == anchor && i < fact->count; i++) {
            WatchOperand *operand = watch_operand(self, &inquiry.watch, fact->operands[i]);
            operand->wants_number |= fact->operands[i].wants_number;
            operand->wants_overlap |= question->about_overlap;
            operand->must_be_array |= fact->role >= FACT_GATE && i == 0;
        }
    }
    if (self->guard.first && anchor == node_statement((Node *)self->guard.first))
        vec_each(input, self->guard.inputs)
            watch_operand(self, &inquiry.watch, ON_ENTRY(input->reference));
    vec_each(operand, inquiry.watch.operands)
        hash = atom_of(hash, bytes_hash(bytes_of(operand->key)) + operand->wants_number +
                                 2ULL * operand->wants_overlap + 4ULL * operand->must_be_array);
    inquiry.watch.key = text_format(context->arena, "%s:%d:%llx", context->module->path,
                                    origin.line, (unsigned long long)hash);
    if (context->options->observations)
        inquiry.observed = map_get(&context->options->observations->by_watch, inquiry.watch.key);
    return inquiry;
}

static size_t place_in(const Observed *observed, const char *key)
{
    size_t place = 0;

    while (place < observed->operand_keys.count &&
           !text_equal(observed->operand_keys.items[place], key))
        place++;
    return place;
}

Value seen_on_entry(const Rewrite *self, const Visit *visit, const Node *reference)
{
    size_t place = place_in(self->guard.observed, operand_key(self, ON_ENTRY(reference)));

    return place < self->guard.observed->operand_keys.count
               ? value_seen(self->context->arena, &visit->operands[place])
               : value_unknown();
}

static Answer seen_overlap(const Question *question, const Visit *visit, const size_t *places)
{
    const Seen *a = &visit->operands[places[0]], *b = &visit->operands[places[1]];
    uint64_t shared = a->overlaps | (question->allowed == SAME_VIEW_ALLOWED ? 0 : a->same_view);

    if (shared >> places[1] & 1)
        return (Answer){NO, "they share memory"};
    /* An object of another kind may wrap either's memory. */
    bool plain = a->type >= SEEN_ARRAY && a->type <= SEEN_COMPLEX && b->type >= SEEN_ARRAY &&
                 b->type <= SEEN_COMPLEX;
    return (Answer){plain ? YES : MAYBE, NULL};
}

static Answer seen_answer(Arena *arena, const Question *question, const Visit *visit,
                          const size_t *places)
{
    const Predicate *fact = &question->fact;

    if (question->about_overlap)
        return seen_overlap(question, visit, places);
    Value *values = arena_array(arena, Value, fact->count);
    for (size_t i = 0; i < fact->count; i++)
        values[i] = value_seen(arena, &visit->operands[places[i]]);
    OperandValues seen = {arena, values, fact->count, fact->data, .seen = true};
    Truth truth = fact->test(&seen);
    return (Answer){truth, truth == NO ? describe_case(fact, &seen) : NULL};
}

static bool skipped_in(const Predicate *fact, const Visit *visit, const size_t *places)
{
    for (size_t i = 0; i < fact->count; i++)
        if (!fact->operands[i].on_entry && visit->operands[places[i]].type == SEEN_NOTHING)
            return true;
    return false;
}

static Answer observed_answer(const Rewrite *self, const Question *question,
                              const Observed *observed)
{
    const Predicate *fact = &question->fact;
    Arena *arena = self->context->arena;
    size_t *places = arena_array(arena, size_t, fact->count), tested = 0;
    Answer result = {YES, NULL}, failure = {MAYBE, NULL};

    for (size_t i = 0; i < fact->count; i++)
        if ((places[i] = place_in(observed, operand_key(self, fact->operands[i]))) ==
            observed->operand_keys.count)
            return (Answer){MAYBE, "the RUN could not look at it"};
    vec_each(visit, observed->visits) {
        if (skipped_in(fact, visit, places))
            continue;
        Answer answer = seen_answer(arena, question, visit, places);
        if (answer.truth == NO) {
            failure =
                (Answer){NO, text_format(arena, "in the RUN, %s",
                                         answer.detail ? answer.detail : "it was not always so")};
            continue;
        }
        if (answer.truth == MAYBE)
            result = (Answer){MAYBE, "the RUN could not tell"};
        tested++;
    }
    if (failure.truth == NO)
        return tested && may_fall_back(self, question) ? (Answer){MAYBE, failure.detail} : failure;
    if (!tested)
        return (Answer){MAYBE, "the RUN never got there"};
    return observed->incomplete ? (Answer){MAYBE, "the RUN had too many different cases to record"}
                                : result;
}

static void add_watch(Rewrite *self, Watch watch)
{
    vec_each(known, self->watches)
        if (text_equal(known->key, watch.key))
            return;
    vec_push(self->context->arena, &self->watches, watch);
}

const Observed *observed_kinds(Rewrite *self, const Node *anchor, StringList words,
                               const char *tools)
{
    const RecipeContext *context = self->context;
    Origin origin = history_origin(context->history, anchor->span.start);
    const char *key = text_format(context->arena, "%s:%d:kinds:%llx", context->module->path,
                                  origin.line, (unsigned long long)origin.identity);
    const Observed *observed = map_get(&context->options->observations->by_watch, key);

    if (observed)
        return observed;
    add_watch(self, (Watch){key, context->module->path, position_of(anchor), .words = words,
                            .tools = tools});
    add_condition(self,
                  (Condition){"the types of its inputs are known", UNKNOWN, .observable = true});
    return NULL;
}

/* A RUN proves nothing. It chooses a guard, shows an edit's worth, or refutes an assumption. */
static bool is_beyond_any_run(const Rewrite *self)
{
    vec_each(question, self->questions)
        if (question->fact.role == FACT_WORTH)
            return false;
    return !self->guard.first && !self->context->options->assume;
}

static Condition settle(Rewrite *self, const Question *question, Answer answer,
                        const Inquiry *inquiry)
{
    Condition condition = {.sentence = question->sentence, .detail = answer.detail};

    /* The RUN may have come before the guard, which now turns some of its visits away. */
    bool is_guarded = answer.truth == YES && is_behind_guard(question->fact.anchor);
    if (answer.truth != NO && inquiry->observed && !is_guarded) {
        Answer seen = observed_answer(self, question, inquiry->observed);
        if (seen.truth == NO || answer.truth == MAYBE) {
            static const Evidence of_truth[] = {
                [NO] = REFUTED, [MAYBE] = UNKNOWN, [YES] = OBSERVED};
            condition.evidence = of_truth[seen.truth];
            condition.detail = seen.detail;
            if (seen.truth == YES && question->fact.role != FACT_WORTH)
                condition = (Condition){question->sentence, UNKNOWN,
                                        .detail = "it held in the RUN, but is not proved"};
            condition.observable = seen.truth == MAYBE && !inquiry->observed->visits.count;
            return condition;
        }
    }
    if (answer.truth != MAYBE) {
        condition.evidence = answer.truth == YES ? PROVED : REFUTED;
        return condition;
    }
    condition.evidence = UNKNOWN;
    if (is_beyond_any_run(self))
        return condition;
    condition.observable = inquiry->watch.operands.count <= MAX_WATCHED;
    if (!condition.observable)
        condition.detail = "it has too many operands to record";
    else if (question->fact.role != FACT_VETO)
        add_watch(self, inquiry->watch);
    return condition;
}

static void record(Rewrite *self, const Question *question, Condition condition)
{
    FactRole role = question->fact.role;

    if (role == FACT_VETO && condition.evidence != REFUTED)
        return;
    condition.is_gate = role >= FACT_GATE;
    self->is_no_site |= condition.is_gate && condition.evidence == REFUTED;
    if (condition.evidence == UNKNOWN)
        vec_push(self->context->arena, &self->guard.open, question);
    add_condition(self, condition);
}

/* Some condition is false, or open and beyond any RUN. */
static bool is_hopeless(const Rewrite *self)
{
    if (self->has_doubt)
        return true;
    if (self->guard.open.count && is_beyond_any_run(self))
        return true;
    vec_each(condition, self->conditions)
        if (condition->evidence == UNKNOWN && !condition->observable && !self->guard.first)
            return true;
    return is_refuted(self);
}

/* Whether a RUN could still make any difference. */
static bool is_worth_watching(const Rewrite *self)
{
    const PlanOptions *options = self->context->options;

    if ((self->traits & NEEDS_CHECK_EVERY) && !options->check_every)
        return false;
    return options->assume ? !is_refuted(self) : !is_hopeless(self);
}

/* A RUN also shows which guard to choose. */
static void watch_guard_inputs(Rewrite *self)
{
    Inquiry inquiry = inquiry_at(self, node_statement((Node *)self->guard.first));

    self->guard.observed = inquiry.observed;
    if (!inquiry.observed && inquiry.watch.operands.count <= MAX_WATCHED)
        add_watch(self, inquiry.watch);
}

/* From `first` on. Gives their number. */
static size_t answer_questions(Rewrite *self, size_t first)
{
    bool refuted_already = is_refuted(self);
    const Node *anchor = NULL;
    Inquiry inquiry = {0};

    for (size_t i = first; i < self->questions.count; i++) {
        const Question *question = &self->questions.items[i];
        /* `check` only says what first rules a rewrite out. */
        bool is_moot =
            refuted_already || (self->context->options->only_weighs && is_hopeless(self));
        if (self->is_no_site || (is_moot && question->fact.role < FACT_GATE))
            continue;
        if (!anchor || question->fact.anchor != anchor) {
            anchor = question->fact.anchor;
            inquiry = inquiry_at(self, anchor);
        }
        record(self, question, settle(self, question, inferred_answer(self, question), &inquiry));
    }
    return self->questions.count;
}

/* An attribute or global that is read before a loop, for all its passes; and that loop. */
static const Node *read_ahead(const Rewrite *self, const Node **loop)
{
    *loop = self->guard.first;
    for (size_t i = 0; self->guard.open.count && i < self->guard.inputs.count; i++)
        if (is_rebindable(self->guard.inputs.items[i].reference))
            return self->guard.inputs.items[i].reference;
    vec_each(question, self->questions)
        for (size_t i = 0; i < question->fact.count; i++) {
            Operand operand = question->fact.operands[i];
            *loop = question->fact.anchor;
            if (operand.on_entry && node_is_loop(*loop) && is_rebindable(operand.node))
                return operand.node;
        }
    return NULL;
}

/* Recipes look for calls and stores that could replace it. An operator may run code too. */
static void require_quiet_loop(Rewrite *self)
{
    const Node *loop, *reference = read_ahead(self, &loop);
    StepList steps = reference ? steps_of_loop(loop) : (StepList){0};

    vec_each(step, steps)
        require_known_operands(self, *step, reference);
}

void weigh(Rewrite *self)
{
    if (self->guard.first && (is_refuted(self) || !can_write_guard(self)))
        self->guard.first = NULL;
    if (self->guard.first)
        list_guard_inputs(self);
    size_t answered = answer_questions(self, 0);
    if ((self->traits & SHARES_GUARD) && !self->is_no_site && !is_hopeless(self)) {
        require_quiet_loop(self);
        answer_questions(self, answered);
    }
    if (self->guard.first && self->guard.open.count && self->guard.inputs.count)
        watch_guard_inputs(self);
    if (!is_worth_watching(self))
        self->watches.count = 0;
}
