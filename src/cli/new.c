#include "cli/cli.h"
#include "spec/starter.h"

int command_new(const struct invocation *invocation, struct error *err)
{
    const char *text;

    TRY(starter_text(invocation->operand,
                     invocation->operands.count > 1 ? invocation->operands.items[1] : NULL, &text,
                     err));
    fputs(text, stdout);
    return CX_OK;
}
