#include "cli/reports/page.h"

#include "cli/reports/markup.h"

#include <string.h>

const char PAGE_HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<style>\n"
    ":root{color-scheme:light dark;--ink:#1f2328;--dim:#59636e;--paper:#fff;--panel:#f3f5f7;"
    "--good:#1a7f37;--warn:#9a6700;--bad:#cf222e}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e6edf3;--dim:#9198a1;--paper:#0d1117;"
    "--panel:#1b212a;--good:#3fb950;--warn:#d29922;--bad:#ff7b72}}\n"
    "body{font:16px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:62rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}\n"
    "h1{margin-bottom:0}h2{font-size:1.15rem;margin:2rem 0 .5rem}\n"
    "pre,code{font:13px/1.5 ui-monospace,monospace}\n"
    "pre{background:var(--panel);padding:.75rem;border-radius:6px;white-space:pre-wrap}\n"
    "table{border-collapse:collapse;width:100%}\n"
    "td,th{text-align:left;vertical-align:top;padding:.3rem .75rem .3rem 0;"
    "border-bottom:1px solid var(--panel)}\n"
    "th,figcaption,.dim{color:var(--dim);font-weight:400}th,.word{white-space:nowrap}\n";

const char *markdown_escaped(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};

    for (const char *at = markup_printable(arena, text); *at; at++) {
        if (strchr("\\`*_[]<>|~&$#@", *at))
            buffer_puts(&out, "\\");
        buffer_add(&out, *at == '\n' ? " " : at, 1);
    }
    return buffer_text(&out);
}

void markdown_add_fenced(Buffer *out, const char *language, const char *text)
{
    const char *fence = "```";

    while (strstr(text, fence))
        fence = text_format(out->arena, "%s`", fence);
    buffer_printf(out, "\n%s%s\n%s%s%s\n", fence, language, markup_printable(out->arena, text),
                  text_ends_with(text, "\n") ? "" : "\n", fence);
}
