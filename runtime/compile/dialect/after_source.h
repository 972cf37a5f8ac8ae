/* Follows an opaque model's source. */

/* An on_root that the reader did not see, as in a header, would silently never be called. This
 * clashes with it, and the compiler's message starts with the remedy. */
#if !PSODA_SOURCE_HAS_ON_ROOT
#line 1 "define on_root in the model's own file, outside any test of the compiler"
typedef int on_root;
#endif

/* Closes the namespace that before_source.h opened. */
#ifdef __CUDACC__
}
#endif
