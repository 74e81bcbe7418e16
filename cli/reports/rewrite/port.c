#include "cli/reports/rewrite/port.h"

#include "cli/reports/verify/traffic.h"
#include "rewrite/library/target.h"

const char *port_status_name(PortStatus status)
{
    static const char *const NAMES[] = {
        [PORT_NOT_NEEDED] = "not_needed",           [PORT_VERIFIED] = "verified",
        [PORT_PARTLY_VERIFIED] = "partly_verified", [PORT_UNVERIFIED] = "unverified",
        [PORT_UNFINISHED] = "unfinished",           [PORT_FAILED] = "failed",
    };

    return NAMES[status];
}

static Outcome outcome_where_run(const Verdict *verdict)
{
    vec_each(result, verdict->changes)
        if (result->outcome == CLOSE)
            return CLOSE;
    return IDENTICAL;
}

Outcome port_outcome(const Port *port)
{
    if (port->status == PORT_VERIFIED)
        return outcome_where_run(port->on_target);
    return port->on_target && port->on_target->outcome == DIFFERENT ? DIFFERENT : INCONCLUSIVE;
}

const Verdict *port_verdict(const Port *port)
{
    return port->on_target ? port->on_target : port->standing_in;
}

static const char *backend_of(const Report *report, const Verdict *verdict)
{
    if (verdict != report->port->standing_in)
        return verdict->backend;
    return text_format(report->arena, "%s, standing in for %s", verdict->backend,
                       runtime_name(report->options->target));
}

static const char *why_unverified(const Report *report)
{
    const Port *port = report->port;

    if (report->job->run.kind == RUN_NONE)
        return "nothing was run";
    if (port->obstacle)
        return "it could not be run there";
    if (!port->on_target)
        return "verification was skipped";
    return text_format(report->arena, "%s was inconclusive",
                       run_with_settings(report->arena, &report->job->run));
}

static const char *agreement(const Report *report)
{
    const Verdict *verdict = report->port->on_target;

    if (!verdict)
        return "";
    return text_format(report->arena, "on %s with %s, against the original on NumPy: %s",
                       verdict->backend, run_with_settings(report->arena, &report->job->run),
                       outcome_name(outcome_where_run(verdict)));
}

static const char *status_sentence(const Report *report)
{
    Arena *arena = report->arena;
    const Port *port = report->port;
    const char *target = runtime_name(report->options->target);
    const Verdict *tried = port_verdict(port);

    if (port->status == PORT_FAILED && tried)
        return text_format(arena, "The port to %s is unfinished and unverified: %s %s on %s.",
                           target, run_with_settings(arena, &report->job->run),
                           tried->failure.message ? "fails" : "gives different results",
                           backend_of(report, tried));
    switch (port->status) {
    case PORT_NOT_NEEDED:
        return text_format(arena, "There was nothing to port to %s.", target);
    case PORT_VERIFIED:
        return text_format(arena, "The port is verified %s.", agreement(report));
    case PORT_PARTLY_VERIFIED:
        return text_format(arena, "Of the port's %zu sites, %zu %s verified %s. %s", port->sites,
                           port->sites_run, port->sites_run == 1 ? "is" : "are", agreement(report),
                           report_on_the_rest(report, true));
    case PORT_UNVERIFIED:
        return text_format(arena, "The port to %s is unverified: %s.", target,
                           why_unverified(report));
    default:
        return text_format(
            arena, "The port to %s is unfinished and unverified: %s left for a person.", target,
            text_format(arena, "%s %s", counted(arena, port->left.count, "site"),
                        port->left.count == 1 ? "is" : "are"));
    }
}

const char *port_sentence(const Report *report)
{
    const Verdict *verdict = report->port->on_target;
    const char *sentence = status_sentence(report);
    const char *warning = verdict ? traffic_warning(report->arena, &verdict->hot_loop) : NULL;

    return warning ? text_format(report->arena, "%s Its %s.", sentence, warning) : sentence;
}

static void add_comparison(const Report *report, const Verdict *verdict, Passages *passages)
{
    Arena *arena = report->arena;
    const Port *port = report->port;
    const Remark *failure = &verdict->failure;

    if (verdict->failures.count) {
        passages_add_failures(arena, passages, verdict);
    } else if (failure->message && failure->path) {
        passages_add_line(arena, passages,
                          text_format(arena, "the ported code stops at %s:%d: %s", failure->path,
                                      failure->line, failure->message));
    } else if (verdict->outcome == DIFFERENT) {
        passages_add_evidence(arena, passages, verdict);
        passages_add_traffic(arena, passages, verdict);
    } else if (port->left.count || verdict == port->standing_in) {
        passages_add_line(
            arena, passages,
            text_format(arena, "the RUN found no difference on %s", backend_of(report, verdict)));
        passages_add_traffic(arena, passages, verdict);
    } else {
        passages_add_evidence(arena, passages, verdict);
        passages_add_costs(arena, passages, verdict);
    }
}

Passages port_passages(const Report *report)
{
    const Port *port = report->port;
    Passages passages = {0};

    if (port->obstacle)
        passages_add_line(report->arena, &passages, port->obstacle);
    if (port_verdict(port))
        add_comparison(report, port_verdict(port), &passages);
    if (port->withheld)
        passages_add_line(
            report->arena, &passages,
            "so the port was not written to your files; without --in-place it goes to a "
            "branch, to be finished there");
    return passages;
}

StringList port_details(const Report *report)
{
    return passages_lines(report->arena, port_passages(report));
}
