#include "base/files.h"
#include "rewrite/source/compile.h"
#include "rewrite/source/store.h"
#include "rewrite/syntax/outline.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static void decoding_gives_utf8_and_encoding_the_same_bytes(void **state)
{
    static const struct {
        const char *raw, *text;
    } CASES[] = {
        {"", ""},
        {"\xef\xbb\xbfx = 1\r\n", "x = 1\r\n"},
        {"# -*- coding: Latin_1 -*-\n'\xe9'", "# -*- coding: Latin_1 -*-\n'\xc3\xa9'"},
        {"#!python\r\n# fileencoding=cp1252\n'\x80'",
         "#!python\r\n# fileencoding=cp1252\n'\xe2\x82\xac'"},
        {"# coding: utf-8-unix\n'\xc3\xa9'", "# coding: utf-8-unix\n'\xc3\xa9'"},
        {"# coding: shift_jis\n~m, '\\\x97\xac'", "# coding: shift_jis\n~m, '\\\xe6\xb5\x81'"},
        {"# coding: iso-2022-jp\n#\x1b$BN.\x1b(B", "# coding: iso-2022-jp\n#\xe6\xb5\x81"},
        /* A coding line counts neither after code nor on line 3, and the first one wins. */
        {"x = 1\n# coding: latin-1\n'\xc3\xa9'", "x = 1\n# coding: latin-1\n'\xc3\xa9'"},
        {"#\n#\n# coding: latin-1\n'\xc3\xa9'", "#\n#\n# coding: latin-1\n'\xc3\xa9'"},
        {"#coding:utf-8\n#coding:latin-1\n\xc3\xa9", "#coding:utf-8\n#coding:latin-1\n\xc3\xa9"},
    };

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Encoding encoding;
        Bytes text, again;
        Error error;
        assert_true(
            encoding_decode(*state, "a.py", bytes_of(CASES[i].raw), &encoding, &text, &error));
        assert_string_equal(text.data, CASES[i].text);
        assert_true(encoding_encode(*state, encoding, text, &again));
        assert_true(bytes_equal(again, bytes_of(CASES[i].raw)));
    }
}

static void decoding_names_the_line_that_it_cannot_read(void **state)
{
    static const struct {
        const char *raw, *message;
    } CASES[] = {
        {"\n\n'\xe9'", "a.py:3: this is not UTF-8"},
        {"'\xed\xa0\x80'", "a.py:1: this is not UTF-8"},
        {"# coding: ascii\n'\xe9'", "a.py:2: this is not ascii"},
        {"# coding: cp932\n'\x87\x90'", "a.py:1: cp932 cannot be written back"},
        {"# coding: johab\n", "a.py:1: the encoding `johab` is unknown"},
        {"# coding: klingon\n", "a.py:1: the encoding `klingon` is unknown"},
        {"\xef\xbb\xbf# coding: latin-1\n", "a.py:1: a UTF-8 byte order mark"},
    };

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Encoding encoding;
        Bytes text;
        Error error;
        assert_false(
            encoding_decode(*state, "a.py", bytes_of(CASES[i].raw), &encoding, &text, &error));
        assert_memory_equal(error.message, CASES[i].message, strlen(CASES[i].message));
    }
}

static void encoding_refuses_a_character_that_the_charset_lacks(void **state)
{
    Encoding latin = {.charset = "ISO-8859-1"};
    Bytes raw;

    assert_false(encoding_encode(*state, latin, bytes_of("\xe2\x82\xac"), &raw));
}

static void relative_paths_compare_whole_names(void **state)
{
    assert_string_equal(path_relative(*state, "/a/b", "/a/b/c.py"), "c.py");
    assert_string_equal(path_relative(*state, "/a/b", "/a/bc/d.py"), "../bc/d.py");
    assert_string_equal(path_relative(*state, "/a/b", "/c.py"), "../../c.py");
    assert_string_equal(path_relative(*state, "/", "/c.py"), "c.py");
    assert_string_equal(path_relative(*state, "/a", "/a"), ".");
}

static void cpython_answers_for_each_text_and_runs_none(void **state)
{
    Compilation texts[] = {{.raw = bytes_of("raise SystemExit(9)")},
                           {.raw = bytes_of("if x:\n  a\n b\n")},
                           {.raw = bytes_of("")},
                           {.raw = bytes_of("\n\n\n\nbreak")}};
    CompilationList list = {.items = texts, .count = COUNT_OF(texts)};
    Error error;

    assert_true(compile_all(*state, (Compiler){"python3", 0}, list, &error));
    assert_null(texts[0].problem);
    assert_int_equal(texts[1].line, 3);
    assert_true(text_starts_with(texts[1].problem, "unindent does not match"));
    assert_null(texts[2].problem);
    assert_int_equal(texts[3].line, 5);
}

static void assert_holds(Arena *arena, const SourceFile *file, const char *expected)
{
    Bytes content;
    Error error;

    assert_true(file_read(arena, file->absolute, &content, &error));
    assert_string_equal(content.data, expected);
}

static void storing_replaces_every_file_or_none(void **state)
{
    char *folder = text_copy(*state, "store-XXXXXX");
    SourceFile files[2];
    Update updates[COUNT_OF(files)];
    UpdateList list = {.items = updates, .count = COUNT_OF(updates)};
    Error error;

    assert_non_null(mkdtemp(folder));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = text_format(*state, "%s/%zu.py", folder, i);
        files[i] = (SourceFile){.absolute = path, .shown = path, .raw = bytes_of("old")};
        updates[i] = (Update){&files[i], bytes_of("new")};
        assert_true(file_write(path, bytes_of(i ? "edited" : "old"), &error));
    }
    assert_false(store_all(*state, list, &error));
    assert_holds(*state, &files[0], "old");
    assert_holds(*state, &files[1], "edited");

    files[1].raw = bytes_of("edited");
    assert_true(store_all(*state, list, &error));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_holds(*state, &files[i], "new");
        assert_int_equal(unlink(files[i].absolute), 0);
    }
    /* This fails if a temporary file was left. */
    assert_int_equal(rmdir(folder), 0);
}

static void only_untouched_functions_are_left_out_of_a_change(void **state)
{
    static const char EARLIER[] = "@cache\ndef f():\n    return 1\n"
                                  "class A:\n  def g(self):\n      pass # why\n  def h(self): 2\n";
    static const struct {
        const char *text, *rest;
    } CASES[] = {
        {EARLIER, "pass\nclass A:\n  pass # why\n  pass\n"},
        {"x = 1\ndef f():\n    return 1\nclass A:\n  def h(self): 2\n",
         "x = 1\ndef f():\n    return 1\nclass A:\n  pass\n"},
        {"class A:\n    def h(self): 2\n", "class A:\n    def h(self): 2\n"},
        {"x = (\nclass A:\n  def h(self): 2\n", "x = (\nclass A:\n  def h(self): 2\n"},
    };

    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(
            outline_changes(*state, bytes_of(EARLIER), bytes_of(CASES[i].text)).data,
            CASES[i].rest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decoding_gives_utf8_and_encoding_the_same_bytes),
        cmocka_unit_test(decoding_names_the_line_that_it_cannot_read),
        cmocka_unit_test(encoding_refuses_a_character_that_the_charset_lacks),
        cmocka_unit_test(relative_paths_compare_whole_names),
        cmocka_unit_test(cpython_answers_for_each_text_and_runs_none),
        cmocka_unit_test(only_untouched_functions_are_left_out_of_a_change),
        cmocka_unit_test(storing_replaces_every_file_or_none),
    };

    return cmocka_run_group_tests(tests, make_arena, free_arena);
}
