/* The derivative of each operation. */
#ifndef PSODA_MODEL_CHAIN_RULE_H
#define PSODA_MODEL_CHAIN_RULE_H

#include "model/algebra.h"

/* Whether op has a derivative, not always zero, with respect to this operand. */
bool psoda_is_differentiable(int op, int operand);

/* weight times the derivative of node with respect to one operand. A derivative that is not finite
 * counts as 0. With hidden false, the node's operands and value may be taken to be finite. */
psoda_term psoda_chain_rule(const psoda_algebra *algebra, int node, int operand, psoda_term weight,
                            bool hidden);

/* x where it is finite, else 0. */
psoda_term psoda_finite(const psoda_algebra *algebra, psoda_term x);

#endif
