#include "verify/changes/versions.h"

#include "base/files.h"
#include "rewrite/analysis/words.h"
#include "rewrite/source/compile.h"
#include "rewrite/source/encoding.h"
#include "rewrite/syntax/cells.h"
#include "verify/notebooks.h"

static const char *const SIDE_NAMES[] = {"old", "new"};

typedef struct {
    const char *path;
    const Words *words;
} Vocabulary;

/* The index of the changed files, and what has been read of the rest. */
typedef struct FileIndex {
    Map changed, pairs; /* by path */
    Vec(Vocabulary) vocabularies;
    bool has_vocabularies;
} FileIndex;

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

    survey->index = arena_one(arena, FileIndex);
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
    vec_each(pair, survey->files)
        map_put(arena, &survey->index->changed, pair->path, pair);
    return check_syntax(survey, texts, names, error);
}

const FilePair *changed_pair(const Survey *survey, const char *path)
{
    return map_get(&survey->index->changed, path);
}

const Version *project_version(const Survey *survey, Side side)
{
    return side == SIDE_OLD ? survey->request.before : survey->request.after;
}

static FileVersion other_version(const Survey *survey, const char *path, Bytes content)
{
    Error ignored;

    if (!notebook_as_script(survey->trees, survey->request.options, path, &content, &ignored))
        content = (Bytes){0};
    return version_of(survey->trees, path, content);
}

/* Its sides differ only if it is the changed file's other name, or a notebook with other outputs.
 */
static const FilePair *other_pair(const Survey *survey, const char *path)
{
    Arena *arena = survey->trees;
    FilePair *pair = map_get(&survey->index->pairs, path);

    if (pair)
        return pair;
    pair = arena_one(arena, FilePair);
    pair->path = text_copy(arena, path);
    map_put(arena, &survey->index->pairs, pair->path, pair);
    Bytes before = version_read(arena, survey->request.before, path);
    Bytes after = version_read(arena, survey->request.after, path);
    pair->sides[SIDE_OLD] = pair->sides[SIDE_NEW] = other_version(survey, pair->path, after);
    if (!before.data != !after.data || !bytes_equal(before, after))
        pair->sides[SIDE_OLD] = other_version(survey, pair->path, before);
    return pair;
}

const FileVersion *file_version(const Survey *survey, Side side, const char *path)
{
    const FilePair *pair = changed_pair(survey, path);

    return &(pair ? pair : other_pair(survey, path))->sides[side];
}

static void read_vocabularies(const Survey *survey)
{
    Arena *arena = survey->trees;
    StringList paths = version_python_files(arena, survey->request.after, survey->request.before);

    survey->index->has_vocabularies = true;
    vec_each(path, paths) {
        Arena *scratch = arena_new();
        Bytes text = version_read(scratch, survey->request.after, *path);
        if (text.data && !changed_pair(survey, *path)) {
            const Words *words = words_of(scratch, text);
            vec_push(arena, &survey->index->vocabularies,
                     (Vocabulary){*path, arena_copy(arena, words, words_size(words))});
        }
        arena_free(scratch);
    }
}

static bool has_any_word(const Words *words, StringList wanted)
{
    vec_each(word, wanted)
        if (words_uses(words, word_of(*word)))
            return true;
    return false;
}

FileVersionList files_with_words(const Survey *survey, StringList words)
{
    FileVersionList files = {0};

    vec_each(pair, survey->files)
        vec_push(survey->trees, &files, &pair->sides[SIDE_NEW]);
    if (words.count && !survey->index->has_vocabularies)
        read_vocabularies(survey);
    vec_each(file, survey->index->vocabularies) {
        const FilePair *pair =
            has_any_word(file->words, words) ? other_pair(survey, file->path) : NULL;
        if (pair && bytes_equal(pair->sides[SIDE_OLD].module->tree->text,
                                pair->sides[SIDE_NEW].module->tree->text))
            vec_push(survey->trees, &files, &pair->sides[SIDE_NEW]);
    }
    return files;
}

const char *module_word(Arena *arena, const char *path)
{
    return text_slice(arena, path_name(path), strcspn(path_name(path), "."));
}

bool may_import(Arena *arena, const Module *module, const char *path)
{
    const char *word = module_word(arena, path);

    vec_each(item, module->imports) {
        StringList parts = {0};
        text_split(arena, (*item)->name, ".", &parts);
        if (list_contains(parts, word))
            return true;
    }
    return false;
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
