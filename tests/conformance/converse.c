/* Usage: converse COMMAND. Starts a worker, sends it each line of standard input, and prints each
 * reply. */
#include <signal.h>
#include <stdlib.h>

#include "measure/child.h"

int main(int argc, char **argv)
{
    struct child child;
    struct error err = {0};
    json_t *request, *reply;

    signal(SIGPIPE, SIG_IGN);
    if (argc != 2)
        return 2;
    int rc = child_start(&child, &(struct launch){{"/bin/sh", "-c", argv[1]}}, stderr, &err);
    while (rc == CX_OK && (request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL))) {
        rc = child_ask(&child, request, 0, 600, &reply, &err);
        if (rc == CX_OK) {
            json_dumpf(reply, stdout, JSON_COMPACT);
            putchar('\n');
            json_decref(reply);
        }
    }
    child_end(&child);
    if (rc != CX_OK)
        error_print(stderr, &err);
    return rc != CX_OK;
}
