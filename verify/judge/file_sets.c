#include "verify/judge/file_sets.h"

#include "verify/judge/formats.h"
#include "verify/judge/patterns.h"
#include "verify/run/temporary_files.h"

#include <stdlib.h>

#define TEMPORARY "$TMPDIR/"

/* What mktemp, a digest, a date or a number puts in a name. */
static Regex VARYING = {
    .source = "(?<=\\btmp\\.)[[:alnum:]]{10}\\b|(?<![[:alnum:]])[0-9a-f]{4,}(?![[:alnum:]])|"
              "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
              "(?![a-z]) *|\\d+"};
/* All of a temporary folder's or file's own name, but for its suffix. */
static Regex TOP_NAME = {.source = "^(\\$TMPDIR/)[^/]*?(?=/|\\.\\w{1,4}(?: \\(.*\\))?$|$)"};
static Regex DELETED = {.source = "^\\Q" DELETED_FILES "\\E/(\\d+)/(.*)"};
static Regex FIRST_DELETED = {.source = " \\(deleted 1\\)$"};

static bool is_occasional(const FileSet *set)
{
    return !set->versions[VERSION_OLD] != !set->versions[VERSION_REPEAT];
}

/* Pictures come last, when it is known whether the numbers behind them are merely close. */
static int order_sets(const void *first, const void *second)
{
    const FileSet *a = *(FileSet *const *)first, *b = *(FileSet *const *)second;

    return a->is_picture != b->is_picture ? a->is_picture - b->is_picture
                                          : strcmp(a->name, b->name);
}

static FileSetList group_by_name(Arena *arena, const WrittenFileList files[VERSIONS])
{
    FileSetList sets = {0};
    Map by_name = {0};

    for (size_t i = 0; i < VERSIONS; i++)
        vec_each(file, files[i]) {
            FileSet *set = map_get(&by_name, file->name);
            if (!set) {
                set = arena_one(arena, FileSet);
                *set = (FileSet){.name = file->name,
                                 .is_picture = file_is_picture(file->path),
                                 .is_temporary = text_starts_with(file->name, TEMPORARY)};
                map_put(arena, &by_name, set->name, set);
                vec_push(arena, &sets, set);
            }
            set->versions[i] = file;
        }
    if (sets.count)
        qsort((void *)sets.items, sets.count, sizeof *sets.items, order_sets);
    return sets;
}

static bool any_is_occasional(FileSetList sets, bool only_temporary)
{
    vec_each(set, sets)
        if (is_occasional(*set) && (!only_temporary || (*set)->is_temporary))
            return true;
    return false;
}

static bool is_deleted(const WrittenFile *file)
{
    return strstr(file->path, "/" DELETED_FILES "/") != NULL;
}

static bool has_changed_tests(const Survey *survey)
{
    vec_each(change, survey->changes)
        if (belongs_to_tests(change->path))
            return true;
    return false;
}

/* A file has one name whether it was deleted or left, unless there were several at its path. */
static void add_temporary(const Judge *self, const SavedRun *run, WrittenFileList *files)
{
    Arena *arena = self->arena;
    WrittenFileList found = saved_temporary_files(run);
    bool tests_differ = has_changed_tests(self->survey);
    StringSet left = {0};

    vec_each(file, found)
        set_add(arena, &left, file->name);
    vec_each(file, found) {
        const char *name = regex_replace(arena, &DELETED, file->name, "$2 (deleted $1)");
        const char *plain = regex_replace(arena, &FIRST_DELETED, name, "");
        if (tests_differ && text_starts_with(name, "pytest-of-"))
            continue;
        file->name = text_format(arena, TEMPORARY "%s", set_has(&left, plain) ? name : plain);
        vec_push(arena, files, *file);
    }
}

/* Those whose names vary in the original are paired by what is left of the name, in order. */
static FileSetList group_by_pattern(Arena *arena, WrittenFileList files[VERSIONS], FileSetList sets,
                                    Regex *varying, const char *replacement)
{
    StringSet steady = {0};

    vec_each(set, sets)
        if ((*set)->versions[VERSION_OLD] && (*set)->versions[VERSION_REPEAT])
            set_add(arena, &steady, (*set)->name);
    for (size_t i = 0; i < VERSIONS; i++) {
        StringSet seen = {0};
        vec_each(file, files[i]) {
            if (!set_has(&steady, file->name))
                file->name = regex_replace(arena, varying, file->name, replacement);
            int count = (int)set_add(arena, &seen, file->name);
            if (count > 1)
                file->name = text_format(arena, "%s (%d)", file->name, count);
        }
    }
    return group_by_name(arena, files);
}

static bool is_scratch(const FileSet *set)
{
    for (size_t i = 0; i < VERSIONS; i++)
        if (set->versions[i] && !is_deleted(set->versions[i]))
            return false;
    return true;
}

/* Code that uses its scratch files in another way need not put the same in each. Until the original
 * has been repeated, it may only be their names that vary. */
static FileSetList without_reworked_scratch(Judge *self, FileSetList sets)
{
    FileSetList kept = {0};
    bool is_reworked = false;

    vec_each(set, sets)
        is_reworked |= is_scratch(*set) && !is_occasional(*set) &&
                       !(*set)->versions[VERSION_OLD] != !(*set)->versions[VERSION_NEW];
    if (!is_reworked)
        return sets;
    vec_each(set, sets)
        if (!is_scratch(*set))
            vec_push(self->arena, &kept, *set);
    if (!self->request.repeat)
        findings_say(&self->findings, MATCH_UNKNOWN, "$TMPDIR", "had other files");
    findings_note(&self->findings,
                  "the two sides deleted different temporary files, so those were not compared");
    return kept;
}

FileSetList file_sets_pair(Judge *self)
{
    WrittenFileList files[VERSIONS];

    for (size_t i = 0; i < VERSIONS; i++) {
        files[i] = saved_files(judge_version(self, i), self->request.verifier->root);
        add_temporary(self, judge_version(self, i), &files[i]);
    }
    FileSetList sets = group_by_name(self->arena, files);
    if (any_is_occasional(sets, false))
        sets = group_by_pattern(self->arena, files, sets, &VARYING, "#");
    if (any_is_occasional(sets, true))
        sets = group_by_pattern(self->arena, files, sets, &TOP_NAME, "$1#");
    bool names_vary = any_is_occasional(sets, false);
    vec_each(set, sets)
        (*set)->is_occasional =
            is_occasional(*set) || (names_vary && !(*set)->versions[VERSION_OLD]);
    if (saved_has(self->old, "unkept") || saved_has(self->new, "unkept"))
        findings_note(&self->findings, "there was no room to compare every deleted temporary file");
    return without_reworked_scratch(self, sets);
}
