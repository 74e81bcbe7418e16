#include "cli/reports/document/fit.h"

enum { SCREEN_LINES = 56, MOST_ON_SCREEN = 6 };
/* GitHub refuses more than 65,536 characters. */
enum { LONGEST_COMMENT = 60000, MOST_IN_COMMENT = 128 };

void fit_print(Composer compose, const void *subject, bool verbose, FILE *stream, size_t taken)
{
    Extent extent = {FORMAT_TEXT, verbose ? SIZE_MAX : MOST_ON_SCREEN};
    Document document = compose(subject, extent);

    while (!verbose && taken + document_height(&document, stream) > SCREEN_LINES && --extent.most)
        document = compose(subject, extent);
    document_print_blocks(&document, stream);
}

const char *fit_markdown(Composer compose, const void *subject, bool verbose)
{
    for (size_t most = SIZE_MAX;; most = most == SIZE_MAX ? MOST_IN_COMMENT : most / 2) {
        Document document = compose(subject, (Extent){FORMAT_MARKDOWN, most});
        const char *text = document_markdown(&document);
        if (verbose || most == 1 || strlen(text) <= LONGEST_COMMENT)
            return text;
    }
}

const char *fit_html(Composer compose, const void *subject)
{
    Document document = compose(subject, (Extent){FORMAT_HTML, SIZE_MAX});

    return document_html(&document);
}
