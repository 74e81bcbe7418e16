/* One page with no script and nothing to fetch. Every text goes through markup_escaped. */
#include "cli/reports/document/document.h"
#include "cli/reports/markup.h"
#include "cli/reports/page.h"

static const char STYLES[] =
    ".good{color:var(--good)}.warn{color:var(--warn)}.bad{color:var(--bad)}\n"
    "p{margin:.4rem 0}table{margin:.75rem 0}.cells{overflow-x:auto}\n"
    "td:not(:last-child){white-space:nowrap}td:last-child{min-width:12rem}\n"
    "article{border-left:3px solid var(--dim);padding-left:.9rem;margin:1.25rem 0}\n"
    "article.good{border-color:var(--good)}article.warn{border-color:var(--warn)}"
    "article.bad{border-color:var(--bad)}article[class]{color:inherit}\n"
    "pre{margin:.4rem 0;padding:.5rem .75rem}pre .dim{user-select:none}\n"
    "mark{color:inherit;background:#d2992240;border-bottom:2px solid var(--warn)}\n"
    "dl{display:grid;grid-template-columns:2.5rem 1fr;gap:.15rem .5rem;margin:0}"
    "dt{color:var(--dim)}dd{margin:0}\n"
    "article.listing{margin:.6rem 0}article.listing p{margin:0}.listing b code{font-weight:700}\n"
    ".cost td:last-child{width:40%}.bar{height:1rem;margin-top:.25rem;background:#3b82c4}"
    ".bar.before{background:#8c959f}\n"
    ".pictures{display:flex;flex-wrap:wrap;gap:1rem}figure{margin:.75rem 0;flex:1 1 18rem}\n"
    "svg{display:block;width:100%}.pictures svg{border:1px solid var(--dim)}\n"
    ".plot{max-width:44rem}.plot text{font-size:12px;fill:var(--dim)}\n"
    ".diff{white-space:pre;overflow-x:auto;padding:0}\n"
    ".diff div{padding:0 .75rem;min-width:max-content}.add{background:#2ea04326}"
    ".remove{background:#f8514926}.file{font-weight:700}\n"
    ".diff b{display:inline-block;width:6.5em;user-select:none;font-weight:400}\n"
    "summary{font-size:1.15rem;font-weight:700;margin:2rem 0 .5rem;cursor:pointer}\n";

static const char *const CLASSES[] = {
    [STYLE_PLAIN] = "",       [STYLE_BOLD] = "",   [STYLE_DIM] = "dim", [STYLE_GOOD] = "good",
    [STYLE_WARNING] = "warn", [STYLE_BAD] = "bad", [STYLE_PLACE] = "",
};

static const char *code_span(Arena *arena, const char *code)
{
    return text_format(arena, "<code>%s</code>", markup_escaped(arena, code));
}

static const char *sentence(Arena *arena, const char *text)
{
    return sentence_marked_up(arena, text, markup_escaped, code_span);
}

static void add_element(Buffer *out, const char *tag, StyledText content)
{
    const char *class = CLASSES[content.style];

    buffer_printf(
        out, "<%s%s%s%s>%s</%s>", tag, *class ? " class=\"" : "", class, *class ? "\"" : "",
        (content.style == STYLE_PLACE ? code_span : sentence)(out->arena, content.text), tag);
}

static void add_term(Buffer *out, const char *name, StyledText content)
{
    if (!content.text)
        return;
    buffer_printf(out, "<dt>%s</dt>", name);
    add_element(out, "dd", content);
}

static void add_exhibit(Buffer *out, const Exhibit *exhibit)
{
    Arena *arena = out->arena;
    Excerpt excerpt = exhibit->excerpt;

    buffer_printf(out, "<article class=\"%s\"><p>", CLASSES[exhibit->code.style]);
    add_element(out, "b", exhibit->code);
    buffer_printf(out, " %s<br><span class=\"dim\">%s%s%s</span></p>\n",
                  sentence(arena, exhibit->message), code_span(arena, exhibit->label),
                  exhibit->time ? ", " : "", exhibit->time ? exhibit->time : "");
    buffer_printf(out, "<pre><span class=\"dim\">%d  </span>%s<mark>%s</mark>%s</pre>\n<dl>",
                  excerpt.line, markup_escaped(arena, excerpt.before),
                  markup_escaped(arena, excerpt.marked), markup_escaped(arena, excerpt.after));
    add_term(out, "Why", (StyledText){exhibit->why, STYLE_PLAIN});
    add_term(out, "Try", (StyledText){exhibit->advice, STYLE_PLAIN});
    add_term(out, "Fix", exhibit->fix);
    buffer_puts(out, "</dl></article>");
}

static void add_table(Buffer *out, const Block *table)
{
    buffer_puts(out, "<div class=\"cells\"><table>\n");
    for (size_t i = 0; i < table->cells.count; i++) {
        buffer_puts(out, i % table->columns ? "" : "<tr>");
        add_element(out, i < table->columns ? "th" : "td", table->cells.items[i]);
        buffer_puts(out, (i + 1) % table->columns ? "" : "</tr>\n");
    }
    buffer_puts(out, "</table></div>");
}

static void add_listing(Buffer *out, const Listing *listing)
{
    Arena *arena = out->arena;

    buffer_printf(out,
                  "<article class=\"listing %s\"><p><b>%s</b> <span class=\"dim\">%s</span> %s ",
                  CLASSES[listing->tag.style], code_span(arena, listing->place),
                  listing->code ? listing->code : "", sentence(arena, listing->message));
    if (listing->tag.text)
        add_element(out, "small", listing->tag);
    buffer_puts(out, "</p>");
    vec_each(detail, listing->details)
        add_element(out, "p", *detail);
    buffer_puts(out, "</article>");
}

static void add_block(Buffer *out, const Block *block)
{
    if (block->kind == BLOCK_EXHIBIT)
        add_exhibit(out, block->exhibit);
    else if (block->kind == BLOCK_TABLE)
        add_table(out, block);
    else if (block->kind == BLOCK_LISTING)
        add_listing(out, block->listing);
    else if (block->kind == BLOCK_LINES)
        buffer_printf(out, "<pre>%s</pre>", markup_escaped(out->arena, block->content.text));
    else if (block->kind == BLOCK_FIGURE)
        buffer_puts(out, block->figure.html ? block->figure.html : "");
    else if (block->is_folded)
        buffer_printf(out, "<details><summary>%s</summary>",
                      sentence(out->arena, block->content.text));
    else
        add_element(out, block->kind == BLOCK_HEADING ? "h2" : "p", block->content);
    if (block->command)
        buffer_printf(out, "\n<pre>%s</pre>", markup_escaped(out->arena, block->command));
}

const char *document_html(const Document *self)
{
    Buffer out = {.arena = self->arena};

    buffer_printf(&out, "%s%s</style>\n<title>numlift %s: %s</title>\n<h1>numlift %s: ", PAGE_HEAD,
                  STYLES, self->command, self->verdict.text, self->command);
    add_element(&out, "span", self->verdict);
    buffer_puts(&out, "</h1>\n");
    for (size_t i = 0; i < self->blocks.count; i++) {
        add_block(&out, &self->blocks.items[i]);
        buffer_puts(&out, document_ends_fold(self, i) ? "</details>\n" : "\n");
    }
    buffer_printf(&out, "<p class=\"dim\">numlift " NUMLIFT_VERSION ". %s</p>\n</html>\n",
                  self->credit ? self->credit : "");
    return buffer_text(&out);
}
