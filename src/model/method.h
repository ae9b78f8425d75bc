/* The keys that hold for a whole run. Only the supervisor uses them, but they are in model/ because
 * all keys share one table. */
#ifndef CX_MODEL_METHOD_H
#define CX_MODEL_METHOD_H

#include <stdint.h>

enum order { ORDER_SHUFFLED, ORDER_SEQUENTIAL };
enum alternate { ALTERNATE_AUTO, ALTERNATE_NO, ALTERNATE_YES };
enum isolate { ISOLATE_AUTO, ISOLATE_NO, ISOLATE_YES };
enum statistic { STATISTIC_AUTO, STATISTIC_MEDIAN, STATISTIC_MEAN, STATISTIC_FIRST };

extern const char *const statistic_names[];

/* Times are in seconds; `precision`, `threshold` and `confidence` are fractions. */
struct method {
    const char *title;
    const char *baseline;
    int64_t seed;
    int64_t replicates;
    int64_t rounds;
    double precision;
    double budget;
    double timeout;
    enum order order;
    enum alternate alternate;
    enum isolate isolate;
    enum statistic statistic;
    double threshold;
    double confidence;
};

#endif
