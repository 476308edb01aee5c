/* Queries of the flags that say which of a job's outputs are still wanted. */
#include "framework/job/state.h"

/* With staging, a movie is made from files and needs no picture. */
static unsigned flags_that_need_pictures(const job_state *state)
{
    return state->job->given.staging ? OUTPUT_WANTS_IMAGE : OUTPUT_WANTS_IMAGE | OUTPUT_WANTS_MOVIE;
}

static bool picture_has_flags(const job_state *state, size_t picture, unsigned any_of)
{
    for (unsigned target = 0; target < state->job->destinations->len; target++)
        if (*flags_of(state, picture, target) & any_of)
            return true;
    return false;
}

bool input_has_flags(const job_state *state, unsigned input, unsigned any_of)
{
    size_t count = pictures_per_input(state);
    for (size_t picture = input * count; picture < (input + 1) * count; picture++)
        if (picture_has_flags(state, picture, any_of))
            return true;
    return false;
}

bool picture_is_needed(const job_state *state, size_t picture)
{
    return picture_has_flags(state, picture, flags_that_need_pictures(state));
}

bool input_is_needed(const job_state *self, unsigned input)
{
    return input_has_flags(self, input, flags_that_need_pictures(self));
}
