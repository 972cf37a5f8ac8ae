/* Writes a graph as the C file that a person might have written for it. */
#ifndef PSODA_MODEL_EMIT_PLAIN_H
#define PSODA_MODEL_EMIT_PLAIN_H

#include "model/graph.h"
#include "model/text.h"

/* The graph is complete. Reading the text gives the same values, bit for bit. */
void psoda_emit_plain(psoda_text *text, const psoda_graph *graph);

#endif
