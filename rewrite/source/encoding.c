#include "rewrite/source/encoding.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static const char BOM[] = "\xef\xbb\xbf";
enum { BOM_SIZE = sizeof BOM - 1 };

/* On line 1, or on line 2 after a line that holds no code. */
static const char CODING_LINE[] = "\\A(?:[ \\t\\f]*(?:#[^\\r\\n]*)?(?:\\r\\n?|\\n))??"
                                  "[ \\t\\f]*#[^\\r\\n]*?coding[:=][ \\t]*([-\\w.]+)";

/* Python's names that iconv spells differently, in lower case with hyphens. */
static const struct {
    const char *python, *iconv;
} CHARSETS[] = {
    {"latin latin-1 iso-latin-1 8859", "ISO-8859-1"},
    {"latin-9", "ISO-8859-15"},
    {"mac-roman macroman", "MACINTOSH"},
    {"sjis s-jis shiftjis", "SHIFT-JIS"},
    {"646 us", "ASCII"},
};

static bool mentions_coding(Bytes raw)
{
    const char *end = strchrnul(raw.data, '\n');

    end = *end ? strchrnul(end + 1, '\n') : end;
    return memmem(raw.data, (size_t)(end - raw.data), "coding", strlen("coding"));
}

static const char *declared_coding(Arena *arena, Bytes raw)
{
    const char *name = NULL;
    PCRE2_SIZE offset = 0;
    int status = 0;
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
    if (text_among(name, "utf-8 utf8 utf u8 cp65001") || text_starts_with(name, "utf-8-"))
        return NULL;
    if (text_starts_with(name, "latin-1-") || text_starts_with(name, "iso-8859-1-"))
        return "ISO-8859-1";
    for (size_t i = 0; i < COUNT_OF(CHARSETS); i++)
        if (text_among(name, CHARSETS[i].python))
            return CHARSETS[i].iconv;
    return name;
}

typedef enum { CONVERTED, UNKNOWN_CHARSET, BAD_CHARACTER } Conversion;

/* `out` may be NULL, just to check. It takes all that came before a bad character. */
static Conversion convert(const char *to, const char *from, Bytes input, Buffer *out, size_t *used)
{
    iconv_t converter = iconv_open(to, from);
    char *next = (char *)input.data;
    size_t left = input.size;
    Conversion result = CONVERTED;

    if ((intptr_t)converter == -1)
        return UNKNOWN_CHARSET;
    for (bool finished = false; !finished && result == CONVERTED;) {
        char chunk[16 * 1024], *end = chunk;
        size_t room = sizeof chunk;
        /* A last call with no input ends any shift state. */
        finished = left == 0;
        if (iconv(converter, finished ? NULL : &next, &left, &end, &room) == (size_t)-1 &&
            errno != E2BIG)
            result = BAD_CHARACTER;
        if (out)
            buffer_add(out, chunk, (size_t)(end - chunk));
    }
    *used = input.size - left;
    (void)iconv_close(converter);
    return result;
}

static int line_at(Bytes bytes, size_t offset)
{
    int line = 1;

    for (size_t i = 0; i < offset; i++)
        line += bytes.data[i] == '\n';
    return line;
}

static bool is_ascii(Bytes bytes)
{
    uint64_t seen = 0, eight;
    size_t done = 0;

    for (; done + sizeof eight <= bytes.size; done += sizeof eight) {
        memcpy(&eight, bytes.data + done, sizeof eight);
        seen |= eight;
    }
    for (; done < bytes.size; done++)
        seen |= (unsigned char)bytes.data[done];
    return !(seen & 0x8080808080808080U);
}

/* Without most of the ASCII at either end, which is slow to convert and always valid. */
static Bytes beyond_ascii(Bytes text)
{
    enum { STRIDE = 256 };

    for (; text.size > STRIDE && is_ascii((Bytes){text.data, STRIDE}); text.size -= STRIDE)
        text.data += STRIDE;
    while (text.size > STRIDE && is_ascii((Bytes){text.data + text.size - STRIDE, STRIDE}))
        text.size -= STRIDE;
    return text;
}

static bool check_utf8(const char *path, Bytes text, Error *error)
{
    Bytes part = beyond_ascii(text);
    size_t used = 0;

    return is_ascii(part) || convert("UTF-32LE", "UTF-8", part, NULL, &used) == CONVERTED ||
           fail(error,
                "%s:%d: this is not UTF-8: save the file as UTF-8, or name its encoding in a "
                "first line such as `# coding: latin-1`",
                path, line_at(text, (size_t)(part.data - text.data) + used));
}

static bool decode_charset(Arena *arena, const char *path, Bytes raw, Encoding encoding,
                           Bytes *text, Error *error)
{
    Buffer decoded = {.arena = arena};
    size_t used = 0;
    Conversion result = convert("UTF-8", encoding.charset, raw, &decoded, &used);
    Bytes again;

    *text = buffer_bytes(&decoded);
    if (result == UNKNOWN_CHARSET)
        return fail(error, "%s:1: the encoding `%s` is unknown: save the file as UTF-8", path,
                    encoding.charset);
    if (result == BAD_CHARACTER)
        return fail(error, "%s:%d: this is not %s, as the coding line says: correct either one",
                    path, line_at(raw, used), encoding.charset);
    if (!encoding_encode(arena, encoding, *text, &again) || !bytes_equal(raw, again))
        return fail(error, "%s:1: %s cannot be written back byte for byte: save the file as UTF-8",
                    path, encoding.charset);
    return true;
}

bool encoding_decode(Arena *arena, const char *path, Bytes raw, Encoding *encoding, Bytes *text,
                     Error *error)
{
    const char *nul = memchr(raw.data, '\0', raw.size);
    bool has_bom = raw.size >= BOM_SIZE && memcmp(raw.data, BOM, BOM_SIZE) == 0;
    Bytes body = has_bom ? (Bytes){raw.data + BOM_SIZE, raw.size - BOM_SIZE} : raw;
    const char *coding = mentions_coding(body) ? declared_coding(arena, body) : NULL;

    *encoding = (Encoding){has_bom, coding ? charset_of(arena, coding) : NULL};
    *text = body;
    if (nul)
        return fail(error, "%s:%d: Python source cannot hold a NUL byte: save the file as UTF-8",
                    path, line_at(raw, (size_t)(nul - raw.data)));
    if (!encoding->charset)
        return check_utf8(path, body, error);
    if (has_bom)
        return fail(error, "%s:1: a UTF-8 byte order mark contradicts `coding: %s`: remove one",
                    path, coding);
    return decode_charset(arena, path, body, *encoding, text, error);
}

bool encoding_encode(Arena *arena, Encoding encoding, Bytes text, Bytes *raw)
{
    Buffer out = {.arena = arena};
    size_t used = 0;

    if (encoding.has_bom)
        buffer_add(&out, BOM, BOM_SIZE);
    if (!encoding.charset)
        buffer_add(&out, text.data, text.size);
    else if (convert(encoding.charset, "UTF-8", text, &out, &used) != CONVERTED)
        return false;
    *raw = buffer_bytes(&out);
    return true;
}
