/* The judge's comparison of single values. Whole verdicts are tested in tests/verify. */
#include "base/files.h"
#include "verify/judge/leaves.h"
#include "verify/judge/wording.h"

#include <fcntl.h>
#include <float.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

static int set_up(void **state)
{
    Arena *arena = arena_new();
    Comparer *self = arena_one(arena, Comparer);

    *self = (Comparer){.arena = arena, .tolerance = {.rtol = -1, .atol = -1}};
    vec_push(arena, &self->stores, mkdtemp(text_copy(arena, "/tmp/numlift-judge-XXXXXX")));
    *state = self;
    return !self->stores.items[0];
}

static int tear_down(void **state)
{
    Comparer *self = *state;

    tree_remove(self->stores.items[0]);
    arena_free(self->arena);
    return 0;
}

static Leaf leaf_of(const Comparer *self, const char *row)
{
    json_t *rows = json_loads(text_format(self->arena, "[[\"\", %s]]", row), 0, NULL);
    Leaves leaves = leaves_read(self->arena, rows);

    json_decref(rows);
    assert_int_equal(leaves.list.count, 1);
    return *leaves_find(&leaves, "");
}

static Mismatch compare_rows(const Comparer *self, const char *old, const char *new)
{
    Leaf before = leaf_of(self, old), after = leaf_of(self, new);

    return leaf_compare(self, &before, &after);
}

static Mismatch compare_numbers(const Comparer *self, const char *kind, const char *dtype,
                                const char *old, const char *new)
{
#define ROW "\"Scalar\", \"%s\", \"%s\", \"%s\""
    return compare_rows(self, text_format(self->arena, ROW, old, kind, dtype),
                        text_format(self->arena, ROW, new, kind, dtype));
}

static Mismatch compare_stored(const Comparer *self, size_t count)
{
#define ARRAY "\"Array\", {\"dtype\": \"float64\", \"shape\": [%zu], \"digest\": \"%s\"}"
    return compare_rows(self, text_format(self->arena, ARRAY, count, "old"),
                        text_format(self->arena, ARRAY, count, "new"));
}

static const char *in_store(const Comparer *self, const char *name)
{
    return path_join(self->arena, self->stores.items[0], name);
}

/* All zeros but the last, and sparse. */
static void store(const Comparer *self, const char *name, size_t count, double last)
{
    int file = open(in_store(self, name), O_WRONLY | O_CREAT, 0600);

    assert_int_equal(pwrite(file, &last, sizeof last, (off_t)((count - 1) * sizeof last)),
                     sizeof last);
    close(file);
}

static void numbers_are_read_back_whole(void **state)
{
    const Comparer *self = *state;
    const char *huge = "123456789012345678901234567890", *next = "123456789012345678901234567891";

    assert_int_equal(compare_numbers(self, "int", "int64", huge, next).match, MATCH_DIFFERENT);
    assert_int_equal(compare_numbers(self, "float", "float64", "nan", "nan").match, MATCH_SAME);
    assert_int_equal(compare_numbers(self, "float", "float64", "inf", "-inf").match,
                     MATCH_DIFFERENT);
    assert_true(
        compare_numbers(self, "float", "float64", "1.0", "1.0000000000000002").errors.ulps == 1);
    assert_true(compare_numbers(self, "complex", "complex128", "2j", "(3-2j)").errors.absolute ==
                5);
}

static void floats_are_worded_as_python_does(void **state)
{
    Arena *arena = ((Comparer *)*state)->arena;

    assert_string_equal(say_float(arena, 0.1 + 0.2, DBL_EPSILON), "0.30000000000000004");
    assert_string_equal(say_float(arena, 0.1F, FLT_EPSILON), "0.1");
    assert_string_equal(say_float(arena, -1200, DBL_EPSILON), "-1200.0");
    assert_string_equal(say_float(arena, 3e-15, DBL_EPSILON), "3e-15");
}

static void an_array_may_be_larger_than_memory(void **state)
{
    const Comparer *self = *state;
    const size_t count = 1 << 26;
    struct rusage usage;

    store(self, "old", count, 1);
    store(self, "new", count, 1.5);
    Mismatch found = compare_stored(self, count);
    assert_int_equal(found.differing, 1);
    assert_string_equal(found.position, "[67108863]");
    assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
    assert_true((size_t)usage.ru_maxrss * 1024 < 2 * count * sizeof(double) / 4);
}

static void a_file_that_is_too_short_settles_nothing(void **state)
{
    const Comparer *self = *state;

    store(self, "old", 10, 1);
    store(self, "new", 10, 1);
    assert_int_equal(compare_stored(self, 10).match, MATCH_SAME);
    assert_int_equal(compare_stored(self, 11).match, MATCH_UNKNOWN);
}

static Match given_gpu_measures(const Comparer *self, const char *rtol_needed, int misplaced)
{
    const char *text = text_format(
        self->arena, "{\"rtol_needed\": \"%s\", \"absolute\": \"1e-3\", \"misplaced\": \"%d\"}",
        rtol_needed, misplaced);
    Error error;

    assert_true(file_write(in_store(self, "measured-float64-old-new"), bytes_of(text), &error));
    return compare_stored(self, 10).match;
}

/* The arrays are not in the store, so whatever the GPU leaves open stays unknown. */
static void a_gpu_settles_only_that_arrays_are_close(void **state)
{
    Comparer *self = *state;

    assert_int_equal(given_gpu_measures(self, "2e-16", 0), MATCH_CLOSE);
    assert_int_equal(given_gpu_measures(self, "2e-16", 1), MATCH_UNKNOWN);
    assert_int_equal(given_gpu_measures(self, "1e-6", 0), MATCH_UNKNOWN);
    assert_int_equal(given_gpu_measures(self, "inf", 0), MATCH_UNKNOWN);
    self->tolerance.exact = true;
    assert_int_equal(given_gpu_measures(self, "2e-16", 0), MATCH_DIFFERENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(numbers_are_read_back_whole, set_up, tear_down),
        cmocka_unit_test_setup_teardown(floats_are_worded_as_python_does, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_array_may_be_larger_than_memory, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_file_that_is_too_short_settles_nothing, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_gpu_settles_only_that_arrays_are_close, set_up,
                                        tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
