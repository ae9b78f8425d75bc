#include "experiment/formula.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "experiment/key_help.h"
#include "util/text.h"

struct reader {
    const char *text;
    const char *at;
    struct where where;
    formula_lookup *lookup; /* NULL checks the syntax only */
    void *context;
    int depth;
    struct error *err;
};

static int read_sum(struct reader *reader, int64_t *value);

static char peek(struct reader *reader)
{
    reader->at += strspn(reader->at, " \t");
    return *reader->at;
}

static struct where here(const struct reader *reader)
{
    struct where where = reader->where;

    where.column += (int)text_width(reader->text, (size_t)(reader->at - reader->text));
    return where;
}

static int unexpected(struct reader *reader, const char *wanted)
{
    if (*reader->at)
        error_describe(reader->err, here(reader), "expected %s, found '%.40s'", wanted, reader->at);
    else
        error_describe(reader->err, here(reader), "expected %s after '%.40s'", wanted,
                       reader->text);
    return error_hinted(reader->err, CX_EINPUT,
                        "write a whole number, or arithmetic such as 2 * $channels");
}

static int apply(struct reader *reader, char sign, int64_t *left, int64_t right)
{
    bool overflow = false;

    if (!reader->lookup)
        return CX_OK;
    if (sign == '+')
        overflow = __builtin_add_overflow(*left, right, left);
    else if (sign == '-')
        overflow = __builtin_sub_overflow(*left, right, left);
    else if (sign == '*')
        overflow = __builtin_mul_overflow(*left, right, left);
    else if (right == 0)
        return error_at(reader->err, CX_EUNSUPPORTED, reader->where, "'%.80s' divides by zero",
                        reader->text);
    else if (*left == INT64_MIN)
        overflow = true;
    else
        *left = sign == '/' ? *left / right : *left % right;
    if (overflow)
        return error_at(reader->err, CX_EUNSUPPORTED, reader->where, "'%.80s' is too large",
                        reader->text);
    return CX_OK;
}

const char *formula_split_name(const char *name, size_t *layer)
{
    size_t digits = strspn(name, "0123456789");

    if (!digits || digits > 6 || name[digits] != '.')
        return name;
    *layer = strtoul(name, NULL, 10) - 1;
    return name + digits + 1;
}

static int read_reference(struct reader *reader, int64_t *value)
{
    struct where where = here(reader);
    const char *start = ++reader->at;
    size_t layer;

    while (isalnum((unsigned char)*reader->at) || *reader->at == '_' || *reader->at == '.')
        reader->at++;
    const char *name = text_lower(text_slice(start, (size_t)(reader->at - start)));
    const struct key *key = key_find(formula_split_name(name, &layer));
    if (!key)
        return key_unknown(name, where, reader->err);
    if (key->group == GROUP_RUN ||
        (key->type != KEY_COUNT && key->type != KEY_SIZES && key->type != KEY_COUNT_OR_DURATION)) {
        error_describe(reader->err, where, "$%s cannot stand in arithmetic", name);
        return error_hinted(reader->err, CX_EINPUT,
                            "use a point's counts, such as $channels or $kernel");
    }
    return reader->lookup ? reader->lookup(reader->context, name, value, reader->err) : CX_OK;
}

static int read_term(struct reader *reader, int64_t *value)
{
    char first = peek(reader);

    *value = 0;
    if (first == '$')
        return read_reference(reader, value);
    if (isdigit((unsigned char)first)) {
        for (; isdigit((unsigned char)*reader->at); reader->at++) {
            TRY(apply(reader, '*', value, 10));
            TRY(apply(reader, '+', value, *reader->at - '0'));
        }
        return CX_OK;
    }
    if (first != '(' && first != '-' && first != '+')
        return unexpected(reader, "a number");
    if (++reader->depth > NESTING_MAX)
        return error_at(reader->err, CX_EINPUT, here(reader),
                        "nesting is deeper than the limit of %d", NESTING_MAX);
    reader->at++;
    TRY(first == '(' ? read_sum(reader, value) : read_term(reader, value));
    reader->depth--;
    if (first != '(')
        return apply(reader, '*', value, first == '-' ? -1 : 1);
    if (peek(reader) != ')')
        return unexpected(reader, "')'");
    reader->at++;
    return CX_OK;
}

static int read_chain(struct reader *reader, const char *signs,
                      int (*read_operand)(struct reader *, int64_t *), int64_t *value)
{
    TRY(read_operand(reader, value));
    while (peek(reader) && strchr(signs, *reader->at)) {
        char sign = *reader->at++;
        int64_t right;

        TRY(read_operand(reader, &right));
        TRY(apply(reader, sign, value, right));
    }
    return CX_OK;
}

static int read_product(struct reader *reader, int64_t *value)
{
    return read_chain(reader, "*/%", read_term, value);
}

static int read_sum(struct reader *reader, int64_t *value)
{
    return read_chain(reader, "+-", read_product, value);
}

int formula_evaluate(const char *text, struct where where, formula_lookup *lookup, void *context,
                     int64_t *value, struct error *err)
{
    struct reader reader = {text, text, where, lookup, context, .err = err};

    TRY(read_sum(&reader, value));
    return peek(&reader) ? unexpected(&reader, "the end of the value") : CX_OK;
}
