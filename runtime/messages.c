/* Outcomes in words. */
#include "polysoda/polysoda.h"

#include <stdio.h>

static const char *cause_and_remedy(psoda_ending ending)
{
    switch (ending) {
    case PSODA_NOT_FINISHED:
        return "the call was cancelled before this system finished";
    case PSODA_NOT_FINITE:
        return "the state or the right-hand side is not finite, and shorter steps did not help; "
               "check this system's parameters and y0, and whether the solution blows up or "
               "leaves the model's domain";
    case PSODA_STEP_TOO_SMALL:
        return "the step size fell below min_step or the rounding of t; the solution may blow up "
               "here, or min_step may be too large";
    case PSODA_NO_PROGRESS:
        return "no progress: the steps are far too short to reach the last output time; the model "
               "may be chattering at a discontinuity, or the span may need a larger max_steps";
    case PSODA_STEP_BUDGET:
        return "the step budget is used up; raise max_steps or loosen the tolerances";
    case PSODA_ZERO_TOLERANCE:
        return "a state is zero and its atol is zero, so no error is small enough; give it a "
               "positive atol";
    case PSODA_TOO_PRECISE:
        return "rtol and atol ask for more digits than a double has; loosen them, or check "
               "whether the solution blows up";
    case PSODA_MODEL_FAILED:
        return "the model reported an error";
    case PSODA_BAD_PIVOTS:
        return "the sparse LU's pivot order is unstable here, and the pivoting kernel could not "
               "run; free some memory, or loosen the tolerances";
    case PSODA_CHATTERING:
        return "no progress: events accumulate here, ever faster or without end; give the switch "
               "some hysteresis, or stop at a root";
    case PSODA_NEGATIVE_STATE:
        return "a non-negative state is driven below zero; check y0 and the doses, and that its "
               "outflows vanish when it is zero";
    case PSODA_STOPPED_AT_ROOT:
        return "reached a root whose action is to stop";
    case PSODA_STEADY:
        return "reached a steady state";
    case PSODA_PAUSED:
        return "paused; call again with pause.resume";
    case PSODA_BAD_CELL:
        return "this cell's times are not a finite distance apart, or its size is not from 1 to "
               "n_states";
    default:
        return "this is not an outcome that polysoda wrote";
    }
}

const char *psoda_outcome_message(const psoda_outcome *outcome, char *text, size_t size)
{
    if (!text || size == 0)
        return text;
    const char *retried = outcome && outcome->retried ? " (retried)" : "";
    if (!outcome)
        (void)snprintf(text, size, "outcome is NULL");
    else if (outcome->ending == PSODA_SUCCESS)
        (void)snprintf(text, size, "success: reached t = %.10g in %u steps%s", outcome->t_reached,
                       outcome->steps, retried);
    else
        (void)snprintf(text, size, "stopped at t = %.10g after %u steps%s: %s", outcome->t_reached,
                       outcome->steps, retried, cause_and_remedy(outcome->ending));
    return text;
}

const char *psoda_version(void)
{
    return PSODA_VERSION;
}
