/* Closes the namespace that before_source.h opened. */
#ifdef __CUDACC__
}
#endif
