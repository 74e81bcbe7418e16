#include "verify/judge/streams.h"

#include "verify/judge/patterns.h"

#include <inttypes.h>

static Regex WARNING = {.source = "^(?:.*:\\d+: \\w*Warning: |\\s+File \".*\", line \\d+)"};
/* What uv says on stderr as it makes an environment ready, and Open MPI's `[host:pid]` log. */
static Regex TOOL_LOG = {.source =
                             "^(?:[A-Z][a-z]+ed \\d+ packages? in \\d| +Buil(?:ding|t) \\S+ @ |"
                             " *Download(?:ing|ed) \\S+( \\(.*B\\))?$| [-+~] "
                             "\\S+==\\d|\\[[A-Za-z\\d][\\w.-]*:\\d{5,}\\] )"};

/* Numbered without Legate's log, which only one side may have. */
static LineList programs_lines(Arena *arena, Bytes output)
{
    LineList lines = lines_split(arena, output);
    size_t kept = 0;

    vec_each(line, lines)
        if (!line_is_legate_log(line->text)) {
            lines.items[kept] = (Line){kept + 1, line->text};
            kept++;
        }
    lines.count = kept;
    return lines;
}

/* Of stderr. Warnings quote the source, and progress bars redraw as time allows. */
static LineList logged_numbers(Arena *arena, LineList lines)
{
    LineList kept = {0};
    bool in_warning = false;

    vec_each(line, lines) {
        bool is_progress = strchr(line->text, '\r') || regex_occurs(&TOOL_LOG, line->text);
        in_warning = regex_occurs(&WARNING, line->text) || (in_warning && *line->text == ' ');
        if (!in_warning && !is_progress && strpbrk(line->text, "0123456789"))
            vec_push(arena, &kept, *line);
    }
    return kept;
}

static const char *rank_file(Arena *arena, const char *stream, int64_t rank)
{
    return text_format(arena, "%s-%" PRId64, stream, rank);
}

/* What is left of a launcher's output without the lines that its ranks printed, in an order that
 * does not depend on which came first. `lacks` says whether some of those are not there. */
static LineList without_ranks(const SavedRun *run, LineList lines, const char *stream, bool *lacks)
{
    Arena *arena = run->arena;
    StringSet theirs = {0};
    LineList rest = {0};

    vec_each(rank, run->ranks) {
        LineList own = lines_split(arena, saved_output(run, rank_file(arena, stream, *rank)));
        vec_each(line, own)
            set_add(arena, &theirs, line->text);
    }
    vec_each(line, lines)
        if (set_tally(arena, &theirs, line->text, -1) < 0)
            vec_push(arena, &rest, *line);
    vec_each(text, theirs.list)
        *lacks |= set_count(&theirs, *text) > 0;
    lines_sort(rest);
    return rest;
}

void streams_drop_from_log(const Judge *self, LineList versions[VERSIONS])
{
    LineList rests[VERSIONS];
    bool lacks = false;

    if (!self->old->ranks.count)
        return;
    for (size_t i = 0; i < VERSIONS; i++)
        rests[i] = without_ranks(judge_version(self, i), versions[i], "stdout", &lacks);
    if (!lacks && rests[VERSION_OLD].count < versions[VERSION_OLD].count)
        memcpy(versions, rests, sizeof rests);
}

/* False if the ranks' lines are there in part, since the others may be there in pieces. */
static bool keep_launchers_own(const Judge *self, const char *stream, LineList versions[VERSIONS])
{
    for (size_t i = 0; i < VERSIONS; i++) {
        const SavedRun *run = judge_version(self, i);
        bool lacks = false;
        LineList rest =
            run->ranks.count ? without_ranks(run, versions[i], stream, &lacks) : versions[i];
        if (lacks && rest.count < versions[i].count)
            return false;
        versions[i] = rest;
    }
    return true;
}

static void count_bytes(Bytes text, int64_t step, int64_t counts[256])
{
    for (size_t i = 0; i < text.size; i++)
        counts[(unsigned char)text.data[i]] += step;
}

static bool have_same_bytes_beyond_ranks(const Judge *self, const char *stream)
{
    int64_t counts[2][256] = {0};

    for (Side side = SIDE_OLD; side <= SIDE_NEW; side++) {
        const SavedRun *run = judge_side(self, side);
        count_bytes(saved_output(run, stream), 1, counts[side]);
        vec_each(rank, run->ranks)
            count_bytes(saved_output(run, rank_file(self->arena, stream, *rank)), -1, counts[side]);
    }
    for (size_t byte = 0; byte < 256; byte++)
        if (counts[0][byte] != counts[1][byte] && (counts[0][byte] > 0 || counts[1][byte] > 0))
            return false;
    return true;
}

static LineList lines_to_compare(const SavedRun *run, const char *file)
{
    LineList lines = programs_lines(run->arena, saved_output(run, file));
    bool lacks = false;

    if (run->ranks.count && !strchr(file, '-'))
        lines = without_ranks(run, lines, file, &lacks);
    return text_starts_with(file, "stderr") ? logged_numbers(run->arena, lines) : lines;
}

static void compare_stream(Judge *self, const char *file, const char *name,
                           LineList versions[VERSIONS])
{
    LineList rounded[ROUNDED_RUNS] = {0};
    size_t left_out = self->findings.left_out.list.count;
    bool thins = false;

    vec_each(change, self->survey->changes)
        thins |= change->thins_output;
    for (size_t i = 0; text_starts_with(file, "stderr") && i < VERSIONS; i++)
        versions[i] = logged_numbers(self->arena, versions[i]);
    for (size_t i = 0; i < ROUNDED_RUNS && self->twins[TWIN_ROUNDED + i]; i++)
        rounded[i] = lines_to_compare(self->twins[TWIN_ROUNDED + i], file);
    TellingLines evidence = texts_compare(self, name, versions, rounded, thins);
    set_tally(self->lasting, &self->findings.compared, "printed line", (int64_t)evidence.count);
    Shown shown = shown_by_text(self->arena, evidence.holding);
    witnesses_add(&self->witnesses, &shown);
    if (text_equal(file, "stdout"))
        self->witnesses.stdout_is_whole = self->findings.left_out.list.count == left_out;
}

static void read_versions(const Judge *self, const char *file, LineList versions[VERSIONS])
{
    for (size_t i = 0; i < VERSIONS; i++)
        versions[i] = programs_lines(self->arena, saved_output(judge_version(self, i), file));
}

static void compare_ranks(Judge *self, const char *stream)
{
    LineList versions[VERSIONS];
    StringSet done = {0};

    for (Side side = SIDE_OLD; side <= SIDE_NEW; side++)
        vec_each(rank, judge_side(self, side)->ranks) {
            const char *file = rank_file(self->arena, stream, *rank);
            if (set_add(self->arena, &done, file) > 1)
                continue;
            read_versions(self, file, versions);
            compare_stream(self, file,
                           text_format(self->arena, "%s of rank %" PRId64, stream, *rank),
                           versions);
        }
}

void streams_compare(Judge *self)
{
    static const char *const STREAMS[] = {"stdout", "stderr"};
    LineList versions[VERSIONS];

    for (size_t i = 0; i < COUNT_OF(STREAMS); i++) {
        compare_ranks(self, STREAMS[i]);
        read_versions(self, STREAMS[i], versions);
        if (keep_launchers_own(self, STREAMS[i], versions))
            compare_stream(self, STREAMS[i], STREAMS[i], versions);
        else if (!have_same_bytes_beyond_ranks(self, STREAMS[i]))
            findings_say(&self->findings, MATCH_UNKNOWN, STREAMS[i],
                         "differs in what Python did not print, among ranks' lines that ran "
                         "together");
    }
}
