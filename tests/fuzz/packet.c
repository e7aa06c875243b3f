/* Any bytes, as a hello and packets. Both decoders must agree, and what they accept must encode to the same
 * bytes. Seeds: tests/packet/golden
 */
#include <stdio.h>

#include "packet/agreement.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    evq_reader reader = evq_make_reader(data, size, NULL, 0);
    evq_error error;
    evq_decode_hello(&reader, &every_schema, &error);
    evq_status status = EVQ_OK;
    for (size_t position = reader.position; !status;) {
        const char *fault = find_disagreement(data, size, &position, &status);
        if (!fault) continue;
        fprintf(stderr, "%s\n", fault);
        abort();
    }
    return 0;
}
