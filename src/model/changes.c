#include "model/changes.h"

#include <stdlib.h>

void changes_free(struct changes *changes)
{
    free(changes->matches);
    free(changes->only_old);
    free(changes->only_new);
    free(changes->machine);
    free(changes->settings);
    *changes = (struct changes){0};
}
