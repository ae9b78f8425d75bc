#include "cli/cli.h"
#include "experiment/document.h"
#include "experiment/starter.h"
#include "util/decode.h"
#include "util/path.h"

/* A printed model is awkward to quote, so it may come from a file or from standard input. */
static int read_call(const char **call, struct error *err)
{
    bool is_piped = text_equal(*call, "-");
    struct buffer text;

    if (!is_piped && (!*call || !path_exists(*call)))
        return CX_OK;
    TRY(decode_file(is_piped ? "/dev/stdin" : *call, DOCUMENT_BYTES_MAX, &text, err));
    *call = buffer_finish(&text);
    return CX_OK;
}

int command_new(struct job *job, struct error *err)
{
    const char *call = job->operand, *text,
               *shape = job->operands.count > 1 ? job->operands.items[1] : NULL;
    struct names notes = {0};

    TRY(read_call(&call, err));
    int rc = starter_text(call, shape, &text, &notes, err);
    if (rc == CX_OK) {
        fputs(text, stdout);
        cli_say_all("note", &notes);
    }
    names_free(&notes);
    return rc;
}
