#include "rewrite/source/encoding.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static const char UTF8[] = "UTF-8", BOM[] = "\xef\xbb\xbf";
enum { BOM_SIZE = sizeof BOM - 1 };

/* On line 1, or on line 2 after a line that holds no code. */
static const char CODING_LINE[] = "\\A(?:[ \\t\\f]*(?:#[^\\r\\n]*)?(?:\\r\\n?|\\n))??"
                                  "[ \\t\\f]*#[^\\r\\n]*?coding[:=][ \\t]*([-\\w.]+)";

/* Python's names that iconv spells differently, in lower case with hyphens. */
static const struct {
    const char *python, *iconv;
} CHARSETS[] = {
    {"utf-8 utf8 utf u8 cp65001", UTF8},
    {"latin latin-1 iso-latin-1 8859", "ISO-8859-1"},
    {"latin-9", "ISO-8859-15"},
    {"mac-roman macroman", "MACINTOSH"},
    {"iso2022-jp", "ISO-2022-JP"},
    {"shift-jis shiftjis sjis s-jis csshiftjis", "CP932"}, /* see keeps_signs */
    {"646 us", "ASCII"},
};

static const char *declared_coding(Arena *arena, Bytes raw)
{
    const char *name = NULL;
    PCRE2_SIZE offset = 0;
    int status = 0;

    if (!bytes_find(raw, raw.data, "coding"))
        return NULL;
    pcre2_code *pattern =
        pcre2_compile((PCRE2_SPTR)CODING_LINE, PCRE2_ZERO_TERMINATED, 0, &status, &offset, NULL);
    pcre2_match_data *match = pcre2_match_data_create(2, NULL);

    if (pcre2_match(pattern, (PCRE2_SPTR)raw.data, raw.size, 0, 0, match, NULL) == 2) {
        const PCRE2_SIZE *span = pcre2_get_ovector_pointer(match);
        name = text_slice(arena, raw.data + span[2], span[3] - span[2]);
    }
    pcre2_match_data_free(match);
    pcre2_code_free(pattern);
    return name;
}

static const char *charset_of(Arena *arena, const char *coding)
{
    char *name = text_copy(arena, coding);

    for (char *at = name; *at; at++)
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    /* Python lets Emacs add an ending to these two, as in "utf-8-unix". */
    if (text_starts_with(name, "utf-8-"))
        return UTF8;
    if (text_starts_with(name, "latin-1-") || text_starts_with(name, "iso-8859-1-"))
        return "ISO-8859-1";
    for (size_t i = 0; i < COUNT_OF(CHARSETS); i++)
        if (text_among(name, CHARSETS[i].python))
            return CHARSETS[i].iconv;
    return name;
}

typedef enum { CONVERTED, UNKNOWN_CHARSET, BAD_CHARACTER } Conversion;

/* `out` is the input itself if no byte changes. After a bad character, it is the input before that.
 */
static Conversion convert(Arena *arena, const char *to, const char *from, Bytes input, Bytes *out)
{
    /* For each byte, in the charsets of Python, with the escapes that shift to a character. */
    enum { MOST_GROWTH = 5 };
    iconv_t converter = iconv_open(to, from);

    if ((intptr_t)converter == -1)
        return UNKNOWN_CHARSET;
    size_t left = input.size, room = MOST_GROWTH * (input.size + 1);
    char *next = (char *)input.data, *start = zeroed_or_exit(room), *end = start;
    bool done = iconv(converter, &next, &left, &end, &room) != (size_t)-1 &&
                iconv(converter, NULL, NULL, &end, &room) != (size_t)-1;
    Bytes made = {start, (size_t)(end - start)};
    *out = (Bytes){input.data, input.size - left};
    if (done && !bytes_equal(made, input))
        *out = (Bytes){text_slice(arena, made.data, made.size), made.size};
    free(start);
    (void)iconv_close(converter);
    return done ? CONVERTED : BAD_CHARACTER;
}

/* iconv's SHIFT-JIS and JOHAB, unlike Python's, read a backslash as a currency sign. */
static bool keeps_signs(Arena *arena, const char *charset)
{
    Bytes signs = bytes_of("\\~"), read;

    return convert(arena, UTF8, charset, signs, &read) == CONVERTED && bytes_equal(read, signs);
}

static int line_at(Bytes bytes, size_t offset)
{
    int line = 1;

    for (size_t i = 0; i < offset; i++)
        line += bytes.data[i] == '\n';
    return line;
}

bool encoding_decode(Arena *arena, const char *path, Bytes raw, Encoding *encoding, Bytes *text,
                     Error *error)
{
    const char *nul = memchr(raw.data, '\0', raw.size);
    bool has_bom = raw.size >= BOM_SIZE && memcmp(raw.data, BOM, BOM_SIZE) == 0;
    Bytes body = has_bom ? (Bytes){raw.data + BOM_SIZE, raw.size - BOM_SIZE} : raw;
    const char *coding = declared_coding(arena, body);
    const char *charset = coding ? charset_of(arena, coding) : UTF8;
    Bytes decoded, again;

    *encoding = (Encoding){has_bom, charset == UTF8 ? NULL : charset};
    *text = body;
    if (nul)
        return fail(error, "%s:%d: Python source cannot hold a NUL byte: save the file as UTF-8",
                    path, line_at(raw, (size_t)(nul - raw.data)));
    if (has_bom && encoding->charset)
        return fail(error, "%s:1: a UTF-8 byte order mark contradicts `coding: %s`: remove one",
                    path, coding);
    if (!encoding->charset && bytes_are_ascii(body))
        return true;
    Conversion result = convert(arena, UTF8, charset, body, &decoded);
    if (result == UNKNOWN_CHARSET || (encoding->charset && !keeps_signs(arena, charset)))
        return fail(error, "%s:1: the encoding `%s` is unknown to numlift: save the file as UTF-8",
                    path, coding);
    if (result == BAD_CHARACTER && coding)
        return fail(error, "%s:%d: this is not %s, as the coding line says: correct either one",
                    path, line_at(body, decoded.size), coding);
    if (result == BAD_CHARACTER)
        return fail(error,
                    "%s:%d: this is not UTF-8: save the file as UTF-8, or name its encoding in a "
                    "first line such as `# coding: latin-1`",
                    path, line_at(body, decoded.size));
    *text = decoded;
    if (encoding->charset &&
        !(encoding_encode(arena, *encoding, decoded, &again) && bytes_equal(raw, again)))
        return fail(error, "%s:1: %s cannot be written back byte for byte: save the file as UTF-8",
                    path, coding);
    return true;
}

bool encoding_encode(Arena *arena, Encoding encoding, Bytes text, Bytes *raw)
{
    Buffer out = {.arena = arena};

    if (encoding.charset && convert(arena, encoding.charset, UTF8, text, &text) != CONVERTED)
        return false;
    *raw = text;
    if (!encoding.has_bom)
        return true;
    buffer_add(&out, BOM, BOM_SIZE);
    buffer_add(&out, text.data, text.size);
    *raw = buffer_bytes(&out);
    return true;
}
