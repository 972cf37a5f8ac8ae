// The simulation, with its fields on a GPU from the first step to the last.
#include "spiral.c"
