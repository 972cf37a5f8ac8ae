/* exp for a GPU, good to an ulp. CUDA's has a branch, which keeps neighbouring ones from
 * overlapping, and spends more instructions on making its constants than on arithmetic. */
#ifndef PSODA_SOLVER_EXPONENTIAL_H
#define PSODA_SOLVER_EXPONENTIAL_H

#include "state/portable.h"

PSODA_FN double psoda_with_high_word(int high, double low)
{
#if PSODA_GPU
    return __hiloint2double(high, __double2loint(low));
#else
    return psoda_from_bits(high * (1LL << 32) | (psoda_to_bits(low) & 0xffffffffLL));
#endif
}

/* exp(x) = 2^k exp(r), with |r| < 0.347. The polynomial is a minimax fit to 8e-18, made so that
 * most constants have no low word, and so fit inside an instruction. */
PSODA_FN double psoda_straight_exp(double x)
{
    const int high = (int)(psoda_to_bits(x) >> 32);
    const int high_of_768 = 0x40880000;
    x = psoda_with_high_word(fabs(x) > 768.0 ? (high & ~0x7fffffff) | high_of_768 : high, x);
    const double rounder = 0x1.8p52;
    const double shifted = fma(x, 0x1.71547p0, rounder);
    const int k = (int)psoda_to_bits(shifted);
    const double whole = shifted - rounder;
    const double r = fma(whole, 0x1.05c610ca86c39p-29, fma(whole, -0x1.62e43p-1, x));
    double sum = fma(r, 0x1.a9976p-26, 0x1.289a9p-22);
    sum = fma(r, sum, 0x1.71e1bp-19);
    sum = fma(r, sum, 0x1.a019bp-16);
    sum = fma(r, sum, 0x1.a01ap-13);
    sum = fma(r, sum, 0x1.6c16c17b5ed65p-10);
    sum = fma(r, sum, 0x1.111111115f05ep-7);
    sum = fma(r, sum, 0x1.555555555356fp-5);
    sum = fma(r, sum, 0x1.555555555542bp-3);
    sum = fma(r, sum, 0.5);
    sum = fma(r, fma(r, sum, 1.0), 1.0);
    /* 2^k comes in two halves, so that the product overflows and underflows as it should. */
    const unsigned half = (unsigned)(k >> 1), one = 0x3ff00000U;
    const double scaled = sum * psoda_with_high_word((int)(one + (half << 20)), 0.0);
    const double rest = psoda_with_high_word((int)(one + (((unsigned)k - half) << 20)), 0.0);
#if PSODA_GPU
    return __dmul_rn(scaled, rest);
#else
    return scaled * rest;
#endif
}

#endif
