/* Where the headers are that came with an NVRTC. */
#ifndef BACKENDS_CUDA_TOOLKIT_H
#define BACKENDS_CUDA_TOOLKIT_H

/* A list that ends in NULL, in one block from malloc; or NULL. Some of the folders may not exist. */
const char **toolkit_header_folders(const char *nvrtc_file);

#endif
