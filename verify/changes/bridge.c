#include "verify/changes/bridge.h"

#include "verify/changes/anchors.h"
#include "verify/changes/versions.h"
#include "verify/messages.h"

static json_t *json_of_change(const SurveyedChange *change)
{
    json_t *names[] = {json_array(), json_array()}, *computing = json_array();
    json_t *spans = json_object(), *readers = json_object();
    Side shown = change->marks[SIDE_NEW].count ? SIDE_NEW : SIDE_OLD;

    each_side(side)
        vec_each(mark, change->marks[side])
            (void)json_array_append_new(names[side], json_of_path(mark->name));
    for (size_t i = 0; i < change->marks[shown].count; i++) {
        const Mark *mark = &change->marks[shown].items[i];
        json_t *name = json_array_get(names[shown], i);
        (void)json_object_set_new(spans, json_string_value(name),
                                  json_pack("[i,i]", mark->lines.first, mark->lines.last));
        (void)json_object_set_new(readers, json_string_value(name), json_of_paths(mark->readers));
        if (mark->computes)
            (void)json_array_append(computing, name);
    }
    return json_pack("{s:o,s:o,s:i,s:o,s:o,s:o,s:o,s:o,s:o,s:b,s:b,s:b,s:b,s:b,s:o}", "path",
                     json_of_path(change->path), "function", json_of_text(change->function), "line",
                     change->line, "marks", names[SIDE_NEW], "old_marks", names[SIDE_OLD], "spans",
                     spans, "readers", readers, "computing", computing, "obstacle",
                     json_of_text(change->obstacle), "foreign", change->is_foreign, "compiled",
                     change->is_compiled, "same_bits", change->same_bits, "adds_passes",
                     change->adds_passes, "thins_output", change->thins_output, "dead_names",
                     json_of_list(change->dead_names));
}

json_t *json_of_survey(const Survey *survey)
{
    json_t *changes = json_array(), *loops = json_array(), *tops[] = {json_array(), json_array()};

    vec_each(change, survey->changes)
        (void)json_array_append_new(changes, json_of_change(change));
    vec_each(loop, survey->loops)
        (void)json_array_append_new(loops,
                                    json_pack("{s:o,s:b}", "place", json_of_path(loop->place),
                                              "tests_less_often", loop->tests_less_often));
    each_side(side)
        vec_each(top, survey->top_level[side])
            (void)json_array_append_new(tops[side], json_pack("[o,i,i]", json_of_path(top->path),
                                                              top->lines.first, top->lines.last));
    return json_pack("{s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o}", "changes", changes, "loops", loops,
                     "functions", json_of_paths(survey->functions), "unpaired",
                     json_of_paths(survey->unpaired), "rewired", json_of_paths(survey->rewired),
                     "old_top_level", tops[SIDE_OLD], "top_level", tops[SIDE_NEW], "new_probes",
                     survey_probes(survey, SIDE_NEW));
}

void plan_trial(const Survey *survey, json_t *answer)
{
    json_t *wish = json_object_get(answer, "trial"), *shared = json_object_get(wish, "shared");

    if (!shared)
        return;
    json_t *probes[] = {survey_probes(survey, SIDE_OLD), survey_probes(survey, SIDE_NEW)};
    bool has_anchors =
        anchors_add(survey, field_texts(survey->arena, wish, "called_alike"), probes);
    each_side(side)
        (void)json_object_update(probes[side], shared);
    (void)json_object_set_new(
        answer, "trial",
        json_pack("{s:o,s:o}", "old_probes", probes[SIDE_OLD], "new_probes", probes[SIDE_NEW]));
    if (has_anchors)
        return;
    (void)json_object_del(answer, "trial");
    (void)json_object_set_new(answer, "noise_text",
                              json_string("no variable enters the changed code on both sides"));
}
