#include "verify/changes/versions.h"

#include "base/files.h"
#include "rewrite/source/compile.h"
#include "rewrite/source/encoding.h"
#include "rewrite/syntax/cells.h"
#include "verify/notebooks.h"

static const char *const SIDE_NAMES[] = {"old", "new"};

/* To CPython a lone carriage return ends a line. */
static Bytes with_line_feeds(Arena *arena, Bytes text)
{
    char *copy = text_slice(arena, text.data, text.size);

    for (char *at = copy; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? '\r' : '\n';
    return (Bytes){copy, text.size};
}

/* `script` is as Python would be given it. */
static FileVersion version_of(Arena *arena, const char *path, Bytes script)
{
    FileVersion self = {.exists = script.data != NULL};
    Encoding encoding;
    Bytes text;
    Error error;

    if (self.exists && !encoding_decode(arena, path, script, &encoding, &text, &error)) {
        self.problem = text_copy(arena, error.message);
    } else if (self.exists) {
        self.module =
            module_parse(arena, (SourceText){path, with_line_feeds(arena, text)}, NULL, &error);
        self.problem = self.module ? NULL : text_format(arena, "%s:%s", path, error.message);
    }
    if (!self.module)
        self.module = module_parse(arena, (SourceText){path, bytes_of("")}, NULL, &error);
    self.outline = outline_statements(self.module);
    return self;
}

static bool check_syntax(const Survey *survey, CompilationList texts, StringList names,
                         Error *error)
{
    if (!compile_all(survey->trees, (Compiler){survey->request.python, 0}, texts, error))
        return false;
    for (size_t i = 0; i < texts.count; i++)
        if (texts.items[i].problem)
            return fail(error,
                        "%s:%d: %s; mend it, or name the interpreter that it is written for with "
                        "--python",
                        names.items[i], texts.items[i].line, texts.items[i].problem);
    return true;
}

bool versions_read(Survey *survey, Error *error)
{
    Arena *arena = survey->trees;
    CompilationList texts = {0};
    StringList names = {0};

    vec_each(file, survey->request.files) {
        FilePair pair = {.path = file->path, .is_python = !path_is_compiled_source(file->path)};
        each_side(side) {
            Bytes stored = side == SIDE_OLD ? file->before : file->after;
            Bytes script = pair.is_python ? stored : (Bytes){0};
            if (!notebook_as_script(arena, survey->request.options, file->path, &script, error))
                return false;
            pair.sides[side] = version_of(arena, file->path, script);
            /* Our grammar accepts more than Python does, but numlift's own edits have been
             * compiled. A notebook's cells have too, and may `await` outside a function. */
            bool is_vetted = survey->is_listed || path_is_notebook(file->path);
            if (!script.data || (is_vetted && !pair.sides[side].problem))
                continue;
            vec_push(arena, &texts, (Compilation){.raw = script});
            vec_push(arena, &names, text_format(arena, "the %s %s", SIDE_NAMES[side], file->path));
        }
        vec_push(arena, &survey->files, pair);
    }
    return check_syntax(survey, texts, names, error);
}

const FilePair *changed_pair(const Survey *survey, const char *path)
{
    vec_each(pair, survey->files)
        if (text_equal(pair->path, path))
            return pair;
    return NULL;
}

const FileVersion *new_version_of(const Survey *survey, const char *path)
{
    Arena *arena = survey->trees;
    const FilePair *pair = changed_pair(survey, path);
    FileVersion *version = map_get(survey->unchanged, path);
    Error ignored;

    if (pair || version)
        return pair ? &pair->sides[SIDE_NEW] : version;
    path = text_copy(arena, path);
    Bytes script = version_read(arena, survey->request.after, path);
    if (!notebook_as_script(arena, survey->request.options, path, &script, &ignored))
        script = (Bytes){0};
    version = arena_one(arena, FileVersion);
    *version = version_of(arena, path, script);
    map_put(arena, survey->unchanged, path, version);
    return version;
}

const char *function_label(Arena *arena, const char *path, const char *function)
{
    return text_format(arena, "%s:%s", path, function);
}

const char *label_last_name(const char *label)
{
    const char *end = label + strlen(label);

    while (end > label && !strchr(":.", end[-1]))
        end--;
    return end;
}
