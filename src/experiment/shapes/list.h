/* What the readers of shape files share. */
#ifndef CX_EXPERIMENT_SHAPES_LIST_H
#define CX_EXPERIMENT_SHAPES_LIST_H

#include "experiment/shapes/shapes.h"
#include "util/lookup.h"
#include "util/sheet.h"

struct shape_list {
    struct binding *binding;
    const char *path;
    struct lookup layers, names;
    struct error *err;
};

/* A repeat adds to the count of the first. `name` may be empty, and may end in `*COUNT`. */
int shape_list_add(struct shape_list *list, const struct layer *layer, const char *name,
                   double count, struct where where);
/* The same for a layer that is known to have run in a certain way. Shares add up as counts do. */
int shape_list_add_from(struct shape_list *list, const struct layer *layer, struct origin origin,
                        const char *name, double count, struct where where);
/* A warning about what the file holds and the list does not. NULL is nothing. */
void shape_list_note(struct shape_list *list, const char *note);

/* One of benchdnn's problem descriptions, which oneDNN's log uses too. It does not say
 * whether the layer is `transposed`. */
int benchdnn_parse(const char *text, bool transposed, struct where where, struct layer *layer,
                   const char **name, struct error *err);

int read_benchdnn_list(struct shape_list *list, const char *text, const char *path);
bool is_verbose_log(const char *text);
int read_verbose_log(struct shape_list *list, const char *text, const char *path);
int read_profiler_trace(struct shape_list *list, const char *text, const char *path);
/* Sets `*found` if the text has a header of layer keys. */
int read_shape_table(struct shape_list *list, const char *text, const char *path, bool *found);

#endif
