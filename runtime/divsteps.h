/* Constant-time modular inversion by Bernstein and Yang's divsteps, with delta starting at 1/2.
 *
 * Include words.h, and define BNGEN_MODULUS_BITS as the largest modulus's size, before this.
 *
 * f and g start as m and a, and end as +-1 and 0. Throughout, d*a = f*s and e*a = g*s modulo m
 * for the caller's s, so d ends as +-s/a. A batch of steps depends only on the low words of f and
 * g, and is applied to the whole numbers as one matrix.
 */
#ifndef BNGEN_DIVSTEPS_H
#define BNGEN_DIVSTEPS_H

/* Steps in a batch, and bits in a digit. Two spare bits hold a sign and a matrix entry of 2^B. */
#define BNGEN_DIGIT_BITS (BNGEN_WORD_BITS - 2)
#define BNGEN_DIGIT_MASK ((word)-1 >> 2)
#define BNGEN_DIGITS ((BNGEN_MODULUS_BITS + 1) / BNGEN_DIGIT_BITS + 1)

/* Cores with short words have little room for code. */
#if BNGEN_WORD_BITS == 64
#define BNGEN_UNROLL_DIGITS BNGEN_UNROLL
#else
#define BNGEN_UNROLL_DIGITS
#endif

/* Least significant first. The last digit carries the sign, and the others are not negative. */
typedef struct {
    signed_word digit[BNGEN_DIGITS];
} signed_number;

typedef struct {
    signed_number f, g, d, e, m;
    word minus_m_inverse;
} division;

/* After a batch, 2^B*f = u*f + v*g and 2^B*g = q*f + r*g, with |u| + |v|, |q| + |r| <= 2^B. */
typedef struct {
    signed_word u, v, q, r;
} transition;

#ifdef BNGEN_HAS_DOUBLE_WORD

typedef signed_double_word accumulator;

BNGEN_INLINE void accumulate(accumulator *sum, signed_word a, signed_word b)
{
    *sum += (accumulator)a * b;
}

/* Removes the lowest digit. What is left is a signed word once the last product is in. */
BNGEN_INLINE signed_word take_digit(accumulator *sum, signed_word *left)
{
    word digit = (word)*sum & BNGEN_DIGIT_MASK;
    *sum >>= BNGEN_DIGIT_BITS;
    *left = (signed_word)*sum;
    return (signed_word)digit;
}

#else

typedef struct {
    word low, high;
} accumulator;

static inline void accumulate(accumulator *sum, signed_word a, signed_word b)
{
    word high;
    sum->low = mac(&high, (word)a, (word)b, sum->low, 0);
    sum->high += high - ((word)a & sign_mask((word)b)) - ((word)b & sign_mask((word)a));
}

static inline signed_word take_digit(accumulator *sum, signed_word *left)
{
    word digit = sum->low & BNGEN_DIGIT_MASK;
    sum->low = sum->low >> BNGEN_DIGIT_BITS | sum->high << 2;
    sum->high = sum->high >> BNGEN_DIGIT_BITS | sign_mask(sum->high) << 2;
    *left = (signed_word)sum->low;
    return (signed_word)digit;
}

#endif

/* The low words of f and g, and the matrix so far. `state` is -(delta + 1/2), which is negative
 * just when delta is positive. */
typedef struct {
    word state, f, g, u, v, q, r;
} low_words;

/* Returns a mask: whether f took the old g. */
BNGEN_INLINE word divstep(low_words *s)
{
    word positive = sign_mask(s->state), odd = bit_mask(s->g & 1), swap = positive & odd;
    /* An odd g becomes g - f or g + f. In the first case f becomes the old g. */
    s->g += ((s->f ^ positive) - positive) & odd;
    s->q += ((s->u ^ positive) - positive) & odd;
    s->r += ((s->v ^ positive) - positive) & odd;
    s->f += s->g & swap;
    s->u = (s->u + (s->q & swap)) << 1;
    s->v = (s->v + (s->r & swap)) << 1;
    s->g >>= 1;
    s->state = (s->state ^ swap) - 1;
    return swap;
}

BNGEN_INLINE void set_transition(transition *t, word u, word v, word q, word r)
{
    t->u = (signed_word)u;
    t->v = (signed_word)v;
    t->q = (signed_word)q;
    t->r = (signed_word)r;
}

/* x = (u*x + v*y + j*m)/2^B and y = (q*x + r*y + k*m)/2^B. Both divisions must be exact.
 * A null m stands for 0. */
BNGEN_INLINE void apply_transition(signed_number *x, signed_number *y, const transition *t,
                                   signed_word j, signed_word k, const signed_number *m)
{
    accumulator new_x = {0}, new_y = {0};
    signed_word x_top = 0, y_top = 0;
    for (size_t i = 0; i < BNGEN_DIGITS; i++) {
        accumulate(&new_x, t->u, x->digit[i]);
        accumulate(&new_x, t->v, y->digit[i]);
        accumulate(&new_y, t->q, x->digit[i]);
        accumulate(&new_y, t->r, y->digit[i]);
        if (m != NULL) {
            accumulate(&new_x, j, m->digit[i]);
            accumulate(&new_y, k, m->digit[i]);
        }
        /* The first digit out is 0, and the second overwrites it. */
        x->digit[i - (i > 0)] = take_digit(&new_x, &x_top);
        y->digit[i - (i > 0)] = take_digit(&new_y, &y_top);
    }
    x->digit[BNGEN_DIGITS - 1] = x_top;
    y->digit[BNGEN_DIGITS - 1] = y_top;
}

static word negative_mask(const signed_number *a)
{
    return sign_mask((word)a->digit[BNGEN_DIGITS - 1]);
}

/* The j that makes u*d + v*e + j*m divisible by 2^B, and keeps the quotient in (-2m, m): a
 * negative d or e counts as m larger, and what is added beyond that lies in (-2^B, 0]. */
static signed_word modulus_multiple(signed_word u, signed_word v, const division *n)
{
    word low = (word)u * (word)n->d.digit[0] + (word)v * (word)n->e.digit[0];
    word j = ((word)u & negative_mask(&n->d)) + ((word)v & negative_mask(&n->e));
    return (signed_word)(j - ((j - low * n->minus_m_inverse) & BNGEN_DIGIT_MASK));
}

static inline void apply_to_all(division *n, const transition *t)
{
    apply_transition(&n->f, &n->g, t, 0, 0, NULL);
    apply_transition(&n->d, &n->e, t, modulus_multiple(t->u, t->v, n),
                     modulus_multiple(t->q, t->r, n), &n->m);
}

#if BNGEN_WORD_BITS == 64

BNGEN_INLINE word shift_down(word a, int bits)
{
    return (word)((signed_word)a >> bits);
}

/* The low bits of -f - 1 and of g, each with its row of the matrix above it, so that one sum serves
 * all three. The fields start at bits 7, 25 and 43, are signed, and in 16 steps stay within 2^16.
 *
 * g's parity is in bit 7, so that extending the sign of a byte makes its mask. The bits below are
 * noise, in g and in the state, which starts at bit 7 too. Noise never borrows, since only bits
 * that are set in g are taken from it. A swap takes them all, so none reaches `not_f`. */
typedef struct {
    word state, not_f, g;
} packed_words;

/* An odd g becomes g - f in a swap, or else g + f + 1, whose 1 is shifted into the noise. */
BNGEN_INLINE void packed_divstep(packed_words *p)
{
    word odd = opaque((word)(int8_t)p->g), positive = sign_mask(p->state), swap = positive & odd;
    word sum = p->g - ((p->not_f ^ positive) & odd);
    p->state = (p->state ^ swap) - 128;
    p->not_f = opaque(p->not_f - (sum & swap));
    p->g = shift_down(sum, 1);
}

/* The low word of -f or of g, and its row of the batch's matrix so far. */
typedef struct {
    word low, of_f, of_g;
} tracked_word;

typedef struct {
    word state;
    tracked_word minus_f, g;
} open_batch;

/* The matrix starts as `unit` times the identity. */
BNGEN_INLINE open_batch start_batch(word state, word f, word g, word unit)
{
    return (open_batch){state, {0 - f, 0 - unit, 0}, {g, 0, unit}};
}

BNGEN_INLINE word finish_batch(transition *t, const open_batch *b)
{
    set_transition(t, 0 - b->minus_f.of_f, 0 - b->minus_f.of_g, b->g.of_f, b->g.of_g);
    return b->state;
}

BNGEN_INLINE packed_words pack_rows(const open_batch *b, int steps)
{
    word not_f = (b->minus_f.low & 0xfffe) << 7, g = (b->g.low & 0xffff) << 7;
    word one = (word)1 << steps;
    return (packed_words){b->state, not_f + (one << 25), g + (one << 43)};
}

BNGEN_INLINE tracked_word unpack_row(const open_batch *b, word packed, int steps)
{
    word x = shift_down((packed + ((word)1 << 24)) << 21, 46);
    word y = shift_down(packed + ((word)1 << 42), 43);
    return (tracked_word){(x * b->minus_f.low + y * b->g.low) >> steps,
                          x * b->minus_f.of_f + y * b->g.of_f, x * b->minus_f.of_g + y * b->g.of_g};
}

BNGEN_INLINE void unpack_rows(open_batch *b, const packed_words *p, int steps)
{
    *b = (open_batch){p->state, unpack_row(b, p->not_f, steps), unpack_row(b, p->g, steps)};
}

/* From 1 to B steps. A short batch's matrix is scaled to that of a whole one. */
BNGEN_INLINE word first_batch(transition *t, const division *n, int left)
{
    word unit = (word)1 << (BNGEN_DIGIT_BITS - left);
    open_batch b = start_batch((word)-1 << 7, (word)n->f.digit[0], (word)n->g.digit[0], unit);
    for (; left > 0; left -= 16) {
        const int steps = left < 16 ? left : 16;
        packed_words p = pack_rows(&b, steps);
        for (int i = 0; i < steps; i++)
            packed_divstep(&p);
        unpack_rows(&b, &p, steps);
    }
    return finish_batch(t, &b);
}

/* (u*f + v*g)/2^B, modulo 2^B. */
BNGEN_INLINE word next_digit(signed_word u, signed_word v, const division *n)
{
    const size_t next = BNGEN_DIGITS > 1;
    word above = (word)u * (word)n->f.digit[next] + (word)v * (word)n->g.digit[next];
    accumulator sum = {0};
    signed_word carry;
    accumulate(&sum, u, n->f.digit[0]);
    accumulate(&sum, v, n->g.digit[0]);
    (void)take_digit(&sum, &carry);
    return (word)carry + (next ? above : 0);
}

/* Half of apply_transition, a product at a time: r = (u*x + v*y + j*m)/2^B. m may be null. */
typedef struct {
    signed_number *r;
    const signed_number *x, *y, *m;
    signed_word u, v, j;
    accumulator sum;
} row_sum;

BNGEN_INLINE size_t terms_of(const row_sum *s)
{
    return s->m == NULL ? 2 : 3;
}

BNGEN_INLINE void add_product(row_sum *s, size_t digit, size_t term)
{
    const signed_number *number = term == 0 ? s->x : term == 1 ? s->y : s->m;
    signed_word top;
    accumulate(&s->sum, term == 0 ? s->u : term == 1 ? s->v : s->j, number->digit[digit]);
    if (term + 1 < terms_of(s))
        return;
    s->r->digit[digit - (digit > 0)] = take_digit(&s->sum, &top);
    if (digit + 1 == BNGEN_DIGITS)
        s->r->digit[digit] = top;
}

/* Each step waits for the one before, so a core has time for products between them. `bngen tune`
 * searches for their places. They come in 15 even shares, of which at most MOST_SHARES follow a step.
 * Hexadecimal digit k of the order is how many shares come before step k. */
#ifndef BNGEN_MATRIX_ORDER
#define BNGEN_MATRIX_ORDER 0xfedcba9876543210
#define BNGEN_MOST_SHARES 1
#define BNGEN_SEPARATE_MATRIX 0 /* or else they all come first, in loops */
#define BNGEN_LOOSE_MATRIX 0    /* or else the compiler may move them */
#define BNGEN_LOOPED_MATRIX 0   /* or else its two rows share their code */
#endif

/* That pays only if the loops are unrolled, and above 18 digits it takes too much code. */
#if defined(BNGEN_UNROLLS) && defined(BNGEN_HAS_DOUBLE_WORD) && BNGEN_DIGITS <= 18
#define BNGEN_INTERLEAVES (!BNGEN_SEPARATE_MATRIX)
#else
#define BNGEN_INTERLEAVES false
#endif

BNGEN_INLINE size_t products_before(const row_sum *s, size_t step)
{
    return (size_t)(BNGEN_MATRIX_ORDER >> 4 * step & 15) * terms_of(s) * BNGEN_DIGITS / 15;
}

BNGEN_INLINE void add_products_after(row_sum *s, packed_words *p, size_t step)
{
    const size_t terms = terms_of(s), first = products_before(s, step);
    if (!BNGEN_LOOSE_MATRIX)
        p->g = in_order(p->g);
    /* A looser bound, although it folds away, leaves gcc with code that is a tenth slower. */
    BNGEN_UNROLL
    for (size_t i = 0; i < (BNGEN_MOST_SHARES * 3 * BNGEN_DIGITS + 14) / 15; i++)
        if (first + i < products_before(s, step + 1))
            add_product(s, (first + i) / terms, (first + i) % terms);
    if (!BNGEN_LOOSE_MATRIX)
        p->g = in_order(p->g);
}

/* Applies t, and replaces it with the next batch's matrix. The four quarters of that batch, of 15,
 * 15, 16 and 16 steps, make the new f, g, d and e. The new f and d wait in `spare`.
 * With LOOPED_MATRIX, the inner loop runs two quarters on one copy of the code. */
BNGEN_INLINE word next_batch(transition *t, word state, division *n, signed_number *spare)
{
    open_batch b = start_batch(state, next_digit(t->u, t->v, n), next_digit(t->q, t->r, n), 1);
    if (!BNGEN_INTERLEAVES)
        apply_to_all(n, t);
    BNGEN_UNROLL
    for (int quarter = 0; quarter < 4; quarter += 1 + BNGEN_LOOPED_MATRIX) {
        const int cofactors = quarter / 2, steps = 15 + cofactors;
        word second = (word)(quarter % 2);
        BNGEN_NO_UNROLL
        do {
            signed_number *x = cofactors ? &n->d : &n->f, *y = cofactors ? &n->e : &n->g;
            row_sum s = {.r = second ? y : spare, .x = x, .y = y, .m = cofactors ? &n->m : NULL,
                         .u = second ? t->q : t->u, .v = second ? t->r : t->v};
            packed_words p = pack_rows(&b, steps);
            if (BNGEN_LOOPED_MATRIX) {
                /* Or gcc peels off the first row, and multiplies by u and v as double words. */
                second = opaque(second);
                s.u = (signed_word)opaque((word)s.u);
                s.v = (signed_word)opaque((word)s.v);
            }
            if (cofactors) {
                packed_divstep(&p);
                s.j = modulus_multiple(s.u, s.v, n);
            }
            BNGEN_UNROLL
            for (size_t step = 0; step < 15; step++) {
                packed_divstep(&p);
                if (BNGEN_INTERLEAVES)
                    add_products_after(&s, &p, step);
            }
            unpack_rows(&b, &p, steps);
            if (BNGEN_INTERLEAVES && second)
                *x = *spare;
        } while (BNGEN_LOOPED_MATRIX && ++second < 2);
    }
    return finish_batch(t, &b);
}

/* The short batch goes first, since no products fall between its steps. The last matrix is needed
 * only for d, and for bit 1 of f, which tells -1 from 1. */
BNGEN_OUT_OF_LINE word run_batches(division *n, int first_steps, int whole_batches)
{
    transition t;
    signed_number spare;
    row_sum last = {.r = &n->d, .x = &n->d, .y = &n->e, .m = &n->m};
    word state = first_batch(&t, n, first_steps);
    for (; whole_batches > 0; whole_batches--)
        state = next_batch(&t, state, n, &spare);
    wipe(&spare, sizeof spare);
    last.u = t.u;
    last.v = t.v;
    last.j = modulus_multiple(t.u, t.v, n);
    BNGEN_UNROLL
    for (size_t i = 0; i < BNGEN_DIGITS; i++) {
        add_product(&last, i, 0);
        add_product(&last, i, 1);
        add_product(&last, i, 2);
    }
    return bit_mask(next_digit(t.u, t.v, n) >> 1 & 1);
}

/* Brings d to its end. Returns a mask: whether f ends as -1. Skipping steps for a public input
 * would gain no more than its branches cost. */
BNGEN_INLINE word run_divsteps(division *n, int steps, bool is_public)
{
    (void)is_public;
    return run_batches(n, (steps - 1) % BNGEN_DIGIT_BITS + 1, (steps - 1) / BNGEN_DIGIT_BITS);
}

#else

/* Up to B of the steps that are left. A short batch's matrix is scaled to that of a whole one. */
static word divstep_batch(transition *t, word state, word f, word g, int left)
{
    int steps = left < BNGEN_DIGIT_BITS ? left : BNGEN_DIGIT_BITS;
    word unit = (word)1 << (BNGEN_DIGIT_BITS - steps);
    low_words s = {state, f, g, unit, 0, 0, unit};
    do
        divstep(&s);
    while (--steps > 0);
    set_transition(t, s.u, s.v, s.q, s.r);
    return s.state;
}

BNGEN_INLINE int trailing_zeros(word a)
{
    int count = 0; /* the built-in may be a call of the compiler's runtime */
    for (; (a & 1) == 0; a >>= 1)
        count++;
    return count;
}

/* A batch for public input. `state` is -delta, with delta starting at 1. A run of even g is one
 * shift, and up to six bits of g are cancelled at once. */
static inline word divstep_batch_vartime(transition *t, word state, word f, word g)
{
    word u = 1, v = 0, q = 0, r = 1;
    for (int left = BNGEN_DIGIT_BITS;;) {
        int zeros = trailing_zeros(g | (word)1 << left), bits;
        word swap, multiple;
        g >>= zeros;
        u <<= zeros;
        v <<= zeros;
        state -= (word)zeros;
        if ((left -= zeros) == 0)
            break;
        if ((signed_word)state < 0) {
            state = 0 - state;
            swap = f, f = g, g = 0 - swap;
            swap = u, u = q, q = 0 - swap;
            swap = v, v = r, r = 0 - swap;
        }
        /* No swap can fall in the next state + 1 steps, and -1/f = f(f^2 - 2) modulo 64. */
        bits = state < 5 ? (int)state + 1 : 6;
        multiple = g * f * (f * f - 2) & (((word)1 << (bits < left ? bits : left)) - 1);
        g += multiple * f;
        q += multiple * u;
        r += multiple * v;
    }
    set_transition(t, u, v, q, r);
    return state;
}

static inline bool is_zero_number(const signed_number *a)
{
    signed_word any = 0;
    for (size_t i = 0; i < BNGEN_DIGITS; i++)
        any |= a->digit[i];
    return any == 0;
}

/* Brings d to its end. Returns a mask: whether f ends as -1. */
BNGEN_INLINE word run_divsteps(division *n, int steps, bool is_public)
{
    word state = (word)-1;
    for (; is_public ? !is_zero_number(&n->g) : steps > 0; steps -= BNGEN_DIGIT_BITS) {
        word f = (word)n->f.digit[0], g = (word)n->g.digit[0];
        transition t;
        state = is_public ? divstep_batch_vartime(&t, state, f, g)
                          : divstep_batch(&t, state, f, g, steps);
        apply_to_all(n, &t);
    }
    return negative_mask(&n->f);
}

#endif

/* a = a + m if a is negative. Then a = -a if `negate` is set. */
static void lift_and_negate(signed_number *a, const signed_number *m, word negate)
{
    word lift = negative_mask(a), carry = 0;
    BNGEN_UNROLL_DIGITS
    for (size_t i = 0; i < BNGEN_DIGITS; i++) {
        word sum = (word)a->digit[i] + ((word)m->digit[i] & lift);
        sum = (sum ^ negate) - negate + carry;
        carry = sum >> BNGEN_DIGIT_BITS | sign_mask(sum) << 2;
        a->digit[i] = (signed_word)(i + 1 < BNGEN_DIGITS ? sum & BNGEN_DIGIT_MASK : sum);
    }
}

static void digits_from_words(signed_number *r, const word *a, size_t count)
{
    BNGEN_UNROLL_DIGITS
    for (size_t i = 0; i < BNGEN_DIGITS; i++) {
        size_t index = i * BNGEN_DIGIT_BITS / BNGEN_WORD_BITS;
        size_t shift = i * BNGEN_DIGIT_BITS % BNGEN_WORD_BITS;
        word digit = index < count ? a[index] >> shift : 0;
        if (shift > 0 && index + 1 < count)
            digit |= a[index + 1] << (BNGEN_WORD_BITS - shift);
        r->digit[i] = (signed_word)(digit & BNGEN_DIGIT_MASK);
    }
}

static void digits_to_words(word *r, const signed_number *a, size_t count)
{
    for (size_t i = 0, index = 0, shift = 0; i < count; i++, index++, shift += 2) {
        if (shift == BNGEN_DIGIT_BITS) {
            shift = 0;
            index++;
        }
        /* The shift is even, so two digits always cover a word. */
        r[i] = (word)a->digit[index] >> shift;
        if (index + 1 < BNGEN_DIGITS)
            r[i] |= (word)a->digit[index + 1] << (BNGEN_DIGIT_BITS - shift);
    }
}

/* r = scale/a modulo an odd prime, or 0 if a = 0. a and scale are below the modulus. Only with
 * `is_public` may the time depend on a. */
BNGEN_INLINE void divide_modulo(word *r, const word *scale, const word *a, const word *modulus,
                                size_t count, word minus_m_inverse, int steps, bool is_public,
                                bool wipes)
{
    division n;
    digits_from_words(&n.m, modulus, count);
    digits_from_words(&n.g, a, count);
    digits_from_words(&n.e, scale, count);
    n.f = n.m;
    n.d = (signed_number){{0}};
    n.minus_m_inverse = minus_m_inverse;
    lift_and_negate(&n.d, &n.m, run_divsteps(&n, steps, is_public));
    lift_and_negate(&n.d, &n.m, 0);
    digits_to_words(r, &n.d, count);
    if (wipes)
        wipe(&n, sizeof n);
}

#endif
