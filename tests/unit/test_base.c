#include "base/files.h"
#include "base/map.h"
#include "base/parallel.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>

#undef fail
#include <cmocka.h>

static int make_arena(void **state)
{
    *state = arena_new();
    return 0;
}

static int free_arena(void **state)
{
    arena_free(*state);
    return 0;
}

static void arena_gives_zeroed_aligned_memory_of_any_size(void **state)
{
    for (size_t size = 0; size < 300000; size = 3 * size + 1) {
        char *memory = arena_alloc(*state, size);
        assert_int_equal((uintptr_t)memory % alignof(max_align_t), 0);
        assert_true(size == 0 || (memory[0] == 0 && memory[size - 1] == 0));
        memset(memory, 0xff, size);
    }
}

static void vec_keeps_its_items_as_it_grows(void **state)
{
    Vec(int) numbers = {0};
    int sum = 0;

    vec_push(*state, &numbers, 1);
    for (int i = 1; i < 1000; i++)
        vec_push(*state, &numbers, numbers.items[i - 1] + 1);
    vec_each(number, numbers)
        sum += *number;
    assert_int_equal(sum, 1000 * 1001 / 2);
}

static void map_finds_and_replaces_across_growth(void **state)
{
    Map map = {0};
    int values[500];

    assert_null(map_get(&map, "0"));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        map_put(*state, &map, text_format(*state, "%zu", i), &values[i]);
    map_put(*state, &map, "7", &values[0]);
    assert_int_equal(map.count, COUNT_OF(values));
    assert_ptr_equal(map_get(&map, "499"), &values[499]);
    assert_ptr_equal(map_get(&map, "7"), &values[0]);
    assert_null(map_get(&map, "500"));
}

static const char PADDING[] = "----------------------------------------";

static void text_among_matches_whole_words(void **state)
{
    (void)state;
    assert_true(text_among("add", "addmm add"));
    assert_false(text_among("add", "addmm readd"));
    assert_false(text_among("", "a  b"));
    assert_false(text_among(NULL, "a"));
    assert_false(text_among("", ""));
    /* Long lists are searched in strides, so try a word at every place in one. */
    for (int before = 0; before < 40; before++) {
        for (int after = 0; after < 20; after++) {
            char words[80];
            (void)snprintf(words, sizeof words, "%.*s x Ab%s%.*s", before, PADDING,
                           after ? " " : "", after, PADDING);
            assert_true(text_among("x", words) && text_among("Ab", words));
            assert_true(text_within("x.y", words) && text_within("Ab.c", words));
            assert_false(text_among("A", words) || text_among("AB", words));
            assert_false(text_among("xy", words) || text_within("Abc.d", words));
        }
    }
}

static void bytes_find_meets_a_word_wherever_it_lies(void **state)
{
    static const char WORD[] = "import", DECOY[] = "iXXoXt";

    for (size_t size = strlen(WORD); size < 70; size++) {
        for (size_t place = 0; place + strlen(WORD) <= size; place++) {
            char *data = arena_alloc(*state, size);
            for (size_t i = 0; i < size; i++)
                data[i] = DECOY[i % strlen(DECOY)];
            memcpy(data + place, WORD, sizeof WORD - 1);
            assert_ptr_equal(bytes_find((Bytes){data, size}, data, WORD), data + place);
            assert_null(bytes_find((Bytes){data, size}, data + place + 1, WORD));
            assert_null(bytes_find((Bytes){data, place + strlen(WORD) - 1}, data, WORD));
        }
    }
}

static void buffer_holds_nul_bytes_and_ends_in_one(void **state)
{
    Buffer out = {.arena = *state};

    assert_string_equal(buffer_text(&out), "");
    buffer_add(&out, "a\0b", 3);
    buffer_printf(&out, "%0100d", 7);
    assert_int_equal(out.size, 103);
    assert_memory_equal(out.data, "a\0b0", 4);
    assert_string_equal(out.data + 102, "7");
}

static void an_error_can_wrap_its_own_message(void **state)
{
    Error error;
    Bytes content;

    assert_false(file_read(*state, "/", &content, &error));
    error_set(&error, "outer: %s", error.message);
    assert_string_equal(error.message, "outer: cannot read /: Is a directory");
}

static void paths_split_and_join(void **state)
{
    assert_string_equal(path_join(*state, "/", "a"), "/a");
    assert_string_equal(path_join(*state, "", "a"), "a");
    assert_string_equal(path_join(*state, "a", "/b"), "/b");
    assert_string_equal(path_folder(*state, "/a"), "/");
    assert_string_equal(path_folder(*state, "a"), ".");
    assert_string_equal(path_name("a/b.py"), "b.py");
}

static void count_visit(size_t index, void *data)
{
    ((int *)data)[index]++;
}

static void parallel_for_does_each_job_once(void **state)
{
    enum { JOBS = 1000, ROUNDS = 4 };
    int *visits = arena_array(*state, int, JOBS);

    parallel_for(0, 2, count_visit, NULL);
    for (size_t threads = 0; threads < ROUNDS; threads++)
        parallel_for(JOBS, threads, count_visit, visits);
    for (size_t i = 0; i < JOBS; i++)
        assert_int_equal(visits[i], ROUNDS);
}

static void use_a_deep_stack(size_t index, void *data)
{
    volatile char frame[32 << 20];

    for (size_t at = sizeof frame; at > 0; at -= 4096)
        frame[at - 4096] = 1;
    ((int *)data)[index] = frame[0] == 1;
}

static void parallel_for_gives_even_one_job_a_deep_stack(void **state)
{
    int reached = 0;

    (void)state;
    parallel_for(1, 1, use_a_deep_stack, &reached);
    assert_true(reached);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arena_gives_zeroed_aligned_memory_of_any_size),
        cmocka_unit_test(vec_keeps_its_items_as_it_grows),
        cmocka_unit_test(map_finds_and_replaces_across_growth),
        cmocka_unit_test(text_among_matches_whole_words),
        cmocka_unit_test(bytes_find_meets_a_word_wherever_it_lies),
        cmocka_unit_test(buffer_holds_nul_bytes_and_ends_in_one),
        cmocka_unit_test(an_error_can_wrap_its_own_message),
        cmocka_unit_test(paths_split_and_join),
        cmocka_unit_test(parallel_for_does_each_job_once),
        cmocka_unit_test(parallel_for_gives_even_one_job_a_deep_stack),
    };

    return cmocka_run_group_tests(tests, make_arena, free_arena);
}
