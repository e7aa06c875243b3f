/* Any bytes, as a hello and packets. Both decoders must agree, and what they accept must encode to the same
 * bytes. The same goes for a bus of modules, and for its hello.
 *
 * Schema: tests/packet/every.def tests/packet/realm.def tests/packet/saga.def
 * Seeds: tests/packet/golden
 */
#include <stdio.h>

#include "packet/agreement.h"
#include "saga_events.h"

static void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "%s\n", what);
    abort();
}

static void check_modules(const uint8_t *data, size_t size) {
    static uint8_t scratch[1 << 16];
    static evq_bus *bus;
    if (!bus) bus = evq_create(&saga_schema, NULL);
    const evq_schema *schema = evq_get_schema(bus);
    evq_reader reader = evq_make_reader(data, size, scratch, sizeof scratch);
    evq_writer writer = evq_make_writer(malloc(size + 1), size);
    evq_error error;
    if (evq_decode_hello(&reader, schema, &error) == EVQ_OK) {
        evq_writer hello = evq_make_writer(writer.data, reader.position);
        require(!evq_encode_hello(&hello, schema, NULL), "the hello is shorter than this side's");
        writer.size = hello.size;
    } else {
        require(!strchr(error.message, '\n'), error.message);
    }
    for (evq_event event; evq_decode(&reader, schema, &event, &error) == EVQ_OK; reader.scratch_used = 0)
        require(!evq_encode(&writer, &event, &error), error.message);
    require(writer.size == reader.position && !memcmp(writer.data, data, writer.size), "the bytes differ");
    free(writer.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    evq_reader reader = evq_make_reader(data, size, NULL, 0);
    evq_error error;
    evq_decode_hello(&reader, &every_schema, &error);
    evq_status status = EVQ_OK;
    for (size_t position = reader.position; !status;) {
        const char *fault = find_disagreement(data, size, &position, &status);
        require(!fault, fault);
    }
    check_modules(data, size);
    return 0;
}
