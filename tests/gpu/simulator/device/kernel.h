/* What a kernel sees once it is translated from PTX to C. TinyCC must be able to compile this. */
#ifndef NUMLIFT_TESTS_GPU_KERNEL_H
#define NUMLIFT_TESTS_GPU_KERNEL_H

#include <math.h>
#include <stdint.h>

/* PTX's names for them. */
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef float f32;
typedef double f64;

typedef union {
    u8 u8;
    u16 u16;
    u32 u32;
    u64 u64;
    s8 s8;
    s16 s16;
    s32 s32;
    s64 s64;
    f32 f32;
    f64 f64;
} Register;

enum { WARP_SIZE = 32 };

typedef struct {
    u32 x, y, z;
} Triple;

typedef struct {
    Triple ntid, ctaid, nctaid;
    char *shared;
    char **parameters;
    /* Of the warp that is running: the lanes that last met, and what each brought. */
    u32 lanes_met, offers[WARP_SIZE];
} Block;

typedef enum {
    THREAD_READY,
    THREAD_AT_WARP,
    THREAD_AT_BARRIER,
    THREAD_DONE,
    THREAD_TRAPPED
} Status;

/* To wait, a kernel returns. Its registers are then in `frame`, and it goes on from `resume`. */
typedef struct {
    Triple tid;
    u32 laneid, resume, offer;
    Status status;
    Block *block;
    void *frame;
} Thread;

typedef struct {
    Status (*run)(Thread *thread);
    u64 frame_bytes;  /* 0 if it never waits */
    u64 shared_bytes; /* what the launch asks for comes after these */
    int keeps_state;  /* between launches, in its module's variables */
} Kernel;

typedef enum { ROUND_RN, ROUND_RZ, ROUND_RM, ROUND_RP } Rounding;
typedef enum { ROUNDED_ADD, ROUNDED_SUB, ROUNDED_MUL, ROUNDED_DIV, ROUNDED_FMA } RoundedOperation;
typedef enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BFLY, SHUFFLE_IDX } Shuffle;

f64 ptx_rounded(RoundedOperation operation, Rounding rounding, f64 a, f64 b, f64 c);
f32 ptx_narrow(f64 value, Rounding rounding);
f32 ptx_from_half(u16 bits);
u16 ptx_to_half(f64 value, Rounding rounding);
/* Saturates. `value` is whole already. */
u64 ptx_to_integer(f64 value, int bits, int is_signed, int source_bits);
f64 ptx_min(f64 a, f64 b);
f64 ptx_max(f64 a, f64 b);
u64 ptx_high_product(u64 a, u64 b, int bits, int is_signed);
u64 ptx_add_with_carry(u64 a, u64 b, u32 carry_in, int bits, u32 *carry_out);
u64 ptx_extract(u64 value, u32 start, u32 length, int bits, int is_signed);
u64 ptx_insert(u64 field, u64 into, u32 start, u32 length);
u32 ptx_permute(u32 low, u32 high, u32 selectors);
u32 ptx_bit_length(u64 value);
u32 ptx_count_ones(u64 value);
u64 ptx_reverse(u64 value, int bits);
/* The lane to read from, or -1 if that is out of range. */
int ptx_source_lane(const Thread *thread, Shuffle mode, u32 operand, u32 bounds);
/* The lanes that met and brought `offer`. */
u32 ptx_lanes_offering(const Thread *thread, u32 offer);

/* CuPy compiles with -ftz, so single precision has no subnormal numbers. */
static inline f32 ptx_flush(f32 value)
{
    Register r;

    r.f32 = value;
    if (!(r.u32 & 0x7f800000))
        r.u32 &= 0x80000000;
    return r.f32;
}

/* TinyCC takes a cast of a static array's address for a constant of 32 bits. */
static inline u64 ptx_address(const void *pointer)
{
    return (u64)pointer;
}

static inline f32 ptx_f32_of(u32 bits)
{
    Register r;

    r.u32 = bits;
    return r.f32;
}

static inline f64 ptx_f64_of(u64 bits)
{
    Register r;

    r.u64 = bits;
    return r.f64;
}

#endif
