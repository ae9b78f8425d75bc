/* How coarse each point's timer is, as far as its samples show.
 *
 * A timer that ticks in microseconds reads both 1.0 and 1.3 us as a median of 1, in every
 * replicate. The replicates then agree exactly, and their spread says nothing of that error. */
#ifndef CX_ANALYZE_TIMER_STEP_H
#define CX_ANALYZE_TIMER_STEP_H

struct index;

struct timer_step {
    double seconds; /* for one operation; 0 where the samples show none that matters */
    /* The largest bias that the step can give the median and the mean, on a log scale. */
    double median_bias, mean_bias;
};

/* One for each point. The caller frees. */
struct timer_step *timer_steps_find(const struct index *index);

#endif
