/* What the readers share: the run under construction. */
#ifndef CX_IMPORT_BUILDER_H
#define CX_IMPORT_BUILDER_H

#include <jansson.h>

#include "import/import.h"
#include "util/lookup.h"
#include "util/rows.h"
#include "util/text.h"

struct builder {
    struct run *run;
    const char *path;
    const struct unit *unit; /* from the command line, or NULL */
    struct lookup points;
    struct buffer notes;
    const char *last_note;
    size_t samples;
    struct error *err;
};

/* Finds or adds the point with these values, one for each axis that the run has so far. */
int builder_point(struct builder *builder, const char *const *values, struct where where,
                  size_t *point);
/* Like builder_point, adding any axis that is new. */
int builder_named_point(struct builder *builder, const struct facts *axes, size_t *point);
/* Puts the points in the order of `ranks`, which has one for each. It ends the adding of points. */
void builder_renumber(struct builder *builder, const size_t *ranks);
/* Returns the new visit's position. */
size_t builder_visit(struct builder *builder, size_t point, int64_t replicate, int64_t round);
/* Adds to the visit at `index`. */
int builder_sample(struct builder *builder, size_t index, double seconds, struct where where);
/* Something that the reader of the results must know. It is stored with the run. */
void builder_note(struct builder *builder, const char *note);
/* Bad input that is not tied to a line. */
int builder_refuse(struct builder *builder, const char *what);
/* The unit named in the file, else the command line's, else seconds with a note. */
double builder_unit(struct builder *builder, const struct unit *named);

int read_table(struct builder *builder, const char *text, bool *found);
int read_list(struct builder *builder, const char *text);
int read_hyperfine(struct builder *builder, const json_t *root);
int read_google_benchmark(struct builder *builder, const json_t *root);
int read_nvbench(struct builder *builder, const json_t *root);

static inline const char *member_text(const json_t *object, const char *name)
{
    return text_intern(json_string_value(json_object_get(object, name)));
}

/* NaN if it is absent. A number inside a string counts. */
double member_number(const json_t *object, const char *name);

#endif
