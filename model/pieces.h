/* What each node of a model is just beyond a time t, where that is a straight line.
 *
 * Time is measured as u = direction t, which always rises. Which side of an edge a node is on is
 * settled by comparing u with that edge, not by evaluating the model. The two can disagree by
 * rounding, and a node that was left on the near side of a past edge would hide all later ones. */
#ifndef PSODA_MODEL_PIECES_H
#define PSODA_MODEL_PIECES_H

#include "model/arena.h"
#include "model/graph.h"

/* slope u + offset, as nodes. A step function has no slope; what is no line has neither. */
typedef struct {
    int slope, offset;
    int wave; /* if not 0, the model's node for a sine or other curve of a line, in place of u */
} psoda_line;

/* The u at which a node of the model leaves its present piece. It may be past, or NaN. */
typedef struct {
    int owner, time;
    bool repeats;
} psoda_edge;

typedef struct {
    psoda_arena *arena;
    const psoda_graph *model;
    psoda_graph *graph;           /* holds the nodes of the lines and edges */
    int direction, now;           /* now is u */
    psoda_line *lines;            /* for each node of the model */
    PSODA_LIST(psoda_edge) edges; /* in the order of their owners */
} psoda_pieces;

psoda_pieces psoda_find_pieces(psoda_arena *arena, const psoda_graph *model, psoda_graph *graph);

/* Nodes in pieces->graph. b is 0 for one operand. */
int psoda_piece_node(const psoda_pieces *pieces, int op, int a, int b);
int psoda_piece_select(const psoda_pieces *pieces, int condition, int yes, int no);
int psoda_piece_number(const psoda_pieces *pieces, double value);

/* A node that is true if the line is, at all but one point. */
int psoda_line_truth(const psoda_pieces *pieces, psoda_line line);

#endif
