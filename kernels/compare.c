/* Cuts the arrays into chunks for threads, and chunks into blocks. The cuts depend only on the
 * size, so the sums, and with them the whole result, do not depend on the number of threads. */
#include "kernels/compare.h"

#include "base/parallel.h"
#include "kernels/block.h"

#include <string.h>

enum { MOST_CHUNKS = 32, LEAST_CHUNK = 256 * BLOCK_ELEMENTS };

static bool has_avx2(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

const char *compare_instructions(void)
{
    return has_avx2() ? "avx2" : "baseline";
}

typedef struct {
    const ArrayPair *pair;
    Strided operands[2]; /* with no strides where they are those of C order */
    bool (*vectors)(const Block *block, ArrayErrors *out);
    size_t elements, chunk;
    ArrayErrors results[MOST_CHUNKS];
} Work;

static Strided simplified(const ArrayPair *pair, Strided operand)
{
    size_t stride = element_size(pair->type);

    for (size_t axis = pair->rank; operand.strides && axis-- > 0; stride *= pair->shape[axis])
        if (pair->shape[axis] != 1 && operand.strides[axis] != (ptrdiff_t)stride)
            return operand;
    return (Strided){.data = operand.data};
}

static inline void copy_row(char *out, const char *from, ptrdiff_t stride, size_t count,
                            size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * size, from + (ptrdiff_t)i * stride, size);
}

/* The block's elements side by side: where they are, or else gathered into `buffer`. */
static const char *fetch(const ArrayPair *pair, Strided operand, size_t start, size_t count,
                         char *buffer)
{
    size_t size = element_size(pair->type);

    if (!operand.strides)
        return (const char *)operand.data + start * size;
    size_t width = pair->shape[pair->rank - 1];
    ptrdiff_t stride = operand.strides[pair->rank - 1];
    for (size_t done = 0, run = 0; done < count; done += run) {
        const char *from = operand.data;
        for (size_t axis = pair->rank, rest = start + done; axis-- > 0; rest /= pair->shape[axis])
            from += (ptrdiff_t)(rest % pair->shape[axis]) * operand.strides[axis];
        run = width - (start + done) % width;
        run = run < count - done ? run : count - done;
        /* A constant size makes each copy one instruction. */
        if (size == sizeof(double))
            copy_row(buffer + done * size, from, stride, run, sizeof(double));
        else if (size == sizeof(float))
            copy_row(buffer + done * size, from, stride, run, sizeof(float));
        else
            copy_row(buffer + done * size, from, stride, run, size);
    }
    return buffer;
}

static void add_block(const Work *work, const Block *block, ArrayErrors *total)
{
    ArrayErrors errors;

    if (block->count % BLOCK_MULTIPLE || !work->vectors(block, &errors) ||
        (errors.unequal && !total->unequal) || (errors.mismatches && !total->mismatches))
        errors = block_carefully(block);
    errors_append(total, &errors);
}

static void compare_chunk(size_t index, void *data)
{
    Work *work = data;
    const ArrayPair *pair = work->pair;
    bool is_float = ELEMENTS[pair->type].epsilon > 0;
    size_t end = (index + 1) * work->chunk;
    char buffers[2][BLOCK_ELEMENTS * LARGEST_ELEMENT];
    ArrayErrors total = {0};

    end = end < work->elements ? end : work->elements;
    for (size_t start = index * work->chunk; start < end; start += BLOCK_ELEMENTS) {
        size_t count = end - start < BLOCK_ELEMENTS ? end - start : BLOCK_ELEMENTS;
        Block block = {.type = pair->type,
                       .expected = fetch(pair, work->operands[0], start, count, buffers[0]),
                       .actual = fetch(pair, work->operands[1], start, count, buffers[1]),
                       .count = count,
                       .rtol = is_float ? pair->rtol : 0,
                       .atol = is_float ? pair->atol : 0};
        add_block(work, &block, &total);
    }
    work->results[index] = total;
}

ArrayErrors compare_arrays(const ArrayPair *pair)
{
    Work work = {.pair = pair,
                 .operands = {simplified(pair, pair->expected), simplified(pair, pair->actual)},
                 .vectors = has_avx2() && !pair->baseline ? block_avx2 : block_baseline,
                 .elements = 1};
    ArrayErrors total = {0};

    for (size_t axis = 0; axis < pair->rank; axis++)
        work.elements *= pair->shape[axis];
    work.chunk = (work.elements / MOST_CHUNKS / LEAST_CHUNK + 1) * LEAST_CHUNK;
    size_t chunks = (work.elements + work.chunk - 1) / work.chunk;
    if (chunks == 1)
        compare_chunk(0, &work);
    else if (chunks)
        parallel_for(chunks, pair->threads, compare_chunk, &work);
    for (size_t i = 0; i < chunks; i++)
        errors_append(&total, &work.results[i]);
    return total;
}
