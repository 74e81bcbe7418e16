/* Replays the inputs on which the fuzzer once found a fault, and its seeds for rare syntax. */
#include "base/files.h"
#include "tests/fuzz/exercise.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void test_no_input_brings_its_fault_back(void **state)
{
    Arena *arena = arena_new();
    const char *folder = path_join(arena, path_folder(arena, __FILE__), "../../fixtures/fuzz");
    StringList names = folder_names(arena, folder);

    (void)state;
    assert_true(names.count > 0);
    vec_each(name, names) {
        Bytes input;
        Error error;
        assert_true(file_read(arena, path_join(arena, folder, *name), &input, &error));
        const char *problem = exercise(arena, input);
        if (problem)
            fail_msg("%s: %s", *name, problem);
    }
    arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_no_input_brings_its_fault_back)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
