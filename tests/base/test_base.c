/* Text, time, Unicode, the map and the JSON writer. */
#include "core/base/json_writer.h"
#include "core/base/map.h"
#include "core/base/simd.h"
#include "core/base/suggest.h"
#include "core/base/timestamp.h"
#include "core/base/unicode.h"
#include "core/event/value.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

static void assert_text(struct text actual, const char *expected)
{
    if (!text_equals(actual, text_from(expected)))
        fail_msg("got '%.*s', expected '%s'", TEXT_ARGS(actual), expected);
}

static void parses_times(UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"2026-01-02T03:04:05.6789012Z", "2026-01-02T03:04:05.6789012Z"},
        {"2026-01-02 03:04:05.678", "2026-01-02T03:04:05.6780000Z"},
        {"2026/1/2 3:04", "2026-01-02T03:04:00.0000000Z"},
        {"2026-01-02T00:30:00.123456789+01:00", "2026-01-01T23:30:00.1234567Z"},
        {"2024-02-29 23:00:00 -0530", "2024-03-01T04:30:00.0000000Z"},
        {"2000-12-31 UTC", "2000-12-31T00:00:00.0000000Z"},
        {"/Date(86400001+0100)/", "1970-01-02T00:00:00.0010000Z"},
        {"9999-12-31T23:59:59.9999999Z", "9999-12-31T23:59:59.9999999Z"},
        {"2100-02-29", NULL},
        {"01/02/2026", NULL},
        {"2026-01-02T24:00", NULL},
        {"2026-01-02 03:04 PM", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t time;
        char text[TIMESTAMP_TEXT_SIZE];
        assert_int_equal(timestamp_parse(text_from(cases[i][0]), &time), cases[i][1] != NULL);
        if (cases[i][1])
            assert_text(timestamp_format(time, text), cases[i][1]);
    }
}

static void reads_and_writes_durations(UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"87ms", "87 ms"},     {"3.25", "3.2 s"},    {"250 s", "4 min 10 s"},
        {"302M", "5 h 2 min"}, {"1.5d", "1 d 12 h"}, {"-1s", NULL},
        {"s", NULL},           {"1w", NULL},         {"1e30d", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ticks;
        char text[TIMESTAMP_TEXT_SIZE];
        assert_int_equal(duration_parse(text_from(cases[i][0]), &ticks), cases[i][1] != NULL);
        if (cases[i][1])
            assert_text(duration_format(ticks, text), cases[i][1]);
    }
}

static void parses_whole_numbers_only(UNUSED void **state)
{
    uint64_t number;
    int64_t negative;
    assert_true(text_to_u64(TEXT_OF("0xFFffFFffFFffFFff"), &number) && number == UINT64_MAX);
    assert_true(text_to_u64(TEXT_OF("18446744073709551615"), &number) && number == UINT64_MAX);
    assert_true(text_to_i64(TEXT_OF("-9223372036854775808"), &negative) && negative == INT64_MIN);
    static const char *const bad[] = {"", "0x", "18446744073709551616", "12a", " 1", "-1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(text_to_u64(text_from(bad[i]), &number));
}

static void finds_text_in_any_case(UNUSED void **state)
{
    assert_int_equal(text_find_nocase(TEXT_OF("c:|temp|\\TEMP\\"), TEXT_OF("\\Temp\\")), 8);
    assert_int_equal(text_find_nocase(TEXT_OF("aB"), TEXT_OF("b")), 1);
    assert_int_equal(text_find_nocase(TEXT_ABSENT, TEXT_OF("")), 0);
    assert_int_equal(text_find_nocase(TEXT_OF("a"), TEXT_OF("ab")), TEXT_NOT_FOUND);
}

static void folds_and_converts(UNUSED void **state)
{
    char out[64];
    assert_text((struct text){out, unicode_fold(TEXT_OF("AΣς\xFF𐐀İȺ"), out)}, "aσσ\xFF𐐨İⱥ");
    static const uint16_t units[] = {'a', 0xD83D, 0xDE00, 0xD800, 'b', 0xE9};
    assert_text((struct text){out, unicode_from_utf16(units, COUNT_OF(units), out)}, "a😀\uFFFDbé");
    uint16_t back[8];
    assert_int_equal(unicode_to_utf16(TEXT_OF("a😀"), back), 3);
    assert_memory_equal(back, units, 6);
}

static void every_vector_level_agrees(UNUSED void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char bytes[100], expected[100], actual[100];
        uint16_t units[100];
        size_t size = next_random(&seed) % 100;
        for (size_t i = 0; i < size; i++) {
            units[i] = (uint16_t)(next_random(&seed) % (next_random(&seed) % 80 ? 128 : round % 2 ? 256 : 65536));
            bytes[i] = (char)units[i];
        }
        for (unsigned level = SIMD_SSE2; level <= simd_best_level(); level++) {
            size_t run = simd_lower_ascii_at(SIMD_PORTABLE, bytes, size, expected);
            assert_int_equal(simd_lower_ascii_at(level, bytes, size, actual), run);
            assert_memory_equal(actual, expected, run);
            run = simd_narrow_ascii_at(SIMD_PORTABLE, units, size, expected);
            assert_int_equal(simd_narrow_ascii_at(level, units, size, actual), run);
            assert_memory_equal(actual, expected, run);
            assert_int_equal(simd_find_zero_unit_at(level, units, size),
                             simd_find_zero_unit_at(SIMD_PORTABLE, units, size));
        }
    }
}

static void every_vector_level_finds_the_first_occurrence(UNUSED void **state)
{
    uint64_t seed = 3;
    for (int round = 0; round < 20000; round++) {
        char bytes[80];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = "ab\xFF"[next_random(&seed) % 3];
        struct text needle = {bytes, 1 + next_random(&seed) % 7};
        size_t size = needle.size + next_random(&seed) % 64, expected = TEXT_NOT_FOUND;
        struct text text = {bytes + sizeof bytes - size, size};
        for (size_t at = size; at-- > 0;)
            expected = text_starts_with(text_skip(text, at), needle) ? at : expected;
        for (unsigned level = SIMD_PORTABLE; level <= simd_best_level(); level++)
            assert_int_equal(simd_find_at(level, text.data, text.size, needle.data, needle.size), expected);
    }
}

static void json_escapes_wherever_blocks_and_pieces_end(UNUSED void **state)
{
    static const char *const spellings[][2] = {
        {"\\", "\\\\"},      {"\"", "\\\""},          {"\n", "\\n"}, {"\x1F", "\\u001f"}, {"\x7F", "\\u007f"},
        {"\xFF", "\\ufffd"}, {"\xC2\x9B", "\\u009b"}, {"é", "é"},    {"€", "€"},          {"~", "~"},
        {" ", " "},
    };
    uint64_t seed = 4;
    for (int round = 0; round < 3000; round++) {
        struct buffer text = {0}, expected = {0}, out = {0};
        size_t count = next_random(&seed) % (round % 10 ? 40 : 1200), sparseness = 1 + next_random(&seed) % 20;
        buffer_add_char(&expected, '"');
        while (count--) {
            size_t which = next_random(&seed) % (COUNT_OF(spellings) * sparseness);
            buffer_add_string(&text, which < COUNT_OF(spellings) ? spellings[which][0] : "a");
            buffer_add_string(&expected, which < COUNT_OF(spellings) ? spellings[which][1] : "a");
        }
        buffer_add_char(&expected, '"');
        json_text(&(struct json_writer){&out}, NULL, buffer_text(&text));
        assert_text(buffer_text(&out), buffer_string(&expected));
        buffer_release(&text);
        buffer_release(&expected);
        buffer_release(&out);
    }
}

static void json_writes_whole_numbers(UNUSED void **state)
{
    struct buffer out = {0};
    struct json_writer json = {.out = &out};
    json_u64(&json, NULL, 0);
    json_u64(&json, NULL, UINT64_MAX);
    json_i64(&json, NULL, INT64_MIN);
    json_i64(&json, NULL, 10);
    assert_text(buffer_text(&out), "0,18446744073709551615,-9223372036854775808,10");
    buffer_release(&out);
}

static void the_map_agrees_with_an_array(UNUSED void **state)
{
    static char values[500];
    void *expected[500] = {0};
    struct map map = {0};
    uint64_t seed = 2;
    for (int round = 0; round < 50000; round++) {
        uint32_t key = next_random(&seed) % 500;
        assert_ptr_equal(map_get(&map, key), expected[key]);
        bool removes = next_random(&seed) % 2;
        if (removes)
            assert_ptr_equal(map_remove(&map, key), expected[key]);
        else
            assert_true(map_put(&map, key, &values[key]));
        expected[key] = removes ? NULL : &values[key];
    }
    map_release(&map);
}

static void hostile_text_stays_text(UNUSED void **state)
{
    const struct text hostile = TEXT_OF("\033[2J\"\\\n\xC2\x9B\xFF\xE2\x80\xAE\0é");
    struct buffer out = {0};
    buffer_add_printable(&out, hostile);
    assert_text(buffer_text(&out), "<U+001B>[2J\"\\<U+000A><U+009B><FF><U+202E><U+0000>é");
    buffer_clear(&out);
    struct json_writer json = {.out = &out};
    json_open_array(&json, NULL);
    json_text(&json, NULL, hostile);
    json_text(&json, NULL, TEXT_ABSENT);
    json_close_array(&json);
    assert_text(buffer_text(&out), "[\"\\u001b[2J\\\"\\\\\\n\\u009b\\ufffd\xE2\x80\xAE\\u0000é\",null]");
    buffer_release(&out);
}

static void spells_values_as_windows_does(UNUSED void **state)
{
    static const uint8_t bytes[] = {1, 2, 0, 0, 0, 0, 0, 5, 32, 0, 0, 0, 32, 2, 0, 0};
    struct arena arena = {0};
    assert_text(value_render_bytes(&arena, VALUE_SID, bytes, 16), "S-1-5-32-544");
    assert_text(value_render_bytes(&arena, VALUE_SID, bytes, 9), "010200000000000520");
    assert_text(value_render_bytes(&arena, VALUE_GUID, bytes, 16), "{00000201-0000-0500-2000-000020020000}");
    assert_text(value_render_bytes(&arena, VALUE_IP, bytes, 16), "102:0:0:5:2000:0:2002:0");
    assert_text(value_render_bytes(&arena, VALUE_IP, bytes, 4), "1.2.0.0");
    assert_text(value_render_number(&arena, VALUE_HEX, 0x1F10), "0x1f10");
    assert_text(value_render_number(&arena, VALUE_SIGNED, (uint64_t)INT64_MIN), "-9223372036854775808");
    arena_release(&arena);
}

static void suggests_only_near_names(UNUSED void **state)
{
    struct suggestion near = suggestion_for(TEXT_OF("Fromat")), far = suggestion_for(TEXT_OF("zip"));
    suggestion_consider(&near, TEXT_OF("fromage"));
    suggestion_consider(&near, TEXT_OF("format"));
    suggestion_consider(&far, TEXT_OF("id"));
    assert_text(near.best, "format");
    assert_null(far.best.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parses_times),
        cmocka_unit_test(reads_and_writes_durations),
        cmocka_unit_test(parses_whole_numbers_only),
        cmocka_unit_test(finds_text_in_any_case),
        cmocka_unit_test(folds_and_converts),
        cmocka_unit_test(every_vector_level_agrees),
        cmocka_unit_test(every_vector_level_finds_the_first_occurrence),
        cmocka_unit_test(json_escapes_wherever_blocks_and_pieces_end),
        cmocka_unit_test(json_writes_whole_numbers),
        cmocka_unit_test(the_map_agrees_with_an_array),
        cmocka_unit_test(hostile_text_stays_text),
        cmocka_unit_test(spells_values_as_windows_does),
        cmocka_unit_test(suggests_only_near_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
