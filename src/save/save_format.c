#include "save/save_format.h"

static const uint8_t kinds[] = {
    [1] = EVQ_KIND_BOOL,     [2] = EVQ_KIND_I8,   [3] = EVQ_KIND_I16,   [4] = EVQ_KIND_I32,
    [5] = EVQ_KIND_I64,      [6] = EVQ_KIND_U8,   [7] = EVQ_KIND_U16,   [8] = EVQ_KIND_U32,
    [9] = EVQ_KIND_U64,      [10] = EVQ_KIND_F32, [11] = EVQ_KIND_F64,  [12] = EVQ_KIND_STRING,
    [13] = EVQ_KIND_VARIANT, [14] = EVQ_KIND_PTR, [15] = EVQ_KIND_ENUM, [16] = EVQ_KIND_STRUCT,
};

uint8_t evqi_code_of_kind(unsigned kind) {
    uint8_t code = sizeof kinds - 1;
    while (code && kinds[code] != kind) code--;
    return code;
}

uint8_t evqi_kind_of_code(uint64_t code) {
    return code < sizeof kinds ? kinds[code] : 0;
}

bool evqi_name_is_storable(const char *name) {
    bool has_namespace = false;
    for (size_t length = 0; *name; name++) {
        if (*name == '.' && !has_namespace) {
            has_namespace = true;
            length = 0;
        } else if ((unsigned char)*name < ' ' || *name == '\177' || ++length > EVQI_LONGEST_NAME) {
            return false;
        }
    }
    return true;
}

bool evqi_extent_add(evqi_extent *extent, const evq_field *field, evqi_extent inner) {
    if (field->kind == EVQ_KIND_STRUCT && inner.depth >= extent->depth) extent->depth = inner.depth + 1;
    uint64_t values = field->shape != EVQ_SHAPE_VARIABLE_ARRAY && inner.values ? inner.values : 1;
    if (field->shape == EVQ_SHAPE_FIXED_ARRAY) values *= field->length;
    if (!values || extent->values + values > EVQI_MAX_VALUES) return false;
    extent->values += (uint32_t)values;
    return extent->depth <= EVQI_MAX_DEPTH;
}
