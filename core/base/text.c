/* Comparing, searching and parsing text views. */
#include "core/base/text.h"

#include "core/base/bytes.h"
#include "core/base/simd.h"

#include <math.h>
#include <stdlib.h>

int ascii_hex_value(char c)
{
    char lower = ascii_lower(c);
    if (ascii_is_digit(c))
        return c - '0';
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

bool bytes_equal_nocase(const char *a, const char *b, size_t size)
{
    size_t at = 0;
    for (; at + 8 <= size; at += 8)
        if (ascii_lower_word(load_u64(a + at)) != ascii_lower_word(load_u64(b + at)))
            return false;
    for (; at < size; at++)
        if (a[at] != b[at] && ascii_lower(a[at]) != ascii_lower(b[at]))
            return false;
    return true;
}

size_t text_find(struct text text, struct text needle)
{
    if (needle.size > text.size)
        return TEXT_NOT_FOUND;
    return needle.size ? simd_find(text.data, text.size, needle.data, needle.size) : 0;
}

size_t text_find_nocase(struct text text, struct text needle)
{
    for (size_t at = 0; at + needle.size <= text.size; at++)
        if (text_starts_with_nocase(text_skip(text, at), needle))
            return at;
    return TEXT_NOT_FOUND;
}

size_t text_find_last_char(struct text text, char c)
{
    for (size_t at = text.size; at > 0; at--)
        if (text.data[at - 1] == c)
            return at - 1;
    return TEXT_NOT_FOUND;
}

struct text text_trim(struct text text)
{
    while (text.size && ascii_is_space(text.data[0]))
        text = text_skip(text, 1);
    while (text.size && ascii_is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool text_split(struct text *rest, char separator, struct text *part)
{
    if (!rest->data)
        return false;
    const char *end = memchr(rest->data, separator, rest->size);
    *part = end ? text_head(*rest, (size_t)(end - rest->data)) : *rest;
    *rest = end ? text_skip(*rest, part->size + 1) : TEXT_ABSENT;
    return true;
}

/* The top bit of each byte of the word that is `c`. */
static uint64_t bytes_that_are(uint64_t word, char c)
{
    const uint64_t ones = UINT64_MAX / 0xFF, differences = word ^ ones * (unsigned char)c;
    return ~(((differences & ones * 0x7F) + ones * 0x7F) | differences) & ones * 0x80;
}

struct text text_file_name(struct text path)
{
    size_t start = path.size;
    for (; start >= 8; start -= 8) {
        uint64_t word = load_u64(path.data + start - 8);
        uint64_t separators = bytes_that_are(word, '\\') | bytes_that_are(word, '/');
        if (separators)
            return text_skip(path, start - (size_t)__builtin_clzll(separators) / 8);
    }
    while (start > 0 && path.data[start - 1] != '\\' && path.data[start - 1] != '/')
        start--;
    return text_skip(path, start);
}

struct text text_cut(struct text text, size_t size)
{
    if (text.size <= size)
        return text;
    while (size > 0 && ((unsigned char)text.data[size] & 0xC0) == 0x80)
        size--;
    return text_head(text, size);
}

bool text_to_u64(struct text text, uint64_t *value)
{
    uint64_t base = 10;
    if (text.size > 2 && text.data[0] == '0' && ascii_lower(text.data[1]) == 'x') {
        base = 16;
        text = text_skip(text, 2);
    }
    uint64_t result = 0;
    for (size_t i = 0; i < text.size; i++) {
        int digit = ascii_hex_value(text.data[i]);
        if (digit < 0 || (uint64_t)digit >= base || __builtin_mul_overflow(result, base, &result) ||
            __builtin_add_overflow(result, (uint64_t)digit, &result))
            return false;
    }
    if (text.size)
        *value = result;
    return text.size > 0;
}

bool text_to_i64(struct text text, int64_t *value)
{
    bool negative = text.size && text.data[0] == '-';
    uint64_t magnitude;
    if (!text_to_u64(text_skip(text, negative), &magnitude) || magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool text_to_double(struct text text, double *value)
{
    int64_t whole;
    if (text_to_i64(text, &whole)) {
        *value = (double)whole;
        return true;
    }
    char copy[64];
    if (text.size == 0 || text.size >= sizeof copy || ascii_is_space(text.data[0]))
        return false;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    char *end;
    *value = strtod(copy, &end); /* the program leaves LC_NUMERIC at "C" */
    return end == copy + text.size && isfinite(*value);
}

char *text_duplicate(struct text text)
{
    char *copy = text.data ? malloc(text.size + 1) : NULL;
    if (copy) {
        memcpy(copy, text.data, text.size);
        copy[text.size] = '\0';
    }
    return copy;
}

size_t texts_keep(struct text *const *texts, size_t count, size_t limit_bytes, char **storage)
{
    size_t size = 1;
    for (size_t i = 0; i < count; i++) {
        *texts[i] = text_cut(*texts[i], limit_bytes);
        size += texts[i]->size;
    }
    char *block = malloc(size), *at = block;
    for (size_t i = 0; i < count; i++) {
        if (!block) {
            *texts[i] = TEXT_ABSENT;
        } else if (texts[i]->data) {
            texts[i]->data = memcpy(at, texts[i]->data, texts[i]->size);
            at += texts[i]->size;
        }
    }
    free(*storage);
    *storage = block;
    return block ? size : 0;
}
