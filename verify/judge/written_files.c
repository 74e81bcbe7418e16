#include "verify/judge/written_files.h"

#include "base/files.h"
#include "verify/judge/file_sets.h"
#include "verify/judge/formats.h"
#include "verify/judge/patterns.h"
#include "verify/judge/raw_files.h"
#include "verify/judge/records.h"
#include "verify/judge/streams.h"

enum { READ_LIMIT = 1 << 30 };
/* A file is read in each version, and then in each run with other rounding. */
enum { READINGS = VERSIONS + ROUNDED_RUNS };

/* These are opened even when their bytes agree, since they may hold nothing but NaN. */
static Regex CONTAINER = {.source = "\\.(?:np[yz]|gz|bz2|xz)$"};

static bool is_whole(const FileSet *set)
{
    return set->versions[VERSION_OLD] && set->versions[VERSION_NEW] &&
           set->versions[VERSION_REPEAT];
}

static bool agrees_with_original(const FileSet *set, size_t version)
{
    return files_have_same_bytes(set->versions[VERSION_OLD]->path, set->versions[version]->path);
}

/* Files that are the same need only be decoded once. */
static const WrittenFile *version_to_read(const FileSet *set, size_t version)
{
    return set->versions[set->is_same ? VERSION_OLD : version];
}

static void find_rounded(const Judge *self, FileSet *set)
{
    const char *within = set->versions[VERSION_OLD]->path + strlen(self->request.old->folder);

    for (size_t i = 0; i < ROUNDED_RUNS && self->twins[TWIN_ROUNDED + i]; i++) {
        const Run *run = self->twins[TWIN_ROUNDED + i]->run;
        WrittenFile file = {set->name, text_format(self->arena, "%s%s", run->folder, within), run};
        set->rounded[i] = file_size(file.path) ? arena_copy(self->arena, &file, sizeof file) : NULL;
    }
}

static bool decode_files(const Judge *self, FileSetList sets)
{
    WrittenFileList wanted = {0};

    vec_each(each, sets) {
        FileSet *set = *each;
        if (!is_whole(set))
            continue;
        set->is_same =
            agrees_with_original(set, VERSION_NEW) && agrees_with_original(set, VERSION_REPEAT);
        if (set->is_same && !regex_occurs(&CONTAINER, set->name))
            continue;
        for (size_t i = 0; i < VERSIONS; i++)
            if (!file_is_text(version_to_read(set, i)->path))
                vec_push(self->arena, &wanted, *version_to_read(set, i));
        if (!set->is_same && !set->is_picture)
            find_rounded(self, set);
        for (size_t i = 0; i < ROUNDED_RUNS; i++)
            if (set->rounded[i] && !file_is_text(set->rounded[i]->path))
                vec_push(self->arena, &wanted, *set->rounded[i]);
    }
    return formats_decode(self->request.verifier, wanted, READ_LIMIT, self->request.error);
}

static bool has_compared_plot(const Judge *self)
{
    return set_has(&self->findings.compared, "plot");
}

static Shown shown_by_same_bytes(const Judge *self, const FileSet *set, const char *path)
{
    Holding holding = 0;

    if (set->is_picture || !file_is_text(path))
        return (Shown){.telling = !has_compared_plot(self)};
    Arena *arena = arena_new();
    LineList lines = lines_split(arena, file_start(arena, path));
    vec_each(line, lines)
        holding |= line_holding(line->text);
    arena_free(arena);
    return shown_by_text(self->arena, holding);
}

static Shown compare_as_text(Judge *self, const char *name, const Decoded decoded[READINGS])
{
    LineList versions[READINGS];
    Error error;

    for (size_t i = 0; i < READINGS; i++) {
        Bytes content = {0};
        if (decoded[i].path && !file_read(self->arena, decoded[i].path, &content, &error)) {
            findings_say(&self->findings, MATCH_UNKNOWN, name,
                         "has other bytes, and is unreadable");
            return (Shown){0};
        }
        versions[i] = lines_split(self->arena, content);
    }
    streams_drop_from_log(self, versions);
    return shown_by_text(self->arena,
                         texts_compare(self, name, versions, versions + VERSIONS, false).holding);
}

static bool decoded_equal(const Decoded *a, const Decoded *b)
{
    if (a->leaves.list.count || b->leaves.list.count)
        return leaves_equal(&a->leaves, &b->leaves);
    return files_have_same_bytes(a->path, b->path);
}

static Shown compare_by_value(Judge *self, const char *name, const Decoded decoded[READINGS])
{
    Subject subject = {
        .name = name,
        .old = &decoded[VERSION_OLD].leaves,
        .new = &decoded[VERSION_NEW].leaves,
        .repeat = &decoded[self->twins[TWIN_REPEAT] ? VERSION_REPEAT : VERSION_OLD].leaves};

    for (size_t i = 0; i < ROUNDED_RUNS; i++)
        subject.rounded[i] = &decoded[VERSIONS + i].leaves;
    return subject_compare(self, &subject);
}

static void report_other_bytes(Judge *self, const char *name, const Decoded decoded[READINGS])
{
    Leaf sides[2];

    if (decoded[VERSION_OLD].leaves.list.count && decoded[VERSION_NEW].leaves.list.count) {
        (void)compare_by_value(self, name, decoded);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        sides[i] =
            (Leaf){.kind = LEAF_FORM,
                   .text = text_format(self->arena, "%zu bytes", file_size(decoded[i].path))};
    Mismatch mismatch = leaf_compare(&self->comparer, &sides[VERSION_OLD], &sides[VERSION_NEW]);
    findings_add(&self->findings, &mismatch, (Topic){.name = name});
}

static bool compare_as_raw(Judge *self, const FileSet *set, const Decoded decoded[READINGS])
{
    const char *twins[TWINS] = {[TWIN_REPEAT] =
                                    self->twins[TWIN_REPEAT] ? decoded[VERSION_REPEAT].path : NULL};

    for (size_t i = 0; i < ROUNDED_RUNS; i++)
        twins[TWIN_ROUNDED + i] = decoded[VERSIONS + i].path;
    return !set->is_picture && !self->comparer.tolerance.exact &&
           raw_files_compare(self, set->name, decoded[VERSION_OLD].path, decoded[VERSION_NEW].path,
                             twins);
}

/* For pictures and unknown formats, in which rounding cannot be told from an error. */
static Shown compare_rendering(Judge *self, const FileSet *set, const Decoded decoded[READINGS])
{
    Findings *findings = &self->findings;

    if (!decoded_equal(&decoded[VERSION_OLD], &decoded[VERSION_REPEAT]))
        findings_leave_out(findings, set->name, false, !set->is_picture);
    else if (decoded_equal(&decoded[VERSION_OLD], &decoded[VERSION_NEW]) ||
             compare_as_raw(self, set, decoded))
        return (Shown){.telling = true};
    else if (!findings->is_close || findings->differences)
        report_other_bytes(self, set->name, decoded);
    else if (set->is_picture && has_compared_plot(self))
        findings_note(findings, "%s has other pixels; the plotted data was compared", set->name);
    else
        findings_say(findings, MATCH_UNKNOWN, set->name,
                     "has other bytes, and its format gives no way to tell by how much");
    return (Shown){0};
}

static Shown compare_file(Judge *self, const FileSet *set)
{
    Decoded decoded[READINGS] = {0};
    bool has_values = !set->is_picture, is_text = !set->is_picture, is_large = false;

    for (size_t i = 0; i < VERSIONS; i++) {
        decoded[i] = formats_decoded(self->arena, version_to_read(set, i));
        has_values = has_values && decoded[i].leaves.list.count;
        is_text = is_text && !set->is_same && file_is_text(decoded[i].path);
        is_large |= file_size(set->versions[i]->path) > READ_LIMIT;
    }
    for (size_t i = 0; i < ROUNDED_RUNS; i++)
        if (set->rounded[i])
            decoded[VERSIONS + i] = formats_decoded(self->arena, set->rounded[i]);
    if (has_values)
        return compare_by_value(self, set->name, decoded);
    if (set->is_same)
        return shown_by_same_bytes(self, set, decoded[VERSION_OLD].path);
    if (!is_large)
        return is_text ? compare_as_text(self, set->name, decoded)
                       : compare_rendering(self, set, decoded);
    bool is_blamed = self->comparer.tolerance.exact && agrees_with_original(set, VERSION_REPEAT);
    findings_say(&self->findings, is_blamed ? MATCH_DIFFERENT : MATCH_UNKNOWN, set->name,
                 "has other bytes, and is too large to read");
    return (Shown){0};
}

static void compare_set(Judge *self, const FileSet *set)
{
    const WrittenFile *old = set->versions[VERSION_OLD], *new = set->versions[VERSION_NEW];
    Findings *findings = &self->findings;

    if ((!old && !new) || set_has(&self->varying, set->name))
        return;
    if (set->is_occasional) {
        findings_leave_out(findings, set->name, false, false);
    } else if ((!old || !new) && set->is_temporary) {
        /* It may have been a result, or only litter. A repeat shows whether its name varies. */
        if (old || !self->request.repeat)
            findings_say(findings, MATCH_UNKNOWN, set->name,
                         old ? "is left only by the original" : "is left only by the new code");
    } else if (!old || !new) {
        findings_say(findings, MATCH_DIFFERENT, set->name,
                     old ? "is written only by the original" : "is written only by the new code");
    } else {
        set_add(findings->arena, &findings->compared, "written file");
        Shown shown = compare_file(self, set);
        witnesses_add(&self->witnesses, &shown);
    }
}

bool written_files_compare(Judge *self)
{
    FileSetList sets = file_sets_pair(self);
    size_t left_out = self->findings.left_out.list.count;

    if (!decode_files(self, sets))
        return false;
    vec_each(set, sets)
        compare_set(self, *set);
    self->witnesses.files_are_whole = sets.count && self->findings.left_out.list.count == left_out;
    return true;
}
