/* An event's arguments in the packet encoding, without the id before them. Saves and logs store these too.
 *
 * The tables are trusted, and each level of struct is a level of recursion. `type->is_local` is not looked
 * at, but a `ptr` is refused. A call that fails leaves its writer or reader as it was. */
#ifndef EVQI_VALUES_H
#define EVQI_VALUES_H

#include <evq/wire.h>

/* Appends `gap` bytes for the caller to fill in and then the arguments, or only adds their size if the writer
 * has no buffer. EVQ_ERROR_VALUE for what reading would refuse, or else EVQ_ERROR_SPACE if they do not fit.
 */
evq_status evqi_values_write(evq_writer *writer, size_t gap, const evq_type_info *type, const void *args,
                             evq_error *error);

/* Whether the first `*size` bytes of the argument struct are always its encoding, so that a caller who
 * remembers the answer can write them with memcpy. Reading must still check them. */
bool evqi_values_are_plain(const evq_type_info *type, size_t *size);

/* Checks the arguments at the reader's position and moves past them, storing nothing. Sets `*scratch_size`
 * to enough for evqi_values_read at any alignment. EVQ_ERROR_TRUNCATED or EVQ_ERROR_MALFORMED. */
evq_status evqi_values_skip(evq_reader *reader, const evq_type_info *type, size_t *scratch_size,
                            evq_error *error);

/* Checks and reads them into the argument struct `args`. Strings point into the input, and `[]` items go in
 * the scratch: EVQ_ERROR_SPACE if they are sound but it is too small. A failure leaves `args` half written.
 */
evq_status evqi_values_read(evq_reader *reader, const evq_type_info *type, void *args, evq_error *error);

/* Reports that the scratch lacks `needed` bytes. */
evq_status evqi_scratch_refuse(const evq_reader *reader, const evq_type_info *type, uint64_t needed,
                               evq_error *error);

#endif
