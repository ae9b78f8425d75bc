#include "util/pattern.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

const char *pattern_find(const char *pattern, const char *text, size_t length)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;

    if (!g_regex_match_full(regex, text, (gssize)length, 0, 0, &match, NULL))
        return NULL;
    g_match_info_fetch_pos(match, 0, &start, &end);
    return text_slice(text + start, (size_t)(end - start));
}

void pattern_replace(struct buffer *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);

    /* The text may be large, so it is copied only if it will change. */
    if (!g_regex_match(regex, text->data, 0, NULL))
        return;
    char *replaced = g_regex_replace_literal(regex, text->data, -1, 0, replacement, 0, NULL);
    free(text->data);
    *text = (struct buffer){replaced, strlen(replaced), strlen(replaced) + 1};
}
