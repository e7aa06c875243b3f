#include "json/syntax.h"

#include <string.h>

#include "base/error.h"
#include "base/names.h"
#include "base/utf8.h"

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, PAST_SURROGATES = 0xe000, END = -1 };

typedef struct scanner {
    const char *at, *end;
    evq_status status;
    evq_error *error;
    const char *ignored_key;
    bool takes_any_escape;
} scanner;

static int next_character(const scanner *s) {
    return s->at < s->end ? (unsigned char)*s->at : END;
}

/* Moves past the next character if it is one of these. */
static bool accept_one_of(scanner *s, const char *characters) {
    if (next_character(s) <= 0 || !strchr(characters, next_character(s))) return false;
    s->at++;
    return true;
}

static bool accept_word(scanner *s, const char *word) {
    const size_t length = strlen(word);
    if ((size_t)(s->end - s->at) < length || memcmp(s->at, word, length) != 0) return false;
    s->at += length;
    return true;
}

static void skip_space(scanner *s) {
    while (accept_one_of(s, " \t\r\n")) continue;
}

static bool refuse_grammar(scanner *s, const char *message) {
    s->status = evqi_error_set(s->error, EVQ_ERROR_MALFORMED, "%s", message);
    return false;
}

static bool expected(scanner *s, const char *what) {
    if (next_character(s) == END) {
        s->status = evqi_error_set(s->error, EVQ_ERROR_TRUNCATED, "expected %s, but the text ends", what);
        return false;
    }
    size_t length = 1;
    while (s->at + length < s->end && !strchr(" \t\r\n,:[]{}\"", s->at[length])) length++;
    s->status = evqi_error_set(s->error, EVQ_ERROR_MALFORMED, "expected %s, not ", what);
    evqi_error_append_text(s->error, s->at, length);
    return false;
}

static bool scan_hex(scanner *s, uint32_t *code) {
    *code = 0;
    for (int i = 0; i < 4; i++) {
        const int digit = next_character(s);
        if (!accept_one_of(s, "0123456789abcdefABCDEF")) return expected(s, "four hex digits after `\\u`");
        *code = *code << 4 | (uint32_t)(digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
    }
    return true;
}

static bool is_escaped_byte(uint32_t code) {
    return code >= EVQI_ESCAPED_BYTE + 0x80 && code <= EVQI_ESCAPED_BYTE + 0xff;
}

/* Reads from a backslash to the end of its escape, or of the pair that it begins. */
static bool scan_escape(scanner *s, uint32_t *code) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *start = s->at++;
    if (accept_one_of(s, letters)) {
        *code = (uint32_t)meanings[strchr(letters, s->at[-1]) - letters];
        return true;
    }
    if (!accept_one_of(s, "u")) return expected(s, "an escape such as `\\n` or `\\\\`");
    if (!scan_hex(s, code)) return false;
    if (*code >= HIGH_SURROGATE && *code < LOW_SURROGATE && accept_word(s, "\\u")) {
        uint32_t low = 0;
        if (!scan_hex(s, &low)) return false;
        if (low >= LOW_SURROGATE && low < PAST_SURROGATES) {
            *code = 0x10000 + ((*code - HIGH_SURROGATE) << 10) + (low - LOW_SURROGATE);
        }
    }
    const bool is_half = *code >= HIGH_SURROGATE && *code < PAST_SURROGATES && !is_escaped_byte(*code);
    if (s->takes_any_escape || (*code && !is_half)) return true;
    s->at = start;
    return refuse_grammar(s, is_half ? "this is only half of a surrogate pair"
                                     : "a string cannot hold `\\u0000`");
}

static bool scan_string(scanner *s) {
    uint32_t code = 0;
    for (s->at++; next_character(s) != '"';) {
        if (next_character(s) < ' ') return expected(s, "the `\"` that ends the string");
        if (next_character(s) == '\\') {
            if (!scan_escape(s, &code)) return false;
            continue;
        }
        const size_t length = evqi_utf8_length(s->at, (size_t)(s->end - s->at));
        if (!length) return refuse_grammar(s, "the text is not UTF-8");
        s->at += length;
    }
    s->at++;
    return true;
}

static bool scan_digits(scanner *s) {
    const char *start = s->at;
    while (next_character(s) >= '0' && next_character(s) <= '9') s->at++;
    return s->at > start || expected(s, "a digit");
}

static bool scan_number(scanner *s) {
    accept_one_of(s, "-");
    const char *first = s->at;
    if (!scan_digits(s)) return false;
    if (*first == '0' && s->at > first + 1) {
        s->at = first;
        return refuse_grammar(s, "a number cannot have a leading zero");
    }
    if (accept_one_of(s, ".") && !scan_digits(s)) return false;
    if (!accept_one_of(s, "eE")) return true;
    accept_one_of(s, "+-");
    return scan_digits(s);
}

static bool scan_value(scanner *s, int depth);

static bool scan_member(scanner *s, int depth) {
    if (next_character(s) != '"') return expected(s, "a key in double quotes");
    const char *key = s->at;
    if (!scan_string(s)) return false;
    const bool is_ignored =
        depth == 1 && s->ignored_key && evqi_json_is((evqi_json){key, s->at}, s->ignored_key);
    skip_space(s);
    if (!accept_one_of(s, ":")) return expected(s, "`:`");
    if (!is_ignored) return scan_value(s, depth);
    s->takes_any_escape = true;
    const bool is_sound = scan_value(s, depth);
    s->takes_any_escape = false;
    return is_sound;
}

/* An array or an object. */
static bool scan_list(scanner *s, int depth) {
    if (depth == EVQI_JSON_MAX_DEPTH) {
        s->status = evqi_error_set(s->error, EVQ_ERROR_MALFORMED,
                                   "the text is nested past the limit of %d levels", EVQI_JSON_MAX_DEPTH);
        return false;
    }
    const bool is_object = *s->at++ == '{';
    const char *closer = is_object ? "}" : "]";
    skip_space(s);
    if (accept_one_of(s, closer)) return true;
    do {
        skip_space(s);
        if (!(is_object ? scan_member(s, depth + 1) : scan_value(s, depth + 1))) return false;
        skip_space(s);
    } while (accept_one_of(s, ","));
    return accept_one_of(s, closer) || expected(s, is_object ? "`,` or `}`" : "`,` or `]`");
}

static bool scan_value(scanner *s, int depth) {
    skip_space(s);
    const int first = next_character(s);
    if (first == '"') return scan_string(s);
    if (first == '{' || first == '[') return scan_list(s, depth);
    scanner ahead = *s;
    if (accept_word(&ahead, "NaN") || accept_word(&ahead, "Infinity") || accept_word(&ahead, "-Infinity")) {
        return refuse_grammar(
            s, "JSON has no such number: write \"NaN\", \"Infinity\" or \"-Infinity\" in quotes");
    }
    if (first == '-' || (first >= '0' && first <= '9')) return scan_number(s);
    return accept_word(s, "true") || accept_word(s, "false") || accept_word(s, "null") ||
           expected(s, "a value");
}

/* Such text begins with a byte order mark, or has a zero among its first two bytes. */
static bool is_wide(scanner s) {
    if (accept_word(&s, "\xff\xfe") || accept_word(&s, "\xfe\xff")) return true;
    return s.end - s.at >= 2 && (!s.at[0] || !s.at[1]);
}

evq_status evqi_json_check(evqi_json *text, const char *ignored_key, evq_error *error) {
    scanner s = {text->start, text->end, .error = error, .ignored_key = ignored_key};
    if (is_wide(s))
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the text looks like UTF-16 or UTF-32, not UTF-8");
    skip_space(&s);
    text->start = s.at;
    if (scan_value(&s, 0)) {
        text->end = s.at;
        skip_space(&s);
        if (next_character(&s) != END) expected(&s, "the text to end after one event");
    }
    if (s.status) text->start = s.at;
    return s.status;
}

bool evqi_json_next(evqi_json *rest, evqi_json *value) {
    scanner s = {rest->start, rest->end, .takes_any_escape = true};
    skip_space(&s);
    accept_one_of(&s, "[{,:");
    skip_space(&s);
    if (accept_one_of(&s, "]}")) return false;
    value->start = s.at;
    scan_value(&s, 0);
    value->end = rest->start = s.at;
    return true;
}

static size_t encode_utf8(uint32_t code, char bytes[4]) {
    if (code < 0x80 || is_escaped_byte(code)) {
        bytes[0] = (char)(code & 0xff);
        return 1;
    }
    const size_t length = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6) bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)((0xf00U >> length & 0xff) | code);
    return length;
}

size_t evqi_json_unescape(evqi_json string, char *text, size_t capacity) {
    scanner s = {.at = string.start + 1, .end = string.end - 1};
    size_t length = 0;
    while (s.at < s.end) {
        char bytes[4] = {*s.at};
        size_t count = 1;
        uint32_t code = 0;
        if (*s.at == '\\' && scan_escape(&s, &code)) {
            count = encode_utf8(code, bytes);
        } else {
            s.at++;
        }
        for (size_t i = 0; i < count; i++, length++) {
            if (length < capacity) text[length] = bytes[i];
        }
    }
    if (capacity) text[length < capacity ? length : capacity - 1] = '\0';
    return length;
}

bool evqi_json_is(evqi_json value, const char *string) {
    char text[16];
    return *value.start == '"' && evqi_json_unescape(value, text, sizeof text) < sizeof text &&
           strcmp(text, string) == 0;
}
