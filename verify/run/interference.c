#include "verify/run/interference.h"

#include "base/files.h"
#include "rewrite/source/walk.h"
#include "verify/interpreter.h"
#include "verify/preload/notices.h"
#include "verify/run/environment.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 12, LAST_LINES = 20 };

typedef struct {
    Isolation *isolation;
    Workspace *space;
    Arena *arena;
    Interference *out;
    bool stopped_launcher, crossed_devices;
} Inquiry;

/* Returns whether that is news. */
static bool want(const Inquiry *self, const char *real)
{
    if (self->isolation->repeats >= MOST_ATTEMPTS || list_contains(self->space->wanted, real))
        return false;
    vec_push(self->arena, &self->space->wanted, real);
    self->out->again = true;
    /* The copy is planned anew. */
    self->isolation->copy.folder = NULL;
    return true;
}

/* What may be a path in the last messages. A traceback's frames are indented, and are none. */
static StringList mentions(Arena *arena, const char *output, const char *sign)
{
    StringList lines = {0}, words = {0};

    text_split(arena, output, "\n", &lines);
    for (size_t i = lines.count > LAST_LINES ? lines.count - LAST_LINES : 0; i < lines.count; i++) {
        if (*lines.items[i] == ' ' || !strstr(lines.items[i], sign))
            continue;
        text_split(arena, lines.items[i], "'\"", &words);
        text_split(arena, lines.items[i], "'\" :,", &words);
    }
    return words;
}

/* The real path of a file that exists or, failing that, of its folder. */
static const char *located(const Inquiry *self, const char *word)
{
    const char *path =
        path_join(self->arena, self->space->cwd, mirror_tree_real_path(&self->space->mirror, word));
    const char *real = path_real(self->arena, path);

    return real ? real : path_real(self->arena, path_folder(self->arena, path));
}

static void want_mentioned(const Inquiry *self, const char *output, int cause)
{
    StringList words = mentions(self->arena, output, strerror(cause));

    vec_each(word, words) {
        bool exists = access(*word, F_OK) == 0;
        bool is_path = cause == ENOENT ? **word == '/' && exists : strchr(*word, '/') || exists;
        const char *real = is_path ? located(self, *word) : NULL;
        if (real)
            (void)want(self, real);
    }
}

/* For a run that failed. Overlays cannot rename a folder that was there before, nor a file from one
 * of them to another. */
static bool review_layers(const Inquiry *self, const char *output, Error *error)
{
    static const int CURABLE[] = {EOVERFLOW, EROFS, ENOENT};
    static const int OWN[] = {EOVERFLOW, EROFS, EXDEV, EBUSY};
    Isolation *isolation = self->isolation;
    bool is_to_blame = self->crossed_devices && !isolation->is_settled;

    for (size_t i = 0; i < COUNT_OF(CURABLE); i++)
        want_mentioned(self, output, CURABLE[i]);
    for (size_t i = 0; i < COUNT_OF(OWN); i++)
        is_to_blame |= strstr(output, strerror(OWN[i])) != NULL;
    if (self->out->again || !is_to_blame)
        return true;
    self->out->obstacle = "the RUN failed, perhaps because of the overlays that keep it from your "
                          "files: --isolation landlock uses a copy instead";
    self->out->again = isolation->options->isolation == ISOLATION_AUTO && !isolation->is_settled;
    return !self->out->again || isolation_step_down(isolation, ISOLATION_LANDLOCK, "", error);
}

static bool is_within(const Inquiry *self, const char *real, bool (*kind)(Arena *, const char *))
{
    for (; !path_contains(real, self->space->root); real = path_folder(self->arena, real))
        if (kind(self->arena, real))
            return true;
    return false;
}

/* Of the project itself the copy lacks only environments, and what this side or the run removed. */
static void review_missing(const Inquiry *self, const char *path)
{
    const char *real = path_real(self->arena, path);

    if (!real || text_equal(path_name(path_folder(self->arena, real)), "__pycache__") ||
        (path_contains(self->space->root, real) && !is_within(self, real, folder_is_environment)))
        return;
    if (!want(self, real) && !list_contains(self->space->wanted, real))
        self->out->obstacle = text_format(
            self->arena,
            "the RUN looks for %s and more outside its copy of the project: name them with --share",
            real);
}

/* What holds the project is not copied whole, so there each entry is wanted by itself. */
static void review_listing(const Inquiry *self, const char *path)
{
    const char *listed = path_real(self->arena, path);

    if (!listed || path_contains(self->space->root, listed))
        return;
    StringList names = folder_names(self->arena, listed);
    vec_each(name, names) {
        const char *entry = path_join(self->arena, listed, *name);
        if (**name != '.' && !text_equal(*name, "__pycache__") &&
            !mirror_tree_has(&self->space->mirror, entry))
            review_missing(self, path_contains(listed, self->space->root) ? entry : listed);
    }
}

/* Python, package managers and libraries do without their caches and settings. */
static bool is_by_product(const Inquiry *self, const char *real)
{
    return is_within(self, real, walk_passes_over) ||
           (!path_contains(self->space->root, real) &&
            folder_holding(self->space->sharing.caches, real));
}

/* Such as ssh's known hosts. It may also be a result, so its refusal is never silent. */
static bool is_hidden_in_home(const Inquiry *self, const char *real)
{
    const char *home = self->space->sharing.home;

    return !path_contains(self->space->root, real) &&
           text_starts_with(real, path_join(self->arena, home, ".")) &&
           !text_starts_with(real, path_join(self->arena, home, ".local/share/"));
}

static const char *explain_refusal(const Inquiry *self, const char *real)
{
    const char *nearest = real;

    if (path_contains(self->space->root, real))
        return text_format(self->arena,
                           "the RUN was refused %s, since it runs in a copy of the project here: "
                           "have it use a relative path",
                           real);
    while (access(nearest, F_OK) != 0)
        nearest = path_folder(self->arena, nearest);
    bool is_new = path_contains(nearest, self->space->root) ||
                  path_contains(nearest, self->space->sharing.home);
    return text_format(
        self->arena,
        "the RUN was kept from changing %s, which lies outside its copy of the "
        "project. %s`--share %s` accepts the risk: what it writes there is then real",
        real, is_new ? "Once that exists, " : "", is_new ? real : nearest);
}

static void review_refusal(const Inquiry *self, NoticeKind kind, const char *given,
                           const char *real)
{
    bool is_by_link = *given != '/' || path_contains(self->space->mirror.top, given);
    struct stat status;

    if (is_by_product(self, real))
        return;
    /* SQLite follows links itself. */
    is_by_link |=
        kind == NOTICE_READ_ONLY && stat(real, &status) == 0 && status.st_size < 256 << 20;
    if (is_by_link && self->isolation->level == ISOLATION_LANDLOCK)
        (void)want(self, real);
    bool is_obstacle = kind == NOTICE_REFUSED && !is_hidden_in_home(self, real);
    *(is_obstacle ? &self->out->obstacle : &self->out->note) = explain_refusal(self, real);
}

static void review_notices(Inquiry *self)
{
    const char *path = path_join(self->arena, self->isolation->run_folder, NOTICES_FILE);
    Bytes all;
    Error none;

    if (!file_read(self->arena, path, &all, &none))
        return;
    for (const char *at = all.data, *real, *end = all.data + all.size;
         at < end && (real = at + strlen(at) + 1) < end; at = real + strlen(real) + 1) {
        self->stopped_launcher |= *at == NOTICE_LAUNCHER;
        self->crossed_devices |= *at == NOTICE_CROSS_DEVICE;
        if (*at == NOTICE_MISSING)
            review_missing(self, real);
        else if (*at == NOTICE_LISTED)
            review_listing(self, real);
        else if (*real == '/')
            review_refusal(self, (NoticeKind)*at, at + 1, real);
    }
}

/* Once its environment is wanted, uv may bring a private one up to date. */
static void review_uv(const Inquiry *self, const char *output)
{
    const char *environment = path_join(self->arena, self->space->root, ".venv");
    bool runs_uv = access(path_join(self->arena, self->space->root, "uv.lock"), F_OK) == 0 &&
                   !interpreter_of(self->arena, self->isolation->options);

    vec_each(word, self->isolation->options->command)
        runs_uv |= text_equal(path_name(*word), "uv");
    if (!runs_uv || self->isolation->is_settled || access(environment, F_OK) != 0 ||
        !(strstr(output, "ModuleNotFoundError") || strstr(output, "ImportError") ||
          strstr(output, "Failed to spawn")))
        return;
    (void)want(self, environment);
}

bool interference_find(Isolation *isolation, const char *output, Interference *out, Error *error)
{
    Inquiry self = {isolation, &isolation->space, isolation->space.arena, out, false, false};
    bool found = true;

    *out = (Interference){0};
    review_notices(&self);
    if (self.stopped_launcher) {
        out->again = true;
        found = isolation_step_down(isolation, ISOLATION_COPY,
                                    "the RUN starts processes through srun, ssh or the like, which "
                                    "only --isolation copy can follow",
                                    error);
    } else if (output && isolation->level == ISOLATION_OVERLAY) {
        found = review_layers(&self, output, error);
    }
    if (output && !out->again)
        review_uv(&self, output);
    isolation->repeats = out->again ? isolation->repeats + 1 : 0;
    isolation->is_settled |= !out->again;
    return found;
}
