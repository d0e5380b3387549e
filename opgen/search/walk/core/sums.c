#include "sums.h"

#include <stdlib.h>

enum { LARGEST_SMALL_MULTIPLE = 256, CONSTANT_EFFORT = 3 };

/* |c| for a small integer, 2 for a half, and otherwise 0. */
static int small_multiple(const Field *f, element c) {
    if (f->logs) return is_sign(f, c);
    uint32_t n = field_export(f, c);
    if (n > f->p / 2) n = f->p - n;
    return n <= LARGEST_SMALL_MULTIPLE ? (int)n : n == f->p / 2 ? 2 : 0;
}

/* A rough price for multiplying by c, which is the same on every curve. */
static int effort(const Field *f, element c) {
    return is_sign(f, c) ? 0 : small_multiple(f, c) ? 1 : CONSTANT_EFFORT;
}

static void append(Sum *sum, int column, element coefficient) {
    sum->column[sum->count] = (uint16_t)column;
    sum->coefficient[sum->count++] = coefficient;
    sum->filter |= bit(column % 64);
}

static void add_form(Sums *sums, const Form *form) {
    Sum *sum = &sums->sum[sums->count++];
    sum->count = 0;
    sum->filter = 0;
    FOR_EACH(i, form->support) append(sum, (int)i, form->coefficient[i]);
}

/* Terms that two sums have in one ratio: their places in the first, and where that starts in the
 * second. */
typedef struct {
    int merit;
    const Sum *sum;
    uint64_t places;
    element other;
} Overlap;

static void find_overlap(const Field *f, const Sum *a, const Sum *b, Overlap *best) {
    element other[MAX_VALUES];
    uint64_t common = 0;
    for (int i = 0, j = 0; i < a->count && j < b->count;) {
        int left = a->column[i], right = b->column[j];
        if (left == right) common |= bit(i), other[i] = b->coefficient[j];
        i += left <= right;
        j += right <= left;
    }
    while (2 * size_of(common) + 1 > best->merit) {
        int first = first_of(common);
        element x = a->coefficient[first], y = other[first];
        uint64_t places = 0;
        FOR_EACH(i, common)
            if (mul(f, x, other[i]) == mul(f, y, a->coefficient[i])) places |= bit((int)i);
        int merit = 2 * size_of(places) + (magnitude(f, x) == magnitude(f, y));
        if (merit > best->merit) *best = (Overlap){merit, a, places, y};
        common &= ~places;
    }
}

/* Whether no earlier term has this coefficient, up to sign. Terms that do share one product. */
static bool opens_group(const Field *f, const Sums *sums, const Sum *sum, int place) {
    element size = magnitude(f, sum->coefficient[place]);
    for (int i = 0; i < place; i++)
        if (sum->column[i] != sums->one && magnitude(f, sum->coefficient[i]) == size) return false;
    return sum->column[place] != sums->one;
}

/* Scales a shared part so that it and its two uses take the least effort. */
static void scale_part(const Field *f, const Sums *sums, Sum *part, element other) {
    element ratio = mul(f, other, inverse(f, part->coefficient[0])), best = 1;
    element ratio_back = inverse(f, ratio);
    int least = INT32_MAX;
    for (int choice = -2; choice < part->count; choice++) {
        element outer = choice == -2 ? 1 : choice == -1 ? ratio_back : part->coefficient[choice];
        element inner = inverse(f, outer);
        int total = effort(f, outer) + (is_sign(f, ratio) ? 0 : effort(f, mul(f, outer, ratio)));
        for (int i = 0; i < part->count; i++)
            if (opens_group(f, sums, part, i))
                total += effort(f, mul(f, inner, part->coefficient[i]));
        if (total < least) least = total, best = inner;
        if (!least) break;
    }
    for (int i = 0; i < part->count; i++) part->coefficient[i] = mul(f, best, part->coefficient[i]);
}

/* Replaces a multiple of `part` in `sum`, if there is one, by a single term. */
static void substitute(const Field *f, Sum *sum, const Sum *part, element unit, int column) {
    if (part->filter & ~sum->filter) return;
    uint64_t places = 0;
    element ratio = 0;
    for (int i = 0, j = 0; j < part->count; i++) {
        if (i == sum->count || sum->column[i] > part->column[j]) return;
        if (sum->column[i] < part->column[j]) continue;
        if (!j) ratio = mul(f, sum->coefficient[i], unit);
        if (sum->coefficient[i] != mul(f, ratio, part->coefficient[j++])) return;
        places |= bit(i);
    }
    int count = sum->count;
    sum->count = 0;
    sum->filter = 0;
    for (int i = 0; i < count; i++)
        if (!(places & bit(i))) append(sum, sum->column[i], sum->coefficient[i]);
    append(sum, column, ratio);
}

/* Takes out the largest part that two sums share, as in Paar's method. */
static bool share_once(const Field *f, Sums *sums) {
    const Sum *longer[MAX_SUMS];
    int count = 0;
    Overlap best = {.merit = 3};
    for (int i = 0; i < sums->count; i++) {
        const Sum *sum = &sums->sum[i];
        if (sum->count < 2) continue;
        for (int j = 0; j < count; j++)
            if (sum->filter & longer[j]->filter) find_overlap(f, longer[j], sum, &best);
        longer[count++] = sum;
    }
    if (!best.sum) return false;
    Sum *part = &sums->sum[sums->count];
    part->count = 0;
    part->filter = 0;
    FOR_EACH(i, best.places) append(part, best.sum->column[i], best.sum->coefficient[i]);
    scale_part(f, sums, part, best.other);
    element unit = inverse(f, part->coefficient[0]);
    for (int i = 0; i < sums->count; i++)
        substitute(f, &sums->sum[i], part, unit, MAX_VALUES + sums->count);
    sums->count++;
    return true;
}

void sums_collect(const Sample *sample, const Circuit *circuit, Sums *sums) {
    sums->count = 0;
    sums->one = -1;
    for (int i = 0; i < circuit->size; i++) {
        const Gate *gate = &circuit->gate[i];
        if (gate->kind == GIVEN && gate->given == sample->one) sums->one = i;
        for (int j = 0; j < gate->arity; j++) add_form(sums, &gate->operand[j]);
    }
    for (int i = 0; i < sample->outputs; i++) add_form(sums, &circuit->output[i]);
    sums->forms = sums->count;
}

void sums_share(const Field *f, Sums *sums) {
    while (sums->count < MAX_SUMS && share_once(f, sums)) continue;
}

static int compare(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* The constant's place in the table, or the table's length. */
static int listing(const Sample *sample, element c) {
    uint32_t integer = field_export(sample->field, c);
    const uint32_t *found =
        bsearch(&integer, sample->listed, (size_t)sample->listed_count, sizeof integer, compare);
    return found ? (int)(found - sample->listed) : sample->listed_count;
}

static bool is_unlisted(const Sample *sample, element c) {
    return listing(sample, c) == sample->listed_count;
}

/* Names the product of a group of terms, so that one that recurs is counted once. */
static uint64_t group_name(const Field *f, const Sum *sum, int place) {
    element size = magnitude(f, sum->coefficient[place]);
    uint64_t name = size;
    for (int i = place; i < sum->count; i++)
        if (magnitude(f, sum->coefficient[i]) == size)
            name =
                mix(name) + 2u * sum->column[i] + (sum->coefficient[i] == sum->coefficient[place]);
    return name;
}

uint64_t sums_constant_product(const Field *f, const Sums *sums, const Sum *sum, int place) {
    element c = sum->coefficient[place];
    if (small_multiple(f, c) || !opens_group(f, sums, sum, place)) return 0;
    return group_name(f, sum, place) | bit(63);
}

Linear sums_count(const Sample *sample, const Sums *sums) {
    const Field *f = sample->field;
    Linear total = {0};
    uint64_t made[MAX_SUMS];
    int made_count = 0;
    for (const Sum *sum = sums->sum; sum < sums->sum + sums->count; sum++) {
        total.additions += sum->count ? sum->count - 1 : 0;
        for (int i = 0; i < sum->count; i++) {
            element c = sum->coefficient[i];
            if (is_sign(f, c)) continue;
            int multiple = small_multiple(f, c);
            if (sum->column[i] == sums->one) total.unlisted += !multiple && is_unlisted(sample, c);
            if (!opens_group(f, sums, sum, i)) continue;
            uint64_t name = group_name(f, sum, i);
            int earlier = 0;
            while (earlier < made_count && made[earlier] != name) earlier++;
            if (earlier < made_count) continue;
            if (made_count < MAX_SUMS) made[made_count++] = name;
            if (sample->listed_prices) total.by_value += sample->listed_prices[listing(sample, c)];
            if (multiple) total.small_multiples++, total.bits += last_of((uint64_t)multiple);
            else total.constants++, total.unlisted += is_unlisted(sample, c);
        }
    }
    return total;
}
