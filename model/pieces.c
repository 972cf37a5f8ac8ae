#include "model/pieces.h"

#include <math.h>

enum { FACTOR_DEPTH = 4, CURVE_DEPTH = 3 };

static const psoda_line no_line = {0};

/* ---- Nodes. ---- */

static int make(const psoda_pieces *pieces, int op, int a, int b, int c)
{
    return psoda_arena_check(pieces->arena, pieces->graph,
                             psoda_graph_node(pieces->graph, op, a, b, c));
}

static int leaf(const psoda_pieces *pieces, int op, double value)
{
    return psoda_arena_check(pieces->arena, pieces->graph,
                             psoda_graph_leaf(pieces->graph, op, value));
}

int psoda_piece_node(const psoda_pieces *pieces, int op, int a, int b)
{
    return make(pieces, op, a, b, 0);
}

int psoda_piece_select(const psoda_pieces *pieces, int condition, int yes, int no)
{
    return make(pieces, PSODA_OP_SELECT, condition, yes, no);
}

int psoda_piece_number(const psoda_pieces *pieces, double value)
{
    return leaf(pieces, PSODA_OP_CONSTANT, value);
}

/* These read `pieces`. */
#define NODE(op, a, b) psoda_piece_node(pieces, PSODA_OP_##op, a, b)
#define SELECT(condition, yes, no) psoda_piece_select(pieces, condition, yes, no)
#define NUMBER(value) psoda_piece_number(pieces, value)

/* ---- Lines. Where a slope turns out to be 0, the offset is the value that C would give. ---- */

static psoda_line step(int value)
{
    return (psoda_line){.offset = value};
}

static bool is_step(psoda_line line)
{
    return line.offset && !line.slope;
}

static psoda_line negated(const psoda_pieces *pieces, psoda_line a)
{
    return (psoda_line){a.slope ? NODE(NEGATE, a.slope, 0) : 0, NODE(NEGATE, a.offset, 0), a.wave};
}

/* op is ADD or SUBTRACT. */
static psoda_line combined(const psoda_pieces *pieces, int op, psoda_line a, psoda_line b)
{
    psoda_line result = {a.slope, psoda_piece_node(pieces, op, a.offset, b.offset),
                         a.wave ? a.wave : b.wave};
    if (a.slope && b.slope)
        result.slope = psoda_piece_node(pieces, op, a.slope, b.slope);
    else if (b.slope)
        result.slope = op == PSODA_OP_ADD ? b.slope : NODE(NEGATE, b.slope, 0);
    return result;
}

/* op is MULTIPLY or DIVIDE. */
static psoda_line scaled(const psoda_pieces *pieces, int op, psoda_line a, int factor)
{
    return (psoda_line){a.slope ? psoda_piece_node(pieces, op, a.slope, factor) : 0,
                        psoda_piece_node(pieces, op, a.offset, factor), a.wave};
}

static psoda_line chosen(const psoda_pieces *pieces, int condition, psoda_line yes, psoda_line no)
{
    psoda_line result = step(SELECT(condition, yes.offset, no.offset));
    const int flat = NUMBER(0.0);
    result.wave = yes.wave ? yes.wave : no.wave;
    if (yes.slope || no.slope)
        result.slope = SELECT(condition, yes.slope ? yes.slope : flat, no.slope ? no.slope : flat);
    return result;
}

int psoda_line_truth(const psoda_pieces *pieces, psoda_line line)
{
    return line.slope ? NODE(OR, line.slope, line.offset) : line.offset;
}

/* ---- Edges. ---- */

/* An owner of 0 wants no edge. */
static void add_edge(psoda_pieces *pieces, int owner, int time, bool repeats)
{
    if (owner)
        PSODA_PUSH(pieces->arena, pieces->edges, (psoda_edge){owner, time, repeats});
}

/* When the line leaves the interval from count units to one more. */
static int time_of_leaving(const psoda_pieces *pieces, psoda_line line, int unit, int count)
{
    const int bound = NODE(ADD, count, NODE(GREATER, line.slope, NUMBER(0.0)));
    const int level = SELECT(bound, NODE(MULTIPLY, bound, unit), bound); /* unit may be infinite */
    return NODE(DIVIDE, NODE(SUBTRACT, level, line.offset), line.slope);
}

/* floor(line / unit) just beyond now, for a positive unit and a slope that is not 0. */
static int count_units(psoda_pieces *pieces, int owner, psoda_line line, int unit)
{
    const int value = NODE(ADD, NODE(MULTIPLY, line.slope, pieces->now), line.offset);
    const int guess = NODE(FLOOR, NODE(DIVIDE, value, unit), 0);
    const int has_left = NODE(LESS_EQUAL, time_of_leaving(pieces, line, unit, guess), pieces->now);
    const int next = NODE(ADD, guess, NODE(COPYSIGN, NUMBER(1.0), line.slope));
    const int count = SELECT(has_left, next, guess);
    add_edge(pieces, owner, time_of_leaving(pieces, line, unit, count), true);
    return count;
}

/* A sine is above a level from the phase at which it rises through it to that at which it falls. */
static int side_of_wave(psoda_pieces *pieces, int owner, psoda_line line)
{
    const psoda_node *wave = &pieces->model->nodes[line.wave];
    const psoda_line phase = pieces->lines[wave->operands[0]];
    const int level = NODE(DIVIDE, line.offset, NODE(NEGATE, line.slope, 0));
    const int half_width = NODE(ACOS, level, 0);
    const int peak = NUMBER(wave->op == PSODA_OP_SIN ? M_PI_2 : 0.0);
    int crossings[2];
    for (int k = 0; k < 2; k++) {
        const int crossing = k ? NODE(ADD, peak, half_width) : NODE(SUBTRACT, peak, half_width);
        const psoda_line since = combined(pieces, PSODA_OP_SUBTRACT, phase, step(crossing));
        crossings[k] = count_units(pieces, owner, since, NUMBER(2.0 * M_PI));
    }
    const int is_above = NODE(NOT_EQUAL, crossings[0], crossings[1]);
    const int side = SELECT(is_above, line.slope, NODE(NEGATE, line.slope, 0));
    const int at_rest =
        NODE(MULTIPLY, line.slope, psoda_piece_node(pieces, wave->op, phase.offset, 0));
    const int crosses = NODE(LESS, NODE(FABS, level, 0), NUMBER(1.0));
    return SELECT(phase.slope, SELECT(crosses, side, line.offset), NODE(ADD, at_rest, line.offset));
}

static bool is_sine(const psoda_pieces *pieces, int wave)
{
    const int op = pieces->model->nodes[wave].op;
    return op == PSODA_OP_SIN || op == PSODA_OP_COS;
}

static int side_of(psoda_pieces *pieces, int owner, psoda_line line);

/* exp, log, sqrt or a square passes a level where its operand passes the inverse of that. */
static int side_of_curve(psoda_pieces *pieces, int owner, psoda_line line)
{
    const psoda_node *curve = &pieces->model->nodes[line.wave];
    const psoda_line operand = pieces->lines[curve->operands[0]];
    const int level = NODE(DIVIDE, line.offset, NODE(NEGATE, line.slope, 0));
    const bool is_square = curve->op == PSODA_OP_MULTIPLY || curve->op == PSODA_OP_POW;
    const int inverse = is_square                   ? NODE(SQRT, level, 0)
                        : curve->op == PSODA_OP_EXP ? NODE(LOG, level, 0)
                        : curve->op == PSODA_OP_LOG ? NODE(EXP, level, 0)
                                                    : NODE(MULTIPLY, level, NODE(FABS, level, 0));
    int side = NODE(COPYSIGN, NUMBER(1.0), line.slope);
    for (int k = 0; k < (is_square ? 2 : 1); k++) {
        const psoda_line gap =
            combined(pieces, k ? PSODA_OP_ADD : PSODA_OP_SUBTRACT, operand, step(inverse));
        side = NODE(MULTIPLY, side, side_of(pieces, owner, gap));
    }
    if (curve->op != PSODA_OP_LOG)
        side = SELECT(NODE(LESS, level, NUMBER(0.0)), line.slope, side);
    return SELECT(line.slope, side, line.offset);
}

/* A value with the line's sign just beyond now. Its zero is an edge of owner, unless that is 0. */
static int side_of(psoda_pieces *pieces, int owner, psoda_line line)
{
    if (!line.slope)
        return line.offset;
    if (line.wave)
        return (is_sine(pieces, line.wave) ? side_of_wave : side_of_curve)(pieces, owner, line);
    const int falling = NODE(NEGATE, line.slope, 0);
    const int zero = NODE(DIVIDE, line.offset, falling);
    add_edge(pieces, owner, zero, false);
    const int unless_past = SELECT(NODE(GREATER, zero, pieces->now), falling, zero); /* or NaN */
    const int side = SELECT(NODE(LESS_EQUAL, zero, pieces->now), line.slope, unless_past);
    return SELECT(line.slope, side, line.offset);
}

/* floor(line) just beyond now, for a wave. It next crosses the nearest integer or a neighbour. */
static int count_levels(psoda_pieces *pieces, int owner, psoda_line line)
{
    const psoda_node *wave = &pieces->model->nodes[line.wave];
    const psoda_line phase = pieces->lines[wave->operands[0]];
    const int angle = NODE(ADD, NODE(MULTIPLY, phase.slope, pieces->now), phase.offset);
    const int swing = NODE(MULTIPLY, line.slope, psoda_piece_node(pieces, wave->op, angle, 0));
    const int nearest = NODE(RINT, NODE(ADD, swing, line.offset), 0);
    int count = NODE(SUBTRACT, nearest, NUMBER(2.0));
    for (int k = -1; k <= 1; k++) {
        const psoda_line level = step(NODE(ADD, nearest, NUMBER(k)));
        const int side = side_of(pieces, owner, combined(pieces, PSODA_OP_SUBTRACT, line, level));
        count = NODE(ADD, count, NODE(GREATER_EQUAL, side, NUMBER(0.0)));
    }
    return count;
}

static psoda_line magnitude(psoda_pieces *pieces, int owner, psoda_line a)
{
    const int side = side_of(pieces, owner, a);
    return scaled(pieces, PSODA_OP_MULTIPLY, a, NODE(COPYSIGN, NUMBER(1.0), side));
}

/* line / unit, rounded by op. Off the edges themselves, each kind of rounding is a floor. A wave's
 * unit is 1. */
static int rounded(psoda_pieces *pieces, int owner, int op, psoda_line line, int unit)
{
    if (op == PSODA_OP_ROUND || op == PSODA_OP_RINT)
        line.offset = NODE(ADD, line.offset, NODE(MULTIPLY, unit, NUMBER(0.5)));
    const int count =
        line.wave ? count_levels(pieces, owner, line) : count_units(pieces, owner, line, unit);
    if (op == PSODA_OP_TRUNC)
        return NODE(ADD, count, NODE(LESS, count, NUMBER(0.0)));
    return op == PSODA_OP_CEIL ? NODE(ADD, count, NUMBER(1.0)) : count;
}

static psoda_line remainder_of(psoda_pieces *pieces, int owner, int op, psoda_line a, int divisor)
{
    const int unit = NODE(FABS, divisor, 0);
    const int count =
        rounded(pieces, owner, op == PSODA_OP_FMOD ? PSODA_OP_TRUNC : PSODA_OP_RINT, a, unit);
    const int rest = SELECT(count, NODE(SUBTRACT, a.offset, NODE(MULTIPLY, count, unit)), a.offset);
    return (psoda_line){a.slope,
                        SELECT(a.slope, rest, psoda_piece_node(pieces, op, a.offset, divisor)), 0};
}

/* ---- Operations. ---- */

/* Each square doubles the edges beneath it, so curves do not nest deeply. */
static psoda_line curve_of(const psoda_pieces *pieces, int owner, psoda_line a)
{
    for (int depth = 1; a.wave; depth++) {
        if (depth == CURVE_DEPTH)
            return no_line;
        a = pieces->lines[pieces->model->nodes[a.wave].operands[0]];
    }
    return (psoda_line){NUMBER(1.0), NUMBER(0.0), owner};
}

static bool is_curve(const psoda_graph *model, const psoda_node *node)
{
    return node->op == PSODA_OP_EXP || node->op == PSODA_OP_LOG || node->op == PSODA_OP_SQRT ||
           (node->op == PSODA_OP_MULTIPLY && node->operands[0] == node->operands[1]) ||
           (node->op == PSODA_OP_POW && psoda_graph_node_is(model, node->operands[1], 2.0));
}

static psoda_line follow_unary(psoda_pieces *pieces, int owner, int op, psoda_line a)
{
    switch (op) {
    case PSODA_OP_NEGATE:
        return negated(pieces, a);
    case PSODA_OP_NOT:
        return step(NODE(NOT, psoda_line_truth(pieces, a), 0));
    case PSODA_OP_HOLD:
    case PSODA_OP_TO_FLOAT: /* an edge that is off by a float's ulp is far better than none */
        return a;
    case PSODA_OP_FABS:
        return magnitude(pieces, owner, a);
    case PSODA_OP_SIN:
    case PSODA_OP_COS:
        return a.wave ? no_line : curve_of(pieces, owner, a);
    case PSODA_OP_FLOOR:
    case PSODA_OP_CEIL:
    case PSODA_OP_TRUNC:
    case PSODA_OP_ROUND:
    case PSODA_OP_RINT:
        if (a.wave && !is_sine(pieces, a.wave))
            return no_line;
        return step(SELECT(a.slope, rounded(pieces, owner, op, a, NUMBER(1.0)),
                           psoda_piece_node(pieces, op, a.offset, 0)));
    default:
        return no_line;
    }
}

/* The operations that go by the sign of a - b. */
static psoda_line follow_order(psoda_pieces *pieces, int owner, int op, psoda_line a, psoda_line b)
{
    const psoda_line difference = combined(pieces, PSODA_OP_SUBTRACT, a, b);
    const bool has_width = op != PSODA_OP_EQUAL && op != PSODA_OP_NOT_EQUAL;
    const int side = side_of(pieces, has_width ? owner : 0, difference);
    const int zero = NUMBER(0.0);
    if (psoda_operation_of(op)->is_truth)
        return step(psoda_piece_node(pieces, op, side, zero));
    if (op == PSODA_OP_FDIM)
        return chosen(pieces, NODE(LESS_EQUAL, side, zero), step(zero), difference);
    const int a_wins = op == PSODA_OP_FMIN ? NODE(LESS, side, zero) : NODE(GREATER, side, zero);
    return chosen(pieces, NODE(OR, a_wins, NODE(NOT_EQUAL, b.offset, b.offset)), a, b);
}

static psoda_line follow_binary(psoda_pieces *pieces, int owner, int op, psoda_line a, psoda_line b)
{
    switch (op) {
    case PSODA_OP_ADD:
    case PSODA_OP_SUBTRACT:
        return combined(pieces, op, a, b);
    case PSODA_OP_MULTIPLY:
        if (is_step(a))
            return scaled(pieces, op, b, a.offset);
        return is_step(b) ? scaled(pieces, op, a, b.offset) : no_line;
    case PSODA_OP_DIVIDE:
        return is_step(b) ? scaled(pieces, op, a, b.offset) : no_line;
    case PSODA_OP_FMOD:
    case PSODA_OP_REMAINDER:
        return is_step(b) && !a.wave ? remainder_of(pieces, owner, op, a, b.offset) : no_line;
    case PSODA_OP_AND:
    case PSODA_OP_OR:
        return step(
            psoda_piece_node(pieces, op, psoda_line_truth(pieces, a), psoda_line_truth(pieces, b)));
    case PSODA_OP_POW:
    case PSODA_OP_ATAN2:
    case PSODA_OP_HYPOT:
        return no_line;
    default:
        return follow_order(pieces, owner, op, a, b);
    }
}

/* Either operand has its edge whatever the other is. */
static psoda_line follow_copysign(psoda_pieces *pieces, int owner, psoda_line a, psoda_line b)
{
    const psoda_line size = a.offset ? magnitude(pieces, owner, a) : no_line;
    const int side = side_of(pieces, owner, b);
    if (!size.offset || !side)
        return no_line;
    return scaled(pieces, PSODA_OP_MULTIPLY, size, NODE(COPYSIGN, NUMBER(1.0), side));
}

/* A product changes sign where a factor does. Walks down at most depth operations. */
static void add_zeros_of_factors(psoda_pieces *pieces, int owner, int index, int depth)
{
    const psoda_node *node = &pieces->model->nodes[index];
    if (pieces->lines[index].offset) {
        side_of(pieces, owner, pieces->lines[index]);
    } else if (depth > 0 && (node->op == PSODA_OP_MULTIPLY || node->op == PSODA_OP_DIVIDE ||
                             node->op == PSODA_OP_NEGATE)) {
        add_zeros_of_factors(pieces, owner, node->operands[0], depth - 1);
        if (node->op == PSODA_OP_MULTIPLY)
            add_zeros_of_factors(pieces, owner, node->operands[1], depth - 1);
    }
}

/* The operand whose sign alone decides which piece a node is on, or 0. */
static int operand_that_decides(const psoda_graph *model, const psoda_node *node)
{
    const int op = node->op;
    if (op == PSODA_OP_FABS)
        return node->operands[0];
    if (op != PSODA_OP_FMIN && op != PSODA_OP_FMAX && op != PSODA_OP_FDIM &&
        (op < PSODA_OP_LESS || op > PSODA_OP_GREATER_EQUAL))
        return 0;
    if (psoda_graph_node_is(model, node->operands[0], 0.0))
        return node->operands[1];
    return psoda_graph_node_is(model, node->operands[1], 0.0) ? node->operands[0] : 0;
}

static bool share_variable(const psoda_line *lines, int count)
{
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < i; k++) {
            if (lines[i].slope && lines[k].slope && lines[i].wave != lines[k].wave)
                return false;
        }
    }
    return true;
}

static psoda_line follow(psoda_pieces *pieces, int owner, const psoda_node *node)
{
    const int arity = psoda_operation_of(node->op)->arity;
    psoda_line x[PSODA_MAX_OPERANDS] = {{0}};
    bool all_lines = true;
    bool all_steps = true;
    for (int k = 0; k < arity; k++) {
        x[k] = pieces->lines[node->operands[k]];
        all_lines = all_lines && x[k].offset;
        all_steps = all_steps && is_step(x[k]);
    }
    if (all_steps)
        return step(make(pieces, node->op, x[0].offset, x[1].offset, x[2].offset));
    if (node->op == PSODA_OP_COPYSIGN)
        return follow_copysign(pieces, owner, x[0], x[1]);
    if (!all_lines)
        add_zeros_of_factors(pieces, owner, operand_that_decides(pieces->model, node),
                             FACTOR_DEPTH);
    if (!all_lines || !share_variable(x, arity))
        return no_line;
    if (is_curve(pieces->model, node))
        return curve_of(pieces, owner, x[0]);
    if (node->op == PSODA_OP_SELECT)
        return chosen(pieces, psoda_line_truth(pieces, x[0]), x[1], x[2]);
    return arity == 1 ? follow_unary(pieces, owner, node->op, x[0])
                      : follow_binary(pieces, owner, node->op, x[0], x[1]);
}

psoda_pieces psoda_find_pieces(psoda_arena *arena, const psoda_graph *model, psoda_graph *graph)
{
    psoda_pieces found = {arena, model, graph,
                          .lines = PSODA_NEW(arena, psoda_line, model->n_nodes)};
    psoda_pieces *pieces = &found;
    found.direction = leaf(pieces, PSODA_OP_DIRECTION, 0.0);
    found.now = NODE(MULTIPLY, found.direction, leaf(pieces, PSODA_OP_TIME, 0.0));
    for (int i = 1; i < model->n_nodes; i++) {
        const psoda_node *node = &model->nodes[i];
        if (node->operands[0])
            found.lines[i] = follow(pieces, i, node);
        else if (node->op == PSODA_OP_TIME)
            found.lines[i] = (psoda_line){found.direction, NUMBER(0.0), 0};
        else if (node->op == PSODA_OP_CONSTANT || node->op == PSODA_OP_PARAM)
            found.lines[i] = step(leaf(pieces, node->op, node->value));
    }
    return found;
}
