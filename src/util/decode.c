#include "util/decode.h"

#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "util/mem.h"
#include "util/path.h"

static bool begins_with(const struct buffer *text, const char *bytes, size_t length)
{
    return text->length >= length && memcmp(text->data, bytes, length) == 0;
}

static bool is_utf8(const struct buffer *text)
{
    for (size_t at = 0, step; at < text->length; at += step) {
        step = text_sequence_length(text->data + at);
        if (!step)
            return false;
    }
    return true;
}

/* NULL means UTF-8. Without a mark, UTF-16 shows itself by the zero half of an ASCII character. */
static const char *guess_encoding(const struct buffer *text)
{
    const char *bytes = text->data;

    if (begins_with(text, "\xff\xfe\0\0", 4))
        return "UTF-32LE";
    if (begins_with(text, "\0\0\xfe\xff", 4))
        return "UTF-32BE";
    if (begins_with(text, "\xff\xfe", 2) || (text->length >= 2 && bytes[0] && !bytes[1]))
        return "UTF-16LE";
    if (begins_with(text, "\xfe\xff", 2) || (text->length >= 2 && !bytes[0] && bytes[1]))
        return "UTF-16BE";
    return is_utf8(text) ? NULL : "WINDOWS-1252";
}

static bool convert(struct buffer *text, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);

    if ((intptr_t)converter == -1)
        return false;
    size_t capacity = 3 * text->length + 1, room = capacity - 1, left = text->length;
    char *converted = NEW(char, capacity), *out = converted, *in = text->data;
    bool whole = iconv(converter, &in, &left, &out, &room) != (size_t)-1;

    iconv_close(converter);
    free(text->data);
    *text = (struct buffer){converted, (size_t)(out - converted), capacity};
    return whole;
}

static void normalise(struct buffer *text)
{
    static const struct fold {
        const char *from;
        char to;
    } folds[] = {{"\r\n", '\n'},  {"\r", '\n'},  {"\u00a0", ' '},
                 {"\u202f", ' '}, {"\ufeff", 0}, {"\u200b", 0}};
    char *out = text->data;

    for (const char *in = text->data; *in;) {
        const struct fold *fold = NULL;

        if (*in == '\r' || (unsigned char)*in >= 0x80)
            for (size_t i = 0; i < COUNT_OF(folds) && !fold; i++)
                if (text_starts_with(in, folds[i].from))
                    fold = &folds[i];
        if (!fold) {
            *out++ = *in++;
            continue;
        }
        in += strlen(fold->from);
        if (fold->to)
            *out++ = fold->to;
    }
    *out = '\0';
    text->length = (size_t)(out - text->data);
}

int decode_text(struct buffer *text, const char *file, struct error *err)
{
    const char *encoding = guess_encoding(text);
    bool whole = !encoding || convert(text, encoding);

    if (!whole || strlen(text->data) != text->length) {
        struct where where = {text_intern(file), 1, 1};

        for (const char *at = text->data; *at; at++)
            where = *at == '\n' ? (struct where){where.file, where.line + 1, 1}
                                : (struct where){where.file, where.line, where.column + 1};
        error_describe(err, where, "this is not text: the file is binary, damaged or cut short");
        return error_hinted(err, CX_EINPUT, "save it as plain text in UTF-8");
    }
    normalise(text);
    return CX_OK;
}

int decode_file(const char *path, size_t limit, struct buffer *text, struct error *err)
{
    TRY(path_read(path, limit, text, err));
    int rc = decode_text(text, path, err);
    if (rc != CX_OK) {
        free(text->data);
        *text = (struct buffer){0};
    }
    return rc;
}
