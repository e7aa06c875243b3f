/* The parts of generated serializers that are the same for every schema. */
#include <evq/wire.h>

void evq_wire_copy_numbers(void *to, const void *from, size_t size, size_t count) {
    if (size == 1 || evq_wire_is_native()) {
        memcpy(to, from, size * count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        evq_wire_copy((char *)to + i * size, (const char *)from + i * size, size);
}
