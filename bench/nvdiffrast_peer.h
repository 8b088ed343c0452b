/* NVIDIA's software rasterizer, driven by nvdiffrast_peer.py in a process of its own. */
#ifndef RS_BENCH_NVDIFFRAST_PEER_H
#define RS_BENCH_NVDIFFRAST_PEER_H

#include "peer.h"

typedef struct nvdiffrast_peer nvdiffrast_peer;

/* Fails unless the python3 on the PATH can import nvdiffrast and has a GPU. */
nvdiffrast_peer *nvdiffrast_peer_open(rs_error *err);
void nvdiffrast_peer_close(nvdiffrast_peer *peer); /* accepts NULL */
const char *nvdiffrast_peer_name(const nvdiffrast_peer *peer);

/* A failure ends the process, whose CUDA context may be broken, and the next load starts another.
 */
extern const peer_driver NVDIFFRAST_PEER;

#endif
