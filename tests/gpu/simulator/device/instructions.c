/* The instructions of PTX that are more than an expression of C. */
#include "tests/gpu/simulator/device/kernel.h"

#include <fenv.h>

static const int MODES[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};

/* Volatile values keep the compiler from moving arithmetic across a change of mode. */
f64 ptx_rounded(RoundedOperation operation, Rounding rounding, f64 a, f64 b, f64 c)
{
    volatile f64 x = a;

    (void)fesetround(MODES[rounding]);
    volatile f64 result = operation == ROUNDED_ADD   ? x + b
                          : operation == ROUNDED_SUB ? x - b
                          : operation == ROUNDED_MUL ? x * b
                          : operation == ROUNDED_DIV ? x / b
                                                     : fma(x, b, c);
    (void)fesetround(FE_TONEAREST);
    return result;
}

f32 ptx_narrow(f64 value, Rounding rounding)
{
    volatile f64 wide = value;

    (void)fesetround(MODES[rounding]);
    volatile f32 result = (f32)wide;
    (void)fesetround(FE_TONEAREST);
    return result;
}

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7fff, HALF_ONE_ULP = 1 << 10 };

f32 ptx_from_half(u16 bits)
{
    int exponent = (bits & HALF_INFINITY) / HALF_ONE_ULP, fraction = bits % HALF_ONE_ULP;
    f32 size = ldexpf((f32)(exponent ? HALF_ONE_ULP + fraction : 2 * fraction), exponent - 25);

    if ((bits & HALF_INFINITY) == HALF_INFINITY)
        size = fraction ? NAN : INFINITY;
    return bits & HALF_SIGN ? -size : size;
}

u16 ptx_to_half(f64 value, Rounding rounding)
{
    static f64 (*const ROUND[])(f64) = {rint, trunc, floor, ceil};
    int sign = signbit(value) ? HALF_SIGN : 0;

    if (!isfinite(value))
        return (u16)(isnan(value) ? HALF_NAN : sign | HALF_INFINITY);
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    /* A fraction that rounds up to 2 carries into the exponent. */
    int bits =
        (exponent + 14) * HALF_ONE_ULP + (int)fabs(ROUND[rounding](ldexp(value, 10 - exponent)));
    if (bits < HALF_INFINITY)
        return (u16)(sign | bits);
    int rounds_outwards = rounding == ROUND_RN || rounding == (sign ? ROUND_RM : ROUND_RP);
    return (u16)(sign | (HALF_INFINITY - !rounds_outwards));
}

static u64 ones(u32 count)
{
    return count >= 64 ? UINT64_MAX : ((u64)1 << count) - 1;
}

u64 ptx_to_integer(f64 value, int bits, int is_signed, int source_bits)
{
    u64 most = ones((u32)(bits - is_signed));
    f64 limit = 2 * (f64)((most >> 1) + 1);

    if (isnan(value))
        return source_bits == 64 || bits == 64 ? ones((u32)bits - 1) + 1 : 0;
    if (value >= limit)
        return most;
    return is_signed ? (u64)(s64)fmax(value, -limit) : (u64)fmax(value, 0);
}

/* Unlike fmin and fmax, these put -0 below +0. */
f64 ptx_min(f64 a, f64 b)
{
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

f64 ptx_max(f64 a, f64 b)
{
    return isnan(b) || a > b || (a == b && !signbit(a)) ? a : b;
}

u64 ptx_high_product(u64 a, u64 b, int bits, int is_signed)
{
    return is_signed ? (u64)((__int128_t)(s64)a * (s64)b >> bits)
                     : (u64)((__uint128_t)a * b >> bits);
}

u64 ptx_add_with_carry(u64 a, u64 b, u32 carry_in, int bits, u32 *carry_out)
{
    __uint128_t sum = (__uint128_t)(a & ones((u32)bits)) + (b & ones((u32)bits)) + carry_in;

    *carry_out = (u32)(sum >> bits);
    return (u64)sum;
}

u64 ptx_extract(u64 value, u32 start, u32 length, int bits, int is_signed)
{
    u32 width = (u32)bits, from = start & 0xff, end = from + (length & 0xff);

    if (end == from)
        return 0;
    end = end < width ? end : width;
    u64 mask = from < end ? ones(end - from) : 0, field = mask ? value >> from & mask : 0;
    return is_signed && value & ~ones(end - 1) & ones(end) ? field | ~mask : field;
}

u64 ptx_insert(u64 field, u64 into, u32 start, u32 length)
{
    start &= 0xff;
    if (start >= 64)
        return into;
    u64 mask = ones(length & 0xff) << start;
    return (into & ~mask) | (field << start & mask);
}

u32 ptx_permute(u32 low, u32 high, u32 selectors)
{
    u64 bytes = (u64)high << 32 | low;
    u32 result = 0;

    for (u32 i = 0; i < 4; i++, selectors >>= 4) {
        u32 byte = bytes >> 8 * (selectors & 7) & 0xff;
        result |= (selectors & 8 ? 0xff * (byte >> 7) : byte) << 8 * i;
    }
    return result;
}

u32 ptx_bit_length(u64 value)
{
    return value ? (u32)(64 - __builtin_clzll(value)) : 0;
}

u32 ptx_count_ones(u64 value)
{
    return (u32)__builtin_popcountll(value);
}

u64 ptx_reverse(u64 value, int bits)
{
    u64 result = 0;

    for (int i = 0; i < bits; i++, value >>= 1)
        result = result << 1 | (value & 1);
    return result;
}

int ptx_source_lane(const Thread *thread, Shuffle mode, u32 operand, u32 bounds)
{
    int lane = (int)thread->laneid, step = (int)(operand % WARP_SIZE);
    int segment = (int)(bounds >> 8) % WARP_SIZE, first = lane & segment;
    int limit = first | ((int)(bounds % WARP_SIZE) & ~segment);

    if (mode == SHUFFLE_UP)
        return lane - step >= limit ? lane - step : -1;
    int source = mode == SHUFFLE_DOWN   ? lane + step
                 : mode == SHUFFLE_BFLY ? lane ^ step
                                        : first | (step & ~segment);
    return source <= limit ? source : -1;
}

u32 ptx_lanes_offering(const Thread *thread, u32 offer)
{
    u32 lanes = 0;

    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        lanes |= (u32)(thread->block->offers[lane] == offer) << lane;
    return lanes & thread->block->lanes_met;
}
