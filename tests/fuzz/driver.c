/* libFuzzer's way in. FUZZ_TARGET names the parser. */
#include <stdint.h>
#include <stdlib.h>

#include "fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_run(getenv("FUZZ_TARGET"), bytes, size);
    return 0;
}
