/* The kinetics problems. Equations and solutions are from the Test Set for IVP Solvers (CWI and
 * University of Bari; Mazzia and Magherini) unless another source is named. */
#include "tests/support/source.h"
#include "tests/support/testset.h"

/* Robertson's kinetics. atol is small so that y[0], at 2e-8, is really measured. */
const testset_problem testset_rober = {
    .name = "ROBER",
    .source = RHS("double a = p[0]*y[0], b = p[1]*y[1]*y[1], c = p[2]*y[1]*y[2];\n"
                  "f[0] = c - a; f[1] = a - b - c; f[2] = b;\n"),
    .n_states = 3,
    .n_params = 3,
    .params = (const double[]){0.04, 3e7, 1e4},
    .y0 = (const double[]){1, 0, 0},
    .t_end = 1e11,
    .reference = (const double[]){2.083340149701255e-08, 8.333360770334713e-14, 0.999999979166505},
    .odepack = {{1e-4, 1e-14, 487, 886, 84, 3.92, 3.36, 4.39},
                {1e-6, 1e-16, 1157, 2087, 162, 5.08, 5.07, 5.84},
                {1e-8, 1e-18, 2237, 4178, 296, 6.88, 6.69, 7.07},
                {1e-10, 1e-20, 5758, 11387, 725, 9.35, 8.04, 9.81}},
};

/* The Oregonator. */
const testset_problem testset_orego = {
    .name = "OREGO",
    .source = RHS("f[0] = p[0]*(y[1] + y[0]*(1.0 - y[1] - p[1]*y[0]));\n"
                  "f[1] = (y[2] - y[1]*(1.0 + y[0]))/p[0];\n"
                  "f[2] = p[2]*(y[0] - y[2]);\n"),
    .n_states = 3,
    .n_params = 3,
    .params = (const double[]){77.27, 8.375e-6, 0.161},
    .y0 = (const double[]){1, 2, 3},
    .t_end = 360,
    .reference = (const double[]){1.000814870318523, 1228.178521549917, 132.0554942846706},
    .odepack = {{1e-4, 1e-4, 954, 2193, 151, 2.82, 2.25, 3.29},
                {1e-6, 1e-6, 2066, 4199, 231, 5.02, 4.16, 5.63},
                {1e-8, 1e-8, 4965, 9834, 249, 6.26, 6.26, 7.47},
                {1e-10, 1e-10, 9020, 17814, 364, 7.71, 7.54, 7.88}},
};

/* High irradiance responses of photomorphogenesis. */
const testset_problem testset_hires = {
    .name = "HIRES",
    .source = RHS("double w = p[0]*y[5]*y[7];\n"
                  "f[0] = p[1] - 1.71*y[0] + 0.43*y[1] + 8.32*y[2];\n"
                  "f[1] = 1.71*y[0] - 8.75*y[1];\n"
                  "f[2] = 0.43*y[3] + 0.035*y[4] - 10.03*y[2];\n"
                  "f[3] = 8.32*y[1] + 1.71*y[2] - 1.12*y[3];\n"
                  "f[4] = 0.43*(y[5] + y[6]) - 1.745*y[4];\n"
                  "f[5] = 0.69*(y[3] + y[6]) + 1.71*y[4] - 0.43*y[5] - w;\n"
                  "f[6] = w - 1.81*y[6];\n"
                  "f[7] = -f[6];\n"),
    .n_states = 8,
    .n_params = 2,
    .params = (const double[]){280, 7e-4},
    .y0 = (const double[]){1, 0, 0, 0, 0, 0, 0, 0.0057},
    .t_end = 321.8122,
    .reference = (const double[]){0.0007371312573325668, 0.0001442485726316185,
                                  5.888729740967575e-05, 0.001175651343283149, 0.002386356198831331,
                                  0.006238968252742796, 0.002849998395185769, 0.002850001604814231},
    .odepack = {{1e-4, 1e-8, 256, 693, 27, 3.4, 3.0, 3.79},
                {1e-6, 1e-10, 737, 1698, 47, 5.27, 5.06, 5.92},
                {1e-8, 1e-12, 1168, 2814, 96, 7.1, 6.93, 7.45},
                {1e-10, 1e-14, 1880, 4195, 120, 8.95, 8.68, 9.26}},
};

/* Air pollution chemistry. */
const testset_problem testset_pollu = {
    .name = "POLLU",
    .source = RHS("for (int i = 0; i < 20; i++) f[i] = 0.0;\n"
                  "double w;\n"
                  "w = p[0]*y[0]; f[0] -= w; f[1] += w; f[2] += w;\n"
                  "w = p[1]*y[1]*y[3]; f[1] -= w; f[3] -= w; f[0] += w;\n"
                  "w = p[2]*y[4]*y[1]; f[4] -= w; f[1] -= w; f[0] += w; f[5] += w;\n"
                  "w = p[3]*y[6]; f[6] -= w; f[4] += w; f[4] += w; f[7] += w;\n"
                  "w = p[4]*y[6]; f[6] -= w; f[7] += w;\n"
                  "w = p[5]*y[6]*y[5]; f[6] -= w; f[5] -= w; f[4] += w; f[7] += w;\n"
                  "w = p[6]*y[8]; f[8] -= w; f[4] += w; f[7] += w; f[9] += w;\n"
                  "w = p[7]*y[8]*y[5]; f[8] -= w; f[5] -= w; f[10] += w;\n"
                  "w = p[8]*y[10]*y[1]; f[10] -= w; f[1] -= w; f[0] += w; f[9] += w; f[11] +=\n"
                  "    w;\n"
                  "w = p[9]*y[10]*y[0]; f[10] -= w; f[0] -= w; f[12] += w;\n"
                  "w = p[10]*y[12]; f[12] -= w; f[0] += w; f[10] += w;\n"
                  "w = p[11]*y[9]*y[1]; f[9] -= w; f[1] -= w; f[0] += w; f[13] += w;\n"
                  "w = p[12]*y[13]; f[13] -= w; f[4] += w; f[6] += w;\n"
                  "w = p[13]*y[0]*y[5]; f[0] -= w; f[5] -= w; f[14] += w;\n"
                  "w = p[14]*y[2]; f[2] -= w; f[3] += w;\n"
                  "w = p[15]*y[3]; f[3] -= w; f[15] += w;\n"
                  "w = p[16]*y[3]; f[3] -= w; f[2] += w;\n"
                  "w = p[17]*y[15]; f[15] -= w; f[5] += w; f[5] += w;\n"
                  "w = p[18]*y[15]; f[15] -= w; f[2] += w;\n"
                  "w = p[19]*y[16]*y[5]; f[16] -= w; f[5] -= w; f[4] += w; f[17] += w;\n"
                  "w = p[20]*y[18]; f[18] -= w; f[1] += w;\n"
                  "w = p[21]*y[18]; f[18] -= w; f[0] += w; f[2] += w;\n"
                  "w = p[22]*y[0]*y[3]; f[0] -= w; f[3] -= w; f[18] += w;\n"
                  "w = p[23]*y[18]*y[0]; f[18] -= w; f[0] -= w; f[19] += w;\n"
                  "w = p[24]*y[19]; f[19] -= w; f[0] += w; f[18] += w;\n"),
    .n_states = 20,
    .n_params = 25,
    .params =
        (const double[]){0.35,    26.6,  12300, 0.00086, 0.00082, 15000, 0.00013, 24000,  16500,
                         9000,    0.022, 12000, 1.88,    16300,   4.8e6, 0.00035, 0.0175, 1e8,
                         4.44e11, 1240,  2.1,   5.78,    0.0474,  1780,  3.12},
    .y0 = (const double[]){0, 0.2, 0, 0.04, 0, 0, 0.1,   0.3, 0.01, 0,
                           0, 0,   0, 0,    0, 0, 0.007, 0,   0,    0},
    .t_end = 60,
    .reference =
        (const double[]){0.05646255480022769,   0.1342484130422339,    4.139734331099427e-09,
                         0.005523140207484359,  2.018977262302196e-07, 1.464541863493966e-07,
                         0.07784249118997964,   0.3245075353396018,    0.007494013383880406,
                         1.622293157301561e-08, 1.135863833257075e-08, 0.002230505975721359,
                         0.000208716288279863,  1.396921016840158e-05, 0.008964884856898295,
                         4.352846369330103e-18, 0.006899219696263405,  0.0001007803037365946,
                         1.772146513969984e-06, 5.682943292316392e-05},
    .odepack = {{1e-4, 1e-10, 197, 1029, 38, 4.85, 4.73, 4.86},
                {1e-6, 1e-12, 406, 1751, 59, 6.24, 6.05, 6.86},
                {1e-8, 1e-14, 700, 2473, 75, 7.85, 7.81, 9.12},
                {1e-10, 1e-16, 1326, 4393, 124, 9.94, 9.73, 10.54}},
};

/* Pyrolysis, from Hairer and Wanner's stiff test set. It tests robustness alone: rounding in the
 * invariant y[1] - y[2] - y[3] = 0 leaves about four digits. */
const testset_problem testset_e5 = {
    .name = "E5",
    .source = RHS("double a = p[0]*y[0], b = p[1]*y[0]*y[2];\n"
                  "f[0] = -a - b; f[1] = a - p[3]*y[1]*y[2]; f[3] = b - p[2]*y[3]; f[2] = f[1]\n"
                  "    - f[3];\n"),
    .n_states = 4,
    .n_params = 4,
    .params = (const double[]){7.89e-10, 1.1e7, 1130, 1.13e9},
    .y0 = (const double[]){0.00176, 0, 0, 0},
    .t_end = 1e13,
    .reference = (const double[]){0, 8.861233497626378e-23, 8.861233497626378e-23, 0},
    .odepack = {{1e-4, 1e-24, 844, 1699, 130, 1.26, -0.09, 1.65},
                {1e-6, 1e-26, 1681, 3427, 256, 5.26, 4.14, 5.7},
                {1e-8, 1e-28, 2954, 5584, 350, 6.56, 4.7, 6.29},
                {1e-10, 1e-30, 5444, 9680, 508, 5.74, 4.59, 6.66}},
};

/* E5 stopped at t = 1e5, where its accuracy can be measured. */
const testset_problem testset_e5_t1e5 = {
    .name = "E5_T1E5",
    .source = RHS("double a = p[0]*y[0], b = p[1]*y[0]*y[2];\n"
                  "f[0] = -a - b; f[1] = a - p[3]*y[1]*y[2]; f[3] = b - p[2]*y[3]; f[2] = f[1]\n"
                  "    - f[3];\n"),
    .n_states = 4,
    .n_params = 4,
    .params = (const double[]){7.89e-10, 1.1e7, 1130, 1.13e9},
    .y0 = (const double[]){0.00176, 0, 0, 0},
    .t_end = 1e5,
    .reference = (const double[]){7.481320822429222e-06, 2.3734781561205976e-12,
                                  2.2123586689581663e-12, 1.6111948716243113e-13},
    .odepack = {{1e-4, 1e-18, 211, 588, 61, 5.68, 3.69, 5.68},
                {1e-6, 1e-20, 347, 760, 61, 5.56, 5.12, 6.95},
                {1e-8, 1e-22, 647, 1385, 101, 7.32, 7.04, 8.49},
                {1e-10, 1e-24, 1033, 2001, 115, 8.55, 8.43, 8.64}},
};

/* Chemical Akzo Nobel, with its algebraic unknown substituted and sqrt guarded. */
const testset_problem testset_chemakzo = {
    .name = "CHEMAKZO",
    .source = RHS("double s = sqrt(fmax(y[1], 0.0)), z = p[6]*y[0]*y[3], q = y[0]*y[0];\n"
                  "double a = p[0]*q*q*s, b = p[1]*y[2]*y[3] - p[1]/p[4]*y[0]*y[4], c =\n"
                  "    p[2]*y[0]*y[3]*y[3], d = p[3]*z*z*s;\n"
                  "f[0] = b - 2.0*a - c;\n"
                  "f[1] = p[5]*(p[7]/p[8] - y[1]) - 0.5*(a + d) - c;\n"
                  "f[2] = a - b;\n"
                  "f[3] = -b - 2.0*c;\n"
                  "f[4] = b + d;\n"),
    .n_states = 5,
    .n_params = 9,
    .params = (const double[]){18.7, 0.58, 0.09, 0.42, 34.4, 3.3, 115.83, 0.9, 737},
    .y0 = (const double[]){0.444, 0.00123, 0, 0.007, 0},
    .t_end = 180,
    .reference = (const double[]){0.1150794920661702, 0.001203831471567715, 0.1611562887407974,
                                  0.0003656156421249283, 0.01708010885264404},
    .odepack = {{1e-4, 1e-8, 110, 231, 12, 4.51, 3.77, 4.55},
                {1e-6, 1e-10, 238, 473, 15, 6.02, 5.22, 6.28},
                {1e-8, 1e-12, 852, 1781, 4, 7.48, 7.47, 7.61},
                {1e-10, 1e-14, 1079, 2223, 4, 9.86, 9.39, 10.04}},
};
