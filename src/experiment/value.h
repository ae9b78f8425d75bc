/* One value of one key. */
#ifndef CX_EXPERIMENT_VALUE_H
#define CX_EXPERIMENT_VALUE_H

#include "experiment/key_help.h"
#include "model/layer.h"
#include "util/names.h"

enum value_kind {
    VALUE_WORD,
    VALUE_NUMBER,
    VALUE_DURATION,
    VALUE_SIZES,   /* `text` is as dims_text writes it */
    VALUE_FORMULA, /* `text` holds one formula, or one for each dimension between semicolons */
};

/* A layer from a file of shapes, and how it ran in its model. */
struct origin {
    const char *defaults; /* KEY=VALUE words, of keys with the flag KEY_OF_SHAPE */
    double model_share, gradient_share;
    struct layer layer;
};

struct value {
    enum value_kind kind;
    const char *label; /* as axes show it */
    const char *text;  /* as the model's field reads it; equal values have equal text */
    double number;
    struct origin *origin; /* owned by its binding; NULL but for a layer in a file of shapes */
};

/* What a value's meaning depends on, besides its key. */
struct scope {
    const char *directory;       /* paths start here; NULL leaves files unopened */
    const char *const *backends; /* names given with --worker */
};

int value_parse(const struct key *key, const char *text, struct where where,
                const struct scope *scope, struct value *value, struct error *err);
struct value value_from_number(const struct key *key, enum value_kind kind, double number);
int value_check_range(const struct key *key, double number, struct where where, struct error *err);

/* A piece of a line, and where it starts. */
struct piece {
    const char *text;
    struct where where;
};

/* Splits at `separators` outside parentheses and quotes, and trims. The caller frees. */
size_t value_split(const char *text, struct where where, const char *separators,
                   struct piece **pieces);
/* Strips one pair of quotes, straight or curly, that encloses the whole text. */
const char *value_unquote(const char *text);
/* The closing quote for the one that opens at `at`, or NULL if none opens there. */
const char *value_quote_end(const char *at);

#endif
