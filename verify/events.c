#include "verify/events.h"

#include "base/files.h"
#include "verify/account.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* The probe's tasks need the RUN's Python and NumPy. `uv run` may have made either for this run
 * alone: then they take the interpreter behind it, and its packages are saved from the mirror tree.
 */
static void adopt_python(Verifier *verifier, const json_t *event)
{
    Arena *arena = verifier->arena;
    const MirrorTree *mirror = &verifier->isolation->space.mirror;
    const char *python = mirror_tree_real_path(mirror, field_text(arena, event, "python"));
    const char *base = mirror_tree_real_path(mirror, field_text(arena, event, "base"));
    const char *packages = mirror_tree_real_path(mirror, field_text(arena, event, "packages"));
    const char *private = mirror_tree_path(mirror, arena, packages);
    const char *saved = path_join(arena, verifier->scratch, "packages");
    bool has_python = access(python, X_OK) == 0 && !path_contains(verifier->scratch, python);
    bool has_packages = access(path_join(arena, packages, "numpy"), F_OK) == 0;

    if (!has_python && access(base, X_OK) != 0)
        return;
    verifier->python = has_python ? python : base;
    /* Never through a link, behind which the folder is the user's. */
    if (!has_packages && text_equal(path_real(arena, private), private) &&
        access(path_join(arena, private, "numpy"), F_OK) == 0)
        (void)rename(private, saved);
    if (has_packages)
        verifier->packages = has_python ? NULL : packages;
    else
        verifier->packages = access(saved, F_OK) == 0 ? saved : NULL;
}

static bool check_settings(const Verifier *verifier, const char *activity, StringList applied,
                           Error *error)
{
    vec_each(setting, verifier->options.settings) {
        const char *name = text_slice(verifier->arena, *setting, strcspn(*setting, "="));
        if (!list_contains(applied, name))
            return fail(error,
                        "--set %s: when %s, nothing assigned to `%s` at module level or in main(). "
                        "For another function's, write FUNCTION.NAME=VALUE",
                        *setting, activity, name);
    }
    return true;
}

static void note_other_copy(Verifier *verifier, const json_t *event)
{
    Arena *arena = verifier->arena;

    runner_note(verifier,
                text_format(arena,
                            "the RUN imported the installed copy %s, and not the project's %s: "
                            "install the project with `pip install -e .`",
                            field_text(arena, event, "installed"),
                            field_text(arena, event, "own")));
}

bool events_read(Verifier *verifier, const char *activity, Run *run, Error *error)
{
    Arena *arena = verifier->arena;
    json_t *events = json_read_lines(path_join(arena, run->folder, "events.jsonl"));
    StringList applied = {0};
    double peak = 0, probing = 0, queued = 0;

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const char *kind = json_string_value(json_object_get(event, "event"));
        const char *numpy = field_text(arena, event, "numpy");
        account_read_event(arena, event, run);
        run->had_noise |= text_equal(kind, "noise") || text_equal(kind, "replay");
        run->kept_structure |= text_equal(kind, "kept");
        run->reads_clock |= text_equal(kind, "clock");
        run->ran_tests |= text_equal(kind, "tests");
        run->processes += text_equal(kind, "started");
        if (text_equal(kind, "other copy"))
            note_other_copy(verifier, event);
        if (text_equal(kind, "used"))
            vec_push(arena, &run->used, field_text(arena, event, "sign"));
        if (text_equal(kind, "loaded"))
            vec_push(arena, &run->loaded, field_text(arena, event, "path"));
        if (text_equal(kind, "set"))
            vec_push(arena, &applied, field_text(arena, event, "name"));
        peak = fmax(peak, field_number(event, "peak_bytes"));
        probing = fmax(probing, field_number(event, "probe_seconds"));
        queued = fmax(queued, field_number(event, "queued_seconds"));
        run->numpy = numpy ? numpy : run->numpy;
        if (numpy)
            adopt_python(verifier, event);
    }
    json_decref(events);
    if (!run->processes && !run->failure)
        runner_note(verifier,
                    "the RUN was not watched: it must start Python 3.10 or later, without "
                    "-I, -E, -S or an emptied environment");
    run->was_watched = run->processes > 0;
    run->seconds = fmax(run->wall_seconds - probing, 0) * fmax(1 - queued / run->wall_seconds, 0);
    /* The kernel's own figure for a child starts from our size. */
    if (peak > 0)
        run->peak_bytes = (size_t)peak;
    return run->failure || run->ended_early || check_settings(verifier, activity, applied, error);
}
