#include "verify/judge/samples.h"

#include "base/files.h"
#include "verify/judge/formats.h"
#include "verify/judge/records.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_NUMBERS = 4000 /* of the results, and again of the state */, READ_LIMIT = 256 << 20 };

typedef struct {
    Arena *arena;
    const JudgeRequest *request;
    SavedRun *run;
    StringList stores;
    Summary summary;
    const char *unread;
    bool has_singles;
} Reader;

static void leave_unread(Reader *self, const char *name, const char *why)
{
    if (!self->unread && self->summary.role == ROLE_RESULT)
        self->unread = text_format(self->summary.arena, "%s %s", name, why);
}

static void add_array(Reader *self, const char *name, const Leaf *leaf)
{
    StoredArray array = stored_open(self->stores, leaf);

    if (array.is_numeric && array.data)
        summary_add_array(&self->summary, name, &array);
    else if (array.is_numeric)
        leave_unread(self, name, "was over the cap on snapshots");
    stored_close(&array);
}

static void add_leaves(Reader *self, const char *name, const Leaves *leaves)
{
    vec_each(leaf, leaves->list) {
        if (self->summary.numbers.count >= self->summary.limit)
            return;
        self->has_singles |= is_single_precision(leaf->dtype);
        if (leaf->kind == LEAF_SCALAR)
            summary_add_scalar(&self->summary, leaf_name(self->arena, leaf, name), leaf);
        else if (leaf->kind == LEAF_ARRAY)
            add_array(self, leaf_name(self->arena, leaf, name), leaf);
    }
}

static bool add_file(Reader *self, const WrittenFile *file)
{
    Decoded decoded = formats_decoded(self->arena, file);
    Bytes text;

    if (decoded.leaves.list.count) {
        add_leaves(self, file->name, &decoded.leaves);
    } else if (file_size(file->path) > READ_LIMIT) {
        leave_unread(self, file->name, "is too large to read");
    } else if (file_is_text(decoded.path)) {
        if (!file_read(self->arena, decoded.path, &text, self->request->error))
            return false;
        summary_add_text(&self->summary, file->name, text);
    }
    return true;
}

static bool add_files(Reader *self)
{
    const JudgeRequest *request = self->request;
    WrittenFileList files = saved_files(self->run, request->verifier->root), encoded = {0};

    vec_each(file, files)
        if (!file_is_picture(file->name) && !file_is_text(file->path))
            vec_push(self->arena, &encoded, *file);
    if (!formats_decode(request->verifier, encoded, READ_LIMIT, request->error))
        return false;
    vec_each(file, files)
        if (!file_is_picture(file->name) && !add_file(self, file))
            return false;
    return true;
}

static Bytes printed(const Reader *self)
{
    Buffer out = {.arena = self->arena};

    vec_each(rank, self->run->ranks) {
        Bytes own = saved_output(self->run, text_format(self->arena, "stdout-%" PRId64, *rank));
        buffer_add(&out, own.data, own.size);
    }
    return self->run->ranks.count ? buffer_bytes(&out) : saved_output(self->run, "stdout");
}

static bool add_results(Reader *self)
{
    vec_each(record, self->run->records)
        if ((*record)->kind == RECORD_RESULT)
            add_leaves(self, (*record)->name, &(*record)->leaves);
    if (!saved_has(self->run, "tests"))
        summary_add_text(&self->summary, "stdout", printed(self));
    if (!add_files(self))
        return false;
    if (self->summary.numbers.count > MOST_NUMBERS)
        leave_unread(self, "it", "gives too many separate numbers to test: return them as arrays");
    return true;
}

static const char *where_of(Arena *arena, const Record *record)
{
    if (record->kind == RECORD_GLOBAL)
        return text_format(arena, " in %s", record->owner);
    return *record->context ? text_format(arena, " %s", record->context) : "";
}

static void add_state(Reader *self)
{
    static const RecordKind KINDS[] = {RECORD_GLOBAL, RECORD_FIGURE, RECORD_TEST, RECORD_CALL};

    self->summary.role = ROLE_STATE;
    self->summary.limit = self->summary.numbers.count + MOST_NUMBERS;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        vec_each(record, self->run->records)
            if ((*record)->kind == KINDS[i] && !record_is_dead(self->request->survey, *record)) {
                self->summary.where = where_of(self->arena, *record);
                add_leaves(self, (*record)->name, &(*record)->leaves);
            }
}

/* Printed numbers do not tell their dtype. */
static double rtol_of(const Reader *self)
{
    Tolerance across = {.across = true, .tf32 = saved_has(self->run, "tf32")};
    double given = self->request->verifier->options.rtol;

    if (given >= 0)
        return given;
    return self->has_singles ? tolerance_rounding(&across, "float32", 1) : REDUCTION_RTOL;
}

static SampledNumberList with_distinct_names(const Reader *self)
{
    Arena *arena = self->summary.arena;
    SampledNumberList numbers = {0};
    StringSet seen = {0};

    vec_each(number, self->summary.numbers) {
        int count = (int)set_add(self->arena, &seen, number->name);
        if (count > 1)
            number->name = text_format(arena, "%s (%d)", number->name, count);
        if (isfinite(number->value) && isfinite(number->scale + number->last_digit))
            vec_push(arena, &numbers, *number);
    }
    return numbers;
}

bool judge_sample(Arena *arena, const JudgeRequest *request, const Run *run, RunSample *out)
{
    Reader self = {
        .arena = arena_new(),
        .request = request,
        .summary = {.arena = arena, .limit = MOST_NUMBERS + 1, .role = ROLE_RESULT, .where = ""}};

    self.run = saved_open(self.arena, run);
    vec_push(self.arena, &self.stores, path_join(self.arena, run->folder, "arrays"));
    vec_push(self.arena, &self.stores, path_join(self.arena, request->partner->folder, "arrays"));
    bool read = add_results(&self);
    add_state(&self);
    *out = (RunSample){with_distinct_names(&self), rtol_of(&self), self.unread};
    saved_close(self.run);
    arena_free(self.arena);
    return read;
}
