/* Findings as SARIF and as GitHub's annotations. Both name a file from the repository's root, and
 * a notebook's line as that of its JSON. */
#include "assess/figures.h"
#include "cli/reports/check/machine.h"
#include "cli/reports/terminal.h"

#include <ctype.h>
#include <string.h>

/* Of each level, for each step of a job. */
enum { SHOWN_BY_GITHUB = 10 };

static const char *const LEVELS[] = {[RULE_BLOCKS] = "error",
                                     [RULE_REFACTOR] = "warning",
                                     [RULE_INFO] = "note",
                                     [RULE_SCALES] = "none"};

static const char *percent_encoded(Arena *arena, const char *text, bool (*keeps)(char))
{
    Buffer out = {.arena = arena};

    for (; *text; text++)
        buffer_printf(&out, keeps(*text) ? "%c" : "%%%02X", (unsigned char)*text);
    return buffer_text(&out);
}

static bool suits_uri(char byte)
{
    return isalnum((unsigned char)byte) || strchr("/-._~", byte);
}

static bool suits_message(char byte)
{
    return !strchr("%\r\n", byte);
}

static bool suits_property(char byte)
{
    return !strchr("%\r\n:,", byte);
}

static const char *whole_message(Arena *arena, const Item *item)
{
    const Finding *finding = item->finding;
    const char *fix = fix_sentence(arena, finding);
    Place place = source_place(item->file, finding->position.line);

    return text_format(arena, "%s%s. %s%s%s",
                       place.cell ? text_format(arena, "cell %d, line %d: ", place.cell, place.line)
                                  : "",
                       finding->message, finding->rule->why, fix ? " " : "", fix ? fix : "");
}

static json_t *json_of_message(const char *text)
{
    return json_pack("{s:o}", "text", json_of_text(text));
}

static json_t *sarif_rules(void)
{
    json_t *list = json_array();

    for (size_t i = 0; i < rule_count(); i++) {
        const RuleInfo *rule = rule_info(i);
        (void)json_array_append_new(
            list, json_pack("{s:s, s:s, s:o, s:o, s:o, s:{s:s}, s:{s:[s,s]}}", "id", rule->code,
                            "name", rule->name, "shortDescription", json_of_message(rule->title),
                            "fullDescription", json_of_message(rule->why), "help",
                            json_of_message(rule->advice ? rule->advice : rule->why),
                            "defaultConfiguration", "level", LEVELS[rule->class], "properties",
                            "tags", "performance", rule_class_name(rule->class)));
    }
    return list;
}

static json_t *sarif_artifact(Arena *arena, const SourceFile *file)
{
    if (source_is_outside(file))
        return json_pack("{s:s+}", "uri", "file://",
                         percent_encoded(arena, file->absolute, suits_uri));
    return json_pack("{s:s, s:s}", "uri", percent_encoded(arena, file->path, suits_uri),
                     "uriBaseId", "SRCROOT");
}

static json_t *sarif_region(Arena *arena, const Item *item)
{
    Position at = item_position(arena, item);

    if (item->file->notebook)
        return json_pack("{s:i}", "startLine", source_stored_line(item->file, at.line));
    return json_pack("{s:i, s:i, s:i, s:i}", "startLine", at.line, "startColumn", at.column,
                     "endLine", at.end_line, "endColumn", at.end_column);
}

static json_t *sarif_result(Arena *scratch, const Inspection *self, const Item *item)
{
    const Finding *finding = item->finding;
    double share = item_share(self, item);
    int index = 0;

    while (rule_info((size_t)index) != finding->rule)
        index++;
    return json_pack(
        "{s:s, s:i, s:s, s:s, s:o, s:[{s:{s:o, s:o}}], s:{s:s, s:b, s:o*}}", "ruleId",
        finding->rule->code, "ruleIndex", index, "kind",
        finding->class == RULE_SCALES ? "pass" : "fail", "level", LEVELS[finding->class], "message",
        json_of_message(whole_message(scratch, item)), "locations", "physicalLocation",
        "artifactLocation", sarif_artifact(scratch, item->file), "region",
        sarif_region(scratch, item), "properties", "fixable", fixable_name(finding->fix.how), "hot",
        finding->hot, "timeShare", share < 0 ? NULL : json_real(share));
}

static json_t *sarif_invocation(const Inspection *self)
{
    json_t *notices = json_array();

    vec_each(skip, self->job->skips)
        (void)json_array_append_new(
            notices, json_pack("{s:s, s:o, s:[{s:{s:o}}]}", "level", "warning", "message",
                               json_of_message(skip->message), "locations", "physicalLocation",
                               "artifactLocation", sarif_artifact(self->arena, skip->file)));
    return json_pack("{s:b, s:o}", "executionSuccessful", true, "toolExecutionNotifications",
                     notices);
}

void inspection_print_sarif(const Inspection *self)
{
    const char *root = percent_encoded(self->arena, self->job->project.root, suits_uri);
    json_t *run = json_pack(
        "{s:{s:{s:s, s:s, s:o}}, s:[o], s:{s:{s:s++}}, s:s, s:o, s:{s:s, s:s}}", "tool", "driver",
        "name", "numlift", "version", NUMLIFT_VERSION, "rules", sarif_rules(), "invocations",
        sarif_invocation(self), "originalUriBaseIds", "SRCROOT", "uri", "file://", root,
        text_ends_with(root, "/") ? "" : "/", "columnKind", "unicodeCodePoints", "results",
        json_array(), "properties", "verdict", readiness_name(self->judgement.verdict), "advice",
        course_name(self->judgement.course));
    json_t *log = json_pack("{s:s, s:s, s:[o]}", "$schema",
                            "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                            "schemas/sarif-schema-2.1.0.json",
                            "version", "2.1.0", "runs", run);

    print_json_with_items(self, log, "results", sarif_result);
}

static const char *github_place(Arena *arena, const Item *item)
{
    Position at = item_position(arena, item);

    if (item->file->notebook)
        return text_format(arena, "line=%d", source_stored_line(item->file, at.line));
    /* GitHub takes columns only within one line. */
    if (at.end_line > at.line)
        return text_format(arena, "line=%d,endLine=%d", at.line, at.end_line);
    return text_format(arena, "line=%d,col=%d,endLine=%d,endColumn=%d", at.line, at.column, at.line,
                       at.end_column);
}

static void print_annotation(const Item *item)
{
    const Finding *finding = item->finding;
    Arena *scratch = arena_new();
    const char *title = text_format(scratch, "%s %s", finding->rule->code, finding->rule->title);

    terminal_print(stdout, STYLE_PLAIN, "::%s file=%s,%s,title=%s::%s\n",
                   finding->class <= RULE_REFACTOR ? LEVELS[finding->class] : "notice",
                   percent_encoded(scratch, item->file->path, suits_property),
                   github_place(scratch, item), percent_encoded(scratch, title, suits_property),
                   percent_encoded(scratch, whole_message(scratch, item), suits_message));
    arena_free(scratch);
}

/* It comes first, so that it is among the notices that are shown. */
static void print_excess(const Inspection *self)
{
    static const char *const NOUNS[] = {"error", "warning", "notice"};
    size_t counts[COUNT_OF(NOUNS)] = {0};
    StringList parts = {0};
    bool exceeds = false;

    vec_each(item, self->items)
        counts[item->finding->class < RULE_INFO ? item->finding->class : RULE_INFO]++;
    for (size_t i = 0; i < COUNT_OF(NOUNS); i++) {
        exceeds |= counts[i] > SHOWN_BY_GITHUB;
        if (counts[i])
            vec_push(self->arena, &parts, figure_of(self->arena, counts[i], NOUNS[i]));
    }
    if (exceeds)
        terminal_print(stdout, STYLE_PLAIN,
                       "::notice title=numlift has more findings::GitHub shows only %d annotations "
                       "of each level, so those that matter most come first. This step's log has "
                       "all of them: %s.\n",
                       SHOWN_BY_GITHUB, prose_list(self->arena, parts));
}

void inspection_print_github(const Inspection *self)
{
    print_excess(self);
    vec_each(item, self->places)
        print_annotation(item);
    vec_each(item, self->items)
        if (!item->rank)
            print_annotation(item);
}
