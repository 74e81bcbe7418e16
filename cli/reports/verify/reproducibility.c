#include "cli/reports/verify/reproducibility.h"

#include "verify/messages.h"

static const char *const STATES[] = {[RULE_NOT_APPLICABLE] = "not applicable",
                                     [RULE_PASSED] = "passed",
                                     [RULE_INCONCLUSIVE] = "inconclusive",
                                     [RULE_FAILED] = "failed"};

StringList reproducibility_lines(Arena *arena, const RuleResults *rules)
{
    StringList lines = {0};

    if (!rules->where)
        return lines;
    const char *label = rules->emulation ? text_format(arena, " (%s)", rules->emulation) : "";
    vec_push(arena, &lines, text_format(arena, "reproducibility on %s%s:", rules->where, label));
    for (int rule = 0; rule < REPRODUCIBILITY_RULES; rule++)
        vec_push(arena, &lines,
                 text_format(arena, "  %s: %s: %s",
                             reproducibility_title(arena, (ReproducibilityRule)rule),
                             STATES[rules->items[rule].state], rules->items[rule].explanation));
    return lines;
}

json_t *reproducibility_json(const RuleResults *rules)
{
    if (!rules->where)
        return json_null();
    json_t *list = json_array();
    for (int rule = 0; rule < REPRODUCIBILITY_RULES; rule++)
        (void)json_array_append_new(
            list, json_pack("{s:i, s:s, s:s, s:o}", "rule", rule + 1, "name",
                            reproducibility_name((ReproducibilityRule)rule), "result",
                            STATES[rules->items[rule].state], "explanation",
                            json_of_text(rules->items[rule].explanation)));
    return json_pack("{s:o, s:b, s:o, s:i, s:o}", "on", json_of_text(rules->where), "emulated",
                     rules->emulation != NULL, "emulation", json_of_text(rules->emulation), "seeds",
                     rules->seeds, "rules", list);
}
