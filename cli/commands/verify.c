/* numlift verify: runs two versions of a program, and says whether they agree. */
#include "base/files.h"
#include "cli/commands/commands.h"
#include "cli/options/retype.h"
#include "cli/reports/json.h"
#include "cli/reports/verify/document.h"
#include "driver/versions.h"
#include "rewrite/git/patch.h"

static const int STATUSES[] = {[IDENTICAL] = STATUS_DONE,
                               [CLOSE] = STATUS_DONE,
                               [INCONCLUSIVE] = STATUS_INCONCLUSIVE,
                               [DIFFERENT] = STATUS_DIFFERENT};

static bool make_patch(Review *review, ChangedFileList changed, Error *error)
{
    PatchFileList files = {0};

    vec_each(file, changed)
        vec_push(review->arena, &files, (PatchFile){file->path, file->before, file->after});
    return patch_make(review->arena, files, &review->patch, error);
}

static bool verify(const Options *options, Review *review, Error *error)
{
    VersionRequest request = {review->before, review->after, options->module, options->run.kind};
    ResolvedVersions versions;

    if (!versions_resolve(review->arena, request, &versions, error))
        return false;
    vec_each(note, options->notes)
        vec_push(review->arena, &review->notes, *note);
    vec_each(note, versions.notes) {
        terminal_note("%s", *note);
        vec_push(review->arena, &review->notes, *note);
    }
    size_t told = review->notes.count;
    review->run.progress = terminal_progress;
    review->run.module = versions.module;
    for (size_t side = 0; side < COUNT_OF(versions.pinned); side++)
        vec_push(review->arena, &review->pinned, versions.pinned[side]);
    /* Draws and noise are seeded, so it meets the same difference. */
    review->command =
        retype(review->arena, options,
               (Retyping){.operands = review->pinned, .without = OUTPUT_FLAGS " --repeat"});
    if (!make_patch(review, versions.pair.files, error) ||
        !verify_versions(review->arena, &versions.pair, &review->run, &review->verdict,
                         &review->notes, error))
        return false;
    for (size_t i = told; i < review->notes.count; i++)
        terminal_note("%s", review->notes.items[i]);
    /* For two files, naming the module would seem to say that only one of them ran. */
    review->run.module = options->module;
    return !options->report || file_write(options->report, bytes_of(review_html(review)), error);
}

int command_verify(Arena *arena, const Options *options)
{
    Review review = {.arena = arena,
                     .options = options,
                     .before = options->paths.items[0],
                     .after = options->paths.items[1],
                     .run = options->run};
    Error error;

    if (!verify(options, &review, &error))
        return terminal_fail(&error);
    if (options->format == FORMAT_TEXT)
        review_print_text(&review);
    else if (options->format == FORMAT_JSON)
        review_print_json(&review);
    else
        terminal_print(stdout, STYLE_PLAIN, "%s",
                       options->format == FORMAT_JUNIT ? review_junit(&review)
                                                       : review_markdown(&review));
    return STATUSES[review.verdict.outcome];
}
