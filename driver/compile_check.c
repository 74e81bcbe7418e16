#include "driver/compile_check.h"

#include "rewrite/source/compile.h"
#include "rewrite/syntax/limits.h"
#include "rewrite/syntax/outline.h"

#include <string.h>

enum { LONG_FILE = 20 * 1000 };

typedef Vec(Bytes) Versions;

typedef struct {
    FilePlan *plan;
    const Stage *stage; /* NULL for the original */
} CheckedText;

typedef struct {
    Session *session;
    Vec(CheckedText) subjects;
    CompilationList texts; /* one for each subject */
} CompileCheck;

static Versions *accepted_versions(Session *session, const SourceFile *file)
{
    Versions *versions = map_get(&session->compiled, file->path);

    if (!versions) {
        versions = arena_one(session->arena, Versions);
        map_put(session->arena, &session->compiled, file->path, versions);
    }
    return versions;
}

static Bytes raw_text(const Session *session, FilePlan *plan, const Stage *stage)
{
    if (plan->file->notebook)
        return stage ? stage->text : plan->file->text;
    return stage ? plan_bytes(session->draft->arena, plan, stage->text) : plan->file->raw;
}

static bool is_accepted(Session *session, const FilePlan *plan, Bytes raw)
{
    vec_each(version, *accepted_versions(session, plan->file))
        if (bytes_equal(*version, raw))
            return true;
    return false;
}

static void add(CompileCheck *self, FilePlan *plan, const Stage *stage)
{
    Arena *arena = self->session->draft->arena;
    Bytes raw = raw_text(self->session, plan, stage);

    if (is_accepted(self->session, plan, raw))
        return;
    vec_push(arena, &self->subjects, (CheckedText){plan, stage});
    vec_push(arena, &self->texts, (Compilation){.raw = raw});
}

/* Where nothing is run, only what gets committed must compile, and of a port, which changes nearly
 * every file several times, only its end. Earlier versions are compiled to place a fault in that.
 */
static size_t first_telling_stage(const Session *session, const FilePlan *plan)
{
    size_t count = plan->plan.stages.count;

    if (!count || session->job->run.kind != RUN_NONE || plan->file->named)
        return count;
    return session->job->settings->port ? count - 1 : 0;
}

static bool ends_well(Session *session, FilePlan *plan)
{
    size_t first = first_telling_stage(session, plan), count = plan->plan.stages.count;

    for (size_t i = first; i < count; i++)
        if (!is_accepted(session, plan, raw_text(session, plan, &plan->plan.stages.items[i])))
            return false;
    return first < count;
}

static void add_stages(CompileCheck *self, FilePlan *plan)
{
    if (ends_well(self->session, plan))
        return;
    vec_each(stage, plan->plan.stages)
        add(self, plan, stage);
}

static void remember(Session *session, CheckedText subject, Bytes raw)
{
    if (subject.stage)
        raw.data = text_slice(session->arena, raw.data, raw.size);
    Versions *versions = accepted_versions(session, subject.plan->file);
    vec_push(session->arena, versions, raw);
}

static bool skip_file(Session *session, FilePlan *plan, const char *message, Error *error)
{
    draft_abandon(session->draft, session->job, plan);
    return job_skip(session->job, plan->file, SKIP_UNPARSABLE, message, error);
}

static void drop_stage(Session *session, CheckedText subject, const Compilation *text)
{
    const char *reason = text_format(
        session->arena, "the result does not compile, which is a fault in numlift: line %d: %s",
        text->line, text->problem);

    vec_each(index, subject.stage->sites)
        session_drop(session,
                     (FileSite){subject.plan->file, &subject.plan->plan.sites.items[*index]},
                     DROP_INVALID, reason);
}

/* CPython accepts the file, and our grammar does not. */
static const char *explain_grammar_gap(Arena *arena, const FilePlan *plan)
{
    const SourceFile *file = plan->file;
    const char *rest = plan->problem;

    if (text_starts_with(rest, file->path))
        return text_format(arena, "%s%s", file->shown, rest + strlen(file->path));
    return text_format(arena, "%s: %s", file->shown, rest);
}

/* Fails only when the job must end. */
static bool judge(Session *session, CheckedText subject, const Compilation *text, Error *error)
{
    FilePlan *plan = subject.plan;
    Arena *arena = session->arena;

    if (text->problem && subject.stage)
        drop_stage(session, subject, text);
    else if (text->problem)
        return skip_file(session, plan,
                         text_format(arena, "%s: %s",
                                     source_label(arena, plan->file, plan->file->shown, text->line),
                                     text->problem),
                         error);
    else if (plan->problem)
        return skip_file(session, plan, explain_grammar_gap(arena, plan), error);
    else
        remember(session, subject, text->raw);
    return true;
}

static bool compile_texts(const CompileCheck *self, Error *error)
{
    const Job *job = self->session->job;

    return compile_all(self->session->arena, (Compiler){job->run.python, job->settings->threads},
                       self->texts, error);
}

/* CPython compiles each function by itself, so one that is untouched tells nothing of a rewrite. A
 * short file goes whole all the same, which costs little and finds its author's slips too. */
static Bytes telling_part(Arena *arena, CheckedText subject, Bytes raw)
{
    const SourceFile *file = subject.plan->file;

    if (file->notebook || file->text.size < LONG_FILE)
        return raw;
    return plan_bytes(arena, subject.plan, outline_changes(arena, file->text, subject.stage->text));
}

static bool try_telling_stages(Session *session, Error *error)
{
    CompileCheck self = {.session = session};

    vec_each(plan, session->draft->plans)
        for (size_t i = first_telling_stage(session, plan); i < plan->plan.stages.count; i++)
            add(&self, plan, &plan->plan.stages.items[i]);
    Bytes *wholes = arena_array(session->draft->arena, Bytes, self.texts.count);
    for (size_t i = 0; i < self.texts.count; i++) {
        wholes[i] = self.texts.items[i].raw;
        self.texts.items[i].raw =
            telling_part(session->draft->arena, self.subjects.items[i], wholes[i]);
    }
    if (!compile_texts(&self, error))
        return false;
    for (size_t i = 0; i < self.subjects.count; i++)
        if (!self.texts.items[i].problem)
            remember(session, self.subjects.items[i], wholes[i]);
    return true;
}

static bool finish(CompileCheck *self, Error *error)
{
    Session *session = self->session;
    const FilePlan *broken = NULL;

    if (!compile_texts(self, error))
        return false;
    for (size_t i = 0; i < self->subjects.count; i++) {
        CheckedText subject = self->subjects.items[i];
        /* Each stage builds on the one before, so only a file's first failure tells anything. */
        if (subject.plan == broken)
            continue;
        if (self->texts.items[i].problem)
            broken = subject.plan;
        if (!judge(session, subject, &self->texts.items[i], error))
            return false;
    }
    return true;
}

bool compile_check_originals(Session *session, Error *error)
{
    CompileCheck self = {.session = session};
    bool runs = session->job->run.kind != RUN_NONE;

    if (!try_telling_stages(session, error))
        return false;
    vec_each(plan, session->draft->plans) {
        if (ends_well(session, plan))
            continue;
        /* CPython would take as long over these, or run out of stack or memory. */
        if (text_ends_with(plan->problem, TOO_LONG) || text_ends_with(plan->problem, TOO_DEEP)) {
            if (!skip_file(session, plan, explain_grammar_gap(session->arena, plan), error))
                return false;
            continue;
        }
        if (plan->file->named || plan->problem || plan->plan.stages.count ||
            (runs && plan->plan.watches.count))
            add(&self, plan, NULL);
        add_stages(&self, plan);
    }
    return finish(&self, error);
}

bool compile_check_stages(Session *session, Error *error)
{
    CompileCheck self = {.session = session};

    vec_each(plan, session->draft->plans)
        add_stages(&self, plan);
    return finish(&self, error);
}
