/* A 3x3 convolution with padding 1 in nhwc, called straight through oneDNN: the work that the
 * bare loop and the other tools time. It uses none of convexp's measuring code. */
#ifndef CX_BENCH_LAYER_H
#define CX_BENCH_LAYER_H

#ifdef __cplusplus
extern "C" {
#endif

struct bare;

/* 1 x channels x height x width, with as many filters as channels, on one thread. Exits on failure.
 */
struct bare *bare_create(long channels, long height, long width);
void bare_run(const struct bare *bare);

#ifdef __cplusplus
}
#endif

#endif
