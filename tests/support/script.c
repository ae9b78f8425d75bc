#include "support/script.h"

#include <string.h>

#include "util/mem.h"
#include "util/text.h"

#define SCRIPT_ROW(name) {#name "=", &script.name},

struct script script = {.op = 1000, .wrong = -1, .crash = -1, .hang = -1, .refuse = -1, .slow = -1};

bool script_read(const char *argument)
{
    const struct {
        const char *prefix;
        double *value;
    } numbers[] = {SCRIPT_NUMBERS(SCRIPT_ROW)};

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (text_starts_with(argument, numbers[i].prefix)) {
            *numbers[i].value = strtod(argument + strlen(numbers[i].prefix), NULL);
            return true;
        }
    }
    script.log = text_starts_with(argument, "log=") ? fopen(argument + strlen("log="), "a") : NULL;
    return script.log && setvbuf(script.log, NULL, _IOLBF, 0) == 0;
}
