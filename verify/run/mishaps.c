#include "verify/run/mishaps.h"

#include "base/files.h"
#include "rewrite/source/walk.h"
#include "verify/interpreter.h"
#include "verify/run/environment.h"

#include <errno.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 12, LAST_LINES = 20 };

typedef struct {
    Isolation *isolation;
    Workspace *space;
    Arena *arena;
    Mishap *out;
} Inquiry;

static void want(const Inquiry *self, const char *real)
{
    if (self->isolation->repeats >= MOST_ATTEMPTS || list_contains(self->space->wanted, real))
        return;
    vec_push(self->arena, &self->space->wanted, real);
    self->out->again = true;
    /* The copy is planned anew. */
    self->isolation->mirror.folder = NULL;
}

static void add_pieces(Arena *arena, const char *line, const char *separators, StringList *pieces)
{
    for (; *line; line += strspn(line, separators)) {
        const char *piece = text_slice(arena, line, strcspn(line, separators));
        line += strlen(piece);
        if (*piece)
            vec_push(arena, pieces, piece);
    }
}

/* What may be a path in the last messages. A traceback's frames are indented, and are none. */
static StringList mentions(Arena *arena, const char *output, const char *sign)
{
    StringList lines = {0}, words = {0};

    add_pieces(arena, output, "\n", &lines);
    for (size_t i = lines.count > LAST_LINES ? lines.count - LAST_LINES : 0; i < lines.count; i++) {
        if (*lines.items[i] == ' ' || !strstr(lines.items[i], sign))
            continue;
        add_pieces(arena, lines.items[i], "'\"", &words);
        add_pieces(arena, lines.items[i], "'\" :,", &words);
    }
    return words;
}

/* The real path of a file that exists or, failing that, of its folder. */
static const char *located(const Inquiry *self, const char *word)
{
    const char *path =
        path_join(self->arena, self->space->cwd, view_real_path(&self->space->view, word));
    const char *real = path_real(self->arena, path);

    return real ? real : path_real(self->arena, path_folder(self->arena, path));
}

static bool tells_of(const char *output, int cause)
{
    return output && strstr(output, strerror(cause));
}

/* Overlays cannot rename a folder that was there before, nor a file from one of them to another. */
static bool review_layers(const Inquiry *self, const char *output, Error *error)
{
    static const int CURABLE[] = {EOVERFLOW, EROFS, ENOENT},
                     OWN[] = {EOVERFLOW, EROFS, EXDEV, EBUSY};
    Isolation *isolation = self->isolation;
    bool may_leave = isolation->options->isolation == ISOLATION_AUTO && !isolation->is_settled;

    if (access(path_join(self->arena, isolation->run_folder, LAUNCHER_MARK), F_OK) == 0) {
        self->out->again = true;
        return isolation_step_down(isolation, ISOLATION_COPY,
                                   "the RUN starts processes through srun, ssh or the like, which "
                                   "only --isolation copy can follow",
                                   error);
    }
    for (size_t i = 0; output && i < COUNT_OF(CURABLE); i++) {
        StringList words = mentions(self->arena, output, strerror(CURABLE[i]));
        vec_each(word, words) {
            bool is_path = CURABLE[i] == ENOENT ? **word == '/' && access(*word, F_OK) == 0
                                                : strchr(*word, '/') || access(*word, F_OK) == 0;
            const char *real = is_path ? located(self, *word) : NULL;
            if (real)
                want(self, real);
        }
    }
    for (size_t i = 0; !self->out->again && i < COUNT_OF(OWN); i++) {
        if (!tells_of(output, OWN[i]))
            continue;
        self->out->again = may_leave;
        self->out->remark =
            "the overlays that keep the RUN from your files may be the cause of its "
            "failure: --isolation landlock uses a copy instead";
        return !may_leave || isolation_step_down(isolation, ISOLATION_LANDLOCK, "", error);
    }
    return true;
}

/* Without links, a path that leads out of the project finds nothing. */
static void want_missing(const Inquiry *self, const char *output)
{
    StringList words = mentions(self->arena, output, "/");

    vec_each(word, words) {
        bool is_absolute = **word == '/' && !path_contains(self->space->view.top, *word);
        const char *real = strchr(*word, '/') && !is_absolute ? located(self, *word) : NULL;
        if (real && !view_has(&self->space->view, real))
            want(self, real);
    }
}

/* Python and the package managers do without what they cannot write there. */
static bool is_by_product(const Inquiry *self, const char *real)
{
    for (; !path_contains(real, self->space->root); real = path_folder(self->arena, real))
        if (walk_passes_over(self->arena, real))
            return true;
    return false;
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
    if (path_contains(nearest, self->space->root))
        nearest = "FOLDER";
    return text_format(self->arena,
                       "the RUN was kept from changing %s, which lies outside its copy of the "
                       "project. `--share %s` accepts the risk: what it writes there is then real",
                       real, nearest);
}

static void review_refusals(const Inquiry *self)
{
    const char *path = path_join(self->arena, self->isolation->run_folder, REFUSAL_LOG);
    Bytes log;
    Error none;

    if (!file_read(self->arena, path, &log, &none))
        return;
    for (const char *given = log.data, *end = log.data + log.size; given < end;) {
        const char *real = given + strlen(given) + 1;
        if (real >= end || *real != '/')
            return;
        bool is_by_link = *given != '/' || path_contains(self->space->view.top, given);
        if (!is_by_product(self, real)) {
            self->out->remark = explain_refusal(self, real);
            if (is_by_link && self->isolation->level == ISOLATION_LANDLOCK)
                want(self, real);
        }
        given = real + strlen(real) + 1;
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
    want(self, environment);
}

bool mishap_find(Isolation *isolation, const char *output, Mishap *out, Error *error)
{
    Inquiry self = {isolation, &isolation->space, isolation->space.arena, out};
    bool found = true;

    *out = (Mishap){0};
    if (isolation->level == ISOLATION_OVERLAY) {
        found = review_layers(&self, output, error);
    } else {
        review_refusals(&self);
        if (output && isolation->level == ISOLATION_COPY)
            want_missing(&self, output);
    }
    if (output && !out->again)
        review_uv(&self, output);
    isolation->repeats = out->again ? isolation->repeats + 1 : 0;
    isolation->is_settled |= !out->again;
    return found;
}
