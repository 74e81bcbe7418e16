#include "verify/judge/formats.h"

#include "base/files.h"
#include "verify/judge/patterns.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_BYTES = 1 << 16 };

static Regex PICTURE = {.source =
                            "(?i)\\.(?:png|jpe?g|gif|tiff?|bmp|webp|svg|pdf|e?ps|mp4|avi|webm)$"};
static Regex UTF8_CHARACTER = {.source =
                                   "[\\x01-\\x7f]++|[\\xc2-\\xdf][\\x80-\\xbf]|"
                                   "[\\xe0-\\xef][\\x80-\\xbf]{2}|[\\xf0-\\xf4][\\x80-\\xbf]{3}"};

bool file_is_picture(const char *name)
{
    return regex_occurs(&PICTURE, name);
}

size_t file_size(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? (size_t)status.st_size : 0;
}

Bytes file_start(Arena *arena, const char *path)
{
    FILE *file = fopen(path, "re");
    char *data = arena_alloc(arena, START_BYTES + 1);
    size_t size = file ? fread(data, 1, START_BYTES, file) : 0;

    if (file)
        (void)fclose(file);
    return (Bytes){data, size};
}

bool file_is_text(const char *path)
{
    Arena *arena = arena_new();
    Bytes start = file_start(arena, path);
    bool is_text = strlen(start.data) == start.size &&
                   strlen(regex_replace(arena, &UTF8_CHARACTER, start.data, "")) <= start.size / 50;

    arena_free(arena);
    return is_text;
}

static bool streams_agree(FILE *first, FILE *second)
{
    char a[START_BYTES], b[START_BYTES];

    for (size_t size = sizeof a; size == sizeof a;) {
        size = fread(a, 1, sizeof a, first);
        if (fread(b, 1, sizeof b, second) != size || memcmp(a, b, size) != 0)
            return false;
    }
    return !ferror(first) && !ferror(second);
}

bool files_have_same_bytes(const char *first, const char *second)
{
    if (text_equal(first, second))
        return true;
    FILE *a = fopen(first, "re"), *b = fopen(second, "re");
    bool same = a && b && file_size(first) == file_size(second) && streams_agree(a, b);
    if (a)
        (void)fclose(a);
    if (b)
        (void)fclose(b);
    return same;
}

static const char *answer_path(Arena *arena, const WrittenFile *file)
{
    return text_format(arena, "%s/decoded-%016" PRIx64, file->run->folder,
                       bytes_hash(bytes_of(file->path)));
}

bool formats_decode(Verifier *verifier, WrittenFileList files, size_t most_bytes, Error *error)
{
    Arena *arena = arena_new();
    json_t *list = json_array();
    StringSet asked = {0};

    vec_each(file, files) {
        const char *answer = answer_path(arena, file);
        if (set_add(arena, &asked, answer) > 1 || access(answer, F_OK) == 0)
            continue;
        (void)json_array_append_new(
            list,
            json_pack("{s:o, s:o, s:o, s:b, s:b}", "path", json_of_path(file->path), "answer",
                      json_of_path(answer), "store",
                      json_of_path(path_join(arena, file->run->folder, "arrays")), "is_picture",
                      file_is_picture(file->name), "is_large", file_size(file->path) > most_bytes));
    }
    bool decoded = !json_array_size(list) || runner_ask(verifier, "decode", list, error);
    json_decref(list);
    arena_free(arena);
    return decoded;
}

Decoded formats_decoded(Arena *arena, const WrittenFile *file)
{
    json_t *answer = json_load_file(answer_path(arena, file), JSON_ALLOW_NUL, NULL);
    const char *path = field_text(arena, answer, "path");
    Decoded self = {path ? path : file->path,
                    leaves_read(arena, json_object_get(answer, "leaves"))};

    json_decref(answer);
    return self;
}
